"""What becomes of distances and neighbors in many dimensions, and in few."""

from collections.abc import Callable

import numpy as np

from exercises.reduction.cases import any_scale, standardized
from exercises.tables import Rng, between, floats, table, whole_table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats, Integers, pair_distances, squared_distances
from reference.lesson_numbers.reduction import NEIGHBORS, plane_projection


def _contrast(distances: Floats) -> float:
    return float(distances.std() / distances.mean())


def _manhattan(x: Floats) -> Floats:
    distances: Floats = np.abs(x[:, None] - x).sum(axis=2)
    return distances


def _with_duplicates(rng: Rng) -> tuple[Floats]:
    """Whole numbers, for which every formula gives a distance of exactly zero."""
    rows = whole_table(rng, between(rng, 4, 8), between(rng, 2, 4))
    return (rng.permutation(np.vstack([rows, rows[:2]])),)


_SAMPLE_DEVIATION = _(
    "The standard deviation divides by one less than the number of pairs. Divide by the number of pairs."
)
_MANHATTAN = _("The distances are sums of absolute differences. Use Euclidean distances.")
_STANDARDIZES = _("The columns are standardized first. Take the distances between the rows as they are.")
_RANGE = _("This compares the largest distance with the smallest. Use the standard deviation and the mean.")

distance_contrast = Exercise(
    reduction.distance_contrast,
    points=6,
    task=_(
        "Take the Euclidean distance of each unordered pair of rows of the n×d `x`. Return the population "
        "standard deviation of those distances, divided by their mean."
    ),
    compare=Close(rtol=1e-6),
    examples=[
        (floats([[0, 0], [3, 0], [0, 4]]),),
        (floats([[0], [1], [3], [7]]),),
        Edge(_("duplicate rows"), (floats([[1, 1], [4, 5], [1, 1]]),)),
    ],
    lesson=lambda: [
        LessonCase((datasets.gaussian_data(d),), golden.value(f"reduction.distance_contrast.gaussian_{d}d"))
        for d in datasets.GAUSSIAN_DIMENSIONS[:2]
    ],
    cases=[
        lambda rng: (table(rng, between(rng, 8, 30), between(rng, 2, 5), any_scale(rng)),),
        lambda rng: (table(rng, between(rng, 4, 7), between(rng, 12, 40), any_scale(rng)),),
        lambda rng: (table(rng, size := between(rng, 4, 8), size),),
        Edge(_("duplicate rows"), _with_duplicates),
        Edge(_("a single pair"), lambda rng: (whole_table(rng, 2, between(rng, 2, 4)),)),
    ],
    mistakes=[
        *(
            Mistake(
                "sample-deviation",
                lambda x, times=times: (d := np.tile(pair_distances(x), times)).std(ddof=1) / d.mean(),
                _SAMPLE_DEVIATION,
            )
            for times in (1, 2)
        ),
        *(
            Mistake(
                "includes-self-distances",
                lambda x, pick=pick: _contrast(pick(np.sqrt(squared_distances(x)))),
                _("Each row's zero distance to itself is counted. A pair is two different rows."),
            )
            for pick in (np.ravel, lambda square: square[np.triu_indices(len(square))])
        ),
        Mistake(
            "includes-zeroed-triangle",
            lambda x: _contrast(np.triu(np.sqrt(squared_distances(x)))),
            _("Half of the distance matrix is set to zero, but those zeros are still counted."),
        ),
        Mistake(
            "squared-distances",
            lambda x: _contrast(pair_distances(x) ** 2),
            _("The distances are squared. Is a square root missing?"),
        ),
        Mistake(
            "manhattan-distances", lambda x: _contrast(_manhattan(x)[np.triu_indices(len(x), 1)]), _MANHATTAN
        ),
        Mistake(
            "variance-for-deviation",
            lambda x: (d := pair_distances(x)).var() / d.mean(),
            _("The variance of the distances is used, not their standard deviation."),
        ),
        Mistake(
            "not-divided-by-mean",
            lambda x: pair_distances(x).std(),
            _("The standard deviation is not divided by the mean distance."),
        ),
        Mistake(
            "median-for-mean",
            lambda x: (d := pair_distances(x)).std() / np.median(d),
            _("The standard deviation is divided by the median distance, not by the mean."),
        ),
        Mistake("range-for-deviation", lambda x: np.ptp(d := pair_distances(x)) / d.min(), _RANGE),
        Mistake("range-for-deviation", lambda x: np.ptp(d := pair_distances(x)) / d.mean(), _RANGE),
        Mistake(
            "drops-zero-distances",
            lambda x: _contrast((d := pair_distances(x))[d > 0]),
            _("Distances of zero are dropped. Two equal rows are still a pair."),
        ),
        Mistake(
            "distances-to-center",
            lambda x: _contrast(np.linalg.norm(x - x.mean(axis=0), axis=1)),
            _("The distances are taken from each row to the mean, not between pairs of rows."),
        ),
        Mistake(
            "consecutive-rows-only",
            lambda x: _contrast(np.linalg.norm(np.diff(x, axis=0), axis=1)),
            _("Each row is paired only with the next one. Take every pair."),
        ),
        Mistake(
            "distances-between-columns",
            lambda x: _contrast(pair_distances(x.T)),
            _("The distances are taken between columns. An observation is a row."),
        ),
        Mistake("standardizes", lambda x: _contrast(pair_distances(standardized(x))), _STANDARDIZES),
    ],
    draws=6,
)


def _ranked(x: Floats, measure: Callable[[Floats], Floats] = squared_distances) -> Integers:
    """For each row: itself, then the other rows from nearest to farthest."""
    return np.argsort(measure(x), axis=1, kind="stable")


def _shared(
    x: Floats, embedding: Floats, ranks: slice, measure: Callable[[Floats], Floats] = squared_distances
) -> Integers:
    """For each row, how many of its neighbors at these `ranks` the two spaces have in common."""
    before, after = _ranked(x, measure)[:, ranks], _ranked(embedding, measure)[:, ranks]
    counts: Integers = (before[:, :, None] == after[:, None]).sum(axis=(1, 2))
    return counts


def _kept(x: Floats, embedding: Floats, k: int) -> Integers:
    return _shared(x, embedding, slice(1, k + 1))


def _embedded(rng: Rng, n: int, d: int, m: int, k: int) -> tuple[Floats, Floats, int]:
    x = table(rng, n, d, any_scale(rng))
    shadow = standardized(x @ rng.normal(size=(d, m)))
    embedding = np.round(10 * any_scale(rng) * (shadow + rng.normal(0, 0.3, (n, m))), 3)
    for points in (x, embedding):
        nearest = np.sort(squared_distances(points), axis=1)[:, : k + 2]
        require((np.diff(nearest) > 1e-4 * nearest[:, -1:]).all())
    require(k == n - 1 or 0 < reduction.neighbor_preservation(x, embedding, k) < 1)
    return x, embedding, k


_COUNTS_ITSELF = _("Each row is counted as its own nearest neighbor. Only other rows are neighbors.")
_FIVE_POINTS = floats([[0, 0], [1, 3], [6, 0], [7, 4], [2, 10]])

neighbor_preservation = Exercise(
    reduction.neighbor_preservation,
    points=7,
    task=_(
        "Row i of the n×m `embedding` stands for row i of the n×d `x`. For each row, find the fraction of its "
        "`k` nearest other rows in `x` that are also among its `k` nearest other rows in `embedding`. Return "
        "the mean of these fractions. Distances are Euclidean, and there are no ties."
    ),
    compare=Close(rtol=1e-6),
    examples=[
        (floats([[0, 0], [1, 5], [3, 0], [8, 2]]), floats([[0], [1], [3], [7]]), 1),
        (_FIVE_POINTS, floats([[0], [1], [7], [12], [3]]), 2),
    ],
    lesson=lambda: [
        LessonCase(
            (x := datasets.blob_data(), plane_projection(x), NEIGHBORS),
            golden.value(f"reduction.neighbor_preservation.pca.k{NEIGHBORS}"),
        )
    ],
    cases=[
        lambda rng: _embedded(rng, between(rng, 12, 25), between(rng, 3, 6), 2, between(rng, 2, 5)),
        lambda rng: _embedded(rng, between(rng, 8, 20), between(rng, 2, 4), 1, 1),
        lambda rng: _embedded(rng, between(rng, 20, 28), between(rng, 7, 10), 3, between(rng, 6, 12)),
        Edge(
            _("k equal to the number of other rows"),
            lambda rng: _embedded(rng, n := between(rng, 4, 7), 3, 2, n - 1),
        ),
    ],
    mistakes=[
        Mistake("counts-itself", lambda x, y, k: _shared(x, y, slice(k)).mean() / k, _COUNTS_ITSELF),
        Mistake("counts-itself", lambda x, y, k: _shared(x, y, slice(k + 1)).mean() / k, _COUNTS_ITSELF),
        Mistake(
            "counts-itself", lambda x, y, k: _shared(x, y, slice(k + 1)).mean() / (k + 1), _COUNTS_ITSELF
        ),
        *(
            Mistake(
                "neighbor-too-few",
                function,
                _("Only k−1 neighbors are compared. Check where the slice ends."),
            )
            for function in (
                lambda x, y, k: _kept(x, y, k - 1).mean() / k,
                lambda x, y, k: _kept(x, y, k - 1).mean() / (k - 1),
            )
        ),
        *(
            Mistake(
                "neighbor-too-many", function, _("k+1 neighbors are compared. Check where the slice ends.")
            )
            for function in (
                lambda x, y, k: _kept(x, y, k + 1).mean() / k,
                lambda x, y, k: _kept(x, y, k + 1).mean() / (k + 1),
            )
        ),
        Mistake(
            "skips-nearest",
            lambda x, y, k: _shared(x, y, slice(2, k + 2)).mean() / k,
            _("The nearest neighbor is skipped. Is the row itself left out twice?"),
        ),
        Mistake(
            "compares-by-rank",
            lambda x, y, k: np.mean((_ranked(x) == _ranked(y))[:, 1 : k + 1]),
            _("A neighbor counts only if it has the same rank in both spaces. Their order does not matter."),
        ),
        Mistake(
            "divides-by-union",
            lambda x, y, k: np.mean((kept := _kept(x, y, k)) / (2 * k - kept)),
            _("The shared neighbors are divided by the size of the union of the two sets, not by k."),
        ),
        Mistake(
            "not-divided-by-k",
            lambda x, y, k: _kept(x, y, k).mean(),
            _("This is the mean number of shared neighbors. Their fraction of k is asked for."),
        ),
        Mistake(
            "all-or-nothing",
            lambda x, y, k: np.mean(_kept(x, y, k) == k),
            _("A row counts only if all its neighbors are kept. Each row gives the fraction that is kept."),
        ),
        Mistake(
            "not-averaged",
            lambda x, y, k: _kept(x, y, k) / k,
            _("Each row's fraction is right. Return their mean."),
        ),
        Mistake(
            "two-columns-only",
            lambda x, y, k: _kept(x, y[:, :2], k).mean() / k,
            _("Only two columns of `embedding` are used. It may have more."),
        ),
        Mistake(
            "farthest-rows",
            lambda x, y, k: _shared(x, y, slice(-k, None)).mean() / k,
            _("The k farthest rows are compared, not the k nearest."),
        ),
        Mistake(
            "manhattan-distances",
            lambda x, y, k: _shared(x, y, slice(1, k + 1), _manhattan).mean() / k,
            _MANHATTAN,
        ),
        *(
            Mistake(
                "fixed-k",
                lambda x, y, k, fixed=fixed: _kept(x, y, fixed).mean() / fixed,
                _("The same number of neighbors is compared whatever `k` is."),
                credit=0,
            )
            for fixed in (5, NEIGHBORS)
        ),
    ],
    draws=6,
)
