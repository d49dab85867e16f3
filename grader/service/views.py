"""What the API sends and takes, and the pages show."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from grader.gradebook.people.directory import Directory
from grader.gradebook.scoring.moves import Move
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.standing import AttemptStatus
from grader.gradebook.storage.tokens import Role
from grader.marking.result import Place, ResultStatus, Status
from grader.model import Model

Text = Annotated[str, Field(max_length=1000)]
ENCODING = "Of a CSV that is not Unicode, such as cp1254."
INCOMPLETE = "Go ahead although hand-ins are still being graded."
FORCE = "Go ahead with what looks like a slip."


class Problem(Model):
    detail: str


class Offer(Model):
    name: str
    title: str
    exercises: list[str]


class Me(Model):
    name: str
    role: Role
    assignments: list[Offer]
    max_upload_bytes: int
    uploads_per_hour: int


class ExerciseFeedback(Model):
    name: str
    status: Status
    score: Annotated[float | None, Field(description="Null while it is unmarked.")]
    max_score: float
    mistake: str | None
    place: Place | None
    feedback: str


class Feedback(Model):
    """The record of `grader grade --json`, with the policy's points and before any late penalty."""

    student: str
    assignment: str
    status: ResultStatus
    score: float | None
    max_score: float
    score_so_far: float | None
    unmarked_points: float
    notes: list[str]
    exercises: list[ExerciseFeedback]
    output: str


class AttemptLine(Model):
    id: int
    number: Annotated[int, Field(description="Among the student's attempts, from 1.")]
    file: str
    submitted_at: datetime | None
    status: AttemptStatus
    score: Annotated[float | None, Field(description="After any late penalty.")]
    penalty_percent: float
    late: bool
    counts: bool


class Recorded(Model):
    """What the gradebook makes of one attempt."""

    score: Annotated[float | None, Field(description="Of this attempt, after any late penalty.")]
    penalty_percent: float
    held_back: Annotated[bool, Field(description="The score is provisional: that of the open cases alone.")]
    counts: bool
    counting_score: Annotated[float | None, Field(description="Of the attempt that counts.")]
    reasons: Annotated[list[str], Field(description="Why the score is what it is, in the reader's language.")]


class Receipt(Model):
    id: int
    assignment: str
    file: str
    received_at: datetime
    received: Annotated[str, Field(description="The same time, in the course's time zone.")]
    state: Literal["waiting", "retrying", "done"]
    attempt: int | None = None
    feedback: Feedback | None = None
    recorded: Recorded | None = None


class Progress(Model):
    """One student's standing in one assignment."""

    assignment: str
    student: str
    score: float | None
    max_score: float
    deadline: datetime | None
    held_back: Annotated[bool, Field(description="The scores are those of the open cases alone.")]
    overridden: bool
    attempts: list[AttemptLine]
    waiting: list[Receipt]
    warning: Annotated[str | None, Field(description="What a hand-in now would lose by being late.")]
    asks_first: Annotated[bool, Field(description="It would replace an attempt that has a smaller penalty.")]


class AttemptDetail(Model):
    attempt: AttemptLine
    feedback: Feedback | None
    files: dict[str, str]
    fault: Annotated[str | None, Field(description="For instructors only.")] = None


class Person(Model):
    id: int
    name: str
    email: str | None
    key: str
    enrolled: bool
    has_link: bool


class Link(Model):
    student: int
    name: str
    email: str | None
    key: str
    link: str


class Body(Model):
    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a request body that is built late.


class PolicyChange(Policy):
    """What is left out stays as it is. `null` for an exercise's points brings back the course's."""

    model_config = Body.model_config

    deadline: Annotated[Text | None, Field(examples=["2026-09-14 23:59 +02:00"])] = None  # type: ignore[assignment]
    opens: Text | None = None  # type: ignore[assignment]
    points: dict[str, float | None] = {}  # type: ignore[assignment]  # noqa: RUF012


class SheetOptions(Body):
    column: str | None = None
    out_of: Annotated[float | None, Field(gt=0, le=1e6)] = None
    encoding: Annotated[str | None, Field(description=ENCODING)] = None
    incomplete: Annotated[bool, Field(description=INCOMPLETE)] = False
    force: Annotated[bool, Field(description=FORCE)] = False


class Extension(Body):
    until: Annotated[Text, Field(examples=["2026-09-18 12:00 +02:00", "+3d"])]
    reason: Text = ""


class ScoreOverride(Body):
    score: float
    reason: Text
    exercise: Text = ""


class ChosenAttempt(Body):
    number: Annotated[int, Field(description="Among the student's attempts, from 1.")]
    reason: Text = ""


class ExtraTime(Body):
    time: Annotated[Text, Field(examples=["2d", "36h"])]
    reason: Text = ""


class StudentChange(Body):
    name: Text | None = None
    email: Text | None = None


class MovedScore(Model):
    assignment: str
    student: str
    student_id: int | None
    before: float | None
    after: float | None
    remark: str


def moved_scores(moves: Sequence[Move], directory: Directory) -> list[MovedScore]:
    """Finds each move's student, whom it names as a table does: by name, with the key where two share one."""
    if not moves:
        return []
    uses = Counter(one.name for one in directory.present)
    ids = {one.name: one.id for one in directory.present if uses[one.name] == 1}
    ids |= {f"{one.name} ({one.shown_key})": one.id for one in directory.present if uses[one.name] > 1}
    return [MovedScore(**move._asdict(), student_id=ids.get(move.student)) for move in moves]


class Change(Model):
    step: Annotated[int | None, Field(description="Null if nothing was stored.")]
    what: str
    notes: list[str]
    moves: list[MovedScore]


class File(Model):
    name: str
    content_base64: str


class Remarks(Model):
    remarks: list[str]


class FilledSheet(Remarks):
    file: str
    content_base64: str
