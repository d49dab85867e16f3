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
from grader.marking.result import Figure, Mark
from grader.messages import Message
from grader.reports.feedback import with_results
from grader.reports.groups import with_examples, worth_listing

Outcome = Literal["passed", "partly", "failed", "missing", "unmarked"]


def outcome(mark: RawMark) -> Outcome:
    if mark.status == "passed" or mark.status == "missing" or mark.status == "unmarked":
        return mark.status
    return "failed" if mark.credit == "none" else "partly"


class ExerciseRate(NamedTuple):
    name: str
    points: float
    outcomes: Counter[Outcome]


@dataclass
class Finding:
    """Students who went wrong in one way in one exercise, and what one of them was told."""

    exercise: str
    label: str
    students: list[Standing] = field(default_factory=list)
    feedback: tuple[Message, ...] = ()
    figure: Figure | None = None
    group: str | None = None
    """Its id, if the instructor can name it."""
    repair: str | None = None


@dataclass
class Summary:
    table: Standings
    graded: list[Standing]
    scores: list[float]
    exercises: list[ExerciseRate]
    mistakes: list[Finding]
    """The recognized ones, most common first."""
    unexplained: dict[str, list[Finding]]
    """By exercise, most common first."""
    near_misses: list[Finding]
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

    def outcomes(self, standing: Standing) -> Iterator[tuple[str, Outcome]]:
        return (
            (name, _outcome_in(self.table, standing, name))
            for name in self.table.points
            if name in standing.marks
        )

    @property
    def unmarked(self) -> int:
        """How many students have no score until a written answer is marked."""
        return sum("unmarked" in one.flags for one in self.graded)


def _outcome_in(table: Standings, standing: Standing, name: str) -> Outcome:
    """An override settles a written answer too."""
    mark = standing.marks[name]
    if mark.written and name in standing.scores:
        status, credit = verdict(standing.scores[name], table.points[name], mark.written)
        mark = mark._replace(status=status, credit=credit)
    return outcome(mark)


def summarize(book: Gradebook, assignment: str) -> Summary:
    """Counts come from the table of marks. Whole results are read only where words or answers are needed."""
    table = book.standings(assignment)
    graded = [one for one in table.rows if one.status == "graded"]
    rates = {name: ExerciseRate(name, points, Counter()) for name, points in table.points.items()}
    mistakes: dict[tuple[str, str], Finding] = {}
    to_read = {one.student.id: one for one in table.rows if one.attempt and one.status != "graded"}
    for one in graded:
        for name, mark in one.marks.items():
            if name not in rates:
                continue
            rates[name].outcomes[_outcome_in(table, one, name)] += 1
            if mark.mistake:
                finding = mistakes.setdefault((name, mark.mistake), Finding(name, mark.mistake))
                finding.students.append(one)
                to_read[finding.students[0].student.id] = finding.students[0]
                if (ruling := one.rulings.get(name)) and not finding.feedback:
                    finding.feedback = (Message(id=ruling.advice or ruling.name),)
            elif mark.status not in ("passed", "missing") and not (mark.behaviors or mark.written):
                to_read[one.student.id] = one

    causes: dict[int, Message] = {}
    groups: dict[str, dict[str, Finding]] = defaultdict(dict)
    for one, result in with_results(book, [one for one in table.rows if one.student.id in to_read]):
        if result and result.status != "graded" and result.notes:
            causes[one.student.id] = result.notes[0]
        for full in result.automatic_marks if result else ():
            if full.name not in rates or full.status in ("passed", "missing"):
                continue
            if full.name in one.rulings or (full.behaviors and not full.mistake):
                continue
            if full.mistake:
                finding = mistakes[full.name, full.mistake]
            else:
                key, label = _kind(full)
                finding = groups[full.name].setdefault(key, Finding(full.name, label))
                finding.students.append(one)
            if not finding.feedback:
                finding.feedback, finding.figure = full.feedback, full.figure

    near_misses = []
    for group in with_examples(book, [one for one in worth_listing(table) if not one.ruling]):
        assert group.example
        shown = (group.example.feedback, group.example.figure, group.id, group.example.repair)
        finding = Finding(group.exercise, group.label, group.students, *shown)
        if group.kind == "near-miss":
            near_misses.append(finding)
        else:
            groups[group.exercise][group.id] = finding

    def by_size(finding: Finding) -> int:
        return -len(finding.students)

    return Summary(
        table,
        graded,
        scores=[one.score for one in table.rows if one.score is not None],
        exercises=list(rates.values()),
        mistakes=sorted(mistakes.values(), key=by_size),
        unexplained={name: sorted(groups[name].values(), key=by_size) for name in rates if name in groups},
        near_misses=near_misses,
        attention=[
            (one, causes.get(one.student.id))
            for one in table.rows
            if (one.attempt and one.score_so_far is None) or {*one.flags} - ROUTINE_FLAGS
        ],
        names=table.names,
    )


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
