"""To and from the objects of pandas, SciPy, PyTorch and `datetime`. A library is imported only to make one."""

import datetime
import importlib
import math
import sys
from functools import cache
from typing import Any

import numpy as np

from grader.values.kinds import Array, Column, Labelled, Plain, Sparse, Tensor, Time, printable

_EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)


def from_library(value: Any, room: float) -> Any:
    """One step nearer to a plain value, or None if it is of no known kind. Raises OverflowError beyond `room`."""
    pandas, sparse, torch = map(sys.modules.get, ("pandas", "scipy.sparse", "torch"))
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return math.nan
    if isinstance(value, (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)):
        return _time(value)
    if pandas and isinstance(value, (pandas.Interval, pandas.Period)):
        return str(value)
    if pandas and isinstance(value, (pandas.Index, pandas.api.extensions.ExtensionArray)):
        _fit(len(value), room)
        return list(value)
    if pandas and isinstance(value, (pandas.Series, pandas.DataFrame)):
        _fit(max(value.size, *value.shape), room)
        if value.ndim == 1:
            return Labelled(_levels(value.index), None, [_column(value, value.name)])
        return Labelled(_levels(value.index), _levels(value.columns), _body(value))
    if sparse and sparse.issparse(value) and value.ndim == 2:
        _fit(value.nnz, room)
        stored = value.tocoo(copy=True)
        stored.sum_duplicates()
        rows, columns = stored.row.astype(np.int64), stored.col.astype(np.int64)
        height, width = map(int, value.shape)
        return Sparse((height, width), rows, columns, stored.data, value.format, sparse.isspmatrix(value))
    if torch and isinstance(value, torch.Tensor):
        _fit(value.numel(), room)
        dense = value.detach().to_dense()
        array = (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy(force=True)
        return Tensor(array, bool(value.requires_grad))
    return None


def _fit(size: int, room: float) -> None:
    if size > room:
        raise OverflowError


def _levels(index: Any) -> list[Column]:
    return [_column(index.get_level_values(level), name) for level, name in enumerate(index.names)]


def _body(frame: Any) -> list[Column] | Array:
    dtypes = set(frame.dtypes.to_numpy())
    # A long double or another byte order is sent as a dtype of ours, so only a column can keep its name.
    if len(dtypes) == 1 and _is_numeric(dtype := dtypes.pop()) and dtype.isnative and dtype.char not in "gG":
        return np.asarray(frame.to_numpy())
    return [_column(column, None) for _, column in frame.items()]


@cache
def _dtype_name(dtype: np.dtype[Any]) -> str:
    """NumPy takes longer over it than over copying a small column."""
    return str(dtype)


def _is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biufc"


def _column(column: Any, name: Any) -> Column:
    dtype = column.dtype
    if _is_numeric(dtype):
        return Column(name, column.to_numpy(), _dtype_name(dtype))
    entries = [math.nan if entry is None else entry for entry in column]
    if str(dtype) == "category":
        return Column(name, entries, "category", list(dtype.categories), bool(dtype.ordered))
    return Column(name, entries, printable(str(dtype)))


def _time(value: Any) -> Time | float:
    if isinstance(value, (np.datetime64, np.timedelta64)):
        if np.isnat(value):
            return math.nan
        kind = type(value).__name__
        micro = value.astype(f"{kind}[us]")
        rest = (value - micro) // np.timedelta64(1, "ns") if value != micro else 0
        return Time(int(micro.astype(np.int64)) * 1000 + int(rest), kind == "timedelta64", None, kind)
    if isinstance(value, datetime.timedelta):
        micro = (value.days * 86400 + value.seconds) * 10**6 + value.microseconds
        kind = "Timedelta" if hasattr(value, "nanoseconds") else "timedelta"
        return Time(micro * 1000 + getattr(value, "nanoseconds", 0), True, None, kind)
    if not isinstance(value, datetime.datetime):
        return Time((value - _EPOCH.date()) // _MICROSECOND * 1000, False, None, "date")
    offset = value.utcoffset()
    since = datetime.datetime.combine(value.date(), value.time()) - _EPOCH - (offset or datetime.timedelta())
    zone = None if offset is None else printable(str(value.tzinfo))
    kind = "Timestamp" if hasattr(value, "nanosecond") else "datetime"
    return Time(since // _MICROSECOND * 1000 + getattr(value, "nanosecond", 0), False, zone, kind)


def make_time(time: Time) -> Any:
    if time.kind in ("Timestamp", "Timedelta") or time.zone:
        pandas = importlib.import_module("pandas")
        if time.is_duration:
            return pandas.Timedelta(as_numpy_time(time))
        stamp = pandas.Timestamp(as_numpy_time(time))
        stamp = stamp.tz_localize("UTC").tz_convert(time.zone) if time.zone else stamp
        return stamp if time.kind == "Timestamp" else stamp.to_pydatetime()
    if time.kind in ("datetime64", "timedelta64"):
        return as_numpy_time(time)
    since = time.nanoseconds // 1000 * _MICROSECOND
    return since if time.is_duration else (_EPOCH.date() if time.kind == "date" else _EPOCH) + since


def as_numpy_time(time: Time) -> Any:
    make: Any = np.timedelta64 if time.is_duration else np.datetime64
    if time.nanoseconds % 1000 and abs(time.nanoseconds) < 2**63:
        return make(time.nanoseconds, "ns")
    micro = time.nanoseconds // 1000
    return make(micro, "us") if abs(micro) < 2**63 else make(micro // 10**6, "s")


def make_tensor(tensor: Tensor) -> Any:
    return importlib.import_module("torch").tensor(tensor.array, requires_grad=tensor.requires_grad)


def make_sparse(stored: Sparse) -> Any:
    sparse = importlib.import_module("scipy.sparse")
    make = sparse.coo_matrix if stored.is_matrix else sparse.coo_array
    made = make((stored.entries, (stored.rows, stored.columns)), shape=stored.shape, copy=True)
    return made.asformat(stored.format)


def make_column(column: Column, name: Plain, entries: Any, categories: Any) -> Any:
    """As a Series with no labels, from fields that are no longer plain."""
    pandas = importlib.import_module("pandas")
    dtype = column.dtype if categories is None else pandas.CategoricalDtype(categories, column.is_ordered)
    return pandas.Series(entries, dtype=dtype, name=name)


def make_labelled(index: list[Any], header: list[Any] | None, columns: list[Any]) -> Any:
    """From what `make_column` gave."""
    pandas = importlib.import_module("pandas")

    def labels(levels: list[Any]) -> Any:
        if len(levels) > 1:
            return pandas.MultiIndex.from_arrays(levels)
        found = pandas.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False)
        positions = pandas.RangeIndex(len(found), name=found.name)
        return positions if found.dtype == np.int64 and found.equals(positions) else found

    if header is None:
        return columns[0].set_axis(labels(index))
    frame = pandas.DataFrame(dict(enumerate(columns)), index=range(len(index[0])))
    return frame.set_axis(labels(index)).set_axis(labels(header), axis=1)
