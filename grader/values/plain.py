"""Plain values: all that a hand-in can send to the judge.

A plain value is None, a truth value, a number, a string, bytes, a numeric array, one of the records in
`kinds`, or a list, tuple, set or dict of plain values.
"""

import math
import numbers
from collections import deque
from collections.abc import Mapping, MappingView, Set
from typing import Any

import numpy as np

from grader.values.kinds import (
    RECORDS,
    Array,
    Labelled,
    Opaque,
    Plain,
    Sparse,
    Time,
    printable,
    record_fields,
)
from grader.values.libraries import from_library

MAX_DEPTH = 32
MAX_AXES = 8
MAX_DENSE = 1 << 20
"""The most entries of a sparse matrix that is ever written out in full."""
LETTERS_PER_NUMBER = 4

DTYPES: tuple[np.dtype[Any], ...] = tuple(
    np.dtype(f"<{name}")
    for name in ("?", "i8", "f8", "c16", "i1", "i2", "i4", "u1", "u2", "u4", "u8", "f2", "f4", "c8")
)
"""The wire format knows a dtype by its place here."""
DTYPE_CODES = {(dtype.kind, dtype.itemsize): code for code, dtype in enumerate(DTYPES)}
_SENT_AS_THEY_ARE = frozenset(DTYPES)
_WIDEST = {"f": 2, "c": 3}
_FLOATS = {float, np.float64}


def dtype_code(dtype: np.dtype[Any]) -> int:
    code = DTYPE_CODES.get((dtype.kind, dtype.itemsize))
    return _WIDEST[dtype.kind] if code is None else code


class _Converter:
    def __init__(self, room: float) -> None:
        self.room = room

    def _spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise OverflowError

    def __call__(self, value: Any, depth: int = 0) -> Plain:
        self.room -= 1
        if self.room < 0 or depth > MAX_DEPTH:
            raise OverflowError
        kind = type(value)
        if value is None or kind is float or kind is bool or kind is Opaque:
            return value
        if kind is np.float64:
            return float(value)
        if kind is list:
            return self._items(value, depth)
        if kind is str and value.isascii():
            self._spend(len(value) // LETTERS_PER_NUMBER)
            return value
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if kind is int:
            self._spend(value.bit_length() // 64)
            return value
        if kind in RECORDS:
            return self._other(value, depth)
        if isinstance(value, tuple):
            self._spend(1)
            return tuple(self._items(value, depth))
        if isinstance(value, (str, bytes, bytearray)):
            self._spend(len(value) // LETTERS_PER_NUMBER)
            # A lone surrogate cannot be sent.
            return str.encode(value, errors="replace").decode() if isinstance(value, str) else bytes(value)
        if isinstance(value, (list, range, deque, MappingView)):
            return self._items(value, depth)
        if isinstance(value, Mapping):
            return {self._key(key, depth + 1): self(item, depth + 1) for key, item in value.items()}
        if isinstance(value, Set):
            self._spend(1)
            return (frozenset if kind is frozenset else set)(self._key(key, depth + 1) for key in value)
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Number) and kind is not np.timedelta64:
            return self._number(value)
        return self._other(value, depth)

    def _items(self, items: Any, depth: int) -> list[Plain]:
        if len(items) > self.room:
            raise OverflowError
        if len(items) > 8 and set(map(type, items)) <= _FLOATS:
            self._spend(len(items))
            return list(map(float, items))
        return [self(item, depth + 1) for item in items]

    def _key(self, key: Any, depth: int) -> Plain:
        return _hashable(self(key, depth))

    def _number(self, value: Any) -> Plain:
        if isinstance(value, numbers.Integral):
            return self(int(value))
        if isinstance(value, (np.float16, np.float32, np.complex64)):
            return np.array(value)  # The dtype says how much rounding to allow.
        return complex(value) if isinstance(value, (complex, np.complexfloating)) else float(value)

    def _array(self, array: Array, depth: int) -> Plain:
        if (array.size or math.prod(filter(None, array.shape))) > self.room or array.ndim > MAX_AXES:
            return Opaque(printable(f"array {array.shape}"))
        if type(array) is np.ndarray and array.dtype in _SENT_AS_THEY_ARE:
            self.room -= array.size
            return array.copy()
        if array.dtype.kind in "mM":
            return self(list(array) if array.ndim else array[()], depth + 1)
        if array.dtype.kind not in "biufc":
            return self(array.tolist(), depth + 1)
        self.room -= array.size
        if type(array) is not np.ndarray and hasattr(array, "mask") and np.ma.is_masked(array):
            array = np.ma.filled(array.astype(float), np.nan)
        return np.array(array, dtype=DTYPES[dtype_code(array.dtype)], order="C", subok=False)

    def _other(self, value: Any, depth: int) -> Plain:
        known = value if type(value) in RECORDS else from_library(value, self.room)
        if known is None:
            return Opaque(printable(type(value).__name__))
        if type(known) is Time:
            self._spend(4)
            return known
        if type(known) not in RECORDS:
            return self(known, depth + 1)
        fields = [self(field, depth + 1) for field in record_fields(known)]
        try:
            return type(known)(*fields)
        except ValueError as error:
            raise OverflowError from error  # An array in it was too large.


def _hashable(key: Plain) -> Plain:
    if isinstance(key, (tuple, list)):
        return tuple(map(_hashable, key))
    if isinstance(key, np.ndarray) and key.ndim == 0:
        return key.item()
    is_mutable = isinstance(key, (np.ndarray, dict, set)) or (type(key) in RECORDS and type(key) is not Time)
    return Opaque(type(key).__name__) if is_mutable else key


def to_plain(value: Any, room: float = math.inf) -> Plain:
    """A copy of `value` as plain data, of at most `room` numbers. No method of the original survives."""
    kind = type(value)
    if room >= 1 and (kind is float or kind is bool or (kind is int and value.bit_length() < 64)):
        return value  # Most results are one small number.
    try:
        return _Converter(room)(value)
    except OverflowError:
        return Opaque(printable(f"{type(value).__name__} (oversized)"))


def contents(value: Plain) -> list[Plain] | None:
    """What a container or a record holds. None for anything else."""
    kind = type(value)
    if kind in (list, tuple, set, frozenset):
        return list(value)
    if kind is dict:
        return [*value, *value.values()]
    if kind is Labelled:  # The same, whichever form its body has.
        return [value.index, value.header, value.columns]
    return record_fields(value) if kind in RECORDS else None


def count(value: Plain) -> int:
    """How many numbers a value holds, with long texts and long whole numbers counting as several."""
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, (str, bytes)):
        return 1 + len(value) // LETTERS_PER_NUMBER
    if isinstance(value, int):
        return 1 + value.bit_length() // 64
    if isinstance(value, Sparse):
        return max(3 * len(value.entries), min(value.size, MAX_DENSE))
    held = contents(value)
    return 1 if held is None else sum(max(count(item), 1) for item in held)


def first_opaque(value: Plain) -> Opaque | None:
    """The first thing in `value` that could not be made plain."""
    if isinstance(value, Opaque):
        return value
    return next(filter(None, map(first_opaque, contents(value) or ())), None)
