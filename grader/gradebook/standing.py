"""Where students stand in an assignment: what every table, export, report and page shows."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from grader.gradebook.policy import Policy
from grader.gradebook.students import Student
from grader.marking.result import Credit, Result, ResultStatus, Status, total

Flag = Literal[
    "late",
    "time_unknown",
    "extension",
    "override",
    "override_moved",
    "earlier_score",
    "attempt_without_grade",
    "older_seen_again",
    "not_on_roster",
]
FLAG_TEXT: dict[Flag, str] = {
    "late": "late",
    "time_unknown": "time unknown",
    "extension": "extension",
    "override": "override",
    "override_moved": "the automatic score has moved since the override",
    "earlier_score": "an earlier attempt has a score",
    "attempt_without_grade": "another attempt is not graded",
    "older_seen_again": "an earlier hand-in was imported again, and does not count",
    "not_on_roster": "not on the roster",
}


class RawMark(NamedTuple):
    status: Status
    score: float
    max_score: float
    credit: Credit
    mistake: str | None


class Override(NamedTuple):
    score: float
    max_score: float
    """What the score was out of, so that it keeps its share when the points change."""
    automatic: float | None
    reason: str


@dataclass(slots=True)
class Attempt:
    hand_in_id: int
    origin: str
    submitted_at: datetime | None
    sequence: int
    seen: int
    flagged_late: bool
    grade_id: int | None
    status: ResultStatus
    raw_score: float | None
    identity: str
    """The key that it was handed in under."""
    group: str | None = None
    marks: dict[str, RawMark] = field(default_factory=dict)
    """Read only for attempts that can count."""


@dataclass(slots=True)
class Standing:
    student: Student
    attempts: list[Attempt]
    """Oldest first."""
    attempt: Attempt | None
    """The one that counts."""
    scores: dict[str, float]
    """For each exercise that counts, under the policy and overrides, before any late penalty."""
    score: float | None
    """The final score. None is no grade, which is not a zero."""
    deadline: datetime | None
    """This student's own."""
    late_by: timedelta | None
    penalty_percent: float
    overrides: dict[str, Override]
    """By exercise, and under "" for the whole assignment."""
    flags: list[Flag]
    held_back: bool = False
    """Whether this shows only what the open cases give."""

    @property
    def status(self) -> str:
        return self.attempt.status if self.attempt else "not_handed_in"

    @property
    def raw_score(self) -> float | None:
        return self.attempt.raw_score if self.attempt else None

    @property
    def marks(self) -> dict[str, RawMark]:
        return self.attempt.marks if self.attempt else {}


@dataclass(slots=True)
class Standings:
    assignment: str
    policy: Policy
    points: dict[str, float]
    """Of the exercises that count, in the course's order."""
    rows: list[Standing]
    """By name: everyone who is on the roster or has handed in."""

    @property
    def max_score(self) -> float:
        return total(self.points.values())

    @property
    def names(self) -> dict[int, str]:
        """By student id. Namesakes have their key beside the name."""
        students = [one.student for one in self.rows]
        uses = Counter(student.name for student in students)
        return {s.id: s.name + (f" ({s.key})" if uses[s.name] > 1 else "") for s in students}

    def adjusted(self, standing: Standing, result: Result) -> Result:
        """The counting attempt's result with the policy's points. Its score is before any late penalty."""
        shown = ((mark.before_hidden if standing.held_back else None) or mark for mark in result.marks)
        marks = tuple(
            mark.model_copy(update={"score": standing.scores[mark.name], "max_score": self.points[mark.name]})
            for mark in shown
            if mark.name in standing.scores
        )
        return result.model_copy(update={"marks": marks, "max_score": self.max_score})
