"""How a class did on one assignment: what the class report shows. It is for instructors."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Literal, NamedTuple

from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.records import RawMark
from grader.gradebook.scoring.standing import ROUTINE_FLAGS, Standing, Standings
from grader.marking.by_hand import verdict
from grader.marking.result import Mark, Picture
from grader.messages import Message
from grader.reports.feedback import stored_marks, with_results
from grader.reports.groups import Group, with_examples, worth_listing

Verdict = Literal["passed", "partly", "failed", "missing", "unmarked"]


class ExerciseRate(NamedTuple):
    name: str
    points: float
    outcomes: Counter[Verdict]


@dataclass
class SharedMistake:
    """Students who went wrong in one way in one exercise, and what one of them was told."""

    exercise: str
    label: str
    students: list[Standing] = field(default_factory=list)
    feedback: tuple[Message, ...] = ()
    figure: Picture | None = None
    group: str | None = None
    """Its id, if the instructor can name it."""
    repair: str | None = None


@dataclass
class Summary:
    table: Standings
    graded: list[Standing]
    scores: list[float]
    exercises: list[ExerciseRate]
    mistakes: list[SharedMistake]
    """The recognized ones, most common first."""
    unexplained: dict[str, list[SharedMistake]]
    """By exercise, most common first."""
    near_misses: list[SharedMistake]
    """Those that are not accepted or named yet."""
    attention: list[tuple[Standing, Message | None]]
    """Those whose grade needs a person, with the cause if their hand-in has no marks."""
    names: dict[int, str]
    """By student id. Namesakes have their key beside the name."""

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def median(self) -> float | None:
        return median(self.scores) if self.scores else None

    @property
    def full_marks(self) -> int:
        return sum(score >= self.table.max_score for score in self.scores)

    @property
    def absent(self) -> list[Standing]:
        return [one for one in self.table.rows if not one.attempt]

    def outcomes(self, standing: Standing) -> Iterator[tuple[str, Verdict]]:
        return (
            (name, _verdict(self.table, standing, name))
            for name in self.table.points
            if name in standing.marks
        )

    @property
    def unmarked(self) -> int:
        """How many students have no score until a written answer is marked."""
        return sum("unmarked" in one.flags for one in self.graded)


def _verdict(table: Standings, standing: Standing, name: str) -> Verdict:
    """Of one exercise. A written answer goes by its points, since an override settles it too."""
    mark = standing.marks[name]
    status, credit = mark.status, mark.credit
    if mark.written and name in standing.scores:
        status, credit = verdict(standing.scores[name], table.points[name], mark.written)
    if status == "passed" or status == "missing" or status == "unmarked":
        return status
    return "failed" if credit == "none" else "partly"


def summarize(book: Gradebook, assignment: str) -> Summary:
    """Counts come from the table of marks. Whole results are read only where words or answers are needed."""
    table = book.standings(assignment)
    graded = [one for one in table.rows if one.status == "graded"]
    unexplained, near_misses = _ungrouped(book, table, graded), []
    for group in with_examples(book, [one for one in worth_listing(table) if not one.ruling]):
        if group.kind == "near-miss":
            near_misses.append(_of_group(group))
        else:
            unexplained.append(_of_group(group))
    by_exercise = defaultdict(list)
    for finding in _largest_first(unexplained):
        by_exercise[finding.exercise].append(finding)
    return Summary(
        table,
        graded,
        scores=[one.score for one in table.rows if one.score is not None],
        exercises=[
            ExerciseRate(name, points, Counter(_verdict(table, s, name) for s in graded if name in s.marks))
            for name, points in table.points.items()
        ],
        mistakes=_largest_first(_recognized(book, table, graded)),
        unexplained={name: by_exercise[name] for name in table.points if name in by_exercise},
        near_misses=near_misses,
        attention=_attention(book, table),
        names=table.names,
    )


def _largest_first(findings: list[SharedMistake]) -> list[SharedMistake]:
    return sorted(findings, key=lambda finding: -len(finding.students))


def _recognized(book: Gradebook, table: Standings, graded: list[Standing]) -> list[SharedMistake]:
    """The mistakes that the course or the instructor has named."""
    found: dict[tuple[str, str], SharedMistake] = {}
    for one in graded:
        for name, mark in one.marks.items():
            if mark.mistake and name in table.points:
                finding = found.setdefault((name, mark.mistake), SharedMistake(name, mark.mistake))
                finding.students.append(one)
                if (ruling := one.rulings.get(name)) and not finding.feedback:
                    finding.feedback = (Message(id=ruling.advice or ruling.name),)
    wordless = [finding for finding in found.values() if not finding.feedback]
    examples = stored_marks(book, [(finding.students[0], finding.exercise) for finding in wordless])
    for finding, example in zip(wordless, examples, strict=True):
        finding.feedback, finding.figure = example.feedback, example.figure
    return list(found.values())


def _ungrouped(book: Gradebook, table: Standings, graded: list[Standing]) -> list[SharedMistake]:
    """Failures that have no name and are in no group of answers, such as running out of time."""
    failures = [
        (one, name)
        for one in graded
        for name, mark in one.marks.items()
        if name in table.points and _is_ungrouped_failure(mark)
    ]
    found: dict[tuple[str, str], SharedMistake] = {}
    for (one, name), mark in zip(failures, stored_marks(book, failures), strict=True):
        key, label = _kind(mark)
        new = SharedMistake(name, label, feedback=mark.feedback, figure=mark.figure)
        found.setdefault((name, key), new).students.append(one)
    return list(found.values())


def _is_ungrouped_failure(mark: RawMark) -> bool:
    return mark.status not in ("passed", "missing", "unmarked") and not (
        mark.mistake or mark.behaviors or mark.written
    )


def _of_group(group: Group) -> SharedMistake:
    finding = SharedMistake(group.exercise, group.label, group.students, group=group.id)
    if example := group.example:
        finding.feedback, finding.figure, finding.repair = example.feedback, example.figure, example.repair
    return finding


def _attention(book: Gradebook, table: Standings) -> list[tuple[Standing, Message | None]]:
    rows = [
        one
        for one in table.rows
        if (one.attempt and one.score_so_far is None) or {*one.flags} - ROUTINE_FLAGS
    ]
    unscored = with_results(book, [one for one in rows if one.status != "graded"])
    causes = {one.student.id: result.notes[0] for one, result in unscored if result and result.notes}
    return [(one, causes.get(one.student.id)) for one in rows]


def _kind(mark: Mark) -> tuple[str, str]:
    """What groups a mark that has no behaviors, as one from before an upgrade, and the group's heading."""
    if mark.status in ("timeout", "memory"):
        return mark.status, "out of time" if mark.status == "timeout" else "out of memory"
    if mark.status == "error":
        raised = (
            str(line.values["error"]).partition(":")[0] for line in mark.feedback if "error" in line.values
        )
        kind = next(raised, "crash")
        return f"error {kind}", kind
    if mark.answer_digest:
        return mark.answer_digest, "edge case" if mark.credit == "edge" else "wrong answer"
    return str(mark.feedback[:1]), "wrong answer"
