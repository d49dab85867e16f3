"""The one interface through which results are judged."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, InstanceOf

from grader.messages import Message
from grader.model import Model
from grader.suite.comparators.ladder import alike
from grader.values import Array, Code, Plain

Capture = Callable[[Any], Code]
"""Turns a course's function or class into data."""

_KINDS: dict[str, type["Comparator"]] = {}


class Comparator(Model):
    """Says when a result is right. Its fields are its settings.

    A comparator of a course's own needs `matches` and `explain`. Both get plain values, of which `got` may
    be anything that a student returned.

        class SameLength(Comparator):
            def matches(self, got, expected):
                return isinstance(got, list) and len(got) == len(expected)

            def explain(self, got, expected):
                return f"A list of {len(expected)} items was expected."
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith(__package__) and "kind" in vars(cls):
            _KINDS[vars(cls)["kind"]] = cls

    @abstractmethod
    def matches(self, got: Plain, expected: Plain) -> bool:
        """Whether `got` is right."""

    @abstractmethod
    def explain(self, got: Plain, expected: Plain) -> Message:
        """Why `got`, which does not match, is wrong."""

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        """Whether `got` is what a known mistake gave. That may be of any shape, and hold NaN."""
        return alike(got, mistaken)

    def share(self, got: Plain) -> float:
        """What a result that does not match keeps of the points, where the test itself says so."""
        return 0

    def scaled(self, factor: float) -> Self:
        """With `factor` times the tolerance, to measure the margins of a course."""
        return self

    def runs(self) -> int:
        """How many times the probe is run on each case. With more than one, a result is the list of what it saw."""
        return 1

    def leeway(self, got: Plain, expected: Plain) -> float | None:
        """How far `got` is from failing, if that is a number. From it `verify` estimates what chance may cost."""
        return None

    def given(self, arguments: list[Plain], keywords: dict[str, Plain]) -> Self:
        """The comparator for the case with these inputs."""
        return self

    def right_result(self, expected: Plain) -> Plain:
        """One result that is right, where `expected` holds more than that."""
        return expected

    def quotes_expected(self) -> bool:
        """Whether it helps a student to see `right_result`. Not where right results need not look alike."""
        return True

    def tolerance(self, expected: Array) -> float | Array | None:
        """How far each number may be off. None if numbers are not compared one by one."""
        return None

    def align(self, got: Array, expected: Array) -> Array:
        """`got` with whatever the mathematics leaves free chosen as in `expected`."""
        return got

    def parts(self) -> dict[str, "Comparator"]:
        """By name, if the result has parts that are judged apart."""
        return {}

    def split(self, value: Plain) -> list[Plain] | None:
        """The value of each of `parts`, or None if `value` does not have them."""
        return None

    def shares(self) -> dict[str, float]:
        """What each of `parts` earns on its own. Empty if only a result that is wholly right earns points."""
        return {}

    def stored(self, capture: Capture) -> "Comparator":
        """The form that a suite holds, which needs none of the course's files."""
        if type(self) in _KINDS.values():
            return self
        return _KINDS["own"].model_validate({"code": capture(type(self)), "settings": dict(self)})


def _from_fields(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value.get("kind") not in _KINDS:
        raise ValueError(f"there is no comparator {value.get('kind')!r}")
    return _KINDS[value["kind"]].model_validate(value)


AnyComparator = Annotated[InstanceOf[Comparator], BeforeValidator(_from_fields)]
"""As a model's field: a comparator, or the fields of a stored one."""
