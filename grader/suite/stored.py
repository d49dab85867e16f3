"""An assignment reduced to data: cases, right results and mistaken results.

Marking needs nothing else. A gradebook pins a suite, a kit carries one without hidden cases, and
neither holds any of the course's code.
"""

from functools import cached_property
from typing import Any, Literal, Self

from grader.errors import GraderError
from grader.model import Model
from grader.suite.comparators import AnyComparator
from grader.suite.upgrades import FORMAT, upgraded
from grader.suite.workspace import Workspace
from grader.values import Opaque, count, decode_shared, encode_shared

RAISED = Opaque("an exception")
"""The stored result of a mistake that raises."""


class Plot(Model):
    """How to picture the results of an exercise's lesson cases. The kinds are those of `Figure`."""

    kind: Literal["curve", "bars", "groups", "points"]
    title: str
    x_label: str = ""
    y_label: str = ""
    x: tuple[float, ...] = ()
    y: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    pick: tuple[int, ...] = ()
    """Indexes into a result. A curve takes the first `len(x)` lesson cases, the other kinds the first."""


class Case(Model):
    arguments: list[Any]
    expected: Any
    origin: Literal["example", "lesson", "practice", "hidden"]
    edge: str | None = None

    @cached_property
    def room(self) -> int:
        """The most numbers that a result may hold: enough to diagnose a wrong shape or a nested list."""
        return 1000 + 4 * count(self.expected)


class StoredMistake(Model):
    """What comes out under one known mistake: the exercise's own, or one in `upstream`."""

    name: str
    advice: str
    credit: float
    upstream: str | None = None
    results: list[Any]
    """One for each of the exercise's cases."""


class StoredExercise(Model):
    name: str
    points: float
    time_limit: float
    compare: AnyComparator
    builds_on: list[str]
    cases: list[Case]
    """The open cases come first."""
    mistakes: list[StoredMistake]
    plot: Plot | None = None

    def scaled(self, factor: float) -> Self:
        """With `factor` times the tolerance."""
        return self.model_copy(update={"compare": self.compare.scaled(factor)})


class Suite(Model):
    assignment: str
    version: str
    libraries: list[str]
    exercises: list[StoredExercise]
    workspace: Workspace = Workspace()

    @property
    def points(self) -> dict[str, float]:
        return {exercise.name: exercise.points for exercise in self.exercises}

    def to_bytes(self) -> bytes:
        fields = self.model_dump()
        # Dumping turns an `Opaque`, such as `RAISED`, into a dictionary.
        for exercise, dumped in zip(self.exercises, fields["exercises"], strict=True):
            for mistake, stored in zip(exercise.mistakes, dumped["mistakes"], strict=True):
                stored["results"] = mistake.results
        return encode_shared([FORMAT, fields])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            stored_format, fields = decode_shared(data)
            return cls.model_validate(upgraded(stored_format, fields))
        except ValueError as error:
            raise GraderError("The stored cases are damaged.") from error

    def only(self, names: set[str]) -> Self:
        """These exercises, and those that they build on."""
        kept = names.union(*(exercise.builds_on for exercise in self.exercises if exercise.name in names))
        return self.model_copy(
            update={"exercises": [exercise for exercise in self.exercises if exercise.name in kept]}
        )
