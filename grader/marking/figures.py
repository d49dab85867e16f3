"""Keeps the numbers behind a picture of a wrong result on the lesson's data."""

import numpy as np

from grader.marking.evidence import Evidence, is_value
from grader.marking.result import Picture
from grader.suite.comparators import shaped_like
from grader.values import Array, as_numbers


def figure_of(evidence: Evidence) -> Picture | None:
    if (plot := evidence.exercise.plot) is None:
        return None
    lesson = [index for index, case in enumerate(evidence.exercise.cases) if case.origin == "lesson"]
    shown = lesson[: len(plot.x) if plot.kind == "curve" else 1]
    pairs = [pair for index in shown if (pair := _picked(evidence, index, plot.pick))]
    if len(pairs) < len(shown) or not set(shown) & set(evidence.failed):
        return None
    theirs, expected = (tuple(np.concatenate(side, axis=None).tolist()) for side in zip(*pairs, strict=True))
    return Picture(**plot.model_dump(exclude={"pick"}), theirs=theirs, expected=expected)


def _picked(evidence: Evidence, index: int, pick: tuple[int, ...]) -> tuple[Array, Array] | None:
    case, got = evidence.exercise.cases[index], evidence.answers.get(index)
    compare = evidence.exercise.comparator_for(case)
    expected = compare.right_result(case.expected)
    if not is_value(got):
        return None
    while parts := list(compare.parts().values()):
        if (split := compare.split(got)) is None or (wanted := compare.split(expected)) is None:
            return None
        got, expected, compare, pick = split[pick[0]], wanted[pick[0]], parts[pick[0]], pick[1:]
    ours = as_numbers(expected)
    if ours is None or (theirs := shaped_like(got, ours)) is None:
        return None
    is_drawable = (np.abs(theirs) < 1e100).all() and np.isfinite(ours).all()
    return (compare.align(theirs, ours)[pick], ours[pick]) if is_drawable else None
