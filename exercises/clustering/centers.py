"""The center that a metric calls for, and the measure of a partition."""

from typing import Any

import numpy as np

from exercises.clustering import cases, slips
from exercises.clustering.cases import any_metric, any_table, for_each_metric, labels
from exercises.clustering.slips import altered
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, table, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake
from grader.course import translatable as _
from reference import clustering, datasets, golden
from reference.arrays import Floats, Integers
from reference.clustering import distances_to


def _median_as(median: Function) -> Function:
    return lambda x, metric: x.mean(axis=0) if metric == "squared" else median(x)


def _cluster(rng: Rng, metric: str, odd: bool) -> Arguments:
    return any_table(rng, 2 * between(rng, 2, 12) + odd, scale=rng.choice([0.1, 1, 100])), metric


cluster_center = Exercise(
    clustering.cluster_center,
    points=6,
    task=_(
        'Return the d coordinates of the center of the rows of the n×d table `x`: the column means for "squared", '
        'and the column medians for "absolute". The median of an even number of values is the mean of the '
        "middle two."
    ),
    lesson=lambda: [LessonCase(tuple(datasets.similarities()[name])) for name in ("raw", "rank")],
    examples=[
        (floats([[1, 9], [8, 2], [3, 1]]), "squared"),
        (floats([[-4, 9], [8, 2], [-3, 1]]), "absolute"),
        (floats([[9, 0], [1, 5], [2, -1], [4, 12]]), "absolute"),
        Edge(_("a table with one row"), (floats([[4, 7]]), "absolute")),
    ],
    cases=[
        *for_each_metric(_cluster, odd=False),
        *for_each_metric(_cluster, odd=True),
        *for_each_metric(lambda rng, metric: (table(rng, size := between(rng, 2, 6), size), metric)),
        *(
            Edge(about, source)
            for about, draw in {
                _("a table with one row"): lambda rng, metric: (any_table(rng, 1), metric),
                cases.ONE_COLUMN: lambda rng, metric: (table(rng, between(rng, 3, 9), 1), metric),
                cases.DUPLICATES: lambda rng, metric: (cases.with_duplicates(rng, any_table(rng, 7)), metric),
            }.items()
            for source in for_each_metric(draw)
        ),
    ],
    mistakes=[
        Mistake("mean-for-median", slips.MEAN, slips.MEAN_FOR_MEDIAN),
        Mistake("median-for-mean", slips.MEDIAN, slips.MEDIAN_FOR_MEAN),
        Mistake(
            "metrics-swapped",
            slips.swapped(clustering.cluster_center),
            _(
                'The two centers have changed places: the mean belongs to "squared", the median to "absolute".'
            ),
        ),
        *spellings(
            "one-middle-value",
            _(
                "With an even number of rows you take one of the two middle values. The median lies halfway between."
            ),
            _median_as(lambda x: np.sort(x, axis=0)[len(x) // 2]),
            _median_as(lambda x: np.sort(x, axis=0)[(len(x) - 1) // 2]),
        ),
        *spellings(
            "wrong-middle-values",
            _(
                "Your median takes the wrong places of the sorted column. Try it by hand on three and four values."
            ),
            _median_as(lambda x: np.sort(x, axis=0)[[len(x) // 2 - 1, len(x) // 2]].mean(0)),
            _median_as(lambda x: np.sort(x, axis=0)[[len(x) // 2, len(x) // 2 + 1 - len(x) % 2]].mean(0)),
        ),
        *spellings(
            "center-of-absolute-values",
            _('You take absolute values first. "absolute" names the distance, whose center is the medians.'),
            _median_as(lambda x: np.abs(x).mean(0)),
            _median_as(lambda x: np.median(np.abs(x), axis=0)),
        ),
        *spellings(
            "columns-not-sorted",
            _(
                "Your median is the middle of a column that is not in order. Each column must be sorted on its own."
            ),
            _median_as(lambda x: (x[len(x) // 2] + x[(len(x) - 1) // 2]) / 2),
            _median_as(lambda x: x[len(x) // 2]),
            _median_as(lambda x: x[x[:, 0].argsort(kind="stable")[[len(x) // 2, (len(x) - 1) // 2]]].mean(0)),
        ),
        Mistake(
            "medoid-for-median",
            _median_as(lambda x: x[np.abs(x[:, None] - x).sum(axis=(1, 2)).argmin()]),
            _('With "absolute" your center is the most central row. The column medians need not form a row.'),
        ),
        Mistake(
            "along-rows",
            lambda x, metric: clustering.cluster_center(x.T, metric),
            _("You get one number for each row. The center has one for each column: check `axis`."),
        ),
        *spellings(
            "whole-table",
            _("One number is taken over the whole table. The center has one for each column: check `axis`."),
            lambda x, metric: clustering.cluster_center(x.ravel(), metric),
            _median_as(np.median),
        ),
    ],
    draws=6,
)


def _labelled(rng: Rng, metric: str, fewest: int = 2, most: int = 7) -> Arguments:
    plain = cases.uneven_labels(rng, between(rng, fewest, most))
    return any_table(rng, len(plain), scale=rng.choice([0.1, 1, 30])), plain, metric


def _oddly_labelled(rng: Rng, metric: str, negative: bool) -> Arguments:
    x, plain, metric = _labelled(rng, metric)
    return x, cases.renamed(rng, plain, negative), metric


def _with_lone_row(rng: Rng, metric: str) -> Arguments:
    x, plain, metric = _labelled(rng, metric, most=4)
    return np.vstack([x, x.max(axis=0)]), np.append(plain, plain.max() + 1), metric


def _combining(combine: Function, names: Function = np.unique) -> Function:
    """`combine` gets each cluster's total distance, their sizes and the whole table."""

    def measure(x: Floats, labels: Integers, metric: str) -> Any:
        clusters = [rows for name in names(labels) if len(rows := x[labels == name])]
        totals = [
            distances_to(rows, clustering.cluster_center(rows, metric), metric).sum() for rows in clusters
        ]
        return combine(np.array(totals), np.array([len(rows) for rows in clusters]), x)

    return measure


def _to_centers(x: Floats, labels: Integers, metric: str) -> Floats:
    centers = (clustering.cluster_center(x[labels == name], metric) for name in np.unique(labels))
    return np.array([distances_to(x, center, metric) for center in centers])


def to_nearest_center(x: Floats, labels: Integers, metric: str) -> float:
    """The mean distance as scikit-learn's inertia has it, whichever cluster a row is in."""
    return float(_to_centers(x, labels, metric).min(axis=0).mean())


NEAREST_CENTER = _(
    "Each row is measured from the nearest center. It must be measured from the center of its own cluster."
)


def _over_n(totals: Floats, sizes: Integers, x: Floats) -> Any:
    return totals.sum() / len(x)


within_cluster_distance = Exercise(
    clustering.within_cluster_distance,
    points=10,
    task=_(
        "Return one number: the sum, over the rows of the n×d table `x`, of the distance under `metric` from "
        "the row to the center of its own cluster (see `cluster_center`), divided by n. `labels` gives each "
        "row's cluster. Labels are any integers: they may be negative, and have gaps."
    ),
    lesson=lambda: [
        LessonCase(
            (x, cases.lesson_partition(name), metric),
            golden.value(f"clustering.compare_with_baselines.{name}.method"),
        )
        for name, (x, metric) in datasets.similarities().items()
    ],
    examples=[
        (floats([[0, 1], [9, 4], [1, 7], [8, 4], [7, 8]]), labels(0, 1, 0, 0, 1), "squared"),
        (floats([[0, 1], [9, 4], [1, 7], [5, 0], [7, 8]]), labels(0, 1, 0, 0, 1), "absolute"),
        Edge(cases.ODD_LABELS, (floats([[0], [10], [2], [16]]), labels(-1, 5, -1, 5), "squared")),
    ],
    cases=[
        *for_each_metric(_labelled, most=3),
        *for_each_metric(_labelled, fewest=5),
        *(Edge(cases.ODD_LABELS, source) for source in for_each_metric(_oddly_labelled, negative=True)),
        Edge(cases.ODD_LABELS, lambda rng: _oddly_labelled(rng, any_metric(rng), negative=False)),
        Edge(cases.ONE_CLUSTER, lambda rng: _labelled(rng, any_metric(rng), 1, 1)),
        Edge(_("a cluster of one row"), lambda rng: _with_lone_row(rng, any_metric(rng))),
        Edge(
            cases.DUPLICATES,
            lambda rng: (
                whole_table(rng, 20, 1, 2),
                rng.permutation(20) % between(rng, 2, 3),
                any_metric(rng),
            ),
        ),
    ],
    time_limit=20,
    mistakes=[
        *slips.distance_mistakes(clustering.within_cluster_distance),
        *slips.center_mistakes(clustering.within_cluster_distance),
        *spellings(
            "takes-square-root",
            _(
                'Your distance is Euclidean. Neither metric takes a square root: "squared" is the sum of squares.'
            ),
            altered(clustering.within_cluster_distance, distances_to=slips.euclidean),
            altered(
                clustering.within_cluster_distance, distances_to=slips.always("squared", slips.euclidean)
            ),
        ),
        Mistake(
            "not-divided",
            _combining(lambda totals, sizes, x: totals.sum()),
            _("This is the total distance. It must be divided by the number of rows."),
        ),
        *spellings(
            "averages-each-cluster",
            _(
                "Each cluster is averaged on its own, so small ones weigh too much. Every row must count equally."
            ),
            _combining(lambda totals, sizes, x: (totals / sizes).mean()),
            _combining(lambda totals, sizes, x: (totals / sizes).sum()),
            _combining(lambda totals, sizes, x: (totals / sizes).sum() / len(x)),
        ),
        Mistake(
            "divides-by-cluster-count",
            _combining(lambda totals, sizes, x: totals.mean()),
            _("The total is divided by the number of clusters. It must be divided by the number of rows."),
        ),
        Mistake(
            "divides-by-n-minus-1",
            _combining(lambda totals, sizes, x: totals.sum() / (len(x) - 1)),
            _("The total is divided by n−1. This lesson divides by n."),
        ),
        Mistake(
            "averages-over-columns",
            _combining(lambda totals, sizes, x: totals.sum() / x.size),
            _("The result is also divided by the number of columns. A distance is a sum over the columns."),
        ),
        *spellings(
            "one-cluster-only",
            _("Only one cluster is counted. Is the total overwritten, or returned, inside the loop?"),
            _combining(lambda totals, sizes, x: totals[-1] / len(x)),
            _combining(lambda totals, sizes, x: totals[0] / len(x)),
        ),
        Mistake(
            "skips-last-cluster",
            _combining(_over_n, names=lambda labels: range(labels.max())),
            _("The cluster with the highest label is left out. `range` stops before its end."),
        ),
        Mistake(
            "repeats-clusters",
            _combining(lambda totals, sizes, x: totals @ sizes / len(x)),
            _("Each cluster is counted once for each of its rows. Loop over the distinct labels."),
        ),
        *spellings(
            "nearest-center",
            NEAREST_CENTER,
            to_nearest_center,
            lambda x, labels, metric: len(x) * to_nearest_center(x, labels, metric),
        ),
        Mistake(
            "assumes-four-clusters",
            _combining(_over_n, names=lambda labels: range(datasets.CLUSTER_COUNT)),
            slips.FOUR_CLUSTERS,
            credit=0,
        ),
        Mistake(
            "one-center-for-all",
            lambda x, labels, metric: clustering.within_cluster_distance(x, 0 * labels, metric),
            _("Every row is measured from the center of the whole table. Each cluster has its own center."),
            credit=0.25,
        ),
        *spellings(
            "assumes-labels-from-zero",
            _("You treat labels as positions counted from 0. Labels can be any integers."),
            _combining(_over_n, names=lambda labels: range(labels.max() + 1)),
            _combining(_over_n, names=lambda labels: range(len(set(labels)))),
            lambda x, labels, metric: _to_centers(x, labels, metric)[labels, np.arange(len(x))].mean(),
        ),
    ],
    draws=6,
)
