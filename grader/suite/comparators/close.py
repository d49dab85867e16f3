"""The default comparator: the same value, with numbers equal but for rounding."""

import math
from fractions import Fraction
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from grader.messages import Message, message
from grader.suite.comparators.base import Comparator
from grader.suite.comparators.ladder import alike, explain_kind, explain_shape, kind_of, position, shaped_like
from grader.suite.comparators.sorting import SortedTable
from grader.suite.comparators.structure import Structure
from grader.values import Array, Plain, as_array, as_complex, as_numbers, is_definite, show

ROUNDING = 1e-5
"""An `rtol` below this allows for rounding, of which whole numbers have none."""
STEPS_OF_LOW_PRECISION = {4: 100, 2: 10}
"""By a float's size in bytes: how many of its smallest steps right results may differ by."""


class Close(Comparator):
    """Equal, with numbers within `atol` + `rtol` × the largest expected magnitude.

    The student's values never set the scale. NaN and infinity are right only where they are expected.

    For example:

        compare=Close(rtol=1e-4, per_entry=True)
    """

    kind: Literal["close"] = "close"
    rtol: float = Field(default=1e-7, ge=0)
    atol: float = Field(default=1e-9, ge=0)
    at_zero: float = Field(default=0.0, ge=0)
    """Further room where the expected result is this close to zero: a square root magnifies rounding there."""
    per_entry: bool = False
    """Each entry's tolerance follows its own size, and not the largest."""
    same_shape: bool = True
    """If false, axes of length 1 do not matter."""
    same_type: bool = False
    """If true, a list does not count as an array, nor an array as a tensor."""
    same_dtype: bool = False
    same_labels: bool = True
    """If false, the rows of a pandas object are matched by position."""
    ordered: bool | None = None
    """By default the order of a list matters, and that of labels and keys only in a table that the solution sorts."""
    sorted_tables: tuple[SortedTable, ...] = ()
    """Those tables. Building the course fills it in."""
    least_rtol: float = Field(default=0.0, ge=0)
    """For floats, in a case whose inputs are in single precision. Building the course fills it in."""

    def matches(self, got: Plain, expected: Plain) -> bool:
        if type(got) is type(expected) and type(got) in (int, float, str) and got == expected:
            return True
        is_usual = self.same_shape and not (self.same_type or self.same_dtype or self.ordered is False)
        if is_usual and type(expected) in (np.ndarray, float, int):
            return self._numbers_match(got, np.asarray(expected))
        return self._structure(expected).difference(got, expected) is None and not self._disorder(
            got, expected
        )

    def explain(self, got: Plain, expected: Plain) -> Message:
        difference = self._structure(expected).difference(got, expected)
        return (
            difference()
            if difference
            else self._disorder(got, expected) or message("The result is not right.")
        )

    def _disorder(self, got: Plain, expected: Plain) -> Message | None:
        found = (table.objection(got, expected, self._structure(expected)) for table in self.sorted_tables)
        return next(filter(None, found), None)

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        if is_definite(mistaken):
            return self.matches(got, mistaken)
        return alike(got, mistaken)

    def scaled(self, factor: float) -> Self:
        return self.model_copy(
            update={name: getattr(self, name) * factor for name in ("rtol", "atol", "at_zero", "least_rtol")}
        )

    def tolerance(self, expected: Array) -> float | Array:
        sizes = np.abs(expected)
        size: Any = sizes if self.per_entry else float(sizes.max(initial=0))
        if not self.per_entry and not size < math.inf:
            size = float(sizes.max(initial=0, where=np.isfinite(sizes)))
        tolerance: float | Array = self.atol + self.rtol * size + self.at_zero * (size <= self.at_zero)
        return tolerance

    def _structure(self, expected: Plain) -> Structure:
        return Structure(
            self._numbers_match,
            self._explain_numbers,
            self.same_type,
            self.same_dtype,
            self.same_labels,
            self.ordered,
            tuple(table.within(expected) for table in self.sorted_tables) if self.sorted_tables else (),
        )

    def _for_dtype(self, expected: Array) -> Self:
        """Single precision cannot meet a tolerance that is meant for double."""
        if self.least_rtol and expected.dtype.char in "fFdD":
            least = self.least_rtol
        elif self.rtol and expected.dtype.char in "efF":
            precision = np.finfo(expected.dtype)
            least = STEPS_OF_LOW_PRECISION[precision.bits // 8] * float(precision.eps)
        else:
            return self
        return self.model_copy(update={"rtol": max(self.rtol, least)})

    def _shaped(self, got: Plain, expected: Array) -> Plain:
        if self.same_shape or (array := as_array(got)) is None:
            return got
        return array.reshape(expected.shape) if array.squeeze().shape == expected.squeeze().shape else got

    def _comparable(self, got: Plain, expected: Array) -> tuple[Array | None, Array]:
        """Both as 64-bit arrays of one shape, or None for a result that is not."""
        if expected.dtype.kind == "c":
            theirs = as_complex(got)
            fits = theirs is not None and theirs.shape == expected.shape
            return theirs if fits else None, expected.astype(complex)
        ours = expected.astype(float, copy=False)
        return shaped_like(got, ours), ours

    def _numbers_match(self, got: Plain, expected: Array) -> bool:
        got = self._shaped(got, expected)
        if _is_long(expected):
            theirs = _exactly(got)
            return (
                theirs is not None and theirs.shape == expected.shape and not self._misses(theirs, expected)
            )
        theirs, ours = self._comparable(got, expected)
        if theirs is None:
            return False
        theirs = self.align(theirs, ours)
        error = np.abs(theirs - ours).max(initial=0)
        if error <= self.atol:
            return True
        if error < math.inf and not self.per_entry:
            return bool(error <= self._for_dtype(expected).tolerance(ours))
        return bool(not self._for_dtype(expected)._wrong(theirs, ours).any())

    def _wrong(self, got: Array, expected: Array) -> Array:
        """Which entries are. It is written so that NaN fails."""
        right = np.abs(got - expected) <= self.tolerance(expected)
        if not (finite := np.isfinite(expected)).all():
            right = np.where(finite, right, (got == expected) | (np.isnan(got) & np.isnan(expected)))
        return np.asarray(~right)

    def _misses(self, got: Array, expected: Array) -> list[tuple[int, ...]]:
        """The places that differ, in exact arithmetic. `got` holds Python's own numbers."""
        ours = expected.astype(object)
        largest = max((abs(number) for number in ours.flat if _is_rational(number)), default=0)

        def agree(theirs: Any, wanted: Any) -> bool:
            if not (_is_rational(theirs) and _is_rational(wanted)):
                return alike(theirs, wanted)
            are_whole = isinstance(theirs, int) and isinstance(wanted, int)
            rtol = Fraction(0 if are_whole and self.rtol < ROUNDING else self.rtol)
            size = Fraction(abs(wanted) if self.per_entry else largest)
            return abs(Fraction(theirs) - Fraction(wanted)) <= Fraction(self.atol) + rtol * size

        unequal = (tuple(place) for place in np.argwhere(np.asarray(got != ours)).tolist())
        return [place for place in unequal if not agree(got[place], ours[place])]

    def _explain_numbers(self, got: Plain, expected: Array) -> Message:
        got = self._shaped(got, expected)
        if _is_long(expected):
            theirs = _exactly(got)
            if theirs is None or theirs.shape != expected.shape:
                return explain_shape(got, np.empty(expected.shape))
            misses = self._misses(theirs, expected)
            return _entries(
                theirs.item(misses[0]), expected.item(misses[0]), misses[0], len(misses), expected
            )
        theirs, ours = self._comparable(got, expected)
        if theirs is None and expected.dtype.kind == "b" and expected.ndim == 0:
            return explain_kind(got, kind_of(expected))
        if theirs is None or (np.isfinite(ours).all() and not np.isfinite(theirs).all()):
            return explain_shape(got, ours)
        theirs = self.align(theirs, ours)
        wrong = self._for_dtype(expected)._wrong(theirs, ours)
        errors = np.where(wrong, np.nan_to_num(np.abs(theirs - ours), nan=np.inf), -1)
        worst = np.unravel_index(errors.argmax(), errors.shape)
        if expected.dtype.kind == "b" and theirs[worst] in (0, 1):
            return _entries(bool(theirs[worst]), bool(ours[worst]), worst, int(wrong.sum()), expected)
        return _entries(theirs[worst].item(), ours[worst].item(), worst, int(wrong.sum()), expected)


def _is_long(expected: Array) -> bool:
    """Whether it has whole numbers so large that a relative tolerance, or a float, could hide a step of 1."""
    kind = expected.dtype.kind
    return kind == "O" or (kind in "iu" and np.abs(expected.astype(float)).max(initial=0) >= 1 / ROUNDING)


def _is_rational(number: Any) -> bool:
    return isinstance(number, int) or (isinstance(number, float) and math.isfinite(number))


def _exactly(value: Plain) -> Array | None:
    array = as_array(value)
    if array is not None and array.dtype.kind == "c":
        array = as_numbers(array)
    return None if array is None else array.astype(object)


def _entries(got: Any, wanted: Any, place: tuple[Any, ...], count: int, expected: Array) -> Message:
    are_floats = all(isinstance(number, float) and math.isfinite(number) for number in (got, wanted))
    if are_floats and expected.ndim == 0:
        error = abs(got - wanted)
        got, wanted = _told_apart(got, wanted)
        return message(
            "The result is {got}, expected {expected} (off by {error}).",
            got=got,
            expected=wanted,
            error=error,
        )
    got, wanted = _told_apart(got, wanted) if are_floats else (show(got, 12), show(wanted, 12))
    if expected.ndim == 0:
        return message("The result is {got}, expected {expected}.", got=got, expected=wanted)
    return message(
        "Entries that differ: {count} of {size}. At {position} the result is {got}, expected {expected}.",
        count=count,
        size=expected.size,
        position=position(place),
        got=got,
        expected=wanted,
    )


def _told_apart(got: float, wanted: float) -> tuple[float, float] | tuple[str, str]:
    """A message shows six digits of a float. Where those are the same, it gets as many as it takes."""
    digits = next((n for n in range(6, 17) if f"{got:.{n}g}" != f"{wanted:.{n}g}"), 17)
    return (got + 0.0, wanted + 0.0) if digits == 6 else (show(got, digits + 1), show(wanted, digits + 1))


def exact(**options: Any) -> Close:
    """For indexes, counts and fixed labels, of any size. 3.0 counts as 3. It takes the options of `Close`.

    For example:

        compare=exact(same_dtype=True)
    """
    return Close(rtol=0, atol=1e-9, **options)


class UpToSign(Close):
    """Vectors, one a row or one a column, each of which may be negated as a whole.

    For example:

        compare=UpToSign(vectors="columns")
    """

    kind: Literal["sign"] = "sign"  # type: ignore[assignment]
    vectors: Literal["rows", "columns"] = "rows"

    def align(self, got: Array, expected: Array) -> Array:
        if got.ndim == 0:
            return got
        along = -1 if self.vectors == "rows" else 0
        return np.where((got * expected.conj()).real.sum(axis=along, keepdims=True) < 0, -got, got)

    def resembles(self, got: Plain, mistaken: Plain, expected: Plain) -> bool:
        # A mistake may have moved the vectors to the other axis, and their free signs with them.
        other = self.model_copy(update={"vectors": "columns" if self.vectors == "rows" else "rows"})
        return super().resembles(got, mistaken, expected) or other.matches(got, mistaken)
