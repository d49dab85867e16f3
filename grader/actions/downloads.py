"""Grading a download: read it all, refuse a plain slip, store it as one step, and grade what is new."""

import importlib.util
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from grader.actions import slips
from grader.actions.grading import Grader
from grader.actions.steps import Outcome, new_step
from grader.errors import GraderError
from grader.gradebook.book import Gradebook, standings
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.facts import Mention
from grader.gradebook.scoring.moves import moves
from grader.gradebook.scoring.records import Grade
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import grades, hand_ins, people
from grader.gradebook.storage.hand_ins import Kept
from grader.gradebook.storage.suites import Cases
from grader.gradebook.storage.tables import chunks
from grader.identity import Identity
from grader.intake.handin import HandIn
from grader.marking.result import Result

BYTES_AT_ONCE = 20_000_000
HAND_INS_AT_ONCE = 200


class Download:
    """Hand-ins that have been read, and wait on disk until it is clear that they are meant. Use it in a `with`."""

    def __init__(self, name: str, assignment: str, found: Iterable[HandIn]) -> None:
        self.name, self.assignment = name, assignment
        self.outlines: list[HandIn] = []
        """Without their files."""
        self._author: Identity | None = None
        self._waiting = tempfile.SpooledTemporaryFile(BYTES_AT_ONCE)  # noqa: SIM115
        for hand_in in found:
            pickle.dump(hand_in, self._waiting)
            self.outlines.append(hand_in.without_files())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._waiting.close()

    def require_usable(self, unused_lines: Iterable[str], insist: bool) -> None:
        """Call it before a gradebook is made for this download."""
        if not self.outlines:
            raise GraderError("\n".join([f"No hand-in was found in {self.name}.", *unused_lines]))
        if not insist:
            slips.refuse_unusable(self.assignment, self.outlines)

    @property
    def is_alone(self) -> bool:
        """Whether it is one student's work that no LMS has named."""
        authors = {author for one in self.outlines for author in one.students}
        return len(authors) == 1 and authors.pop().system in ("folder", "service")

    def attribute(self, directory: Directory, student: str) -> None:
        """Makes it the work of the student whom the instructor has named, if the gradebook has them."""
        mention = Mention.of_author(self.outlines[0].students[0], self.assignment)
        if directory.knows(student) and not directory.recognize(mention):
            self._author = directory.find(student).identity
            self.outlines = list(map(self._attributed, self.outlines))

    def _attributed(self, hand_in: HandIn) -> HandIn:
        return hand_in.model_copy(update={"students": (self._author,)}) if self._author else hand_in

    def portions(self) -> Iterator[list[HandIn]]:
        self._waiting.seek(0)
        some, start = [], 0
        for _ in self.outlines:
            some.append(self._attributed(pickle.load(self._waiting)))
            if len(some) >= HAND_INS_AT_ONCE or self._waiting.tell() - start >= BYTES_AT_ONCE:
                yield some
                some, start = [], self._waiting.tell()
        yield some


class Graded(NamedTuple):
    position: int
    """In the download."""
    hand_in: HandIn
    result: Result


@dataclass
class GradedDownload:
    outcome: Outcome
    cases: Cases
    table: Standings
    counts: Counter[str] = field(default_factory=Counter)
    """Of hand-ins: `new`, `known`, `unreadable` and `grader_error`."""
    problems: list[tuple[HandIn, str]] = field(default_factory=list)
    """Those that have no score, and why."""

    def summary(self) -> list[str]:
        counts = self.counts
        lines = [f"{counts['new']} graded."]
        if counts["known"]:
            lines[0] += f" {counts['known']} had been graded before."
        if self.problems:
            lines[0] += f" {len(self.problems)} could not be used:"
        return lines + [f"  {one.names} ({one.origin}): {why}" for one, why in self.problems]

    def require_no_faults(self, advice: str) -> None:
        if faults := self.counts["grader_error"]:
            raise GraderError(f"Not graded through a fault of the grader: {faults}. {advice}")


def grade_download(
    book: Gradebook,
    download: Download,
    cases: Callable[[], Cases],
    grader: Grader,
    *,
    who: str | None = None,
    insist: bool = False,
    show: Callable[[Graded], None] | None = None,
) -> GradedDownload:
    """`cases` pins the suite, once the download is accepted. `show` hears of each result when it is stored."""
    assignment = download.assignment
    if not insist:
        slips.refuse_strangers(book, assignment, download.outlines)
    pinned, kept = cases(), list[Kept]()
    for some in download.portions():
        with book.writing() as connection:
            kept += hand_ins.keep(connection, assignment, some)
    positions: dict[int, list[int]] = {}
    for position, one in enumerate(kept):
        positions.setdefault(one.id, []).append(position)

    step = _take_step(book, download, kept, pinned, grader.workers.time_limit, who, insist)
    stored, doubtful = step.stored, step.doubtful
    done = GradedDownload(step.outcome, pinned, step.after)

    def report(number: int, result: Result, count_as: str) -> None:
        for position in positions[number]:
            hand_in = download.outlines[position]
            done.counts[count_as if result.status == "graded" else result.status] += 1
            if result.status != "graded":
                done.problems.append((hand_in, result.fault or str(result.notes[0])))
            if show:
                show(Graded(position, hand_in, result))

    settled = [number for number in positions if number in stored and number not in doubtful]
    for some_ids in chunks(settled, HAND_INS_AT_ONCE):
        wanted = [number for number in some_ids if show or stored[number].status != "graded"]
        results = book.results(stored[number].result_id for number in wanted)
        for number in wanted:
            report(number, results[stored[number].result_id], "known")
        done.counts["known"] += sum(len(positions[number]) for number in {*some_ids} - {*wanted})

    ungraded = [number for number in positions if number not in stored or number in doubtful]
    for number, result in grader.grade(book, pinned, ungraded):
        earlier = stored.get(number)
        if earlier and (result.score is None or result.score < (earlier.score or 0)):
            result = book.results([earlier.result_id])[earlier.result_id]
        else:
            with book.writing() as connection:
                replacing_step = step.outcome.step if earlier else None
                grades.record(connection, assignment, pinned.id, number, result, replacing_step)
        report(number, result, "new")

    done.problems.sort(key=lambda problem: problem[0].origin)
    done.table = book.standings(assignment) if ungraded else step.after
    done.outcome.moves = moves(step.before, done.table, book.directory())
    return done


class _DownloadStep(NamedTuple):
    outcome: Outcome
    before: Standings
    after: Standings
    """With the new hand-ins still waiting for their grades."""
    stored: dict[int, Grade]
    """By hand-in: the grades that the gradebook has already, but for faults of ours."""
    doubtful: set[int]
    """Those among them that may do better now."""


def _take_step(
    book: Gradebook,
    download: Download,
    kept: list[Kept],
    pinned: Cases,
    time_limit: float | None,
    who: str | None,
    insist: bool,
) -> _DownloadStep:
    """Makes the kept hand-ins their students' attempts. If nothing is new, no step is recorded."""
    assignment = download.assignment
    with new_step(book, who, "download", assignment, find_moves=False) as step:
        connection = step.connection
        before = standings(connection, assignment)
        if not insist:
            slips.refuse_reused_numbers(before, kept)
        authors = (mention for one in kept for mention in hand_ins.mentions(assignment, one.hand_in))
        people.add(connection, step.number, authors)
        hand_ins.arrive(connection, step.number, assignment, kept, alone=download.is_alone)
        stored = grades.under(connection, pinned.id, {one.id for one in kept})
        stored = {number: grade for number, grade in stored.items() if grade.status != "grader_error"}
        doubtful = {number for number, grade in stored.items() if _may_do_better(grade, time_limit)}
        after = standings(connection, assignment)
        if doubtful or after != before:
            step.outcome.what = f"Graded {download.name}: {len(kept)} hand-in{'s' * (len(kept) > 1)}"
    return _DownloadStep(step.outcome, before, after, stored, doubtful)


def _may_do_better(grade: Grade, time_limit: float | None) -> bool:
    """Whether it lost points under a time limit that no longer holds, or without a library that is here now."""
    if not grade.has_lost_points:
        return False
    earlier = grade.conditions.time_limit if grade.conditions else None
    has_more_time = earlier != time_limit and not (earlier and time_limit and time_limit < earlier)
    return has_more_time or any(map(importlib.util.find_spec, grade.missing_imports))
