"""The plain forms of values that Python's own types do not cover. None needs its library to be read.

A child may have forged any of them, so each checks its fields, and raises ValueError if they do not fit.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Plain: TypeAlias = Any
"""For annotations: a result as a comparator gets it. That is one of Python's own values or containers, a numeric
array, or one of the records in this module.

For example:

    def matches(self, got: Plain, expected: Plain) -> bool:
        return got == expected
"""
Array: TypeAlias = NDArray[Any]
"""For annotations: a NumPy array of any shape and dtype.

For example:

    def tolerance(self, expected: Array) -> float:
        return 0.01 * abs(expected).max()
"""

MAX_TEXT = 200
DURATIONS = ("timedelta", "Timedelta", "timedelta64")
MOMENTS = ("date", "datetime", "Timestamp", "datetime64")
SPARSE_FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")


def printable(text: str, limit: int = MAX_TEXT) -> str:
    """One short line with no control characters, safe for a terminal and for any encoder."""
    line = text[:limit]
    if not line.isprintable():
        line = "".join(letter if letter.isprintable() else " " for letter in line)
    return line + "…" if len(text) > limit else line


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("malformed value")


def _is_vector(value: Plain) -> bool:
    return type(value) is np.ndarray and value.ndim == 1


def _is_name(value: Plain) -> bool:
    return type(value) is str and value == printable(value)


def _are_columns(value: Plain) -> bool:
    return type(value) is list and set(map(type, value)) <= {Column}


def record_fields(record: Any) -> list[Plain]:
    """What makes a dataclass again, when it is given to its class."""
    return [getattr(record, name) for name in record.__match_args__]


@dataclass(frozen=True)
class Opaque:
    """Stands for something that is not plain data, or is far too large, by a short description."""

    description: str


@dataclass(frozen=True)
class Thrown:
    """An exception as a result, where raising it is what the exercise asks for."""

    kind: str


@dataclass(frozen=True)
class Time:
    """A moment, counted from 1970, or a duration. It is the same time whichever class held it."""

    nanoseconds: int
    is_duration: bool
    zone: str | None
    kind: str = field(compare=False)

    def __post_init__(self) -> None:
        _require(type(self.nanoseconds) is int and abs(self.nanoseconds) < 2**77)
        _require(type(self.is_duration) is bool and (self.zone is None or _is_name(self.zone)))
        _require(type(self.kind) is str and self.kind in (DURATIONS if self.is_duration else MOMENTS))


@dataclass(frozen=True, eq=False)
class Tensor:
    """A PyTorch tensor."""

    array: Array
    requires_grad: bool

    def __post_init__(self) -> None:
        _require(type(self.array) is np.ndarray and type(self.requires_grad) is bool)


@dataclass(frozen=True, eq=False)
class Sparse:
    """A SciPy sparse matrix or array, by the entries that it stores."""

    shape: tuple[int, int]
    rows: Array
    columns: Array
    entries: Array
    format: str
    is_matrix: bool

    def __post_init__(self) -> None:
        _require(type(self.shape) is tuple and len(self.shape) == 2 and _is_vector(self.entries))
        _require(type(self.format) is str and self.format in SPARSE_FORMATS and type(self.is_matrix) is bool)
        for places, length in zip((self.rows, self.columns), self.shape, strict=True):
            _require(type(length) is int and 0 <= length < 2**31)
            _require(_is_vector(places) and places.dtype == np.int64 and len(places) == len(self.entries))
            _require(((places >= 0) & (places < length)).all())

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def places(self) -> Array:
        """Of the entries, counted row after row."""
        return np.asarray(self.rows * self.shape[1] + self.columns)

    def dense(self) -> Array:
        array = np.zeros(self.shape, self.entries.dtype)
        np.add.at(array, (self.rows, self.columns), self.entries)
        return array


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a pandas object, or one level of its labels. A missing entry is NaN, whatever the dtype."""

    name: Plain
    entries: Array | list[Plain]
    dtype: str
    categories: list[Plain] | None = None
    is_ordered: bool = False

    def __post_init__(self) -> None:
        _require((type(self.entries) is list or _is_vector(self.entries)) and _is_name(self.dtype))
        _require((self.categories is None or type(self.categories) is list) and type(self.is_ordered) is bool)

    @property
    def items(self) -> list[Plain]:
        return self.entries if isinstance(self.entries, list) else list(self.entries.tolist())


@dataclass(frozen=True, eq=False)
class Labelled:
    """A pandas Series, or a DataFrame if it has a `header`. Labels have one column for each level."""

    index: list[Column]
    header: list[Column] | None
    body: list[Column] | Array
    """The columns, or a matrix if a DataFrame holds numbers of one dtype. That is far quicker to send."""

    def __post_init__(self) -> None:
        _require(_are_columns(self.index) and (self.header is None or _are_columns(self.header)))
        heights = {len(level.entries) for level in self.index}
        widths = {1} if self.header is None else {len(level.entries) for level in self.header}
        _require(len(heights) == len(widths) == 1)
        if isinstance(self.body, np.ndarray):
            _require(self.header and self.body.shape == (*heights, *widths))
        else:
            _require(_are_columns(self.body) and widths == {len(self.body)})
            _require(heights.issuperset(len(column.entries) for column in self.body))

    @cached_property
    def columns(self) -> list[Column]:
        if isinstance(self.body, list):
            return self.body
        dtype = str(self.body.dtype)
        return [Column(None, entries, dtype) for entries in self.body.T]

    @property
    def kind(self) -> str:
        return "Series" if self.header is None else "DataFrame"

    @property
    def row_labels(self) -> list[Plain]:
        return _labels(self.index)

    @property
    def column_labels(self) -> list[Plain]:
        return _labels(self.header) if self.header else [self.columns[0].name]

    def unlabelled(self) -> Plain:
        """A Series' entries, or a DataFrame's rows."""
        if isinstance(self.body, np.ndarray):
            return self.body
        if self.header is None:
            return self.columns[0].entries
        if not self.columns:
            return np.empty((len(self.index[0].entries), 0))
        if all(isinstance(column.entries, np.ndarray) for column in self.columns):
            return np.column_stack([column.entries for column in self.columns])
        return [list(row) for row in zip(*(column.items for column in self.columns), strict=True)]


def _labels(levels: list[Column]) -> list[Plain]:
    return levels[0].items if len(levels) == 1 else list(zip(*(one.items for one in levels), strict=True))


RECORDS = (Time, Tensor, Sparse, Column, Labelled)
"""What a result may hold beside Python's own types, arrays and `Opaque`."""
