"""All that stands about one assignment, as plain data. Students are named by references."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import Policy
from grader.marking.conditions import Conditions
from grader.marking.result import Credit, ResultStatus, Status

DecisionKind = Literal[
    "extension", "extra_time", "override", "attempt", "group", "rubric", "release", "ruling"
]


class RawMark(NamedTuple):
    status: Status
    score: float
    max_score: float
    credit: Credit
    mistake: str | None
    behaviors: tuple[str, ...] = ()
    written: str | None = None
    """The digest of a written answer."""


class Ruling(NamedTuple):
    """What an instructor has said of all answers to an exercise that have one behavior."""

    exercise: str
    behavior: str
    example: int
    """A hand-in that had it."""
    name: str
    advice: str
    share: float | None
    """Of the exercise's points. None leaves each mark as it is."""


class Grade(NamedTuple):
    """The numbers of a result, without its feedback. Hand-ins with equal results share one."""

    result_id: int
    status: ResultStatus
    score: float | None
    marks: Mapping[str, RawMark]
    before_hidden: Mapping[str, RawMark]
    """What the open cases alone give, where that differs."""
    conditions: Conditions | None
    missing_imports: Sequence[str]
    costly_imports: Sequence[str]
    is_like_starter: bool = False
    """As in its result, which leaves written answers aside."""
    rulings: Mapping[str, Ruling] = MappingProxyType({})
    """By exercise: those that have been applied to `marks`."""

    @property
    def has_lost_points(self) -> bool:
        """In an exercise that the grader marks, and not a person."""
        return any(mark.status != "passed" and not mark.written for mark in self.marks.values())


class Arrival(NamedTuple):
    """A hand-in came, for the first time or again, in the name of one of its authors."""

    id: int
    """Rises with each arrival."""
    hand_in_id: int
    reference: str
    name: str
    origin: str
    flagged_late: bool
    alone: bool
    """The instructor gave it by itself, as for a file that came by email, and not in a class's download."""
    fetched_at: datetime | None
    originals: str | None
    """The digest of the list of its files as they came."""
    submitted_at: datetime | None
    sequence: int
    step_id: int | None


class Listing(NamedTuple):
    """What a sheet for this assignment said of one student."""

    after: int
    """The last arrival before the sheet was read."""
    reference: str
    group: str | None
    submitted_at: datetime | None
    state: Literal["submitted", "draft", "absent"] | None
    extended_until: datetime | None
    step_id: int | None


@dataclass
class Chronology:
    """The order in which Moodle made the downloads and worksheets. Those of one moment have one place."""

    sheets: dict[int, int] = field(default_factory=dict)
    """By the step that read it. Oldest first, also within one place."""
    downloads: dict[tuple[int, datetime | None], int] = field(default_factory=dict)
    """By the step that brought it, and its zip's date."""
    guessed: set[tuple[int, datetime | None]] = field(default_factory=set)
    """The downloads that another place would fit as well."""


class Decision(NamedTuple):
    """It replaces any earlier one of its kind and subject for that student."""

    step: int | None
    kind: DecisionKind
    references: Sequence[str]
    """All of the student's, so that it stays theirs if the step that gave one of them is undone.

    A decision for the whole class has none.
    """
    subject: str
    value: Any
    """None takes the earlier one back."""


@dataclass
class Records:
    assignment: str
    policy: Policy
    arrivals: list[Arrival]
    listings: list[Listing]
    decisions: list[Decision]
    points: dict[str, float] = field(default_factory=dict)
    """The course's own."""
    grades: dict[int, Grade] = field(default_factory=dict)
    """By hand-in."""
    by_other_cases: set[int] = field(default_factory=set)
    """The hand-ins whose grade is by another suite, because they came or went with a step that was undone."""
    marking: Marking = field(default_factory=Marking)
    chronology: Chronology = field(default_factory=Chronology)
