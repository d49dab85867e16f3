"""PCA on rows that it was not fitted on."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from exercises.reduction.cases import any_scale, has_distinct_axes, tall_table, with_dependent_column
from exercises.tables import Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats, Integers

Scorer = Callable[[Floats, Floats, int], Any]

_LESSON_KS = (1, 2)


def _left_over(centered: Floats, fitted_on: Floats, kept: slice) -> Floats:
    axes = reduction.principal_axes(fitted_on)[1][:, kept]
    return centered - centered @ axes @ axes.T


def _residuals(train: Floats, x: Floats, k: int) -> Floats:
    return _left_over(x - train.mean(axis=0), train, slice(k))


def _squares(residuals: Floats) -> Floats:
    squares: Floats = np.sum(residuals**2, axis=1)
    return squares


def _scaled(train: Floats, x: Floats, k: int, ddof: int) -> Floats:
    deviations = train.std(axis=0, ddof=ddof)
    return _residuals(train / deviations, x / deviations, k)


def _uncentered_fit(train: Floats, x: Floats, k: int) -> Floats:
    axes = np.linalg.eigh(train.T @ train)[1][:, -k:]
    return _squares(x - x @ axes @ axes.T)


_STANDARDIZES = _("The columns are divided by their standard deviations. Here they are only to be centered.")
_NOT_CENTERED = _("The rows are projected without the training mean being subtracted.")

# Wrong ways to score held-out rows, which both exercises meet.
_SCORING = [
    Mistake(
        "distance-not-squared",
        lambda train, x, k: np.sqrt(_squares(_residuals(train, x, k))),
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
        lambda train, x, k: _squares(_left_over(x - x.mean(axis=0), train, slice(k))),
        _("The scored rows are centered on their own mean. The mean must come from the training rows too."),
    ),
    Mistake("not-centered", lambda train, x, k: _squares(_left_over(x, train, slice(k))), _NOT_CENTERED),
    Mistake("not-centered", _uncentered_fit, _NOT_CENTERED),
    Mistake(
        "mean-not-added",
        lambda train, x, k: _squares(_residuals(train, x, k) + train.mean(axis=0)),
        _("A centered reconstruction is compared with the uncentered row. The mean is not added back."),
    ),
    Mistake(
        "smallest-components",
        lambda train, x, k: _squares(_left_over(x - train.mean(axis=0), train, slice(-k, None))),
        _("The k axes with the least variance are kept. Keep those with the most."),
    ),
    Mistake(
        "component-too-many",
        lambda train, x, k: _squares(_residuals(train, x, k + 1)),
        _("k+1 components are kept, not k."),
    ),
    Mistake(
        "component-too-few",
        lambda train, x, k: _squares(_residuals(train, x, k - 1)),
        _("k−1 components are kept, not k."),
    ),
    *(
        Mistake(
            "fixed-k",
            lambda train, x, k, fixed=fixed: _squares(_residuals(train, x, fixed)),
            _("The same number of components is kept whatever `k` is."),
            credit=0,
        )
        for fixed in _LESSON_KS
    ),
    *(
        Mistake(
            "standardizes",
            lambda train, x, k, ddof=ddof: _squares(_scaled(train, x, k, ddof)),
            _STANDARDIZES,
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
    builds_on=["center", "principal_axes", "project", "reconstruct"],
    compare=Close(rtol=1e-6, atol=1e-8),
    examples=[
        (floats([[-2, 2], [4, 2], [1, 1], [1, 3]]), floats([[5, 2], [0, 5], [3, 0]]), 1),
        (
            floats([[2, 2, 3], [0, 2, 3], [1, 6, 3], [1, -2, 3], [1, 2, 5], [1, 2, 1]]),
            floats([[4, 0, 1], [-1, 3, 7]]),
            2,
        ),
        (floats([[7, 10], [-5, -6], [5, -1], [-3, 5]]), floats([[4, 6], [6, 2]]), 1),
    ],
    lesson=lambda: [
        LessonCase((x := datasets.correlated_data(), x, k), golden.value(f"reduction.anomaly_scores.k{k}"))
        for k in _LESSON_KS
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
        *_SCORING,
        Mistake(
            "root-mean-square",
            lambda train, x, k: np.sqrt(np.mean(_residuals(train, x, k) ** 2, axis=1)),
            _("This is each row's root mean square difference. The sum of the squares is asked for."),
        ),
        Mistake(
            "sums-over-rows",
            lambda train, x, k: _squares(_residuals(train, x, k).T),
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
            lambda train, x, k: _squares(x - train.mean(axis=0) - _residuals(train, x, k)),
            _(
                "This measures the part of each row that the components keep. The error is the part they lose."
            ),
        ),
    ],
    plot=lambda: Plot(kind="bars", title=_("Anomaly scores of the lesson's rows, with k = 1")),
)


def _splits(x: Floats, folds: Integers) -> Iterator[tuple[Floats, Floats]]:
    return ((x[folds != fold], x[folds == fold]) for fold in np.unique(folds))


def _by_fold(x: Floats, folds: Integers, k: int) -> list[Floats]:
    return [reduction.anomaly_scores(train, held_out, k) for train, held_out in _splits(x, folds)]


def _scored_by(scorer: Scorer) -> Callable[[Floats, Integers, int], float]:
    return lambda x, folds, k: float(
        np.concatenate([scorer(*split, k) for split in _splits(x, folds)]).mean()
    )


def _folded(rng: Rng, labels: Any, d: int, k: int) -> tuple[Floats, Integers, int]:
    """Shuffled folds of unequal sizes."""
    sizes = rng.integers(3, 8, len(labels)) + (d + 2 if len(labels) < 4 else 0)
    require(len(set(sizes)) > 1)
    return _with_folds(rng, rng.permutation(np.repeat(labels, sizes)), d, k)


def _with_folds(rng: Rng, folds: Integers, d: int, k: int) -> tuple[Floats, Integers, int]:
    x = table(rng, len(folds), d, any_scale(rng))
    require(all(has_distinct_axes(train) for train, _held_out in _splits(x, folds)))
    return x, folds, k


def _labels_from_zero(x: Floats, folds: Integers, k: int, count: int) -> float:
    present = [fold for fold in range(count) if fold in folds]
    return sum(reduction.anomaly_scores(x[folds != f], x[folds == f], k).sum() for f in present) / len(x)


_ODD_LABELS = _("fold labels that are not 0, 1, 2 and so on")
_LEAKS = _("The PCA is fitted on all the rows, so each fold leaks into the model that scores it.")
_TWO_LINES = floats([[0, 1], [2, 3], [4, 1], [2, 7], [5, 1]])

cross_validated_error = Exercise(
    reduction.cross_validated_error,
    points=10,
    task=_(
        "`folds` holds one integer label for each row of the n×d `x`; rows with the same label form a fold. "
        "Give each row its squared reconstruction error under a PCA with `k` components (centered, not scaled) "
        "that is fitted on the rows of the other folds alone. Return the mean over all n rows."
    ),
    builds_on=["anomaly_scores"],
    compare=Close(rtol=1e-6),
    examples=[
        (_TWO_LINES, np.array([0, 1, 0, 1, 0]), 1),
        (floats([[0, 0], [4, 0], [0, 3]]), np.array([0, 1, 2]), 1),
        Edge(_ODD_LABELS, (_TWO_LINES, np.array([7, -2, 7, -2, 7]), 1)),
    ],
    lesson=lambda: [
        LessonCase(
            (datasets.correlated_data(), datasets.correlated_folds(), k),
            golden.value(f"reduction.cross_validated_error.k{k}"),
        )
        for k in _LESSON_KS
    ],
    cases=[
        lambda rng: _folded(rng, range(between(rng, 6, 7)), between(rng, 2, 3), 1),
        lambda rng: _folded(rng, range(between(rng, 3, 4)), between(rng, 3, 4), 2),
        lambda rng: _folded(rng, range(2), 5, between(rng, 3, 4)),
        Edge(_ODD_LABELS, lambda rng: _folded(rng, rng.choice(40, 3, replace=False) * 3 - 20, 3, 1)),
        Edge(_ODD_LABELS, lambda rng: _folded(rng, range(1, between(rng, 4, 5)), 3, 2)),
        Edge(
            _("folds of a single row"),
            lambda rng: _with_folds(rng, rng.permutation(between(rng, 7, 9)), 2, 1),
        ),
    ],
    mistakes=[
        Mistake("leakage", lambda x, folds, k: reduction.anomaly_scores(x, x, k).mean(), _LEAKS),
        Mistake(
            "leakage",
            lambda x, folds, k: np.mean(
                [reduction.anomaly_scores(x, own, k).mean() for _, own in _splits(x, folds)]
            ),
            _LEAKS,
        ),
        *(
            Mistake(
                "mean-leaks",
                lambda x, folds, k, scorer=scorer: _scored_by(scorer)(x - x.mean(axis=0), folds, k),
                _(
                    "The rows are centered on the mean of all rows. The mean too must come from the other folds."
                ),
            )
            for scorer in (_uncentered_fit, lambda train, own, k: _squares(_left_over(own, train, slice(k))))
        ),
        Mistake(
            "axes-leak",
            lambda x, folds, k: _scored_by(
                lambda train, own, k: _squares(_left_over(own - train.mean(axis=0), x, slice(k)))
            )(x, folds, k),
            _("The axes are fitted on all the rows. They too must come from the other folds."),
        ),
        Mistake(
            "mean-of-fold-means",
            lambda x, folds, k: np.mean([scores.mean() for scores in _by_fold(x, folds, k)]),
            _(
                "The folds' means are averaged, which gives rows in small folds more weight. Average over rows."
            ),
        ),
        Mistake(
            "divides-by-folds",
            lambda x, folds, k: np.mean([scores.sum() for scores in _by_fold(x, folds, k)]),
            _("The total error is divided by the number of folds, not by the number of rows."),
        ),
        *(
            Mistake(
                "sum-for-mean",
                lambda x, folds, k, pool=pool: sum(map(pool, _by_fold(x, folds, k))),
                _("The folds' errors are added up. The mean over all rows is asked for."),
            )
            for pool in (np.sum, np.mean)
        ),
        Mistake(
            "last-fold-only",
            lambda x, folds, k: _by_fold(x, folds, k)[-1].mean(),
            _("Only the last fold's error is returned. Is it overwritten in the loop?"),
        ),
        Mistake(
            "first-fold-only",
            lambda x, folds, k: _by_fold(x, folds, k)[0].mean(),
            _("Only the first fold's error is returned. Is the `return` inside the loop?"),
        ),
        Mistake(
            "last-fold-skipped",
            lambda x, folds, k: np.concatenate(_by_fold(x, folds, k)[:-1]).mean(),
            _("The fold with the highest label is never scored."),
        ),
        Mistake(
            "labels-from-zero",
            lambda x, folds, k: _labels_from_zero(x, folds, k, len(np.unique(folds))),
            _("The fold labels are taken to be 0, 1, 2 and so on. Use the labels that occur in `folds`."),
        ),
        Mistake(
            "folds-ignored",
            lambda x, folds, k: reduction.cross_validated_error(
                x, np.arange(len(x)) % len(np.unique(folds)), k
            ),
            _("The rows are dealt into folds by their position. `folds` says where each belongs."),
        ),
        Mistake(
            "folds-swapped",
            _scored_by(lambda train, own, k: reduction.anomaly_scores(own, train, k)),
            _("The PCA is fitted on one fold and scores the others. It must be the other way round."),
        ),
        Mistake(
            "scores-training-rows",
            _scored_by(lambda train, own, k: reduction.anomaly_scores(train, train, k)),
            _("Each PCA scores the rows that it was fitted on, not the fold that was held out."),
        ),
        Mistake(
            "fitted-on-scored-rows",
            _scored_by(lambda train, own, k: reduction.anomaly_scores(own, own, k)),
            _("Each fold is scored by a PCA fitted on that same fold. Fit it on the other folds."),
        ),
        *(Mistake(m.name, _scored_by(m.function), m.advice, m.credit) for m in _SCORING),
    ],
    plot=lambda: Plot(
        kind="curve", title=_("Cross-validated error"), x_label="k", y_label=_("squared error"), x=_LESSON_KS
    ),
)
