"""When two results are the same answer. Every test is written so that NaN fails it.

Comparators are data, so a stored suite marks without the course's code.
"""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from grader.messages import Message, message
from grader.suite.embedding import Embedding
from grader.suite.ladder import Comparator, Numeric, explain_shape, position, shaped_like
from grader.values import Array, Plain, as_numbers


class Close(Numeric):
    """Equal within `atol` + `rtol` × the largest expected magnitude. The student's values never set the scale."""

    kind: Literal["close"] = "close"
    rtol: float = Field(default=1e-7, ge=0)
    atol: float = Field(default=1e-9, ge=0)
    at_zero: float = Field(default=0.0, ge=0)
    """Further room where the expected result is this close to zero: a square root magnifies rounding there."""

    def tolerance(self, expected: Array) -> float:
        return self._tolerance_at(float(np.abs(expected).max(initial=0)))

    def _tolerance_at(self, size: float) -> float:
        return self.atol + self.rtol * size + self.at_zero * (size <= self.at_zero)

    def align(self, got: Array, expected: Array) -> Array:
        """`got` with whatever the mathematics leaves free chosen as in `expected`."""
        return got

    def agrees(self, got: Array, expected: Array) -> bool:
        if expected.ndim == 0:
            return abs(float(got) - float(expected)) <= self._tolerance_at(abs(float(expected)))
        error = np.abs(self.align(got, expected) - expected).max(initial=0)
        return bool(error <= self.atol or error <= self.tolerance(expected))

    def explain_values(self, got: Array, expected: Array) -> Message:
        got = self.align(got, expected)
        if expected.ndim == 0:
            return message(
                "The result is {got}, expected {expected} (off by {error}).",
                got=float(got),
                expected=float(expected),
                error=abs(float(got - expected)),
            )
        errors = np.abs(got - expected)
        worst = np.unravel_index(errors.argmax(), errors.shape)
        return message(
            "Entries that differ: {count} of {size}. At {position} the result is {got}, expected {expected}.",
            count=int((errors > self.tolerance(expected)).sum()),
            size=expected.size,
            position=position(worst),
            got=float(got[worst]),
            expected=float(expected[worst]),
        )

    def scaled(self, factor: float) -> Self:
        return self.model_copy(
            update={name: getattr(self, name) * factor for name in ("rtol", "atol", "at_zero")}
        )


def exact() -> Close:
    """For indexes, counts and fixed labels. 3.0 counts as 3."""
    return Close(rtol=0, atol=1e-9)


class UpToSign(Close):
    """Vectors, one a row or one a column, each of which may be negated as a whole."""

    kind: Literal["sign"] = "sign"  # type: ignore[assignment]
    vectors: Literal["rows", "columns"] = "rows"

    def align(self, got: Array, expected: Array) -> Array:
        if got.ndim == 0:
            return got
        along = -1 if self.vectors == "rows" else 0
        return np.where((got * expected).sum(axis=along, keepdims=True) < 0, -got, got)

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        # A mistake may have moved the vectors to the other axis, and their free signs with them.
        other = self.model_copy(update={"vectors": "columns" if self.vectors == "rows" else "rows"})
        return super().resembles(got, mistaken, expected) or other.matches(got, mistaken)


class SamePartition(Numeric):
    """Whole-number labels that group the rows alike, whatever the groups are called."""

    kind: Literal["partition"] = "partition"

    def agrees(self, got: Array, expected: Array) -> bool:
        theirs, ours = got.ravel().tolist(), expected.ravel().tolist()
        pairings = set(zip(theirs, ours, strict=True))
        return all(label.is_integer() for label, _ in pairings) and (
            len(pairings) == len(set(theirs)) == len(set(ours))
        )

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        # A mistake need not give labels at all.
        return super().resembles(got, mistaken, expected) or Comparator.resembles(
            self, got, mistaken, expected
        )

    def explain_values(self, got: Array, expected: Array) -> Message:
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


class Parts(Comparator):
    """A tuple, with a name and a comparator for each of its parts."""

    kind: Literal["parts"] = "parts"
    named: "dict[str, AnyComparator]"

    def split(self, value: Plain) -> list[Plain] | None:
        is_sequence = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)
        return list(value) if is_sequence and len(value) == len(self.named) else None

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
            for (part, theirs, wrong), right in zip(pairs, expected, strict=True)
        )

    def explain(self, got: Plain, expected: Plain) -> Message:
        for name, (part, theirs, ours) in zip(self.named, self._pairs(got, expected), strict=False):
            if not part.matches(theirs, ours):
                return message("In `{part}`: {problem}", part=name, problem=part.explain(theirs, ours))
        if got is None:
            return explain_shape(got, np.empty(0))
        return message(
            "The result must be a tuple of {count} parts: ({names}).",
            count=len(self.named),
            names=", ".join(self.named),
        )

    def scaled(self, factor: float) -> Self:
        return self.model_copy(update={"named": {name: p.scaled(factor) for name, p in self.named.items()}})


def parts(**named: "AnyComparator") -> Parts:
    return Parts(named=named)


class Eigenpairs(Parts):
    """(values, vectors), one vector a column: any orthonormal basis is right where values are equal."""

    kind: Literal["eigenpairs"] = "eigenpairs"  # type: ignore[assignment]

    def matches(self, got: Plain, expected: Plain) -> bool:
        pairs = self._pairs(got, expected)
        if not pairs:
            return False
        (for_values, their_values, values), (for_vectors, their_vectors, vectors) = pairs
        assert isinstance(for_values, Close)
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
    """`values` and `vectors` name the two parts in feedback."""
    return Eigenpairs(named={values: Close(rtol=rtol), vectors: UpToSign(vectors="columns", rtol=rtol)})


AnyComparator = Annotated[
    Close | UpToSign | SamePartition | Parts | Eigenpairs | Embedding, Field(discriminator="kind")
]
