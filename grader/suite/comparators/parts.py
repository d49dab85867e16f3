"""Results that have several parts, each with a comparator of its own."""

import math
from collections.abc import Callable
from typing import Literal, Self

import numpy as np

from grader.errors import CourseError
from grader.messages import Message, message
from grader.suite.comparators.base import AnyComparator, Capture, Comparator
from grader.suite.comparators.close import Close, UpToSign
from grader.suite.comparators.ladder import explain_shape, shaped_like
from grader.suite.comparators.sorting import SortedTable
from grader.values import Labelled, Plain, Tensor, as_numbers


class Parts(Comparator):
    """A tuple, or a dict by the same names, with a name and a comparator for each of its parts."""

    kind: Literal["parts"] = "parts"
    named: dict[str, AnyComparator]
    weights: dict[str, float] = {}  # noqa: RUF012

    def worth(self, **weights: float) -> Self:
        """Lets each part earn its share of the exercise's points, even where another is wrong."""
        if weights.keys() != self.named.keys() or min(weights.values()) < 0 or not any(weights.values()):
            raise CourseError(f"worth(...) needs a weight of 0 or more for each of {', '.join(self.named)}.")
        return self.model_copy(update={"weights": weights})

    def parts(self) -> dict[str, Comparator]:
        return self.named

    def shares(self) -> dict[str, float]:
        return {name: weight / math.fsum(self.weights.values()) for name, weight in self.weights.items()}

    def split(self, value: Plain) -> list[Plain] | None:
        if isinstance(value, Labelled) and value.header is None:
            labels, items = value.row_labels, value.columns[0].items
            is_named = all(isinstance(label, str) for label in labels) and sorted(labels) == sorted(
                self.named
            )
            value = dict(zip(labels, items, strict=True)) if is_named else items
        if isinstance(value, dict):
            return [value[name] for name in self.named] if value.keys() == self.named.keys() else None
        if isinstance(value, (Tensor, Labelled)):
            value = as_numbers(value)
        if isinstance(value, np.ndarray) and value.ndim > 0 and len(value) == len(self.named):
            return list(value.tolist() if value.ndim == 1 else value)
        return list(value) if isinstance(value, (list, tuple)) and len(value) == len(self.named) else None

    def _pairs(self, got: Plain, expected: Plain) -> list[tuple[Comparator, Plain, Plain]]:
        theirs, ours = self.split(got), self.split(expected)
        return list(zip(self.named.values(), theirs, ours, strict=True)) if theirs and ours else []

    def matches(self, got: Plain, expected: Plain) -> bool:
        pairs = self._pairs(got, expected)
        return bool(pairs) and all(part.matches(theirs, ours) for part, theirs, ours in pairs)

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        if self.split(mistaken) is None:
            return super().resembles(got, mistaken, expected)
        pairs = self._pairs(got, mistaken)
        return bool(pairs) and all(
            part.resembles(theirs, wrong, right)
            for (part, theirs, wrong), right in zip(pairs, self.split(expected) or (), strict=True)
        )

    def explain(self, got: Plain, expected: Plain) -> Message:
        for name, (part, theirs, ours) in zip(self.named, self._pairs(got, expected), strict=False):
            if not part.matches(theirs, ours):
                return message("In `{part}`: {problem}", part=name, problem=part.explain(theirs, ours))
        if got is None:
            return explain_shape(got, np.empty(0))
        if isinstance(expected, dict):
            return message("The result must be a dict with the keys {names}.", names=", ".join(self.named))
        return message(
            "The result must be a tuple of {count} parts: ({names}).",
            count=len(self.named),
            names=", ".join(self.named),
        )

    def scaled(self, factor: float) -> Self:
        return self._each(lambda part: part.scaled(factor))

    def given(self, arguments: list[Plain], keywords: dict[str, Plain]) -> Self:
        return self._each(lambda part: part.given(arguments, keywords))

    def stored(self, capture: Capture) -> Comparator:
        return Comparator.stored(self._each(lambda part: part.stored(capture)), capture)

    def quotes_expected(self) -> bool:
        return all(part.quotes_expected() for part in self.named.values())

    def _each(self, change: Callable[[Comparator], Comparator]) -> Self:
        changed = {name: change(part) for name, part in self.named.items()}
        is_same = all(part is self.named[name] for name, part in changed.items())
        return self if is_same else self.model_copy(update={"named": changed})


def parts(**named: Comparator) -> Parts:
    """For a tuple or a dict whose parts are judged apart. `.worth(...)` gives each its share of the points.

    For example:

        compare=parts(loss=Close(), gradient=Close(rtol=1e-5)).worth(loss=1, gradient=3)
    """
    if any(part.runs() > 1 for part in named.values()):
        raise CourseError("SameDistribution() judges the whole result, so it cannot stand for a part.")
    return Parts(named=named)


def sorted_tables_of(compare: Comparator) -> list[SortedTable]:
    """The tables whose order it checks, in any of its parts."""
    if isinstance(compare, Parts):
        return [table for part in compare.named.values() for table in sorted_tables_of(part)]
    return list(compare.sorted_tables) if isinstance(compare, Close) else []


class Eigenpairs(Parts):
    """(values, vectors), one vector a column: any orthonormal basis is right where values are equal."""

    kind: Literal["eigenpairs"] = "eigenpairs"  # type: ignore[assignment]

    def matches(self, got: Plain, expected: Plain) -> bool:
        pairs = self._pairs(got, expected)
        if not pairs:
            return False
        (for_values, their_values, values), (for_vectors, their_vectors, vectors) = pairs
        values, vectors = as_numbers(values), as_numbers(vectors)
        if values is None or vectors is None or vectors.shape[1:] != values.shape or values.ndim != 1:
            return False
        basis = shaped_like(their_vectors, vectors)
        if basis is None or not for_values.matches(their_values, values):
            return False
        # Values are equal only if rounding alone parts them; the tolerance would merge small ones.
        equal = np.abs(values[:, None] - values) <= 1e-11 * np.abs(values).max(initial=0)
        within_own_space = vectors @ (equal * (vectors.T @ basis))
        return for_vectors.matches(basis, within_own_space) and for_vectors.matches(
            basis.T @ basis, np.eye(len(values))
        )

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        return super().resembles(got, mistaken, expected) or self.matches(got, mistaken)


def eigenpairs(values: str, vectors: str, rtol: float = 1e-7) -> Eigenpairs:
    """`values` and `vectors` name the two parts in feedback.

    For example:

        compare=eigenpairs("variances", "directions")
    """
    return Eigenpairs(named={values: Close(rtol=rtol), vectors: UpToSign(vectors="columns", rtol=rtol)})
