"""A plain value as an array of numbers, whatever its container."""

from types import NoneType

import numpy as np

from grader.values.kinds import Array, Labelled, Opaque, Plain, Sparse, Tensor
from grader.values.plain import MAX_DENSE, contents

_BARE = {np.ndarray, float, int, bool, complex, np.float64}


def _bare(value: Plain) -> Plain:
    """Raises ValueError on text and the like, which NumPy would pad to the length of the longest."""
    kind = type(value)
    if kind in _BARE or isinstance(value, np.generic):
        return value
    if kind is list or kind is tuple:
        return value if set(map(type, value)) <= _BARE else [_bare(item) for item in value]
    if kind is Tensor:
        return value.array
    if kind is Labelled:
        return _bare(value.unlabelled())
    raise ValueError("not numbers")


def as_array(value: Plain) -> Array | None:
    """In its own dtype, which is `object` for long whole numbers. None if it is ragged or not numeric."""
    if type(value) is np.ndarray:
        return value
    if type(value) is Sparse:
        return value.dense() if value.size <= MAX_DENSE else None
    try:
        array = np.asarray(bare := _bare(value))
    except ValueError:
        return None
    # NumPy makes floats of some lists of long whole numbers.
    if array.ndim and array.dtype.kind == "f" and 2**63 <= np.abs(array).max(initial=0) <= 2**64:
        return np.array(bare, dtype=object)
    return array


def as_complex(value: Plain) -> Array | None:
    """The value as a complex array, or None if it is ragged or not numeric."""
    array = as_array(value)
    try:
        return None if array is None else array.astype(complex)
    except OverflowError:
        return None


def as_numbers(value: Plain) -> Array | None:
    """The value as an array of 64-bit floats, or None if it is ragged, truly complex or not numeric."""
    array = np.asarray(value) if type(value) is float else as_array(value)
    if array is None or array.dtype.char == "d":
        return array
    if array.dtype.kind in "biuf":
        return array.astype(float)
    if (array := as_complex(array)) is None:
        return None
    # np.linalg.eig leaves imaginary parts of rounding size on a symmetric matrix.
    negligible = 1e-12 * np.abs(array.real).max(initial=0)
    return array.real if (np.abs(array.imag) <= negligible).all() else None


def is_definite(value: Plain) -> bool:
    """Whether it is a result that tells something: not None, and with no NaN, infinity or `Opaque` in it.

    Missing entries are ordinary in a pandas object.
    """
    if isinstance(value, (np.ndarray, float, complex)):
        return bool(np.isfinite(value).all())
    if isinstance(value, Labelled):
        return True
    if value is None or isinstance(value, Opaque):
        return False
    return all(is_definite(item) for item in contents(value) or () if item is not None)


def is_empty(value: Plain) -> bool:
    """Whether it holds nothing but zeros, None and empty collections."""
    if isinstance(value, Labelled):
        return is_empty([column.entries for column in value.columns])
    if isinstance(value, dict):
        return is_empty(list(value.values()))
    if type(value) in (list, tuple, set, frozenset):
        return all(map(is_empty, value))
    numbers = as_numbers(value)
    return not numbers.any() if numbers is not None else isinstance(value, (NoneType, str)) and not value
