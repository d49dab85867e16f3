"""Where the lesson's method starts: rows that lie far from one another."""

from functools import partial

import numpy as np

from exercises.clustering import cases, slips
from exercises.clustering.cases import any_metric, catching, for_each_metric, skewed_table
from exercises.clustering.fairness import require_fair_seeds
from exercises.clustering.slips import altered
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake, exact
from grader.course import translatable as _
from reference import clustering, datasets, golden
from reference.arrays import Floats
from reference.clustering import cluster_center, distances_to

_right = clustering.farthest_point_seeds


def _fair(x: Floats, k: int, metric: str, ties: bool = False) -> Arguments:
    require_fair_seeds(x, k, metric, ties)
    return x, k, metric


def _cloud(rng: Rng, metric: str, fewest: int = 3, most: int = 7, scale: float = 1.0) -> Arguments:
    x = skewed_table(rng, between(rng, 10, 30), between(rng, 2, 7), scale)
    return _fair(x, between(rng, fewest, most), metric)


def _grid(rng: Rng, metric: str) -> Arguments:
    return _fair(
        whole_table(rng, between(rng, 8, 20), between(rng, 2, 3), 3), between(rng, 3, 6), metric, True
    )


def _with_duplicates(rng: Rng) -> Arguments:
    x = cases.with_duplicates(rng, whole_table(rng, between(rng, 6, 9), 2))
    return _fair(x, between(rng, 3, 6), any_metric(rng), ties=True)


def _every_row(rng: Rng) -> Arguments:
    n = between(rng, 3, 7)
    return _fair(skewed_table(rng, n, 3), n, any_metric(rng))


def _to_center(x: Floats, metric: str) -> Floats:
    return distances_to(x, cluster_center(x, metric), metric)


def _nearest_by_other_metric(x: Floats, metric: str) -> int:
    return int(slips.swapped(distances_to)(x, cluster_center(x, metric), metric).argmin())


def _seeding(
    first: Function = lambda x, metric: _to_center(x, metric).argmin(),
    spread: Function = lambda to_seeds: to_seeds.min(axis=0),
    pick: Function = np.argmax,
    repeats: bool = False,
) -> Function:
    """`spread` makes one number a row of the distances to the seeds so far, and `pick` chooses by it."""

    def seeds(x: Floats, k: int, metric: str) -> list[int]:
        chosen, to_seeds = [int(first(x, metric))], []
        while len(chosen) < k:
            to_seeds.append(distances_to(x, x[chosen[-1]], metric))
            scores = np.array(spread(np.array(to_seeds)))
            if not repeats:
                scores[chosen] = -np.inf
            chosen.append(int(pick(scores)))
        return chosen

    return seeds


def _from_center(x: Floats, k: int, metric: str) -> list[int]:
    to_nearest = _to_center(x, metric)
    chosen = [int(to_nearest.argmin())]
    while len(chosen) < k:
        chosen.append(int(to_nearest.argmax()))
        to_nearest = np.minimum(to_nearest, distances_to(x, x[chosen[-1]], metric))
    return chosen


def _spreading(spread: Function) -> list[Function]:
    return [_seeding(spread=spread), _seeding(spread=spread, repeats=True)]


from_row_zero = _seeding(first=lambda x, metric: 0)
last_of_farthest = _seeding(pick=lambda scores: slips.last_argmin(-scores))
_last_of_central = _seeding(first=lambda x, metric: slips.last_argmin(_to_center(x, metric)))

farthest_point_seeds = Exercise(
    clustering.farthest_point_seeds,
    points=11,
    task=_(
        "Return `k` row indexes of the n×d table `x`, in the order in which they are chosen. The first is "
        "the row nearest to the center of all rows (see `cluster_center`). Each later one is the row that is "
        "farthest from its nearest chosen row. Distances follow `metric`, and every tie goes to the lowest "
        "index. There are at least `k` distinct rows."
    ),
    compare=exact(),
    lesson=lambda: [
        LessonCase(
            (x, datasets.CLUSTER_COUNT, metric), golden.value(f"clustering.farthest_point_seeds.{name}")
        )
        for name, (x, metric) in datasets.similarities().items()
        # There the last seed is one of several equal rows, which a matrix product may round apart.
        if name != "standard"
    ],
    examples=[
        (floats([[3, 5], [0, 2], [4, 1], [7, 3], [5, 6]]), 3, "squared"),
        (floats([[5, 7], [3, 1], [1, 8], [8, 3], [6, 0]]), 3, "absolute"),
        (floats([[4, 3], [2, 3], [0, 6], [7, 3], [6, 5]]), 4, "absolute"),
        Edge(cases.TIES, (floats([[7], [5], [9], [3]]), 3, "absolute")),
        Edge(cases.ONE_CLUSTER, (floats([[0], [9], [4]]), 1, "squared")),
    ],
    cases=[
        *for_each_metric(_cloud, most=3, scale=0.02),
        *for_each_metric(_cloud, fewest=5, scale=30),
        catching(partial(_cloud, metric="absolute"), _right, altered(_right, cluster_center=slips.MEAN)),
        catching(partial(_cloud, metric="squared"), _right, altered(_right, cluster_center=slips.MEDIAN)),
        # The first seed alone tells the two distances apart.
        *(
            catching(source, _right, _seeding(first=_nearest_by_other_metric))
            for source in for_each_metric(_cloud, fewest=2)
        ),
        *(Edge(cases.TIES, catching(source, _right, last_of_farthest)) for source in for_each_metric(_grid)),
        Edge(cases.TIES, catching(partial(_grid, metric="absolute"), _right, _last_of_central)),
        Edge(cases.DUPLICATES, _with_duplicates),
        Edge(cases.LARGE_VALUES, partial(_cloud, metric="squared", most=4, scale=cases.LARGE_SCALE)),
        Edge(cases.ONE_CLUSTER, lambda rng: _cloud(rng, any_metric(rng), 1, 1)),
        Edge(_("as many clusters as rows"), _every_row),
    ],
    draws=10,
    time_limit=30,
    mistakes=[
        *slips.distance_mistakes(_right),
        *slips.center_mistakes(_right),
        *spellings(
            "ignores-metric",
            slips.IGNORES_METRIC,
            _seeding(first=lambda x, metric: slips.SQUARED(x, cluster_center(x, metric), metric).argmin()),
            lambda x, k, metric: _seeding(first=lambda *_ignored: _to_center(x, metric).argmin())(
                x, k, "squared"
            ),
        ),
        Mistake(
            "starts-at-medoid",
            _seeding(first=lambda x, metric: np.argmin([distances_to(x, row, metric).sum() for row in x])),
            _(
                "Your first seed has the least total distance to the other rows. It must be the row nearest the center."
            ),
        ),
        Mistake(
            "center-counts-as-seed",
            _from_center,
            _("Later seeds are measured from the center, in place of the first seed row."),
        ),
        Mistake(
            "starts-at-row-zero",
            from_row_zero,
            _("The first seed is always row 0. It must be the row nearest the center."),
        ),
        Mistake(
            "starts-far-from-center",
            _seeding(first=lambda x, metric: _to_center(x, metric).argmax()),
            _("The first seed is the row farthest from the center. It must be the nearest."),
        ),
        *spellings(
            "farthest-from-one-seed",
            _(
                "Each new seed is far from one earlier seed only. Measure every row from its nearest seed so far."
            ),
            *_spreading(lambda to_seeds: to_seeds[-1]),
            *_spreading(lambda to_seeds: to_seeds[0]),
        ),
        *spellings(
            "adds-seed-distances",
            _("A row's distances to all the seeds are added or averaged. Only its nearest seed counts."),
            *_spreading(lambda to_seeds: to_seeds.sum(axis=0)),
        ),
        *spellings(
            "measures-from-farthest-seed",
            _("Each row is measured from its farthest seed. It must be measured from its nearest."),
            *_spreading(lambda to_seeds: to_seeds.max(axis=0)),
        ),
        *spellings(
            "nearest-for-farthest",
            _("Each new seed is the row nearest to the seeds so far. It must be the farthest."),
            *_spreading(lambda to_seeds: -to_seeds.min(axis=0)),
        ),
        Mistake(
            "sorted-seeds",
            lambda x, k, metric: np.sort(_right(x, k, metric)),
            _("The seeds are right, but sorted. Keep the order in which they were chosen."),
        ),
        Mistake(
            "one-seed-too-many",
            lambda x, k, metric: _right(x, k + 1, metric),
            _("There are k+1 seeds. The first seed is one of the k."),
        ),
        Mistake(
            "assumes-four-clusters",
            lambda x, k, metric: _right(x, datasets.CLUSTER_COUNT, metric),
            slips.FOUR_CLUSTERS,
            credit=0,
        ),
        *spellings(
            "large-number-for-infinity",
            slips.FINITE_INFINITY,
            altered(_right, distances_to=slips.capped),
            _seeding(spread=lambda to_seeds: to_seeds.min(axis=0, initial=1e9), repeats=True),
        ),
        Mistake(
            "returns-rows",
            lambda x, k, metric: x[_right(x, k, metric)],
            _("These are the seed rows themselves. Their indexes are asked."),
        ),
        *spellings(
            "ties-to-last",
            _(
                "In a tie you take the last row, where the first is asked. Look for `>=`, or `max` over pairs."
            ),
            last_of_farthest,
            _last_of_central,
            _seeding(
                first=lambda x, metric: slips.last_argmin(_to_center(x, metric)),
                pick=lambda scores: slips.last_argmin(-scores),
            ),
        ),
    ],
)
