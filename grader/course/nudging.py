"""Finds the cases whose result hangs on rounding, by moving their inputs a little."""

from collections.abc import Iterator

import numpy as np

from grader.course.reach import constants_in, functions_run_by, names_in
from grader.course.reference import Reference
from grader.suite import Case
from grader.values import Array, Plain

NUDGE = 1e-13


class Nudging:
    """Ties that are meant are kept: equal values move together, and some do not move at all.

    Those are whole numbers, halves and quarters, and the numbers that the reference names, as in `p >= 0.7`.
    """

    def __init__(self, reference: Reference, rng: np.random.Generator) -> None:
        self._reference, self._rng = reference, rng
        self._named = [] if reference.exercise.target else list(_floats_named_by(reference))

    def is_stable(self, case: Case) -> bool:
        """Whether the answer stays within a tenth of the tolerance when the inputs move by rounding."""
        reference = self._reference
        if reference.exercise.target is not None or reference.stored.probe.repeats > 1:
            return True
        inputs = [*case.arguments, *case.keywords.values()]
        shifts = self._shifts(inputs)
        if all(shift is None for shift in shifts):
            return reference.accepts(case.expected, case, 0.1)
        # One of two opposite nudges breaks a near tie the other way.
        for sign in (1, -1):
            moved = [a if s is None else a + sign * s for a, s in zip(inputs, shifts, strict=True)]
            keywords = dict(zip(case.keywords, moved[len(case.arguments) :], strict=True))
            nudged = case.model_copy(update={"arguments": moved[: len(case.arguments)], "keywords": keywords})
            # A result that holds its inputs is checked against the inputs that it was given.
            if not reference.accepts(reference.result(nudged), nudged, 0.1):
                return False
        return True

    def _shifts(self, inputs: list[Plain]) -> list[Array | None]:
        """None for an input that stays."""
        distinct = [np.unique(one) for one in inputs if _is_double(one)]
        if not distinct:
            return [None] * len(inputs)
        values, firsts = np.unique(np.concatenate(distinct), return_index=True)
        moves = values * NUDGE * self._rng.uniform(-1, 1, sum(map(len, distinct)))[firsts]
        moves[(values * 1024 % 1 == 0) | ~np.isfinite(values) | np.isin(values, self._named)] = 0
        shifts = (moves[np.searchsorted(values, one)] if _is_double(one) else None for one in inputs)
        return [shift if shift is not None and shift.any() else None for shift in shifts]


def _is_double(value: Plain) -> bool:
    return isinstance(value, (float, np.ndarray)) and np.asarray(value).dtype == np.float64


def _floats_named_by(reference: Reference) -> Iterator[float]:
    """In its code, its default values and the variables that it reads."""
    for function in functions_run_by(reference.exercise.reference):
        variables = [function.__globals__.get(name) for name in names_in(function.__code__)]
        defaults = [function.__defaults__, *(function.__kwdefaults__ or {}).values()]
        yield from constants_in([function.__code__, *defaults, *variables], float)
