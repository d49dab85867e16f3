"""The calls that an exercise's reference made to the other exercises, and what came of each.

They let a function be run as if those others were right, though a suite holds none of the reference's code.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, Self

import numpy as np

from grader.values import Array, Plain, decode_shared, encode_shared
from grader.values.fingerprints import Fingerprint, Parameters


class Effect(NamedTuple):
    """All that a caller sees of one call."""

    kind: Literal["returns", "raises", "itself", "method"]
    """An object gives `itself` when it is made, and `method` when asked for an attribute that can be called."""
    value: Plain = None
    """The result, the name of a built-in exception, or a method's `Parameters`."""
    changed: Mapping[str | int, Plain] = {}
    """The arguments that it changed, as they were afterwards."""
    state: int = 0
    """For an object: the number of the state that it is left in."""


class StoredCall(NamedTuple):
    name: str
    arguments: Fingerprint
    effect: Effect


class StoredCalls:
    def __init__(self, parameters: Mapping[str, Parameters], calls: Iterable[StoredCall]) -> None:
        self.parameters, self.calls = dict(parameters), list(calls)
        """`parameters` has each exercise that is called."""
        self._alike: dict[tuple[str, bytes], list[StoredCall]] = {}
        self._tables: dict[tuple[str, bytes], tuple[Array, Array]] = {}
        for call in self.calls:
            self._alike.setdefault((call.name, call.arguments.form), []).append(call)

    def to_bytes(self) -> bytes:
        return encode_shared([self.parameters, self.calls])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        parameters, calls = decode_shared(data)
        return cls(
            {name: Parameters(*fields) for name, fields in parameters.items()},
            (StoredCall(name, Fingerprint(*arguments), Effect(*effect)) for name, arguments, effect in calls),
        )

    def effect(self, name: str, form: bytes, numbers: Array) -> Effect | None:
        """Of the nearest stored call whose arguments are these, but for rounding."""
        alike = self._alike.get((name, form))
        if alike is None or numbers.shape != alike[0].arguments.numbers.shape:
            return None
        if (name, form) not in self._tables:
            prints = [call.arguments for call in alike]
            self._tables[name, form] = (
                np.array([p.numbers for p in prints]),
                np.array([p.slack for p in prints]),
            )
        stored, slack = self._tables[name, form]
        with np.errstate(all="ignore"):
            distances = (np.abs(stored - numbers) / slack).max(axis=1, initial=0)
        nearest = int(distances.argmin())
        return alike[nearest].effect if distances[nearest] <= 1 else None
