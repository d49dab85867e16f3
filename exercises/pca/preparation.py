"""Putting the columns on one scale."""

from collections.abc import Callable
from functools import partial

import numpy as np

from exercises.mistakes import spellings
from exercises.tables import Rng, between, floats, table, whole_table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, parts, require
from grader.course import translatable as _
from reference import datasets, pca
from reference.arrays import Floats

Pair = tuple[Floats, Floats]

CONSTANT_COLUMN = _("a column of `train` whose deviation is below 1e-9")


def _tables(rng: Rng, rows: int, others: int, columns: int, scale: float = 1, offset: int = 0) -> Pair:
    both = np.round(table(rng, rows + others, columns, scale) + offset, 3)
    # A tiny number added to the deviation must do no harm.
    require(both[:rows].std(axis=0).min() > 0.3)
    return both[:rows], both[rows:]


def _flat_column(rng: Rng, spread: float) -> Pair:
    # A power of two rows keeps the mean exact in any order of summing; the floor would magnify rounding.
    train, other = _tables(rng, 2 ** between(rng, 2, 4), between(rng, 2, 5), between(rng, 2, 5))
    noise = whole_table(rng, len(train), 1)[:, 0]
    require(noise.std() > 0)
    train[:, rng.integers(train.shape[1])] = spread * noise if spread else between(rng, -9, 9)
    return train, other


def _mean(x: Floats) -> Floats:
    mean: Floats = x.mean(axis=0)
    return mean


def deviation(x: Floats, ddof: int = 0) -> Floats:
    return np.maximum(x.std(axis=0, ddof=ddof), pca.NEGLIGIBLE)  # type: ignore[no-any-return]


def _scaling(
    spread: Callable[[Floats], Floats | float], middle: Callable[[Floats], Floats | float] = _mean
) -> Callable[[Floats, Floats], Pair]:
    def scale(train: Floats, other: Floats) -> Pair:
        return (train - middle(train)) / spread(train), (other - middle(train)) / spread(train)

    return scale


def _own_scores(x: Floats) -> Floats:
    return (x - _mean(x)) / deviation(x)


def _pooled(train: Floats, other: Floats) -> Pair:
    z = _own_scores(np.vstack([train, other]))
    return z[: len(train)], z[len(train) :]


def _in_place(train: Floats, other: Floats) -> Pair:
    return _own_scores(train), other / deviation(train)


def _unguarded_in_plain_python(x: Floats) -> Floats:
    with np.errstate(divide="raise"):
        return 1 / (1 / x.std(axis=0))  # type: ignore[no-any-return]


def _floor_replaced(below: float, by: float) -> Callable[[Floats, Floats], Pair]:
    return _scaling(lambda x: np.where(x.std(axis=0) <= below, by, x.std(axis=0)))


standardize = Exercise(
    pca.standardize,
    points=8,
    task=_(
        "Return `(train_z, other_z)`: the n×d `train` and the m×d `other`, each with the column means of "
        "`train` subtracted and then divided by the column standard deviations of `train`. Nothing is learned "
        "from `other`. Use the population deviation, which divides by n. A deviation below 1e-9 counts as 1e-9."
    ),
    compare=parts(train_z=Close(), other_z=Close()),
    examples=[
        (floats([[1, 10], [5, 4]]), floats([[7, 1], [2, 13]])),
        (floats([[0, 9], [6, 1], [8, 1], [14, 1]]), floats([[2, 3], [17, -3], [7, 6]])),
        Edge(CONSTANT_COLUMN, (floats([[1, 3], [5, 3]]), floats([[7, 3], [2, 4]]))),
    ],
    lesson=lambda: [LessonCase((datasets.pca_split().train, datasets.pca_split().held_out))],
    cases=[
        lambda rng: _tables(rng, between(rng, 3, 9), between(rng, 10, 15), between(rng, 2, 4)),
        lambda rng: _tables(rng, between(rng, 12, 30), between(rng, 2, 7), between(rng, 3, 6), scale=300),
        lambda rng: _tables(rng, (n := between(rng, 4, 7)), n, n, offset=between(rng, -150, 150)),
        lambda rng: _tables(rng, between(rng, 5, 9), between(rng, 2, 4), between(rng, 13, 15), scale=2),
        Edge(_("a single row in `other`"), lambda rng: _tables(rng, between(rng, 3, 9), 1, 3)),
        Edge(CONSTANT_COLUMN, partial(_flat_column, spread=0)),
        Edge(CONSTANT_COLUMN, partial(_flat_column, spread=1e-19)),
    ],
    mistakes=[
        Mistake(
            "divides-by-n-minus-1",
            _scaling(partial(deviation, ddof=1)),
            _(
                "The deviations divide by n−1, as pandas and `statistics.stdev` do unless told otherwise. "
                "This lesson divides by n."
            ),
        ),
        *spellings(
            "other-scaled-by-itself",
            _("`other` is scaled with its own mean or deviation. Both must come from `train` alone."),
            lambda train, other: (_own_scores(train), _own_scores(other)),
            lambda train, other: (_own_scores(train), (other - _mean(other)) / deviation(train)),
            lambda train, other: (_own_scores(train), (other - _mean(train)) / deviation(other)),
            lambda train, other: pca.standardize(other, train)[::-1],
        ),
        Mistake(
            "learns-from-both-tables",
            _pooled,
            _("The means and deviations come from both tables together, so `other` leaks into the scale."),
        ),
        Mistake(
            "other-left-unscaled",
            lambda train, other: (_own_scores(train), other),
            _(
                "`other` comes back unchanged. If you scale `train` first, keep its means and deviations "
                "from before that."
            ),
        ),
        Mistake(
            "train-changed-first",
            _in_place,
            _("`other` is not centered. If you center `train` first, keep its means from before that."),
        ),
        Mistake(
            "missing-parentheses",
            _scaling(lambda x: 1, lambda x: _mean(x) / deviation(x)),
            _("Only the mean is divided by the deviation. Division comes before subtraction in Python."),
        ),
        Mistake(
            "median-for-mean",
            _scaling(deviation, lambda x: np.median(x, axis=0)),
            _("The columns are centered on their medians, not on their means."),
        ),
        Mistake(
            "absolute-deviation",
            _scaling(lambda x: _mean(np.abs(x - _mean(x)))),
            _(
                "The columns are divided by their mean absolute deviations. A standard deviation needs squares."
            ),
        ),
        Mistake(
            "scales-rows",
            lambda train, other: (_own_scores(train.T).T, _own_scores(other.T).T),
            _("Each row is scaled, where each column should be. Check the axis."),
            credit=0.25,
        ),
        Mistake(
            "other-not-returned",
            lambda train, other: _own_scores(train),
            _("Only the scaled `train` is returned. Return both tables, as a pair."),
        ),
        Mistake(
            "divides-by-variance",
            _scaling(lambda x: np.maximum(x.var(axis=0), pca.NEGLIGIBLE)),
            _("The columns are divided by their variances. Is a square root missing?"),
        ),
        Mistake(
            "deviation-not-averaged",
            _scaling(lambda x: deviation(x) * np.sqrt(len(x))),
            _("The deviations come from the sum of the squared differences, where their mean is needed."),
        ),
        *spellings(
            "not-by-column",
            _("One mean or deviation serves the whole table, but each column needs its own. Check the axis."),
            _scaling(lambda x: x.std(), lambda x: x.mean()),
            _scaling(lambda x: x.std()),
        ),
        Mistake(
            "not-scaled",
            _scaling(lambda x: 1),
            _("The columns are centered, but not divided by their deviations."),
            credit=0.25,
        ),
        Mistake(
            "not-centered",
            _scaling(deviation, lambda x: 0),
            _("The columns are divided by their deviations, but their means are not subtracted."),
        ),
        *spellings(
            "scales-by-range",
            _("The columns are divided by their ranges, where their standard deviations are asked."),
            _scaling(lambda x: np.ptp(x, axis=0), lambda x: x.min(axis=0)),
            _scaling(lambda x: np.ptp(x, axis=0)),
            credit=0.25,
        ),
        *spellings(
            "no-deviation-floor",
            _("A deviation below 1e-9 is used as it is. It must count as 1e-9, whether or not it is zero."),
            _scaling(lambda x: x.std(axis=0)),
            _scaling(_unguarded_in_plain_python),
            _floor_replaced(0, pca.NEGLIGIBLE),
        ),
        *spellings(
            "wrong-deviation-floor",
            _(
                "A column with a deviation of zero is not divided by 1e-9, but treated in some other way. "
                "`StandardScaler`, for one, divides it by 1."
            ),
            *(_floor_replaced(below, 1) for below in (0, pca.NEGLIGIBLE)),
            *(_floor_replaced(floor, floor) for floor in (1e-12, 1e-8, 1e-6, pca.NEGLIGIBLE**0.5)),
            _floor_replaced(0, np.inf),
            _floor_replaced(pca.NEGLIGIBLE, np.inf),
        ),
    ],
    draws=4,
)
