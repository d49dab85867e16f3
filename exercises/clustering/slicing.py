"""A partition that looks at one column only."""

from functools import partial
from typing import Any

import numpy as np

from exercises.clustering.cases import ONE_CLUSTER, any_table, catching
from exercises.clustering.fairness import require_fair_slices
from exercises.clustering.slips import FOUR_CLUSTERS
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, well_apart, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake, exact, require
from grader.course import translatable as _
from reference import clustering, datasets
from reference.arrays import Floats


def _slices(rng: Rng, fewest: int, most: int, leftover: int | None = None) -> Arguments:
    k = between(rng, fewest, most)
    n = k * between(rng, 2, 4) + (between(rng, 1, k - 1) if leftover is None else leftover)
    require_fair_slices(n, k)
    x = any_table(rng, n, scale=rng.choice([0.1, 1, 100]))
    column = between(rng, 0, x.shape[1] - 1)
    require(well_apart(x[:, column], 0))
    return x, column, k


def _close_slices(rng: Rng) -> Arguments:
    """Values that differ only in late decimals, so that rounding them changes the order."""
    x, column, k = _slices(rng, 3, 6)
    x[:, column] = np.round(1 + rng.permutation(len(x)) * 1e-6, 6)
    return x, column, k


def _tied_slices(rng: Rng) -> Arguments:
    # NumPy's default sort can be stable on up to 16 values.
    n, k = between(rng, 24, 40), between(rng, 4, 7)
    require_fair_slices(n, k)
    return whole_table(rng, n, 3, largest=1), between(rng, 0, 2), k


def _cutting(cut: Function) -> Function:
    """`cut` gets each row's position in the sorted order, n and k."""
    return lambda x, column, k: cut(x[:, column].argsort(kind="stable").argsort(), len(x), k)


def _sorting(order: Function) -> Function:
    """`order` gets the table and the column, and sorts the row indexes."""
    return lambda x, column, k: order(x, column).argsort() * k // len(x)


def _by_width(x: Floats, column: int, k: int, right: bool = False) -> Any:
    values = x[:, column]
    return np.digitize(values, np.linspace(values.min(), values.max(), k + 1)[1:-1], right)


def _sharing_position(share: Function) -> Function:
    """`share` gets the first and the last position of each row's value."""

    def assign(x: Floats, column: int, k: int) -> Any:
        values, ordered = x[:, column], np.sort(x[:, column])
        return share(ordered.searchsorted(values), ordered.searchsorted(values, "right") - 1) * k // len(x)

    return assign


def _by_quantiles(x: Floats, column: int, k: int, right: bool) -> Any:
    return np.digitize(x[:, column], np.quantile(x[:, column], np.arange(1, k) / k), right)


_TIED_VALUES = _("equal values in the column")
_ties_reversed = _sorting(lambda x, column: (-x[:, column]).argsort(kind="stable")[::-1])

slice_assignment = Exercise(
    clustering.slice_assignment,
    points=8,
    task=_(
        "Return n labels, one for each row of the n×d table `x` in its original order. Sort the rows by "
        "their value in `column`, smallest first, keeping rows with equal values in their original order. "
        "The row at position p, counted from 0, gets the label p·k // n."
    ),
    compare=exact(),
    # The lesson's first cut falls between two equal values.
    lesson=lambda: [
        LessonCase((datasets.clustering_split().train, 0, datasets.CLUSTER_COUNT), edge=_TIED_VALUES)
    ],
    examples=[
        (floats([[1, 30], [2, 10], [3, 90], [4, 20], [5, 0]]), 1, 3),
        (floats([[8], [1], [20], [3], [2], [5]]), 0, 4),
        (floats([[4], [9], [1], [3], [20], [2], [7]]), 0, 3),
        Edge(_TIED_VALUES, (floats([[5, 9], [5, 3], [1, 7], [5, 1]]), 0, 2)),
    ],
    cases=[
        partial(_slices, fewest=2, most=3),
        partial(_slices, fewest=4, most=8, leftover=2),
        partial(_slices, fewest=5, most=8),
        partial(_slices, fewest=2, most=6, leftover=0),
        Edge(_TIED_VALUES, catching(_tied_slices, clustering.slice_assignment, _ties_reversed)),
        Edge(_("values that are nearly equal"), _close_slices),
        Edge(ONE_CLUSTER, partial(_slices, fewest=1, most=1, leftover=0)),
        Edge(_("as many clusters as rows"), lambda rng: (any_table(rng, n := between(rng, 3, 9)), 1, n)),
    ],
    draws=8,
    mistakes=[
        *spellings(
            "order-for-position",
            _(
                "`argsort` tells which row comes at each position. You need the reverse: the position of each row."
            ),
            lambda x, column, k: x[:, column].argsort(kind="stable") * k // len(x),
            lambda x, column, k: x[:, column].argsort() * k // len(x),
        ),
        Mistake(
            "left-in-sorted-order",
            lambda x, column, k: np.arange(len(x)) * k // len(x),
            _("The labels come back in ascending order. Each must go back to the row that it belongs to."),
            credit=0.25,
        ),
        Mistake(
            "descending",
            lambda x, column, k: clustering.slice_assignment(-x, column, k),
            _("The rows are sorted from the largest value down. The smallest value belongs in slice 0."),
        ),
        Mistake(
            "ignores-column",
            lambda x, column, k: clustering.slice_assignment(x, 0, k),
            _("The rows are always sorted by column 0, whatever `column` says."),
            credit=0.25,
        ),
        *spellings(
            "wrong-slice-sizes",
            _(
                "The order is right, but the slices end in the wrong places when k does not divide n. "
                "Work out p·k // n for each position, multiplying first."
            ),
            _cutting(lambda p, n, k: p // (n // k)),
            _cutting(lambda p, n, k: np.minimum(p // (n // k), k - 1)),
            _cutting(lambda p, n, k: p // -(-n // k)),
            _cutting(lambda p, n, k: np.sort(np.arange(n) % k)[p]),
            _cutting(lambda p, n, k: ((p + 1) * k - 1) // n),
        ),
        *spellings(
            "position-off-by-one",
            _("The order is right, but p or n is off by one in p·k // n. Positions run from 0 to n−1."),
            _cutting(lambda p, n, k: (p + 1) * k // n),
            _cutting(lambda p, n, k: np.minimum((p + 1) * k // n, k - 1)),
            _cutting(lambda p, n, k: np.minimum(p * k // (n - 1), k - 1)),
        ),
        *spellings(
            "true-division",
            _("The fraction of p·k/n is kept or rounded. `//` drops it."),
            _cutting(lambda p, n, k: p * k / n),
            _cutting(lambda p, n, k: np.round(p * k / n)),
        ),
        Mistake(
            "deals-rows-in-turn",
            _cutting(lambda p, n, k: p % k),
            _("The sorted rows are dealt out in turn. A slice holds rows that are next to each other."),
            credit=0.25,
        ),
        *spellings(
            "cuts-by-value",
            _("The column is cut at certain values. The slices must be cut by position in the sorted order."),
            _by_width,
            partial(_by_width, right=True),
            partial(_by_quantiles, right=True),
            partial(_by_quantiles, right=False),
        ),
        *spellings(
            "ties-share-position",
            _("Rows with equal values share a position. Each has its own, so a cut may part them."),
            _sharing_position(lambda first, last: first),
            _sharing_position(lambda first, last: (first + last) / 2),
        ),
        *spellings(
            "unstable-sort",
            _(
                "Rows with equal values do not keep their original order. "
                "NumPy and pandas only promise that when you ask for a stable sort."
            ),
            _sorting(lambda x, column: x[:, column].argsort()),
            _ties_reversed,
        ),
        Mistake(
            "ties-by-other-columns",
            _sorting(lambda x, column: np.lexsort((*x.T[::-1], x[:, column]))),
            _(
                "Rows with equal values are ordered by their other columns. They must keep their original order."
            ),
        ),
        Mistake(
            "assumes-four-clusters",
            lambda x, column, k: clustering.slice_assignment(x, column, datasets.CLUSTER_COUNT),
            FOUR_CLUSTERS,
            credit=0,
        ),
    ],
)
