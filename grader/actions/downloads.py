"""Grading a download: read it all, refuse a plain slip, store it as one step, and grade what is new."""

import importlib.util
import pickle
import tempfile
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
from grader.gradebook.storage import grades, hand_ins, people, records
from grader.gradebook.storage.hand_ins import Kept
from grader.gradebook.storage.suites import Cases
from grader.gradebook.storage.tables import chunks
from grader.identity import Identity
from grader.intake.handin import HandIn
from grader.lms import is_dated_by_sheet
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
        """The hand-ins with their files, a few at a time, so that a large class is never all in memory."""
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
    graded_now: int = 0
    graded_before: int = 0
    faults: int = 0
    """Hand-ins that have no grade through a fault of ours."""
    problems: list[tuple[HandIn, str]] = field(default_factory=list)
    """Those that have no score, and why."""
    is_renumbered: bool = False
    """Whether it is from another Moodle assignment than the downloads before it."""

    def count(self, hand_in: HandIn, result: Result, is_new: bool) -> None:
        """Adds one hand-in of the download to the summary."""
        if result.status != "graded":
            self.problems.append((hand_in, result.fault or str(result.notes[0])))
            self.faults += result.status == "grader_error"
        elif is_new:
            self.graded_now += 1
        else:
            self.graded_before += 1

    def summary(self) -> list[str]:
        """A line of counts, one for each hand-in that could not be used, and why students may be listed twice."""
        counts = f"{self.graded_now} graded."
        if self.graded_before:
            counts += f" {self.graded_before} had been graded before."
        if self.problems:
            counts += f" {len(self.problems)} could not be used:"
        problems = sorted(self.problems, key=lambda problem: problem[0].origin)
        lines = [counts, *(f"  {one.names} ({one.origin}): {why}" for one, why in problems)]
        strangers = (row for row in self.table.rows if "not_on_roster" in row.flags)
        if self.is_renumbered:
            lines.append(
                "This download is from another Moodle assignment than the earlier ones: the same students have "
                "other participant numbers, and are now listed twice. If one of them is the wrong download, "
                "undo its step."
            )
        elif any(is_dated_by_sheet(one.reference) for row in strangers for one in row.attempts):
            lines.append(
                "Moodle numbers students anew for each assignment, so some may be listed twice. "
                "They are joined when you export into this assignment's grading worksheet."
            )
        return lines

    def require_no_faults(self, advice: str) -> None:
        """Raises if the grader itself failed on any hand-in."""
        if self.faults:
            raise GraderError(f"Not graded through a fault of the grader: {self.faults}. {advice}")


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
    positions: dict[int, list[int]] = {}  # By hand-in. A download may hold the same one twice.
    for position, one in enumerate(kept):
        positions.setdefault(one.id, []).append(position)

    step = _take_step(book, download, kept, pinned, grader.workers.time_limit, who, insist)
    done = GradedDownload(step.outcome, pinned, step.before, is_renumbered=step.is_renumbered)

    def report(number: int, result: Result, is_new: bool) -> None:
        for position in positions[number]:
            done.count(download.outlines[position], result, is_new)
            if show:
                show(Graded(position, download.outlines[position], result))

    # A stored result is read only to show it, or to say why it has no score.
    to_read = {number: one for number, one in step.settled.items() if show or one.status != "graded"}
    done.graded_before = sum(len(positions[number]) for number in step.settled.keys() - to_read.keys())
    for number, result in _stored_results(book, to_read):
        report(number, result, is_new=False)

    ungraded = [number for number in positions if number not in step.settled]
    for number, result in grader.grade(book, pinned, ungraded):
        earlier = step.doubtful.get(number)
        if earlier and (result.score is None or result.score < (earlier.score or 0)):
            result = book.results([earlier.result_id])[earlier.result_id]  # A second try lowers no grade.
        else:
            with book.writing() as connection:
                replacing_step = step.outcome.step if earlier else None
                grades.record(connection, assignment, pinned.id, number, result, replacing_step)
        report(number, result, is_new=True)

    if ungraded or step.outcome.step:
        done.table = book.standings(assignment)
        done.outcome.moves = moves(step.before, done.table, book.directory())
    return done


def _stored_results(book: Gradebook, by_hand_in: dict[int, Grade]) -> Iterator[tuple[int, Result]]:
    for some in chunks(list(by_hand_in), HAND_INS_AT_ONCE):
        results = book.results(by_hand_in[number].result_id for number in some)
        yield from ((number, results[by_hand_in[number].result_id]) for number in some)


class _DownloadStep(NamedTuple):
    outcome: Outcome
    before: Standings
    settled: dict[int, Grade]
    """By hand-in: the stored grades that stay as they are."""
    doubtful: dict[int, Grade]
    """By hand-in: the stored grades that may be better now."""
    is_renumbered: bool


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
    assignment, ids = download.assignment, dict.fromkeys(one.id for one in kept)
    with new_step(book, who, "download", assignment, find_moves=False) as step:
        connection = step.connection
        before = standings(connection, assignment)
        if not insist:
            slips.refuse_reused_numbers(before, kept)
        has_new = bool(ids.keys() - connection.scalars(hand_ins.that_stand(assignment)).all())
        authors = (mention for one in kept for mention in hand_ins.mentions(assignment, one.hand_in))
        people.add(connection, step.number, authors)
        # Even with no new work, Moodle's download tells who has removed theirs, and what the next sheet is about.
        is_from_moodle = any(author.system == "moodle" for one in kept for author in one.hand_in.students)
        is_fetched_again = is_from_moodle and not records.repeats_last_download(connection, assignment, ids)
        is_renumbered = is_from_moodle and slips.is_renumbered(
            assignment, download.outlines, records.authors(connection, assignment)
        )
        hand_ins.arrive(connection, step.number, assignment, kept, alone=download.is_alone)
        if is_from_moodle:
            records.work_out_chronology(connection, assignment)
        stored = grades.under(connection, pinned.id, ids)
        settled, doubtful = {}, {}
        for number in ids:
            if (grade := stored.get(number)) is None or grade.status == "grader_error":
                continue
            if _may_do_better(grade, time_limit):
                doubtful[number] = grade
            else:
                settled[number] = grade
        # A hand-in that we have is news too, if it comes back after another of its student's.
        if has_new or doubtful or is_fetched_again or standings(connection, assignment) != before:
            step.outcome.what = f"Graded {download.name}: {len(kept)} hand-in{'s' * (len(kept) > 1)}"
    return _DownloadStep(step.outcome, before, settled, doubtful, is_renumbered)


def _may_do_better(grade: Grade, time_limit: float | None) -> bool:
    """Whether it lost points under a time limit that no longer holds, or without a library that is here now."""
    if not grade.has_lost_points:
        return False
    earlier = grade.conditions.time_limit if grade.conditions else None
    is_shorter = earlier and time_limit and time_limit < earlier
    may_have_more_time = time_limit != earlier and not is_shorter  # None is the course's own limits.
    return may_have_more_time or any(map(_is_installed, grade.missing_imports))


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ValueError:  # The name comes from a student's error, and may be one like `__main__`.
        return False
