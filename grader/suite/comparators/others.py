"""Comparators that leave something free: the names of groups, a number within a range, the spacing of a text."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from grader.messages import Message, message
from grader.suite.comparators.base import Comparator
from grader.suite.comparators.ladder import TEXT, explain_kind, explain_shape, family_of, shaped_like
from grader.suite.comparators.structure import explain_text
from grader.values import Array, Plain, as_numbers, show


class SamePartition(Comparator):
    """Whole-number labels that group the rows alike, whatever the groups are called.

    For example:

        compare=SamePartition()
    """

    kind: Literal["partition"] = "partition"

    def matches(self, got: Plain, expected: Plain) -> bool:
        wanted = as_numbers(expected)
        if wanted is None or not np.isfinite(wanted).all() or (labels := shaped_like(got, wanted)) is None:
            return False
        theirs, ours = labels.ravel().tolist(), wanted.ravel().tolist()
        pairings = set(zip(theirs, ours, strict=True))
        return all(label.is_integer() for label, _ in pairings) and (
            len(pairings) == len(set(theirs)) == len(set(ours))
        )

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        # A mistake need not give labels at all.
        return self.matches(got, mistaken) or super().resembles(got, mistaken, expected)

    def explain(self, got: Plain, expected: Plain) -> Message:
        ours = np.asarray(as_numbers(expected))
        theirs = shaped_like(got, ours)
        if theirs is None or not np.isfinite(theirs).all():
            return explain_shape(got, ours)
        return self._explain_groups(theirs, ours)

    def _explain_groups(self, got: Array, expected: Array) -> Message:
        theirs: dict[float, int] = {}
        ours: dict[float, int] = {}
        for row, (label, wanted) in enumerate(zip(got.ravel(), expected.ravel(), strict=True)):
            mate, wanted_mate = theirs.setdefault(label, row), ours.setdefault(wanted, row)
            if mate < row and mate != wanted_mate:
                return message("Rows {a} and {b} share a label, but belong apart.", a=mate, b=row)
            if mate != wanted_mate:
                return message(
                    "Rows {a} and {b} belong together, but their labels differ.", a=wanted_mate, b=row
                )
        return message("The labels must be whole numbers.")


class Between(Comparator):
    """A number from `low` to `high`, or an array of such numbers in the expected shape.

    For example:

        compare=Between(0.01, 0.05)
    """

    kind: Literal["between"] = "between"
    low: float = -math.inf
    high: float = math.inf

    def __init__(self, low: float = -math.inf, high: float = math.inf, **fields: str) -> None:
        super().__init__(low=low, high=high, **fields)  # type: ignore[call-arg]

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if not self.low <= self.high:
            raise ValueError("Between(low, high) needs low to be at most high")
        return self

    def quotes_expected(self) -> bool:
        return False

    def right_result(self, expected: Plain) -> Plain:
        return min(max(0.0, self.low), self.high) if expected is None else expected

    def _shape(self, expected: Plain) -> Array:
        return np.asarray(as_numbers(self.right_result(expected)))

    def matches(self, got: Plain, expected: Plain) -> bool:
        theirs = shaped_like(got, self._shape(expected))
        return theirs is not None and bool(self._is_within(theirs).all())

    def leeway(self, got: Plain, expected: Plain) -> float:
        theirs = shaped_like(got, self._shape(expected))
        if theirs is None or not np.isfinite(theirs).all():
            return -math.inf
        return float(np.minimum(theirs - self.low, self.high - theirs).min(initial=math.inf))

    def _is_within(self, numbers: Array) -> Array:
        return np.isfinite(numbers) & (self.low <= numbers) & (numbers <= self.high)

    def explain(self, got: Plain, expected: Plain) -> Message:
        theirs = shaped_like(got, self._shape(expected))
        if theirs is None or not np.isfinite(theirs).all():
            return explain_shape(got, self._shape(expected))
        outside = float(theirs[~self._is_within(theirs)][0])
        return message("{got} is not between {low} and {high}.", got=outside, low=self.low, high=self.high)


class SameText(Comparator):
    """The same words, line by line. Empty lines at the ends and the amount of space do not matter.

    For example:

        compare=SameText(same_case=False)
    """

    kind: Literal["text"] = "text"
    same_case: bool = True

    def _tidy(self, text: str) -> str:
        lines = "\n".join(" ".join(line.split()) for line in text.strip().splitlines())
        return lines if self.same_case else lines.casefold()

    def matches(self, got: Plain, expected: Plain) -> bool:
        return isinstance(got, str) and isinstance(expected, str) and self._tidy(got) == self._tidy(expected)

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        return self.matches(got, mistaken) or super().resembles(got, mistaken, expected)

    def explain(self, got: Plain, expected: Plain) -> Message:
        if not isinstance(got, str):
            return explain_kind(got, TEXT)
        return explain_text(self._tidy(got), self._tidy(expected))


class Choice(Comparator):
    """One of `options`, or with `several` a collection of them. With no expected value, any choice passes."""

    kind: Literal["choice"] = "choice"
    options: list[str | int]
    several: bool = False

    def _chosen(self, value: Plain) -> set[str] | None:
        if isinstance(value, np.ndarray):
            value = value.tolist()
        picks = value if self.several and isinstance(value, (list, tuple, set, frozenset)) else [value]
        chosen = set(map(spelling_of, picks))
        return chosen if chosen <= set(map(spelling_of, self.options)) else None

    def matches(self, got: Plain, expected: Plain) -> bool:
        chosen = self._chosen(got)
        return chosen is not None and (expected is None or chosen == self._chosen(expected))

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        return self.matches(got, mistaken)

    def quotes_expected(self) -> bool:
        return False

    def explain(self, got: Plain, expected: Plain) -> Message:
        options = ", ".join(map(show, self.options))
        if self._chosen(got) is not None:
            return message("The result is not right.")
        if self.several:
            return message("The answer must be a list of some of these: {options}.", options=options)
        return message("The answer must be one of these: {options}.", options=options)


def spelling_of(option: Plain) -> str:
    """The same for "B" and "b", and for 2, 2.0 and "2"."""
    return option.strip().casefold() if isinstance(option, str) else show(option, 17).removesuffix(".")


class SameForm(Comparator):
    """What can be checked of an answer that stays secret: that there is one, and of the right sort."""

    kind: Literal["form"] = "form"
    family: str | None = None
    """From `family_of`. None allows any."""
    wanted: str = ""
    """From `kind_of`."""

    def quotes_expected(self) -> bool:
        return False

    def matches(self, got: Plain, expected: Plain) -> bool:
        return got is not None if self.family is None else family_of(got) == self.family

    def explain(self, got: Plain, expected: Plain) -> Message:
        return explain_kind(got, self.wanted)
