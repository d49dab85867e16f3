"""A call's arguments in a few numbers, by which the same call is known again though its inputs were rounded."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from grader.values.code import SOURCE_NAME
from grader.values.encoding import encode
from grader.values.kinds import Array, Opaque, Plain
from grader.values.numbers import as_array
from grader.values.plain import contents, to_plain

KEPT_NUMBERS = 4
"""A longer array is reduced to this many weighted sums."""
RTOL, RTOL_OF_WHOLE_NUMBERS, ATOL = 1e-8, 1e-15, 1e-13
MOST_NUMBERS = 10**7


class Fingerprint(NamedTuple):
    form: bytes
    """A digest of all but the numbers. A list, a tuple and an array of the same numbers have one form."""
    numbers: Array
    slack: Array
    """How far each of `numbers` may be off."""


class Parameters(NamedTuple):
    """Those of a reference, as a starter shows them."""

    names: Sequence[str] = ()
    """Of those that may be given by position."""
    defaults: Mapping[str, Plain] = {}

    def bound(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> dict[str | int, Any]:
        """By name, however they were given. Arguments beyond the named ones are given by position."""
        places = [*self.names, *range(len(self.names), len(arguments))]
        return {**self.defaults, **dict(zip(places, arguments, strict=False)), **keywords}


class _Unknown(Exception):
    """The value holds something that is not plain."""


def fingerprint(values: Mapping[Any, Any]) -> Fingerprint | None:
    """None if one of the values is neither plain nor a function that a case has given."""
    numbers: list[float] = []
    slack: list[float] = []

    def form(value: Plain) -> Plain:
        if isinstance(value, Opaque):
            raise _Unknown
        if type(value) in (str, bytes, complex) or value is None:
            return value
        if _may_be_numbers(value) and (array := as_array(value)) is not None and array.dtype.kind != "O":
            return _form_of_array(array, numbers, slack)
        if isinstance(value, dict):
            return {"keys": [[key, form(value[key])] for key in sorted(value, key=encode)]}
        if isinstance(value, (set, frozenset)):
            return set(value)
        held = contents(value)
        return value if held is None else list(map(form, held))

    try:
        whole = form({key: _plain(value) for key, value in values.items()})
    except _Unknown:
        return None
    return Fingerprint(hashlib.sha256(encode(whole)).digest()[:16], np.array(numbers), np.array(slack))


def _may_be_numbers(value: Plain) -> bool:
    while type(value) in (list, tuple) and value:
        value = value[0]
    return isinstance(value, (int, float, list, tuple, np.ndarray))


def _plain(value: Any) -> Plain:
    if isinstance(value, FunctionType) and (source := value.__globals__.get(SOURCE_NAME)):
        read = (value.__globals__.get(name) for name in value.__code__.co_names)
        return [
            source,
            value.__name__,
            [to_plain(one) for one in read if isinstance(one, int | float | list | np.ndarray)],
        ]
    if isinstance(value, (BuiltinFunctionType, np.ufunc)):
        return {"function": value.__name__}
    return to_plain(value, MOST_NUMBERS)


def _form_of_array(array: Array, numbers: list[float], slack: list[float]) -> Plain:
    """Adds its numbers to `numbers`, and gives the rest."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag])
    entries = array.astype(float).ravel()
    size = float(np.abs(entries).max(initial=0))
    if array.dtype.kind != "f" and size > 2**32:
        return array.tolist()
    special: list[Plain] = []
    if not math.isfinite(size):
        special = [[int(place), str(entries[place])] for place in np.flatnonzero(~np.isfinite(entries))]
        entries[~np.isfinite(entries)] = 0
        size = float(np.abs(entries).max())
    allowed = ATOL + size * (RTOL if array.dtype.kind == "f" else RTOL_OF_WHOLE_NUMBERS * entries.size)
    if entries.size > KEPT_NUMBERS:
        allowed *= math.sqrt(entries.size)
        entries = _weights(entries.size) @ entries
    numbers += entries.tolist()
    slack += [allowed] * entries.size
    return {"shape": list(array.shape), "special": special}


def _weights(count: int) -> Array:
    """They look random, and are the same everywhere since they come from whole numbers."""
    places = np.arange(1, KEPT_NUMBERS * count + 1, dtype=np.uint64)
    mixed = places * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.reshape(mixed / 2.0**63 - 1, (KEPT_NUMBERS, count))
