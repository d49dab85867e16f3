"""The lesson's method: assign each row to its nearest seed, then correct the centers in rounds."""

from functools import partial
from typing import Any

import numpy as np

from exercises.clustering import cases, seeding, slips
from exercises.clustering.cases import any_metric, catching, for_each_metric, skewed_table
from exercises.clustering.fairness import require_fair_rounds
from exercises.clustering.slips import altered
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake, Plot, SamePartition, require
from grader.course import translatable as _
from reference import clustering, datasets
from reference.arrays import Floats, Integers
from reference.clustering import cluster_center, distances_to, farthest_point_seeds, nearest_center

_right = clustering.partition

_MOST_ROUNDS = 300


def unsettled(
    rng: Rng, metric: str, rounds: int, fewest: int = 2, most: int = 6, scale: float = 1.0
) -> Arguments:
    """A case on which one round more, or one fewer, gives another partition."""
    x = skewed_table(rng, between(rng, 30, 48), between(rng, 2, 4), scale)
    k = between(rng, fewest, most)
    *earlier, labels, later = require_fair_rounds(x, k, metric, rounds + 1)
    require(all(clustering.disagreement(labels, other) for other in (*earlier, later)))
    return x, k, metric, rounds


def _cloud(rng: Rng, rows: int, columns: int, k: int, rounds: int) -> Arguments:
    x, metric = skewed_table(rng, rows, columns), any_metric(rng)
    require_fair_rounds(x, k, metric, rounds)
    return x, k, metric, rounds


def _grid(rng: Rng, metric: str, most_rounds: int) -> Arguments:
    x = whole_table(rng, between(rng, 16, 30), between(rng, 2, 3), 3)
    k, rounds = between(rng, 3, 5), between(rng, min(1, most_rounds), most_rounds)
    require_fair_rounds(x, k, metric, rounds, ties=True)
    return x, k, metric, rounds


def _with_rounds(count: Function) -> Function:
    return lambda x, k, metric, rounds: _right(x, k, metric, count(rounds))


def _until_settled(x: Floats, k: int, metric: str, rounds: int) -> Integers:
    labels = _right(x, k, metric, 0)
    for _round in range(_MOST_ROUNDS):
        labels, before = nearest_center(x, _centers(x, labels, k, metric), metric), labels
        if np.array_equal(labels, before):
            break
    return labels


def _centers(x: Floats, labels: Integers, k: int, metric: str) -> Floats:
    return np.array([cluster_center(x[labels == label], metric) for label in range(k)])


def _last_nearest(x: Floats, centers: Floats, metric: str) -> Any:
    return slips.last_argmin(np.array([distances_to(x, center, metric) for center in centers]))


def _staying_in_ties(x: Floats, k: int, metric: str, rounds: int) -> Integers:
    labels = _right(x, k, metric, 0)
    for _round in range(rounds):
        distances = np.array([distances_to(x, center, metric) for center in _centers(x, labels, k, metric)])
        stays = distances[labels, np.arange(len(x))] == distances.min(axis=0)
        labels = np.where(stays, labels, distances.argmin(axis=0))
    return labels


def _squared_after_first_assignment(x: Floats, k: int, metric: str, rounds: int) -> Integers:
    labels = _right(x, k, metric, 0)
    for _round in range(rounds):
        labels = nearest_center(x, _centers(x, labels, k, metric), "squared")
    return labels


def _after_right_seeds(**steps: Function) -> Function:
    return altered(_right, farthest_point_seeds=farthest_point_seeds, **steps)


_ties_to_last = altered(_right, nearest_center=_last_nearest)
_seeds_sorted = altered(_right, farthest_point_seeds=lambda *a: np.sort(farthest_point_seeds(*a)))
_seed_ties_to_last = altered(_right, farthest_point_seeds=seeding.last_of_farthest)


def _plot() -> Plot:
    x, y = datasets.clustering_split().train.T[:2].tolist()
    return Plot(
        kind="groups",
        title=_("The lesson's subscribers, partitioned on the raw scale"),
        x_label=_("mean consumption"),
        y_label=_("range of consumption"),
        x=x,
        y=y,
    )


partition = Exercise(
    clustering.partition,
    points=14,
    task=_(
        "Return n labels for the rows of the n×d table `x`. Start with the rows that `farthest_point_seeds` "
        "chooses as the `k` centers, and assign each row to its nearest center under `metric`. Then, exactly "
        "`rounds` times (possibly 0), recompute each center with `cluster_center` and assign every row again. "
        "A row that is equally near several centers goes to the one whose seed was chosen first. No cluster "
        "becomes empty. You may name the clusters with any integers."
    ),
    compare=SamePartition(),
    lesson=lambda: [
        LessonCase((x, datasets.CLUSTER_COUNT, metric, clustering.LESSON_ROUNDS))
        for x, metric in datasets.similarities().values()
    ],
    examples=[
        (floats([[0, 4], [8, 6], [2, 3], [1, 8], [7, 4], [4, 4]]), 2, "squared", 1),
        (floats([[7, 6], [0, 4], [2, 2], [3, 6], [0, 0], [6, 6], [8, 0]]), 2, "absolute", 2),
        (floats([[8, 0], [4, 9], [5, 5], [6, 4], [9, 9], [7, 7]]), 3, "absolute", 1),
        Edge(
            _("equal distances, or no rounds of correction"),
            (floats([[0, 3], [2, 1], [0, 0], [3, 4], [2, 0]]), 2, "absolute", 0),
        ),
        Edge(
            cases.TIES, (floats([[2, 0], [0, 4], [3, 4], [2, 1], [0, 2], [2, 4], [3, 2]]), 2, "absolute", 1)
        ),
    ],
    cases=[
        *for_each_metric(unsettled, rounds=1, most=3),
        *for_each_metric(unsettled, rounds=2, fewest=5, most=7),
        *for_each_metric(unsettled, rounds=3, fewest=3, scale=0.02),
        partial(unsettled, metric="squared", rounds=6, fewest=3),
        lambda rng: _cloud(
            rng, between(rng, 12, 24), between(rng, 5, 8), between(rng, 2, 5), between(rng, 6, 12)
        ),
        *(Edge(_("no rounds of correction"), source) for source in for_each_metric(unsettled, rounds=0)),
        Edge(cases.ONE_CLUSTER, lambda rng: _cloud(rng, between(rng, 3, 9), 3, 1, between(rng, 0, 2))),
        Edge(cases.LARGE_VALUES, partial(unsettled, metric="squared", rounds=1, scale=cases.LARGE_SCALE)),
        Edge(cases.ONE_COLUMN, lambda rng: _cloud(rng, between(rng, 9, 20), 1, between(rng, 2, 3), 1)),
        *(
            Edge(cases.TIES, catching(partial(_grid, metric=metric, most_rounds=rounds), _right, wrong))
            for metric, rounds, wrong in (
                ("squared", 0, _ties_to_last),
                ("absolute", 1, _seeds_sorted),
                ("absolute", 1, _seed_ties_to_last),
                ("absolute", 2, _staying_in_ties),
            )
        ),
    ],
    draws=8,
    time_limit=30,
    plot=_plot,
    mistakes=[
        *slips.distance_mistakes(_right),
        *slips.center_mistakes(_right),
        Mistake("mean-for-median", _after_right_seeds(cluster_center=slips.MEAN), slips.MEAN_FOR_MEDIAN),
        Mistake("median-for-mean", _after_right_seeds(cluster_center=slips.MEDIAN), slips.MEDIAN_FOR_MEAN),
        *spellings(
            "ignores-metric",
            slips.IGNORES_METRIC,
            _after_right_seeds(distances_to=slips.SQUARED),
            _squared_after_first_assignment,
            _after_right_seeds(distances_to=slips.SQUARED, cluster_center=slips.MEAN),
            altered(_right, farthest_point_seeds=slips.always("squared", farthest_point_seeds)),
        ),
        Mistake(
            "one-round-too-many",
            _with_rounds(lambda rounds: rounds + 1),
            _("The centers are recomputed once too often. The first assignment is to the seeds themselves."),
        ),
        Mistake(
            "one-round-too-few",
            _with_rounds(lambda rounds: rounds - 1),
            _(
                "The result is one round behind. After the last new centers, the rows must be assigned once more."
            ),
        ),
        Mistake(
            "runs-until-settled",
            _until_settled,
            _("You go on until the labels stop changing. Stop after exactly `rounds` rounds."),
        ),
        Mistake(
            "centers-never-move",
            _with_rounds(lambda rounds: 0),
            _("This is the first assignment, to the seeds. Are the new centers ever used?"),
            credit=0.25,
        ),
        Mistake(
            "stops-after-one-round",
            _with_rounds(lambda rounds: min(rounds, 1)),
            _("Only one round takes effect. Is `return` inside the loop, or are the old labels used again?"),
        ),
        Mistake(
            "ignores-rounds",
            _with_rounds(lambda rounds: clustering.LESSON_ROUNDS),
            _("You always run the lesson's two rounds, whatever `rounds` says."),
            credit=0.25,
        ),
        Mistake(
            "assumes-four-clusters",
            lambda x, k, metric, rounds: _right(x, datasets.CLUSTER_COUNT, metric, rounds),
            slips.FOUR_CLUSTERS,
            credit=0,
        ),
        *spellings(
            "other-seeds",
            _("The first centers are not the rows that `farthest_point_seeds` must choose."),
            altered(_right, farthest_point_seeds=lambda x, k, metric: np.arange(k)),
            altered(_right, farthest_point_seeds=seeding.from_row_zero),
        ),
        Mistake(
            "returns-centers",
            lambda x, k, metric, rounds: _centers(x, _right(x, k, metric, max(rounds - 1, 0)), k, metric),
            _("These are the centers. A label for each row is asked."),
        ),
        Mistake(
            "large-number-for-infinity", _after_right_seeds(distances_to=slips.capped), slips.FINITE_INFINITY
        ),
        Mistake(
            "at-least-one-round",
            _with_rounds(lambda rounds: max(rounds, 1)),
            _("With `rounds` at 0 you still recompute the centers once."),
        ),
        *spellings(
            "ties-to-last",
            _("In a tie you take the last center or row, where the first is asked. Look for `<=` or `>=`."),
            _ties_to_last,
            _seed_ties_to_last,
        ),
        Mistake(
            "sorted-seeds",
            _seeds_sorted,
            _(
                "Your ties go to the seed with the lowest row index. They must go to the seed that was chosen first."
            ),
        ),
        Mistake(
            "stays-put-in-ties",
            _staying_in_ties,
            _("In a tie your row stays in its cluster. It must go to the earliest of the tied clusters."),
        ),
    ],
)
