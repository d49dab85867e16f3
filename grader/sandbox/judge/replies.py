"""Reads what a child sends. All of it may have been written by the hand-in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field, TypeAdapter

from grader.edits import Slip
from grader.sandbox import limits
from grader.values import Plain, decode_untrusted, printable, to_plain

SMALL_ITEMS = 4000

Text = Annotated[str, Field(strict=True), AfterValidator(printable)]
Number = Annotated[int, Field(strict=True, ge=0, le=10**7)]
Names = Annotated[list[Text], Field(max_length=1000, fail_fast=True)]
FileName = Annotated[str, Field(strict=True, max_length=4096)]
SourceLine = Annotated[str, Field(strict=True, max_length=2000, pattern=r"^[^\r\n]*$")]
Printed = Annotated[bytes, Field(strict=True, max_length=limits.KEPT_OUTPUT)]


class Raised(NamedTuple):
    """An exception, at the innermost line of the student's own code."""

    kind: Text
    text: Text
    file: Text
    line: Number
    function: Text
    step: Number = 0
    """The line of the probe that was running."""
    counts_as: Text = ""
    """Which it is of the exceptions that the probe allows for."""


@dataclass(frozen=True)
class Stopped:
    """The child was ended, or ended itself, before it answered."""

    reason: Literal[
        "timeout", "asleep", "repeats", "no end", "hung again", "memory", "disk", "threads", "crash"
    ]
    """`asleep` is a timeout while it slept or waited. The next three stop a loop before the time limit."""

    @property
    def status(self) -> Literal["timeout", "memory", "error"]:
        """Of the exercise that was stopped."""
        if self.reason in ("timeout", "asleep", "repeats", "no end", "hung again"):
            return "timeout"
        return "memory" if self.reason == "memory" else "error"


class Ready(NamedTuple):
    """Sent after confinement and before any of the hand-in runs."""


class At(NamedTuple):
    file: FileName
    line: Number
    column: Number
    is_import: bool


class Testing(NamedTuple):
    """A notebook has run up to this exercise's tests. Their results come next."""

    exercise: Text


class Setback(NamedTuple):
    """A top-level statement that did not run as written.

    `passed_over` is a stub below work of its name, and `locked` is the student's code in a locked cell.
    """

    kind: Literal["failed", "stopped", "left_out", "passed_over", "locked"]
    fault: Raised
    followers: Number
    """How many later statements failed because of it."""
    exercises: Names
    """Those that need a name which it or its followers would have bound."""


class Loaded(NamedTuple):
    present: Names
    stubs: Names
    defined: Names
    setbacks: Annotated[list[Setback], Field(max_length=limits.NOTES, fail_fast=True)]
    unlisted: Number
    """Statements with a setback beyond those."""
    printed: Printed

    @property
    def faults(self) -> list[Raised]:
        return [setback.fault for setback in self.setbacks if setback.kind == "failed"]


class Answered(NamedTuple):
    outcomes: list[Any]
    printed: Printed
    is_spent: bool
    """The child should be replaced."""


class Flooded(NamedTuple):
    """A call has finished, after printing this many lines that were dropped."""

    lines: Number


class Asked(NamedTuple):
    """Which of these outcomes are right, each on the open case with that index?"""

    cases: Annotated[list[Number], Field(fail_fast=True)]
    outcomes: list[Any]


class Spot(NamedTuple):
    file: FileName
    line: Number


class Slipped(NamedTuple):
    file: FileName
    line: Number
    kind: Slip
    subject: Text


class Splice(NamedTuple):
    """The file's `lines[start:end]` give way to `new`."""

    file: FileName
    start: Number
    end: Number
    new: Annotated[list[SourceLine], Field(max_length=200, fail_fast=True)]


class Repair(NamedTuple):
    """It is only a claim until the changed source has been graded."""

    slips: Annotated[list[Slipped], Field(min_length=1, max_length=limits.EDITS, fail_fast=True)]
    changes: Annotated[list[Splice], Field(min_length=1, max_length=30, fail_fast=True)]


class Findings(NamedTuple):
    loop: Spot | None
    """One that did not end."""
    depends_on_earlier: bool
    repairs: Annotated[list[Repair], Field(max_length=limits.REPAIRS, fail_fast=True)]


class Lap(NamedTuple):
    """So many more calls have finished that the time limit starts anew."""


class Looping(NamedTuple):
    """In the first call of a batch, this loop has been going round for so many seconds."""

    file: FileName
    line: Number
    seconds: Annotated[float, Field(strict=True)]


class Called(NamedTuple):
    """A stand-in was called, with arguments of this fingerprint."""

    name: Text
    form: Annotated[bytes, Field(strict=True, max_length=64)]
    numbers: Annotated[list[Annotated[float, Field(strict=True)]], Field(fail_fast=True)]


class _GaveUp(NamedTuple):
    reason: Literal["memory", "disk", "repeats", "no end"]


Reply = (
    Ready | At | Testing | Loaded | Flooded | Lap | Looping | Called | Answered | Asked | Findings | Stopped
)
CRASH = Stopped("crash")
_KINDS: dict[str, Any] = {
    "ready": Ready,
    "at": At,
    "testing": Testing,
    "loaded": Loaded,
    "flooded": Flooded,
    "lap": Lap,
    "looping": Looping,
    "called": Called,
    "answered": Answered,
    "asked": Asked,
    "findings": Findings,
    "stopped": _GaveUp,
}


@cache
def _adapter(kind: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def parse(data: bytes, rooms: Sequence[int] = ()) -> Reply:
    """`rooms` has, for each call that awaits its result, the most numbers that the result may hold."""
    try:
        match decode_untrusted(data, SMALL_ITEMS + sum(rooms)):
            case [str(kind), *fields] if kind in _KINDS and len(fields) == len(_KINDS[kind]._fields):
                reply: Reply | _GaveUp = _adapter(_KINDS[kind]).validate_python(fields)
            case _:
                return CRASH
        if isinstance(reply, Answered):
            outcomes = [_outcome(sent, room) for sent, room in zip(reply.outcomes, rooms, strict=True)]
            return reply._replace(outcomes=outcomes)
        if isinstance(reply, Asked):
            pairs = zip(reply.outcomes, reply.cases, strict=True)
            return reply._replace(outcomes=[_outcome(sent, max(rooms, default=0)) for sent, _ in pairs])
        return Stopped(reply.reason) if isinstance(reply, _GaveUp) else reply
    # Where msgpack runs without its compiled decoder, deep nesting is a RecursionError.
    except (ValueError, RecursionError):
        return CRASH


def _outcome(sent: Plain, room: int) -> Plain:
    if type(sent) is not list or not 1 <= len(sent) <= len(Raised._fields):
        raise ValueError("neither a result nor an exception")
    return to_plain(sent[0], room) if len(sent) == 1 else _adapter(Raised).validate_python(sent)
