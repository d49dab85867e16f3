"""Where students stand in an assignment: what every table, export, report and page shows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from grader.gradebook.people.student import Student
from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Grade, RawMark, Ruling
from grader.marking.by_hand import verdict
from grader.marking.result import Mark, Result, ResultStatus, total
from grader.messages import Message, message

AttemptStatus = ResultStatus | Literal["waiting"]
Flag = Literal[
    "unmarked",
    "late",
    "time_unknown",
    "extension",
    "override",
    "override_moved",
    "override_idle",
    "chosen_attempt",
    "earlier_score",
    "later_unusable",
    "like_starter",
    "later_like_starter",
    "attempt_without_grade",
    "older_seen_again",
    "older_download",
    "order_unknown",
    "changed_since_download",
    "old_worksheet",
    "worksheets_differ",
    "maybe_earlier",
    "other_files",
    "apart_from_group",
    "draft",
    "withdrawn",
    "other_cases",
    "not_on_roster",
]
FLAG_TEXT: dict[Flag, str] = {
    "unmarked": "a written answer is not marked yet",
    "late": "late",
    "time_unknown": "time unknown",
    "extension": "extension",
    "override": "override",
    "override_moved": "the automatic score has moved since the override",
    "override_idle": "an override does not apply, since the course no longer has its exercise: see `grader show`",
    "chosen_attempt": "the instructor chose the attempt",
    "earlier_score": "an earlier attempt has a score",
    "later_unusable": "a later hand-in could not be used",
    "like_starter": "earns no more than the untouched starter: see if the work is misplaced",
    "later_like_starter": "a later hand-in earns no more than the untouched starter: `grader attempt` makes it count",
    "attempt_without_grade": "another attempt is not graded",
    "older_seen_again": "an earlier hand-in was imported again, and does not count",
    "older_download": "a hand-in from an older download came later, and does not count",
    "order_unknown": "another attempt scores higher, and no time says which is the latest",
    "changed_since_download": "the worksheet is newer than the download, and may be of later work: download it again",
    "old_worksheet": "the worksheet seems older than this hand-in, which may be late: fetch the worksheet again",
    "worksheets_differ": "two worksheets give this hand-in different times: undo the one that is not of its download",
    "maybe_earlier": "an older download has the same work, so it may be less late: read that download's worksheet",
    "other_files": "has uploaded other files, and the old one is still graded: unpack the download into a fresh folder",
    "apart_from_group": "their own hand-in counts, and not their group's: `grader attempt` chooses another",
    "draft": "a draft that was never submitted is left out",
    "withdrawn": "a hand-in is left out, since a newer worksheet shows that it was removed",
    "other_cases": "graded by another version of the cases: regrade",
    "not_on_roster": "not on the roster",
}
ROUTINE_FLAGS: frozenset[Flag] = frozenset(
    {"unmarked", "late", "extension", "override", "time_unknown", "chosen_attempt"}
)
"""The others call for a look."""

WHOLE = ""
"""In place of an exercise: the whole assignment."""


class Override(NamedTuple):
    score: float
    max_score: float
    """What the score was out of, so that it keeps its share when the points change."""
    automatic: float | None
    """The raw mark when the override was made."""
    reason: str


@dataclass(slots=True)
class Attempt:
    hand_in_id: int
    origin: str
    submitted_at: datetime | None
    sequence: int
    flagged_late: bool
    originals: str | None
    reference: str
    """What it was handed in under."""
    group: str | None
    grade: Grade | None
    left_out: Literal["draft", "withdrawn"] | None = None
    """Why the LMS's sheet does not count it as handed in."""
    fetched_at: datetime | None = None
    """The date of the oldest zip that held it, in no known zone."""
    may_be_later: bool = False
    """Whether `submitted_at` is only the earliest that it can have come."""

    @property
    def status(self) -> AttemptStatus:
        return self.grade.status if self.grade else "waiting"

    @property
    def raw_score(self) -> float | None:
        return self.grade.score if self.grade else None

    @property
    def marks(self) -> Mapping[str, RawMark]:
        return self.grade.marks if self.grade else {}


@dataclass(slots=True)
class Standing:
    student: Student
    attempts: list[Attempt]
    """Oldest first."""
    deadline: datetime | None
    """This student's own."""
    overrides: dict[str, Override]
    """By exercise, or under `WHOLE`."""
    held_back: bool = False
    """Whether this shows only what the open cases give."""
    group: str | None = None
    attempt: Attempt | None = None
    """The one that counts."""
    scores: dict[str, float] = field(default_factory=dict)
    """For each exercise that counts, under the policy and overrides, before any late penalty."""
    unmarked: dict[str, float] = field(default_factory=dict)
    """The points of the written answers that wait for a person. They are not among `scores`."""
    score: float | None = None
    """The final score. None is no grade, which is not a zero. There is none while an answer is unmarked."""
    late_by: timedelta | None = None
    penalty_percent: float = 0
    flags: list[Flag] = field(default_factory=list)
    has_own_extension: bool = False
    """Whether one was given here for this assignment, which extra time and the LMS's are not."""
    idle_overrides: dict[str, Override] = field(default_factory=dict)
    """Of exercises that do not count now. They hold again if their exercise comes back."""

    @property
    def status(self) -> str:
        return self.attempt.status if self.attempt else "not_handed_in"

    @property
    def raw_score(self) -> float | None:
        """Before the policy. Like the score, it is unknown while a written answer is unmarked."""
        is_whole = all(mark.status != "unmarked" for mark in self.marks.values())
        return self.attempt.raw_score if self.attempt and is_whole else None

    @property
    def marks(self) -> Mapping[str, RawMark]:
        return self.attempt.marks if self.attempt else {}

    @property
    def rulings(self) -> Mapping[str, Ruling]:
        """By exercise: those that hold for the attempt that counts."""
        return self.attempt.grade.rulings if self.attempt and self.attempt.grade else {}

    @property
    def score_so_far(self) -> float | None:
        """Without what is unmarked."""
        if self.score is not None or not self.unmarked:
            return self.score
        return self.after_penalty(total(self.scores.values()))

    def after_penalty(self, points: float) -> float:
        return round(points * (100 - self.penalty_percent) / 100, 9)

    @property
    def has_work_or_score(self) -> bool:
        """An override gives a score to one who has handed in nothing."""
        return bool(self.attempt) or self.score is not None

    @property
    def is_waiting(self) -> bool:
        """Whether a hand-in that is stored and not yet graded may still move the score."""
        return any(attempt.grade is None for attempt in self.attempts)

    def short_of(self, points: Mapping[str, float]) -> list[str]:
        """The exercises that have a score, and not all of their `points`."""
        return [name for name, score in self.scores.items() if score < round(points[name], 9) - 1e-9]

    def automatic_score(self, exercise: str) -> float | None:
        """The raw mark that an override of `exercise` stands in for."""
        if exercise == WHOLE:
            return self.raw_score
        mark = self.marks.get(exercise)
        return mark.score if mark and mark.status != "unmarked" else None


@dataclass(slots=True)
class Standings:
    assignment: str
    policy: Policy
    points: dict[str, float]
    """Of the exercises that count, in the course's order."""
    rows: list[Standing]
    """By name: everyone who is on the roster or has handed in."""
    rulings: Mapping[tuple[str, str], Ruling] = field(default_factory=dict)
    """By exercise and behavior."""

    marking: Marking = field(default_factory=Marking)
    hides_hand_marks: bool = False
    """Whether this is for students, who see every written answer as unmarked until the release."""

    @property
    def max_score(self) -> float:
        return total(self.points.values())

    @property
    def names(self) -> dict[int, str]:
        """By student id. Namesakes have their key beside the name."""
        students = [one.student for one in self.rows]
        uses = Counter(student.name for student in students)
        return {s.id: s.name + (f" ({s.shown_key})" if uses[s.name] > 1 else "") for s in students}

    def adjusted(self, standing: Standing, result: Result) -> Result:
        """The counting attempt's result with the policy's points. Its score is before any late penalty."""
        shown = ((mark.before_hidden if standing.held_back else None) or mark for mark in result.marks)
        counted = {*standing.scores, *standing.unmarked}
        marks = tuple(self._adjusted_mark(standing, mark) for mark in shown if mark.name in counted)
        return result.model_copy(update={"marks": marks, "max_score": self.max_score})

    def _adjusted_mark(self, standing: Standing, mark: Mark) -> Mark:
        score, most = standing.scores.get(mark.name, 0.0), self.points[mark.name]
        changes: dict[str, object] = {"score": score, "max_score": most}
        if mark.written and mark.name in standing.scores:
            status, credit = verdict(score, most, mark.written)
            is_by_rubric = (
                standing.marks[mark.name].status != "unmarked" and mark.name not in standing.overrides
            )
            said = self.marking.questions[mark.name].feedback(mark.written, most) if is_by_rubric else ()
            changes |= {"status": status, "credit": credit, "feedback": tuple(said)}
        return _told(mark, standing).model_copy(update=changes)


def _told(mark: Mark, standing: Standing) -> Mark:
    """With the instructor's words first, where a ruling holds."""
    if (ruling := standing.rulings.get(mark.name)) is None:
        return mark
    ruled, advice = standing.marks[mark.name], [Message(id=ruling.advice)] * bool(ruling.advice)
    update: dict[str, object] = {"status": ruled.status, "credit": ruled.credit, "mistake": ruled.mistake}
    if ruled.status == "passed":
        accepted = message("Your instructor has accepted this answer.")
        return mark.model_copy(
            update=update | {"feedback": (accepted, *advice), "place": None, "figure": None}
        )
    named = message("Your instructor calls this mistake “{name}”.", name=ruling.name)
    return mark.model_copy(update=update | {"feedback": (named, *advice, *mark.feedback)})
