"""What all comparators share: a ladder from missing through type and shape to the values."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Self, SupportsInt

import numpy as np

from grader.messages import Message, message
from grader.model import Model
from grader.values import MAX_DEPTH, Array, Opaque, Plain, as_numbers


class Comparator(Model):
    @abstractmethod
    def matches(self, got: Plain, expected: Plain) -> bool: ...

    @abstractmethod
    def explain(self, got: Plain, expected: Plain) -> Message:
        """Why `got`, which does not match, is not `expected`."""

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        """Whether `got` is what a known mistake gave. That may be of any shape, and hold NaN."""
        return _alike(got, mistaken)

    def scaled(self, factor: float) -> Self:
        """With `factor` times the tolerance, to measure the margins of a course."""
        return self


class Numeric(Comparator):
    """For a result that is one number or one array."""

    @abstractmethod
    def agrees(self, got: Array, expected: Array) -> bool:
        """Both are real and of one shape."""

    @abstractmethod
    def explain_values(self, got: Array, expected: Array) -> Message: ...

    def matches(self, got: Plain, expected: Plain) -> bool:
        ours = as_numbers(expected)
        if ours is None:
            return False
        theirs = shaped_like(got, ours)
        return theirs is not None and self.agrees(theirs, ours)

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        ours = as_numbers(mistaken)
        if ours is not None and np.isfinite(ours).all():
            return self.matches(got, ours)
        return _alike(got, mistaken)

    def explain(self, got: Plain, expected: Plain) -> Message:
        ours = np.asarray(expected, dtype=float)
        theirs = shaped_like(got, ours)
        if theirs is None or not np.isfinite(theirs).all():
            return explain_shape(got, ours)
        return self.explain_values(theirs, ours)


def shaped_like(got: Plain, expected: Array) -> Array | None:
    """`got` as a real array if it has exactly the expected shape. Nothing is broadcast."""
    array = as_numbers(got)
    if array is None or array.shape == expected.shape:
        return array
    # A list cannot have the shape 0×d.
    return expected if array.shape == (0,) and expected.shape[:1] == (0,) else None


def explain_shape(got: Plain, expected: Array) -> Message:
    """For a result that is not finite numbers of the expected shape."""
    if got is None:
        return message("The function returned None. Is a `return` missing?")
    array = as_numbers(got)
    if array is None:
        return _explain_type(got)
    if array.shape == expected.shape:
        return message("The result holds NaN or infinity. Look for a division by zero or the log of zero.")
    if expected.ndim == 0:
        return message("The result has shape {got}, but must be a single number.", got=str(array.shape))
    if array.ndim == 0:
        return message(
            "The result is a single number, but must have shape {shape}.", shape=str(expected.shape)
        )
    return message(
        "The result has shape {got}, expected {expected}.", got=str(array.shape), expected=str(expected.shape)
    )


def _explain_type(got: Plain) -> Message:
    pending = [got]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending.extend(item)
        elif item is None or isinstance(item, Opaque):
            found = item.description if item else "None"
            return message("Numbers were expected, but the result holds this: {type}.", type=found)
        elif np.iscomplexobj(item) and as_numbers(item) is None:
            return message("The result holds complex numbers with an imaginary part.")
    return message("The result is ragged: its rows or parts are not all of one length.")


def position(index: Iterable[SupportsInt]) -> str:
    return str([int(axis) for axis in index])


def _alike(got: Plain, mistaken: Plain, depth: int = 0) -> bool:
    theirs, ours = as_numbers(got), as_numbers(mistaken)
    if theirs is not None and ours is not None:
        return theirs.shape == ours.shape and np.allclose(theirs, ours, rtol=1e-6, atol=1e-9, equal_nan=True)
    if isinstance(got, list) and isinstance(mistaken, list) and depth < MAX_DEPTH:
        return len(got) == len(mistaken) and all(
            _alike(a, b, depth + 1) for a, b in zip(got, mistaken, strict=True)
        )
    return isinstance(mistaken, (Opaque, type(None))) and type(got) is type(mistaken) and got == mistaken
