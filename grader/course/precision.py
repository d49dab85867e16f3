"""Gives a case whose inputs are in single precision the tolerance that its rounding calls for.

Right answers then differ far more than in double precision, and by how much depends on the numbers. So it is
measured: the reference is run on the same inputs in double precision, and on inputs that are moved by rounding.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from grader.course.reference import Reference
from grader.course.reordering import with_each_close
from grader.suite import RAISED, Case
from grader.suite.comparators import Close
from grader.values import Array, Column, Labelled, Made, Plain, Sparse, Tensor
from grader.values.kinds import record_fields

_EPSILON = float(np.finfo(np.float32).eps)
_DOUBLE_OF = {"float32": "float64", "complex64": "complex128"}
TOLERANCES = (1e-4, 3e-4, 1e-3)
"""A case gets the first of these that is ten times what was measured.

A textbook formula such as log(1 + exp(x)) is off by 2e-5 where a careful reference shows no rounding at all.
"""


class _TooRough(Exception):
    """Even the last of `TOLERANCES` would not do."""


def with_rounding_allowed(reference: Reference, case: Case) -> Case | None:
    """None if rounding moves its result so far that wrong answers could not be told from right ones."""
    inputs = [case.arguments, case.keywords]
    singles = _singles_in(inputs)
    if not singles or reference.exercise.target or reference.stored.probe.repeats > 1:
        return case
    # A small result may be the difference of two numbers near 1, and keeps their rounding.
    largest = max(float(np.abs(array).max(initial=0, where=np.isfinite(array))) for array in singles)
    loosened = partial(_loosened, 2 * _EPSILON * min(largest, 1))
    results = [case.expected]
    for change in (_in_double, partial(_nudged, 1), partial(_nudged, -1)):
        arguments, keywords = _changed(inputs, change)
        result = reference.result(case.model_copy(update={"arguments": arguments, "keywords": keywords}))
        # The reference may need one dtype, as where it has weights of its own.
        results.append(case.expected if result is RAISED else result)
    try:
        compare = with_each_close(case.compare or reference.stored.compare, results, loosened)
    except _TooRough:
        return None
    return case if compare == reference.stored.compare else case.model_copy(update={"compare": compare})


def _loosened(atol: float, close: Close, results: list[Plain]) -> Close:
    """An `rtol` that the author chose stays, since the task may be to lose no digits."""
    if close.rtol != Close().rtol:
        return close
    expected, in_double, *nudged = results
    atol = max(atol, close.atol) if close.atol == Close().atol else close.atol
    choices = [close.model_copy(update={"least_rtol": rtol, "atol": atol}) for rtol in TOLERANCES]

    def allows(choice: Close, others: list[Plain]) -> bool:
        return all(choice.scaled(0.1).matches(other, expected) for other in others)

    widest = choices[-1]
    if not allows(widest, [in_double]):
        raise _TooRough
    # Where a nudge makes the result jump, an input lies on a threshold. Such a case tells `>` from `>=`.
    rounded = [other for other in (in_double, *nudged) if widest.matches(other, expected)]
    return next((choice for choice in choices if allows(choice, rounded)), widest)


def _in_double(array: Array) -> Array:
    """By way of its decimals, so that 0.7 stays 0.7 and not a little less."""
    return array.astype(str).astype(_DOUBLE_OF[array.dtype.name])


def _nudged(sign: int, array: Array) -> Array:
    """Each number moves by its last digit, up or down. Equal ones move together, and halves and quarters not at all."""
    values, places = np.unique(array, return_inverse=True)
    directions = sign * np.random.default_rng(0).choice([-1, 1], len(values))
    is_moved = np.isfinite(values) & (values.real * 4 % 1 != 0)
    moved = np.where(is_moved, values * (1 + directions * _EPSILON), values)
    return np.asarray(moved.astype(array.dtype)[places].reshape(array.shape))


def _singles_in(inputs: Plain) -> list[Array]:
    found: list[Array] = []

    def note(array: Array) -> Array:
        found.append(array)
        return array

    _changed(inputs, note)
    return found


def _changed(value: Plain, change: Callable[[Array], Array]) -> Plain:
    """With `change` made to all its numbers that are in single precision."""
    match value:
        case np.ndarray() if value.dtype.char in "fF":
            return change(value)
        case list() | tuple():
            return type(value)([_changed(item, change) for item in value])
        case dict():
            return {key: _changed(item, change) for key, item in value.items()}
        case Labelled():
            return replace(value, body=_changed(value.body, change))
        case Column(entries=np.ndarray() as entries) if value.dtype in _DOUBLE_OF:
            entries = change(entries)
            return replace(value, entries=entries, dtype=entries.dtype.name)
        case Tensor() | Sparse():
            return type(value)(*_changed(record_fields(value), change))
        case Made(maker, [number]) if maker.module == "numpy" and maker.name in _DOUBLE_OF:
            array = change(np.array(number, maker.name))
            return Made(replace(maker, name=array.dtype.name), [array.item()])
    return value
