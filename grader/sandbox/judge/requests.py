"""What the judge asks of a child."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from grader.sandbox.judge.placed import PlacedTests
from grader.sandbox.judge.replies import Called
from grader.sandbox.orders import Examination
from grader.suite.workspace import Workspace
from grader.values import Plain, Probe, encode_shared

SELECTIONS_KEPT = 4


class Setup(NamedTuple):
    """How every hand-in of an assignment is run."""

    module: str
    """The name under which it is imported."""
    exercises: Sequence[str]
    libraries: Collection[str]
    """Those that the course promises."""
    workspace: Workspace
    placed: PlacedTests | None = None
    """Tests that run between its cells."""


class Request(NamedTuple):
    """A case as the child gets it, which is without its expected value."""

    arguments: list[Plain]
    keywords: dict[str, Plain]
    room: int
    """The most numbers that its result may hold."""
    probe: Probe | None = None
    """In place of the batch's."""


class Batch(NamedTuple):
    function: str
    """The exercise's name, under which its time is counted."""
    probe: Probe
    calls: list[Request]
    lap: int | None = None
    """The time limit starts anew after each this many calls."""
    starts_tiny: bool = False
    """Whether the first call takes the reference next to no time. The child is not told."""

    @property
    def laps(self) -> int:
        return len(self.calls) // self.lap if self.lap else 0


class Round:
    """Batches that a child receives all at once."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self.batches = batches
        self.payload = lru_cache(SELECTIONS_KEPT)(self._payload)
        """The batches with these indexes. Most of a class wants the same ones, which are encoded once."""

    def _payload(self, *indexes: int) -> bytes:
        wanted = (self.batches[index] for index in indexes)
        return encode_shared([[batch.probe, batch.calls, batch.lap] for batch in wanted])


class Inquiry(NamedTuple):
    """A closer look at one wrong function, on its open cases."""

    examination: Examination
    rooms: list[int]
    """Of each case."""
    is_right: Callable[[int, Plain], bool]
    """For a case's index and an outcome. Its answer is all that the child learns of what is expected."""


class StandIns(NamedTuple):
    """Exercises whose calls the judge answers, in place of the student's own."""

    parameters: Mapping[str, Plain] = {}
    answer: Callable[[Called], Plain] = lambda _: None
    """None ends the child."""
