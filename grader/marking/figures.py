"""Keeps the numbers behind a picture of a wrong result on the lesson's data."""

import numpy as np

from grader.marking.evidence import Evidence, is_value
from grader.marking.result import Figure
from grader.suite.comparators import Close, Parts
from grader.suite.ladder import Comparator, shaped_like
from grader.values import Array


def figure_of(evidence: Evidence) -> Figure | None:
    if (plot := evidence.exercise.plot) is None:
        return None
    lesson = [index for index, case in enumerate(evidence.exercise.cases) if case.origin == "lesson"]
    shown = lesson[: len(plot.x) if plot.kind == "curve" else 1]
    pairs = [pair for index in shown if (pair := _picked(evidence, index, plot.pick))]
    if len(pairs) < len(shown) or not set(shown) & set(evidence.failed):
        return None
    theirs, expected = (tuple(np.concatenate(side, axis=None).tolist()) for side in zip(*pairs, strict=True))
    return Figure(**plot.model_dump(exclude={"pick"}), theirs=theirs, expected=expected)


def _picked(evidence: Evidence, index: int, pick: tuple[int, ...]) -> tuple[Array, Array] | None:
    compare: Comparator = evidence.exercise.compare
    got, expected = evidence.answers.get(index), evidence.exercise.cases[index].expected
    if not is_value(got):
        return None
    if evidence.exercise.compare.kind == "embedding":
        expected = expected[0]
    while isinstance(compare, Parts):
        if (parts := compare.split(got)) is None:
            return None
        got, expected, compare, pick = (
            parts[pick[0]],
            expected[pick[0]],
            list(compare.named.values())[pick[0]],
            pick[1:],
        )
    ours = np.asarray(expected, dtype=float)
    theirs = shaped_like(got, ours)
    if theirs is None or not (np.abs(theirs) < 1e100).all():
        return None
    return (compare.align(theirs, ours) if isinstance(compare, Close) else theirs)[pick], ours[pick]
