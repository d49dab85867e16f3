"""The reconstruction error under cross-validation."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from exercises.reduction.anomalies import (
    LESSON_KS,
    SCORING_MISTAKES,
    STANDARDIZES,
    Scorer,
    left_over,
    squares,
    uncentered_fit,
)
from exercises.reduction.cases import (
    any_scale,
    has_distinct_axes,
    standardized,
)
from exercises.tables import Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats, Integers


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


def _over_labels(x: Floats, folds: Integers, k: int, labels: Iterable[int]) -> Floats:
    """The scores of the folds with these `labels`, and none for a label that does not occur."""
    return np.concatenate([reduction.anomaly_scores(x[folds != f], x[folds == f], k) for f in labels])


def _visiting(name: str, labels: Callable[[Integers], Iterable[int]], advice: str) -> list[Mistake]:
    """A loop over the wrong labels, whose total is divided by the rows that it scored or by all rows."""
    return [
        Mistake(name, lambda x, folds, k: _over_labels(x, folds, k, labels(folds)).mean(), advice),
        Mistake(name, lambda x, folds, k: _over_labels(x, folds, k, labels(folds)).sum() / len(x), advice),
    ]


_FROM_ZERO = _("The fold labels are taken to be 0, 1, 2 and so on. Use the labels that occur in `folds`.")
_ODD_LABELS = _("fold labels that are not 0, 1, 2 and so on")
_LEAKS = _("The PCA is fitted on all the rows, so each fold leaks into the model that scores it.")
_SINGLE_ROWS = _("folds of a single row")
# Slanted, since a constant column would turn the results of a PCA that wrongly standardizes into NaN.
_TWO_LINES = floats([[0, 1], [2, 5], [4, 4], [5, 1], [12, 10]])

cross_validated_error = Exercise(
    reduction.cross_validated_error,
    points=10,
    task=_(
        "`folds` holds one integer label for each row of the n×d `x`; rows with the same label form a fold. "
        "Give each row its squared reconstruction error under a PCA with `k` components (centered, not scaled) "
        "that is fitted on the rows of the other folds alone. Return the mean over all n rows."
    ),
    compare=Close(rtol=1e-6),
    examples=[
        (_TWO_LINES, np.array([0, 1, 0, 1, 0]), 1),
        Edge(_SINGLE_ROWS, (floats([[0, 0], [8, 6], [-3, 4]]), np.array([0, 1, 2]), 1)),
        Edge(_ODD_LABELS, (_TWO_LINES, np.array([7, -2, 7, -2, 7]), 1)),
    ],
    lesson=lambda: [
        LessonCase(
            (datasets.correlated_data(), datasets.correlated_folds(), k),
            golden.value(f"reduction.cross_validated_error.k{k}"),
        )
        for k in LESSON_KS
    ],
    cases=[
        lambda rng: _folded(rng, range(between(rng, 6, 7)), between(rng, 2, 3), 1),
        lambda rng: _folded(rng, range(between(rng, 3, 4)), between(rng, 3, 4), 2),
        lambda rng: _folded(rng, range(2), 5, between(rng, 3, 4)),
        Edge(_ODD_LABELS, lambda rng: _folded(rng, rng.choice(40, 3, replace=False) * 3 - 20, 3, 1)),
        Edge(_ODD_LABELS, lambda rng: _folded(rng, range(1, between(rng, 4, 5)), 3, 2)),
        Edge(_SINGLE_ROWS, lambda rng: _with_folds(rng, rng.permutation(between(rng, 7, 9)), 2, 1)),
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
            for scorer in (uncentered_fit, lambda train, own, k: squares(left_over(own, train, slice(k))))
        ),
        Mistake(
            "axes-leak",
            lambda x, folds, k: _scored_by(
                lambda train, own, k: squares(left_over(own - train.mean(axis=0), x, slice(k)))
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
        *_visiting(
            "last-fold-skipped",
            lambda folds: np.unique(folds)[:-1],
            _("The fold with the highest label is never scored."),
        ),
        *_visiting("labels-from-zero", lambda folds: range(len(np.unique(folds))), _FROM_ZERO),
        *_visiting("labels-from-zero", lambda folds: range(folds.max() + 1), _FROM_ZERO),
        *_visiting(
            "five-folds-assumed",
            lambda folds: range(5),
            _("Only the folds 0 to 4 are scored. There may be any number of them."),
        ),
        Mistake(
            "folds-repeated",
            lambda x, folds, k: np.concatenate([np.tile(s, len(s)) for s in _by_fold(x, folds, k)]).mean(),
            _("Each fold is scored once for each of its rows. Loop over the distinct labels."),
        ),
        Mistake(
            "not-averaged",
            lambda x, folds, k: [scores.mean() for scores in _by_fold(x, folds, k)],
            _("One error for each fold is returned. Return the mean over all rows."),
        ),
        Mistake(
            "folds-ignored",
            lambda x, folds, k: reduction.cross_validated_error(x, np.sort(folds), k),
            _("The rows are cut into consecutive blocks. `folds` says where each belongs."),
        ),
        Mistake(
            "standardizes",
            lambda x, folds, k: reduction.cross_validated_error(standardized(x), folds, k),
            STANDARDIZES,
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
        *(Mistake(m.name, _scored_by(m.function), m.advice, m.credit) for m in SCORING_MISTAKES),
    ],
    plot=lambda: Plot(
        kind="curve", title=_("Cross-validated error"), x_label="k", y_label=_("squared error"), x=LESSON_KS
    ),
    draws=6,
)
