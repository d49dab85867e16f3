"""Plain values: all that passes between the judge and a hand-in, and all that a suite stores.

A plain value is None, a number, a numeric array, a list of plain values or an `Opaque`. An argument
may also be a string.
The wire format is MessagePack, so decoding never runs code.
"""

import math
import numbers
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Plain: TypeAlias = Any
Array: TypeAlias = NDArray[Any]

MAX_DEPTH = 8
MAX_TEXT = 200

DTYPES: tuple[np.dtype[Any], ...] = tuple(map(np.dtype, ("?", "<i8", "<f8", "<c16")))
DTYPE_CODES = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
_FLAT = {float, np.float64, np.int64}


@dataclass(frozen=True)
class Opaque:
    """Stands for something that is not plain data, or is far too large, by a short description."""

    description: str


class _Converter:
    def __init__(self, room: float) -> None:
        self.room = room

    def __call__(self, value: Any, depth: int = 0) -> Plain:
        self.room -= 1
        if self.room < 0 or depth > MAX_DEPTH:
            raise OverflowError
        kind = type(value)
        if value is None or kind is float or kind is bool or kind is Opaque:
            return value
        if kind is np.float64:
            return float(value)
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if isinstance(value, (list, tuple, range)):
            if len(value) > self.room:
                raise OverflowError
            if depth and len(value) > 8 and set(map(type, value)) <= _FLAT:
                return self._array(np.array(value), depth)
            return [self(item, depth + 1) for item in value]
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Number):
            return self._number(value)
        if kind.__module__.partition(".")[0] == "pandas" and hasattr(value, "to_numpy"):
            return self._array(value.to_numpy(), depth)
        return Opaque(printable(kind.__name__))

    def _number(self, value: Any) -> Plain:
        if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
            return int(value)
        return np.array(complex(value)) if isinstance(value, (complex, np.complexfloating)) else float(value)

    def _array(self, array: Array, depth: int) -> Plain:
        if math.prod(filter(None, array.shape)) > self.room or array.ndim > MAX_DEPTH:
            return Opaque(printable(f"array {array.shape}"))
        if array.dtype.kind not in DTYPE_CODES:
            return self(array.tolist(), depth + 1)
        self.room -= array.size
        if type(array) is not np.ndarray and hasattr(array, "mask") and np.ma.is_masked(array):
            array = np.ma.filled(array.astype(float), np.nan)
        return np.array(array, dtype=DTYPES[DTYPE_CODES[array.dtype.kind]], order="C", subok=False)


def to_plain(value: Any, room: float = math.inf) -> Plain:
    """A copy of `value` as plain data, of at most `room` numbers. No method of the original survives."""
    try:
        return _Converter(room)(value)
    except OverflowError:
        return Opaque(printable(f"{type(value).__name__} (oversized)"))


def printable(text: str, limit: int = MAX_TEXT) -> str:
    """One short line with no control characters, safe for a terminal and for any encoder."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:limit])
    return line + "…" if len(text) > limit else line


def fresh(value: Plain) -> Plain:
    """A writable copy, to be given as an argument."""
    if isinstance(value, np.ndarray):
        return value.copy()
    return [fresh(item) for item in value] if isinstance(value, list) else value


def count(value: Plain) -> int:
    """How many numbers a value holds."""
    if isinstance(value, np.ndarray):
        return value.size
    return sum(map(count, value)) if isinstance(value, list) else 1


def as_numbers(value: Plain) -> Array | None:
    """The value as a real array, or None if it is ragged, truly complex or not numeric."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    kind = array.dtype.kind
    if kind == "f":
        return array
    if kind == "c":
        # np.linalg.eig leaves imaginary parts of rounding size on a symmetric matrix.
        negligible = 1e-12 * np.abs(array.real).max(initial=0)
        return array.real if (np.abs(array.imag) <= negligible).all() else None
    return array.astype(float) if kind in "biu" else None


def all_finite(value: Plain) -> bool:
    """Whether it is finite real numbers throughout. Its parts may differ in shape."""
    if isinstance(value, list):
        return all(map(all_finite, value))
    array = as_numbers(value)
    return array is not None and bool(np.isfinite(array).all())
