"""The lesson's main table: the method's measure beside three baselines."""

from functools import partial
from typing import Any

import numpy as np

from exercises.clustering import cases, slips
from exercises.clustering.cases import any_metric, any_table, for_each_metric
from exercises.clustering.centers import NEAREST_CENTER, to_nearest_center
from exercises.clustering.fairness import require_fair_rounds, require_fair_slices
from exercises.clustering.partitioning import unsettled
from exercises.clustering.slips import altered
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, seeds, well_apart, whole_table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, parts, require
from grader.course import translatable as _
from reference import clustering, datasets, golden
from reference.arrays import Floats
from reference.clustering import LESSON_ROUNDS, random_assignment, slice_assignment

_right = clustering.compare_with_baselines


def _with_seeds(
    rng: Rng, x: Floats, k: int, metric: str, count: int, unused_label: bool = False
) -> Arguments:
    require_fair_slices(len(x), k)
    drawn = seeds(rng, count)
    require(unused_label == any(len(set(random_assignment(len(x), k, seed))) < k for seed in drawn))
    return x, k, metric, drawn


def _unsettled(rng: Rng, metric: str, count: int, fewest: int, most: int, scale: float = 1.0) -> Arguments:
    x, k = unsettled(rng, metric, LESSON_ROUNDS, fewest, most, scale)[:2]
    require(well_apart(x[:, 0], 0))
    return _with_seeds(rng, x, k, metric, count)


def _small(rng: Rng, rows: int, k: int, count: int, unused_label: bool = False) -> Arguments:
    x, metric = any_table(rng, rows), any_metric(rng)
    require(well_apart(x[:, 0], 0))
    require_fair_rounds(x, k, metric, LESSON_ROUNDS)
    return _with_seeds(rng, x, k, metric, count, unused_label)


def _repeated_seed(rng: Rng) -> Arguments:
    x, k, metric, (first, second) = _small(rng, 7, 2, 2)
    return x, k, metric, [first, second, first]


def _worse_than_chance(rng: Rng) -> Arguments:
    arguments = _small(rng, 5, 2, 1)
    require(_right(*arguments)[-1] < -0.01)
    return arguments


def _grid(rng: Rng) -> Arguments:
    x, k = whole_table(rng, between(rng, 20, 30), 3, 2), between(rng, 2, 3)
    require_fair_rounds(x, k, "absolute", LESSON_ROUNDS, ties=True)
    return _with_seeds(rng, x, k, "absolute", 1)


def _with_gain(gain: Function) -> Function:
    def compare(*arguments: Any) -> Arguments:
        single, random, sliced, method = np.array(_right(*arguments)[:4])
        return single, random, sliced, method, gain(single, random, sliced, method)

    return compare


def _with_single(single: Function) -> Function:
    return lambda x, *options: (single(x), *_right(x, *options)[1:])


def _method_by_nearest_center(x: Floats, k: int, metric: str, seeds: list[int]) -> Arguments:
    single, random, sliced, _method, _gain = _right(x, k, metric, seeds)
    method = to_nearest_center(x, clustering.partition(x, k, metric, LESSON_ROUNDS), metric)
    return single, random, sliced, method, (random - method) / random


def _with_random(combine: Function) -> Function:
    """`combine` makes one number of the random assignments' distances."""

    def compare(x: Floats, k: int, metric: str, seeds: list[int]) -> Arguments:
        single, _random, sliced, method, _gain = _right(x, k, metric, seeds[:1])
        draws = [
            clustering.within_cluster_distance(x, random_assignment(len(x), k, s), metric) for s in seeds
        ]
        random = combine(np.array(draws))
        return single, random, sliced, method, (random - method) / random

    return compare


compare_with_baselines = Exercise(
    clustering.compare_with_baselines,
    points=10,
    task=_(
        "Return `(single, random, sliced, method, gain)` for the n×d table `x`. The first four are values of "
        "`within_cluster_distance` under `metric`: with all rows in one cluster; with `random_assignment` "
        "into `k` clusters, as the mean over `seeds`; with `slice_assignment` of column 0 into `k` slices; "
        "and with `partition` into `k` clusters after 2 rounds. `gain` is (random − method) / random."
    ),
    compare=parts(single=Close(), random=Close(), sliced=Close(), method=Close(), gain=Close()),
    lesson=lambda: [
        LessonCase(
            (x, datasets.CLUSTER_COUNT, metric, list(datasets.ASSIGNMENT_SEEDS)),
            golden.values(f"clustering.compare_with_baselines.{name}"),
        )
        for name, (x, metric) in datasets.similarities().items()
    ],
    examples=[
        (floats([[1, 8], [9, 0], [4, 9], [0, 2], [3, 8], [6, 2], [5, 5]]), 2, "absolute", [1, 2, 5]),
        (floats([[1, 8], [5, 6], [3, 6], [4, 3], [0, 1], [2, 5], [9, 1]]), 2, "squared", [1, 2, 5]),
        Edge(cases.ONE_CLUSTER, (floats([[0], [9], [3]]), 1, "squared", [4])),
    ],
    cases=[
        *for_each_metric(_unsettled, count=2, fewest=3, most=3),
        partial(_unsettled, metric="squared", count=1, fewest=5, most=6, scale=0.1),
        lambda rng: _small(rng, between(rng, 8, 20), 2, between(rng, 6, 7)),
        Edge(cases.ONE_CLUSTER, lambda rng: _small(rng, between(rng, 4, 9), 1, 1)),
        Edge(_("a random assignment that leaves a label unused"), lambda rng: _small(rng, 5, 3, 1, True)),
        Edge(cases.TIES, _grid),
        Edge(_("a seed that occurs twice"), _repeated_seed),
        Edge(_("a method that does worse than random assignment"), _worse_than_chance),
    ],
    draws=4,
    time_limit=120,
    mistakes=[
        *slips.distance_mistakes(_right),
        *slips.center_mistakes(_right),
        Mistake(
            "ignores-metric",
            altered(
                _right, partition=lambda x, k, metric, rounds: clustering.partition(x, k, "squared", rounds)
            ),
            slips.IGNORES_METRIC,
        ),
        Mistake(
            "ignores-metric",
            altered(
                _right, within_cluster_distance=slips.always("squared", clustering.within_cluster_distance)
            ),
            slips.IGNORES_METRIC,
        ),
        *spellings(
            "nearest-center",
            NEAREST_CENTER,
            _method_by_nearest_center,
            altered(_right, within_cluster_distance=to_nearest_center),
        ),
        *spellings(
            "single-not-measured",
            _("`single` is not the within-cluster distance of all the rows under one label."),
            _with_single(lambda x: x.var(axis=0).sum()),
            _with_single(lambda x: x.shape[1]),
            _with_single(lambda x: 0),
        ),
        *spellings(
            "wrong-number-of-rounds",
            _("`method` is not measured after exactly 2 rounds of correction."),
            *(altered(_right, LESSON_ROUNDS=rounds) for rounds in (0, 1, 3, 10)),
            lambda x, k, metric, seeds: altered(_right, LESSON_ROUNDS=k)(x, k, metric, seeds),
        ),
        *spellings(
            "one-seed-only",
            _("`random` comes from just one of the seeds. It is the mean over all of them."),
            _with_random(lambda draws: draws[0]),
            _with_random(lambda draws: draws[-1]),
            _with_random(np.min),
        ),
        *spellings(
            "seeds-not-averaged",
            _("`random` is not the mean over the seeds. Divide their sum by the number of seeds given."),
            _with_random(np.sum),
            _with_random(np.median),
            _with_random(lambda draws: draws.sum() / len(datasets.ASSIGNMENT_SEEDS)),
        ),
        Mistake(
            "ignores-seeds",
            lambda x, k, metric, seeds: _right(x, k, metric, range(len(seeds))),
            _("The random assignments use the seeds 0, 1, 2 and so on, in place of those in `seeds`."),
        ),
        Mistake(
            "slices-other-column",
            altered(_right, slice_assignment=lambda x, column, k: slice_assignment(x, 1, k)),
            _("`sliced` comes from column 1. The first column is column 0."),
        ),
        *spellings(
            "gain-over-other-baseline",
            _(
                "`gain` is measured against the wrong baseline. It compares the method with random assignment."
            ),
            _with_gain(lambda single, random, sliced, method: (single - method) / single),
            _with_gain(lambda single, random, sliced, method: (sliced - method) / sliced),
        ),
        *spellings(
            "gain-wrong-divisor",
            _("`gain` has the right difference, but it is not divided by `random`."),
            _with_gain(lambda single, random, sliced, method: random - method),
            _with_gain(lambda single, random, sliced, method: (random - method) / method),
            _with_gain(lambda single, random, sliced, method: (random - method) / single),
        ),
        Mistake(
            "missing-parentheses",
            _with_gain(lambda single, random, sliced, method: random - method / random),
            _("In `gain`, only `method` is divided by `random`. Division is done before subtraction."),
        ),
    ],
)
