"""Down to the axes, and back."""

import numpy as np

from exercises.reduction.cases import any_scale
from exercises.tables import Rng, between, floats, orthonormal_rows, table
from grader.course import Edge, Exercise, LessonCase, Mistake
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats

Triple = tuple[Floats, Floats, Floats]


def _to_project(rng: Rng, n: int, d: int, k: int) -> Triple:
    """The mean is of other rows, as it is for held-out data."""
    rows = table(rng, n + 4, d, any_scale(rng))
    return rows[:n], rows[n:].mean(axis=0).round(3), orthonormal_rows(rng, k, d).T.copy()


def _to_lift(x: Floats, mean: Floats, axes: Floats) -> Triple:
    return reduction.project(x, mean, axes).round(3), mean, axes


def _lesson() -> Triple:
    axes = golden.value("reduction.principal_axes.axes")[:, :2].copy()
    return datasets.correlated_data(), golden.value("reduction.correlated_data.mean"), axes


_SHAPES = (
    lambda rng: _to_project(rng, between(rng, 7, 25), between(rng, 4, 8), between(rng, 2, 3)),
    lambda rng: _to_project(rng, between(rng, 4, 12), between(rng, 2, 5), 1),
    lambda rng: _to_project(rng, between(rng, 7, 12), d := between(rng, 3, 5), d),
    lambda rng: _to_project(rng, between(rng, 2, 4), between(rng, 7, 10), between(rng, 4, 6)),
    lambda rng: _to_project(rng, d := between(rng, 3, 5), d, d),
)
_ONE_ROW = _("a single row")
_AXES = floats([[0.6, 0], [0, -1], [0.8, 0]])
_TURN = floats([[0.6, -0.8], [0.8, 0.6]])

project = Exercise(
    reduction.project,
    points=5,
    task=_(
        "Return the n×k coordinates of the rows of the n×d `x`, measured from `mean` (d numbers), on the k "
        "orthonormal columns of the d×k `axes`. `mean` and `axes` may have been fitted on other rows than `x`."
    ),
    examples=[
        (floats([[6, 5, 3], [1, 0, 13]]), floats([1, 2, 3]), _AXES),
        (floats([[4, 6], [1, -3], [6, 2]]), floats([1, 2]), _TURN),
        (floats([[4, 6], [1, -3]]), floats([1, 2]), _TURN[:, :1].copy()),
    ],
    lesson=lambda: [LessonCase(_lesson())],
    cases=[*_SHAPES, Edge(_ONE_ROW, lambda rng: _to_project(rng, 1, between(rng, 3, 5), 2))],
    mistakes=[
        Mistake("not-centered", lambda x, mean, axes: x @ axes, _("`mean` is not subtracted from the rows.")),
        Mistake(
            "own-mean",
            lambda x, mean, axes: (x - x.mean(axis=0)) @ axes,
            _("The rows are centered on their own mean. Use `mean`, which may come from other rows."),
        ),
        Mistake(
            "mean-added",
            lambda x, mean, axes: (x + mean) @ axes,
            _("`mean` is added to the rows. It must be subtracted."),
        ),
        Mistake(
            "centered-twice",
            lambda x, mean, axes: (x - x.mean(axis=0) - mean) @ axes,
            _("The rows are centered twice: on their own mean, and then on `mean`."),
        ),
        Mistake(
            "one-mean-for-all-columns",
            lambda x, mean, axes: (x - np.mean(mean)) @ axes,
            _("The same number is subtracted from every column. Each has its own entry in `mean`."),
        ),
        Mistake(
            "standardizes",
            lambda x, mean, axes: (x - mean) / x.std(axis=0) @ axes,
            _("The columns are divided by their standard deviations. Here they are only to be centered."),
        ),
        Mistake(
            "reconstructs",
            lambda x, mean, axes: (x - mean) @ axes @ axes.T,
            _("The coordinates are lifted back to d columns. Return the k coordinates themselves."),
        ),
        Mistake(
            "two-components-only",
            lambda x, mean, axes: (x - mean) @ axes[:, :2],
            _("Only the first two axes are used. Use all the columns of `axes`."),
        ),
        Mistake(
            "axes-as-rows",
            lambda x, mean, axes: (x - mean) @ axes.T,
            _("The rows of `axes` are taken for the axes. Each axis is a column."),
        ),
    ],
    draws=6,
)

reconstruct = Exercise(
    reduction.reconstruct,
    points=5,
    task=_(
        "Lift the n×k `scores` back to the original space, and return the n×d rows. The scores are coordinates on "
        "the k orthonormal columns of the d×k `axes`, measured from `mean` (d numbers)."
    ),
    examples=[
        (floats([[5, 2], [-10, 1]]), floats([1, 2, 3]), _AXES),
        (floats([[5, 0], [0, 10], [5, -5]]), floats([1, 2]), _TURN),
        (floats([[5], [-10]]), floats([1, 2]), _TURN[:, :1].copy()),
    ],
    lesson=lambda: [LessonCase((reduction.project(*_lesson()), *_lesson()[1:]))],
    cases=[
        *(lambda rng, shape=shape: _to_lift(*shape(rng)) for shape in _SHAPES),
        Edge(_ONE_ROW, lambda rng: _to_lift(*_to_project(rng, 1, between(rng, 3, 5), 2))),
    ],
    mistakes=[
        Mistake(
            "mean-not-added",
            lambda scores, mean, axes: scores @ axes.T,
            _("The rows come back centered: `mean` is not added again."),
        ),
        Mistake(
            "mean-subtracted",
            lambda scores, mean, axes: scores @ axes.T - mean,
            _("`mean` is subtracted. On the way back it must be added."),
        ),
        Mistake(
            "one-mean-for-all-columns",
            lambda scores, mean, axes: scores @ axes.T + np.mean(mean),
            _("The same number is added to every column. Each has its own entry in `mean`."),
        ),
        Mistake(
            "axes-as-rows",
            lambda scores, mean, axes: scores @ axes + mean,
            _("The rows of `axes` are taken for the axes. Each axis is a column."),
        ),
        Mistake(
            "first-component-only",
            lambda scores, mean, axes: scores[:, :1] @ axes[:, :1].T + mean,
            _("Only the first component is lifted back. Add up what all k contribute."),
        ),
        Mistake(
            "two-components-only",
            lambda scores, mean, axes: scores[:, :2] @ axes[:, :2].T + mean,
            _("Only the first two axes are used. Use all the columns of `axes`."),
        ),
        Mistake(
            "mean-added-for-each-axis",
            lambda scores, mean, axes: scores @ axes.T + axes.shape[1] * mean,
            _("`mean` is added once for each axis. It must be added only once."),
        ),
    ],
    draws=6,
)
