"""PCA on rows that it was not fitted on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.reduction.cases import (
    any_scale,
    has_distinct_axes,
    tall_table,
    with_dependent_column,
)
from exercises.tables import Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats

Scorer = Callable[[Floats, Floats, int], Any]

LESSON_KS = (1, 2)


def left_over(centered: Floats, fitted_on: Floats, kept: slice) -> Floats:
    axes = reduction.principal_axes(fitted_on)[1][:, kept]
    return centered - centered @ axes @ axes.T


def _residuals(train: Floats, x: Floats, k: int) -> Floats:
    return left_over(x - train.mean(axis=0), train, slice(k))


def squares(residuals: Floats) -> Floats:
    sums: Floats = np.sum(residuals**2, axis=1)
    return sums


def _outside(rows: Floats, axes: Floats) -> Floats:
    return squares(rows - rows @ axes @ axes.T)


def _scaled(train: Floats, x: Floats, k: int, ddof: int) -> Floats:
    deviations = train.std(axis=0, ddof=ddof)
    return _residuals(train / deviations, x / deviations, k)


def uncentered_fit(train: Floats, x: Floats, k: int) -> Floats:
    return _outside(x, np.linalg.svd(train).Vh[:k].T)


STANDARDIZES = _("The columns are divided by their standard deviations. Here they are only to be centered.")
_NOT_CENTERED = _("The rows are projected without the training mean being subtracted.")

# Wrong ways to score held-out rows, which both exercises meet.
SCORING_MISTAKES = [
    Mistake(
        "distance-not-squared",
        lambda train, x, k: np.sqrt(squares(_residuals(train, x, k))),
        _(
            "A row's error is taken as its distance from its reconstruction. The squared distance is asked for."
        ),
    ),
    Mistake(
        "mean-over-columns",
        lambda train, x, k: np.mean(_residuals(train, x, k) ** 2, axis=1),
        _("A row's squared differences are averaged over the columns. They must be summed."),
    ),
    Mistake(
        "absolute-error",
        lambda train, x, k: np.abs(_residuals(train, x, k)).sum(axis=1),
        _("A row's absolute differences are summed. Sum their squares."),
    ),
    Mistake(
        "own-mean",
        lambda train, x, k: squares(left_over(x - x.mean(axis=0), train, slice(k))),
        _("The scored rows are centered on their own mean. The mean must come from the training rows too."),
    ),
    Mistake("not-centered", lambda train, x, k: squares(left_over(x, train, slice(k))), _NOT_CENTERED),
    Mistake("not-centered", uncentered_fit, _NOT_CENTERED),
    Mistake(
        "mean-not-added",
        lambda train, x, k: squares(_residuals(train, x, k) + train.mean(axis=0)),
        _("A centered reconstruction is compared with the uncentered row. The mean is not added back."),
    ),
    Mistake(
        "smallest-components",
        lambda train, x, k: squares(left_over(x - train.mean(axis=0), train, slice(-k, None))),
        _("The k axes with the least variance are kept. Keep those with the most."),
    ),
    Mistake(
        "not-centered",
        lambda train, x, k: squares(left_over(x, train, slice(k)) - train.mean(axis=0)),
        _NOT_CENTERED,
    ),
    Mistake(
        "axes-of-uncentered-rows",
        lambda train, x, k: _outside(x - train.mean(axis=0), np.linalg.svd(train).Vh[:k].T),
        _("The axes are found from the training rows without centering them first."),
    ),
    Mistake(
        "axes-not-sorted",
        lambda train, x, k: _outside(x - train.mean(axis=0), np.linalg.eig(np.cov(train.T))[1][:, :k]),
        _("The first k axes of np.linalg.eig are kept, but it gives them in no particular order."),
    ),
    Mistake(
        "axes-from-scored-rows",
        lambda train, x, k: squares(left_over(x - train.mean(axis=0), x, slice(k))),
        _("The axes are fitted on the scored rows. Like the mean, they must come from the training rows."),
    ),
    Mistake(
        "one-component-only",
        lambda train, x, k: squares(left_over(x - train.mean(axis=0), train, slice(k - 1, k))),
        _("Only component number k is kept. Keep all of the first k."),
    ),
    Mistake(
        "squares-the-sum",
        lambda train, x, k: _residuals(train, x, k).sum(axis=1) ** 2,
        _("A row's differences are summed and then squared. Square them first."),
    ),
    Mistake(
        "component-too-many",
        lambda train, x, k: squares(_residuals(train, x, k + 1)),
        _("k+1 components are kept, not k."),
    ),
    Mistake(
        "component-too-few",
        lambda train, x, k: squares(_residuals(train, x, k - 1)),
        _("k−1 components are kept, not k."),
    ),
    *(
        Mistake(
            "fixed-k",
            lambda train, x, k, fixed=fixed: squares(_residuals(train, x, fixed)),
            _("The same number of components is kept whatever `k` is."),
            credit=0,
        )
        for fixed in LESSON_KS
    ),
    *(
        Mistake(
            "standardizes",
            lambda train, x, k, ddof=ddof: squares(_scaled(train, x, k, ddof)),
            STANDARDIZES,
        )
        for ddof in (0, 1)
    ),
]


def _to_score(rng: Rng, rows: int, d: int, k: int) -> tuple[Floats, Floats, int]:
    both = table(rng, rows + between(rng, d + 6, 30), d, any_scale(rng))
    require(has_distinct_axes(both[rows:]))
    return both[rows:], both[:rows], k


def _dependent_training(rng: Rng) -> tuple[Floats, Floats, int]:
    train = with_dependent_column(rng, tall_table(rng, rank := between(rng, 2, 3)))
    return train, np.round(train[:5] + rng.normal(size=(5, rank + 1)), 3), between(rng, 1, rank)


_ALL_KEPT = _("k equal to the number of columns")

anomaly_scores = Exercise(
    reduction.anomaly_scores,
    points=10,
    task=_(
        "Fit a PCA with `k` components on the n×d `train` alone (centered, not scaled). Return one number for "
        "each row of the m×d `x`: the squared Euclidean distance between the row and its reconstruction."
    ),
    compare=Close(rtol=1e-6, atol=1e-8),
    # With uncorrelated columns, a PCA that wrongly standardizes has arbitrary axes and cannot be recognized.
    examples=[
        (floats([[5, 6], [-3, -2], [2, 1], [0, 3]]), floats([[5, 2], [0, 5], [3, 0]]), 1),
        (
            floats([[2, 1, 3], [0, 3, 3], [5, 6, 3], [-3, -2, 3], [1, 2, 5], [1, 2, 1]]),
            floats([[4, 0, 1], [-1, 3, 7]]),
            2,
        ),
        (floats([[7, 10], [-5, -6], [5, -1], [-3, 5]]), floats([[4, 6], [6, 2]]), 1),
    ],
    lesson=lambda: [
        LessonCase((x := datasets.correlated_data(), x, k), golden.value(f"reduction.anomaly_scores.k{k}"))
        for k in LESSON_KS
    ],
    cases=[
        lambda rng: _to_score(rng, between(rng, 5, 14), between(rng, 2, 4), 1),
        lambda rng: _to_score(rng, between(rng, 2, 4), between(rng, 4, 5), 2),
        lambda rng: _to_score(rng, between(rng, 7, 20), between(rng, 5, 6), between(rng, 3, 4)),
        Edge(_("a single row"), lambda rng: _to_score(rng, 1, between(rng, 3, 4), between(rng, 1, 2))),
        Edge(_ALL_KEPT, lambda rng: ((x := tall_table(rng, d := between(rng, 2, 4))), x[:4] + 1, d)),
        Edge(_("a column that depends on others, which makes an eigenvalue zero"), _dependent_training),
    ],
    mistakes=[
        Mistake(
            "fitted-on-scored-rows",
            lambda train, x, k: reduction.anomaly_scores(x, x, k),
            _("The PCA is fitted on `x`. Its mean and axes must come from `train` alone."),
        ),
        Mistake(
            "leakage",
            lambda train, x, k: reduction.anomaly_scores(np.vstack([train, x]), x, k),
            _("The PCA is fitted on `train` and `x` together, so the scored rows leak into it."),
        ),
        Mistake(
            "scores-training-rows",
            lambda train, x, k: reduction.anomaly_scores(train, train, k),
            _("The rows of `train` are scored, not those of `x`."),
        ),
        *SCORING_MISTAKES,
        Mistake(
            "root-mean-square",
            lambda train, x, k: np.sqrt(np.mean(_residuals(train, x, k) ** 2, axis=1)),
            _("This is each row's root mean square difference. The sum of the squares is asked for."),
        ),
        Mistake(
            "not-summed",
            lambda train, x, k: _residuals(train, x, k) ** 2,
            _("The squared differences are right, but each row's must be summed into one number."),
        ),
        Mistake(
            "sums-over-rows",
            lambda train, x, k: squares(_residuals(train, x, k).T),
            _("The squares are summed down each column. Each row needs its own sum, so check the axis."),
        ),
        *(
            Mistake(
                "one-score-for-all-rows",
                lambda train, x, k, pool=pool: pool(reduction.anomaly_scores(train, x, k)),
                _("The rows' errors are pooled into one number. Return one for each row."),
            )
            for pool in (np.mean, np.sum)
        ),
        Mistake(
            "length-of-projection",
            lambda train, x, k: squares(x - train.mean(axis=0) - _residuals(train, x, k)),
            _(
                "This measures the part of each row that the components keep. The error is the part they lose."
            ),
        ),
    ],
    plot=lambda: Plot(kind="bars", title=_("Anomaly scores of the lesson's rows, with k = 1")),
    draws=6,
)
