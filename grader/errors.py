"""The errors that users see as a sentence, not as a traceback, and the remedies that go with them."""

from collections.abc import Mapping
from enum import Enum
from typing import Self


class Remedy(Enum):
    """Something to do that each interface names in its own way. The values are the command line's words.

    The web service has its own words for each, in `grader.service.remedies`.
    """

    ALLOW_INCOMPLETE = "To go ahead without them, add --incomplete."
    FILL_UNDATED = "If you are sure that no further penalty is due, add --force."
    GIVE_ENCODING = (
        "Save it as CSV UTF-8 or xlsx, or give its encoding: --encoding cp1254 for Turkish, "
        "--encoding cp1252 for Norwegian and English."
    )
    GIVE_OUT_OF = "Give the column's points with --out-of."
    LEAVE_OUT_OF = "Or leave out --out-of."
    NAME_ASSIGNMENT = "Add --assignment to use them."
    NAME_COLUMN = "Name the column to fill with --column."
    NAME_STUDENT = "If all of this is one student's, give --student."
    READ_SHEET = "To add them from the LMS's sheet: grader roster SHEET --assignment ASSIGNMENT"
    SCALE_SCORES = "--out-of scales them."
    SEE_HISTORY = "`grader history` shows the steps, and `grader undo` takes one back."
    SEE_STUDENTS = "`grader roster` lists the students."
    SET_TIME_ZONE = 'Set timezone = "Europe/Oslo" or the like in the policy, or add an offset such as +02:00.'


class Advice(str):
    """A cause and its remedy, for an error or a note. As text it is what the command line says."""

    cause: str
    remedy: Remedy

    def __new__(cls, cause: str, remedy: Remedy) -> Self:
        advice = super().__new__(cls, _joined(cause, remedy.value))
        advice.cause, advice.remedy = cause, remedy
        return advice

    def with_words(self, remedy: str) -> str:
        """The cause, and another interface's words for the remedy."""
        return _joined(self.cause, remedy)


def _joined(cause: str, remedy: str) -> str:
    return cause + remedy if cause.endswith("\n") else f"{cause} {remedy}"


class GraderError(Exception):
    """Something the user can act on. The text names the cause and, where there is one, the fix."""

    @property
    def text(self) -> str:
        """Unlike `str(error)`, it is still an `Advice` if it was raised with one."""
        given = self.args[0] if self.args else ""
        return given if isinstance(given, Advice) else str(self)


class BadInput(GraderError):
    """`causes` says what is wrong with each value, by its name, so that a form can show it beside its field.

    `text` is for where there are no fields. By default it is the causes.
    """

    def __init__(self, causes: Mapping[str, str], text: str = "") -> None:
        super().__init__(text or "\n".join(causes.values()))
        self.causes = dict(causes)


class Slip(GraderError):
    """What was asked is plainly a mistake, so nothing was stored. The instructor may insist."""


class CourseError(GraderError):
    """A course's declarations are at fault."""
