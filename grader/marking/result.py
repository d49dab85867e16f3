"""The outcome of grading one hand-in. Every renderer and the gradebook start from this."""

import math
from collections.abc import Iterable
from typing import Any, Literal, cast

from grader.charts import Chart
from grader.marking.conditions import Conditions
from grader.messages import Message, Translator
from grader.model import Model

Status = Literal["passed", "wrong", "error", "timeout", "memory", "missing", "unmarked"]
"""Of `unmarked` nothing is known yet: its `score` only keeps it out of sums, and is never shown."""
ResultStatus = Literal["graded", "unreadable", "grader_error"]
Credit = Literal["full", "edge", "mistake", "ruled", "parts", "none"]
BehaviorKind = Literal["answers", "blank", "repair", "near-miss"]
"""`blank` is equal answers that take no work: an exception, None or one constant on every ordinary case."""


def kind_of(behavior: str) -> BehaviorKind:
    return cast(BehaviorKind, behavior.partition(":")[0])


def total(points: Iterable[float]) -> float:
    """Adds points so that ten times 0.1 is exactly 1."""
    return round(math.fsum(points), 9)


class Picture(Chart):
    """The student's result on the lesson's data beside the expected one."""

    theirs: tuple[float, ...] = ()
    expected: tuple[float, ...] = ()


class Place(Model):
    """A line of a hand-in. In a notebook it is counted within its cell."""

    file: str
    cell: int | None = None
    line: int


class Mark(Model):
    name: str
    status: Status
    score: float
    max_score: float
    credit: Credit
    """Which rule gave the score, so that a policy can set other shares."""
    mistake: str | None = None
    feedback: tuple[Message, ...] = ()
    figure: Picture | None = None
    answer_digest: str | None = None
    """Of the results of a wrong function: equal for students who gave the same answers. Instructors only."""
    behaviors: tuple[str, ...] = ()
    """What it may share with other wrong answers, for an instructor's ruling. Instructors only."""
    place: Place | None = None
    """Of the first edit of a repair that passes every case."""
    repair: str | None = None
    """That repair, as a unified diff. Instructors only."""
    written: str | None = None
    """The digest of a written answer."""
    before_hidden: "Mark | None" = None
    """The mark that the open cases alone would give, where it differs."""


class Result(Model):
    assignment: str
    status: ResultStatus
    max_score: float
    marks: tuple[Mark, ...] = ()
    notes: tuple[Message, ...] = ()
    output: str = ""
    """The start of what the code printed before any hidden case."""
    confinement: str = "none"
    fault: str | None = None
    """The cause of a `grader_error`. Instructors only."""
    conditions: Conditions | None = None
    missing_imports: tuple[str, ...] = ()
    """The modules that it tried to import, and that are not installed where it was graded."""
    costly_imports: tuple[str, ...] = ()
    """The missing imports that an exercise with lost points needs."""
    is_like_starter: bool = False
    """Whether, written answers aside, it does no more than the untouched starter. It depends on hidden cases."""

    @property
    def score(self) -> float | None:
        """Of the marks that are made. It is no total while one is unmarked."""
        return total(mark.score for mark in self.marks) if self.status == "graded" else None

    @property
    def automatic_marks(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.written]

    @property
    def unmarked_points(self) -> float:
        return total(mark.max_score for mark in self.marks if mark.status == "unmarked")

    @property
    def marked_points(self) -> float:
        """What `score` is out of."""
        return total([self.max_score, -self.unmarked_points])

    def as_json(self, student: str, translate: Translator, *, for_instructor: bool = False) -> dict[str, Any]:
        """The documented `--json` record. Unless it is `for_instructor`, the student may see all of it."""
        shown = {"name", "status", "score", "max_score", "mistake", "place", *["repair"] * for_instructor}
        return {
            "student": student,
            "assignment": self.assignment,
            "status": self.status,
            "score": None if self.unmarked_points else self.score,
            "score_so_far": self.score,
            "unmarked_points": self.unmarked_points,
            "max_score": self.max_score,
            "notes": [translate(note) for note in self.notes],
            "exercises": [
                {
                    **mark.model_dump(include=shown),
                    **({"score": None} if mark.status == "unmarked" else {}),
                    "feedback": "\n".join(map(translate, mark.feedback)),
                }
                for mark in self.marks
            ],
        }
