"""Draws fair cases from an exercise's sources."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from grader.course.declarations import Arguments, CaseSource, Edge, Exercise
from grader.suite import Case
from grader.values import Opaque, Plain, all_finite, fresh, to_plain

ATTEMPTS = 500
NUDGE = 1e-13


class Unfair(Exception):
    """These inputs would not be fair to mark; others are drawn instead."""


def require(condition: Any) -> None:
    """In a source of cases: rejects the inputs being drawn unless `condition` holds."""
    if not condition:
        raise Unfair


def make_case(
    exercise: Exercise,
    arguments: Arguments,
    origin: Literal["example", "lesson", "practice", "hidden"],
    edge: str | None = None,
    expected: Any = None,
) -> Case:
    if not isinstance(arguments, tuple):
        raise TypeError(f"a case must be a tuple of arguments, not {type(arguments).__name__}")
    plain = [_plain_argument(argument) for argument in arguments]
    if expected is None:
        expected = (exercise.target or exercise.reference)(*fresh(plain))
    return Case(arguments=plain, expected=to_plain(expected), origin=origin, edge=edge)


def _plain_argument(argument: Any) -> Plain:
    # Lists stay lists, however long: the student is promised the type.
    if isinstance(argument, (list, tuple)):
        return [_plain_argument(item) for item in argument]
    plain = str(argument) if isinstance(argument, str) else to_plain(argument)
    if isinstance(plain, Opaque):
        raise TypeError(f"arguments must be numbers, strings, arrays or lists, not {plain.description}")
    return plain


def fair_cases(
    exercise: Exercise,
    source: "CaseSource | Edge",
    origin: Literal["practice", "hidden"],
    rng: np.random.Generator,
) -> Iterator[Case]:
    """An endless stream of cases on which right answers agree."""
    edge, inner = (source.about, source.source) if isinstance(source, Edge) else (None, source)
    assert not isinstance(inner, tuple), "an Edge among the cases needs a source, not arguments"
    draw = inner if callable(inner) else _strategy_drawer(inner)
    while True:
        for _ in range(ATTEMPTS):
            try:
                case = make_case(exercise, draw(rng), origin, edge)
            except Unfair:
                continue
            if all_finite(case.expected) and is_stable(exercise, case, rng):
                yield case
                break
        else:
            raise ValueError(
                f"{ATTEMPTS} drawn cases in a row were rejected, or had an answer that is not finite "
                "numbers, does not fit the comparator or moves under rounding"
            )


def is_stable(exercise: Exercise, case: Case, rng: np.random.Generator) -> bool:
    """Whether the answer stays within a tenth of the tolerance when the inputs move by rounding."""
    if exercise.target is not None:
        return True
    strict = exercise.compare.scaled(0.1)
    shifts = [_shift(argument, rng) for argument in case.arguments]
    if all(shift is None for shift in shifts):
        return strict.matches(case.expected, case.expected)
    # One of two opposite nudges breaks a near tie the other way.
    for sign in (1, -1):
        nudged = [
            fresh(a) if s is None else a + sign * s for a, s in zip(case.arguments, shifts, strict=True)
        ]
        if not strict.matches(to_plain(exercise.reference(*nudged)), case.expected):
            return False
    return True


def _shift(argument: Plain, rng: np.random.Generator) -> Plain:
    """Equal values move together, and whole numbers, halves and quarters not at all: their ties are meant."""
    if not isinstance(argument, (float, np.ndarray)) or np.asarray(argument).dtype.kind != "f":
        return None
    values, places = np.unique(argument, return_inverse=True)
    moves = values * NUDGE * rng.uniform(-1, 1, len(values)) * (values * 1024 % 1 != 0)
    return moves[places].reshape(np.shape(argument))[()] if moves.any() else None


def _strategy_drawer(strategy: Any) -> Any:
    import hypothesis.strategies

    pending: list[Arguments] = []

    def draw(rng: np.random.Generator) -> Arguments:
        if not pending:

            @hypothesis.seed(int(rng.integers(2**63)))
            @hypothesis.settings(
                max_examples=40,
                database=None,
                deadline=None,
                derandomize=False,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(hypothesis.strategies.data())
            def collect(data: Any) -> None:
                try:
                    pending.append(data.draw(strategy))
                except Unfair:
                    hypothesis.reject()

            collect()
        # Hypothesis starts with its simplest values and then mutates, so neighbors are alike.
        return pending.pop(rng.integers(len(pending)))

    return draw
