"""Two ways to put columns on one scale."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from exercises.clustering.cases import DUPLICATES, ONE_COLUMN, any_table, with_duplicates
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, table, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake, require
from grader.course import translatable as _
from reference import clustering, datasets
from reference.arrays import Floats


def _lesson() -> list[LessonCase]:
    return [LessonCase((datasets.clustering_split().train,))]


def _varying(x: Floats) -> Arguments:
    # Wide enough that a tiny epsilon added to the deviation does no harm.
    require(x.std(axis=0).min() > 0.3)
    return (x,)


def _shapes(finish: Callable[[Floats], Arguments]) -> list[Any]:
    return [
        lambda rng: finish(any_table(rng)),
        lambda rng: finish(table(rng, size := between(rng, 4, 7), size)),
        lambda rng: finish(table(rng, between(rng, 4, 5), between(rng, 7, 9))),
        lambda rng: finish(any_table(rng, scale=100)),
        Edge(ONE_COLUMN, lambda rng: finish(table(rng, between(rng, 3, 12), 1))),
        Edge(_("a table with two rows"), lambda rng: finish(table(rng, 2, between(rng, 2, 3)))),
        Edge(DUPLICATES, lambda rng: finish(with_duplicates(rng, any_table(rng, 6)))),
    ]


def _with_outlier(rng: Rng) -> Arguments:
    """One score beyond 4, and one deviation below 1."""
    x = rng.normal(size=(between(rng, 25, 35), 2)).round(3) * [1, 0.5]
    x[rng.integers(len(x)), 0] = rng.choice([-1, 1]) * between(rng, 15, 40)
    return _varying(x)


def _min_max(x: Floats) -> Any:
    return (x - x.min(axis=0)) / np.ptp(x, axis=0)


def _row_by_row_in_place(x: Floats) -> Floats:
    for row in x:
        row[:] = (row - x.mean(0)) / x.std(0)
    return x


standard_scores = Exercise(
    clustering.standard_scores,
    points=6,
    task=_(
        "Return the n×d standard scores of the n×d table `x`: each column minus its mean, divided by its "
        "population standard deviation (the one that divides by n). No column is constant."
    ),
    lesson=_lesson,
    examples=[
        (floats([[0, 9], [0, 1], [0, 9], [0, 9], [5, 7]]),),
        (floats([[1, 10], [3, -2], [8, 1]]),),
        Edge(ONE_COLUMN, (floats([[1], [5]]),)),
    ],
    cases=[*_shapes(_varying), _with_outlier],
    mistakes=[
        Mistake(
            "divides-by-n-minus-1",
            lambda x: (x - x.mean(0)) / x.std(0, ddof=1),
            _(
                "Your standard deviation divides by n−1, and this lesson's by n. "
                "pandas and `statistics.stdev` divide by n−1 unless told otherwise."
            ),
        ),
        Mistake(
            "divides-by-variance",
            lambda x: (x - x.mean(0)) / x.var(0),
            _("The columns are divided by their variance. The standard deviation is its square root."),
        ),
        *spellings(
            "wrong-spread",
            _("The columns are centered, but what they are divided by is not their standard deviation."),
            lambda x: (x - x.mean(0)) / np.ptp(x, axis=0),
            lambda x: (x - x.mean(0)) / np.sqrt(x.std(0)),
            lambda x: (x - x.mean(0)) / np.abs(x - x.mean(0)).mean(0),
            lambda x: (x - x.mean(0)) / np.sqrt((x**2).mean(0)),
        ),
        Mistake(
            "not-centered",
            lambda x: x / x.std(0),
            _("The columns are scaled, but their means are not subtracted."),
        ),
        Mistake(
            "not-scaled",
            lambda x: x - x.mean(0),
            _("The columns are centered, but not divided by their deviations."),
        ),
        Mistake(
            "median-for-mean",
            lambda x: (x - np.median(x, axis=0)) / x.std(0),
            _("The columns are centered on their medians. A standard score is measured from the mean."),
        ),
        Mistake(
            "missing-parentheses",
            lambda x: x - x.mean(0) / x.std(0),
            _("Only the mean is divided by the deviation. Division is done before subtraction."),
        ),
        *spellings(
            "whole-table",
            _("A mean or deviation is taken over the whole table. Each column needs its own: check `axis`."),
            lambda x: (x - x.mean()) / x.std(),
            lambda x: (x - x.mean(0)) / x.std(),
            lambda x: (x - x.mean(0)) / (x - x.mean(0)).std(),
            lambda x: (x - x.mean()) / x.std(0),
        ),
        Mistake(
            "along-rows",
            lambda x: ((x.T - x.mean(1)) / x.std(1)).T,
            _("Each row is standardized, where each column should be. Check `axis`."),
        ),
        Mistake(
            "first-column-only",
            lambda x: np.hstack([clustering.standard_scores(x[:, :1]), x[:, 1:]]),
            _("Only the first column is standardized. Is `return` inside the loop?"),
            credit=0.25,
        ),
        Mistake(
            "overwrites-as-it-goes",
            _row_by_row_in_place,
            _(
                "The means and deviations change as you overwrite the rows. Work them out once, before the loop."
            ),
        ),
        Mistake(
            "min-max-scaling",
            _min_max,
            _("The columns are scaled to run from 0 to 1. Standard scores have mean 0 and deviation 1."),
            credit=0,
        ),
    ],
    draws=6,
)


def _ranks(x: Floats) -> Floats:
    return np.round(2 * clustering.rank_percentiles(x) * (len(x) - 1)) / 2


def _by_column(rank: Function) -> Function:
    return lambda x: np.apply_along_axis(rank, 0, x) / (len(x) - 1)


def _dense(column: Floats) -> Any:
    return np.unique(column, return_inverse=True)[1]


def _few_values(rng: Rng, step: float) -> Arguments:
    return (
        whole_table(rng, between(rng, 8, 30), between(rng, 2, 5), largest=3) * step + between(rng, -2, 2),
    )


# Equal values are no edge case here: half of the lesson's columns hold little else.
rank_percentiles = Exercise(
    clustering.rank_percentiles,
    points=9,
    task=_(
        "Return an n×d table in which each value of the n×d table `x` is replaced by its rank within its "
        "column, divided by n−1. The smallest value has rank 0 and the largest n−1. Equal values share the "
        "mean of the ranks that they take up. There are at least two rows."
    ),
    lesson=_lesson,
    examples=[
        (floats([[30, 1], [10, 5], [20, -2]]),),
        (floats([[7, 4], [2, 4], [7, 0], [9, 4], [3, 1]]),),
        Edge(ONE_COLUMN, (floats([[5], [1], [2]]),)),
    ],
    cases=[
        *_shapes(lambda x: (x,)),
        partial(_few_values, step=1),
        partial(_few_values, step=2**-12),
        Edge(
            _("a column whose values are all equal"),
            lambda rng: (np.insert(any_table(rng, 6), between(rng, 0, 2), between(rng, -5, 5), axis=1),),
        ),
    ],
    mistakes=[
        *spellings(
            "ties-not-shared",
            _("Equal values get different ranks. They must all get the mean of the ranks that they take up."),
            _by_column(lambda column: column.argsort(kind="stable").argsort()),
            _by_column(lambda column: column.argsort().argsort()),
            lambda x: x.argsort(axis=0).argsort(axis=0) / len(x),
        ),
        Mistake(
            "ties-get-lowest-rank",
            _by_column(lambda column: np.sort(column).searchsorted(column)),
            _("Equal values get the lowest of their ranks. They must get the mean of them."),
        ),
        Mistake(
            "ties-get-highest-rank",
            _by_column(lambda column: np.sort(column).searchsorted(column, "right") - 1),
            _("Equal values get the highest of their ranks. They must get the mean of them."),
        ),
        Mistake(
            "mean-rank-rounded-down",
            lambda x: np.floor(_ranks(x)) / (len(x) - 1),
            _("A shared rank such as 2.5 loses its half. Look for `//` or an array of integers."),
        ),
        *spellings(
            "ranks-distinct-values",
            _("Only the distinct values are ranked. A value that occurs three times takes up three ranks."),
            _by_column(_dense),
            lambda x: (ranks := np.apply_along_axis(_dense, 0, x)) / ranks.max(axis=0),
        ),
        Mistake(
            "ranks-from-one",
            lambda x: (_ranks(x) + 1) / (len(x) - 1),
            _("Your ranks do not start at 0. SciPy and pandas count them from 1."),
        ),
        Mistake(
            "ranks-half-too-high",
            lambda x: (_ranks(x) + 0.5) / (len(x) - 1),
            _(
                "Every rank is too high by a half. The last position of a value is one before the next value's first."
            ),
        ),
        Mistake(
            "divides-by-n",
            lambda x: _ranks(x) / len(x),
            _("The ranks are divided by n. The highest rank is n−1, and it must become 1."),
        ),
        *spellings(
            "other-percentile",
            _(
                "This is another definition of a percentile, as in `rank(pct=True)`. "
                "Here the ranks start at 0 and are divided by n−1."
            ),
            lambda x: (_ranks(x) + 1) / len(x),
            lambda x: (_ranks(x) + 0.5) / len(x),
            lambda x: (_ranks(x) + 1) / (len(x) + 1),
            lambda x: (x[:, None] >= x).mean(axis=1),
            lambda x: (x[:, None] > x).mean(axis=1),
            lambda x: _min_max(_ranks(x)),
        ),
        Mistake(
            "divides-by-columns",
            lambda x: _ranks(x) / (x.shape[1] - 1),
            _("You take n to be the number of columns. It is the number of rows."),
        ),
        Mistake("not-divided", _ranks, _("These are the ranks themselves. They must be divided by n−1.")),
        *spellings(
            "order-for-rank",
            _(
                "`argsort` tells which row comes at each position. A rank is the reverse: the position of each row."
            ),
            _by_column(lambda column: column.argsort(kind="stable")),
            _by_column(np.argsort),
            credit=0.25,
        ),
        Mistake(
            "left-in-sorted-order",
            lambda x: np.sort(clustering.rank_percentiles(x), axis=0),
            _("The ranks come back in sorted order. Each must go back to the row of its value."),
        ),
        Mistake(
            "descending",
            lambda x: clustering.rank_percentiles(-x),
            _("The largest value gets rank 0. The smallest should."),
        ),
        *spellings(
            "along-rows",
            _("The values are not ranked within their own column. Check `axis`."),
            lambda x: _ranks(x.T).T / (len(x) - 1),
            lambda x: clustering.rank_percentiles(x.T).T,
            lambda x: _ranks(x.reshape(-1, 1)).reshape(x.shape) / (len(x) - 1),
        ),
        Mistake(
            "min-max-scaling",
            _min_max,
            _("The values themselves are scaled to run from 0 to 1. Only their order should count."),
            credit=0,
        ),
    ],
    draws=6,
)
