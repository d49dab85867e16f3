"""Reading partitions: how far two of them differ, and who is in the largest cluster."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from exercises.clustering import cases
from exercises.clustering.cases import any_table, labels, lesson_partition, renamed, uneven_labels
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, exact, parts, require
from grader.course import translatable as _
from reference import clustering, datasets, golden
from reference.arrays import Floats, Integers


def _two_labellings(rng: Rng, first: int, second: int) -> Arguments:
    a = uneven_labels(rng, first)
    b = rng.integers(second, size=len(a))
    require(len(set(b)) == second and clustering.disagreement(a, b) not in (0, 0.5))
    return a, b


def _odd_labellings(rng: Rng, negative: bool) -> Arguments:
    a, b = _two_labellings(rng, between(rng, 2, 5), between(rng, 2, 5))
    return renamed(rng, a, negative), renamed(rng, b, negative)


def _counting(fraction: Function) -> Function:
    """`fraction` gets n, and the unordered pairs that are together only in `a`, only in `b`, and in both."""

    def count(a: Integers, b: Integers) -> Any:
        in_a, in_b = (np.triu(np.equal.outer(side, side), 1) for side in (a, b))
        return fraction(len(a), (in_a & ~in_b).sum(), (in_b & ~in_a).sum(), (in_a & in_b).sum())

    return count


def _scaled(factor: Function) -> Function:
    return lambda a, b: clustering.disagreement(a, b) * factor(len(a))


def _among(points: slice) -> Function:
    """Only the pairs within `points` are counted, but the total is still that of all pairs."""
    count = _counting(lambda n, only_a, only_b, both: only_a + only_b)
    return lambda a, b: 2 * count(a[points], b[points]) / (len(a) * (len(a) - 1))


disagreement = Exercise(
    clustering.disagreement,
    points=8,
    task=_(
        "`a` and `b` each give a label to the same n points, and n is at least 2. Return the fraction of the "
        "n(n−1)/2 unordered pairs of points that one labelling puts in the same cluster and the other in "
        "different clusters. Labels are any integers, and what a cluster is called does not matter."
    ),
    lesson=lambda: [
        LessonCase(
            (lesson_partition(first), lesson_partition(second)),
            golden.value(f"clustering.disagreement.{first}_vs_{second}"),
        )
        for first, second in combinations(datasets.similarities(), 2)
    ],
    examples=[
        (labels(0, 0, 1), labels(1, 0, 0)),
        (labels(0, 0, 0, 1, 1), labels(2, 2, 0, 0, 1)),
        Edge(cases.ODD_LABELS, (labels(-1, 7, 7, -1), labels(3, 3, 3, -2))),
    ],
    cases=[
        lambda rng: _two_labellings(rng, 2, between(rng, 2, 3)),
        lambda rng: _two_labellings(rng, between(rng, 2, 4), between(rng, 5, 6)),
        lambda rng: _two_labellings(rng, between(rng, 5, 7), between(rng, 2, 4)),
        lambda rng: (rng.permutation(40) % between(rng, 12, 15), rng.permutation(40) % between(rng, 12, 15)),
        Edge(cases.ODD_LABELS, partial(_odd_labellings, negative=True)),
        Edge(cases.ODD_LABELS, partial(_odd_labellings, negative=False)),
        Edge(_("the same clusters under other names"), lambda rng: (a := uneven_labels(rng, 3), (a + 1) % 3)),
        Edge(cases.ONE_CLUSTER, lambda rng: _two_labellings(rng, 1, 2)),
        Edge(
            _("a cluster of one row"),
            lambda rng: (rng.permutation(n := between(rng, 2, 6)), np.arange(n) // 2),
        ),
    ],
    time_limit=20,
    mistakes=[
        Mistake(
            "compares-labels",
            lambda a, b: np.mean(a != b),
            _(
                "You count the points whose labels differ. Cluster names mean nothing: compare pairs of points."
            ),
            credit=0.25,
        ),
        Mistake(
            "counts-agreement",
            lambda a, b: 1 - clustering.disagreement(a, b),
            _(
                "This is the fraction of pairs on which the labellings agree, the Rand index. The rest is asked."
            ),
        ),
        *spellings(
            "ordered-pairs",
            _(
                "The count and the total do not match: one takes each pair once, and the other takes it twice."
            ),
            _scaled(lambda n: 2),
            _scaled(lambda n: 0.5),
        ),
        *spellings(
            "pairs-with-itself",
            _("Your total of pairs includes each point paired with itself. There are n(n−1)/2 pairs."),
            _scaled(lambda n: (n - 1) / n),
            _scaled(lambda n: (n - 1) / n / 2),
            _scaled(lambda n: (n - 1) / (n + 1)),
        ),
        *spellings(
            "not-divided-by-pairs",
            _("The right pairs are counted, but the count is not divided by the number of pairs."),
            _scaled(lambda n: n * (n - 1) / 2),
            _scaled(lambda n: (n - 1) / 2),
            _counting(lambda n, only_a, only_b, both: (only_a + only_b) / (only_a + only_b + both)),
        ),
        *spellings(
            "missing-parentheses",
            _(
                "The count is divided by n and then multiplied by n−1. Put the number of pairs in parentheses."
            ),
            _scaled(lambda n: (n - 1) ** 2),
            _scaled(lambda n: (n - 1) ** 2 / 2),
            _scaled(lambda n: (n - 1) ** 2 / 4),
        ),
        *spellings(
            "one-direction-only",
            _(
                "You count the pairs that one labelling joins and the other parts, but not the other way round."
            ),
            _counting(lambda n, only_a, only_b, both: 2 * only_a / (n * (n - 1))),
            _counting(lambda n, only_a, only_b, both: 2 * only_b / (n * (n - 1))),
        ),
        *spellings(
            "skips-pairs",
            _("Some pairs are never looked at. Check where your loops start and end."),
            _among(slice(1, None)),
            _among(slice(-1)),
            lambda a, b: (
                2 * np.triu((a[:, None] == a) != (b[:, None] == b), 2).sum() / (len(a) * (len(a) - 1))
            ),
        ),
        Mistake(
            "adjacent-pairs-only",
            lambda a, b: np.mean((np.diff(a) == 0) != (np.diff(b) == 0)),
            _("Each point is paired only with the next one. Every pair of points counts."),
            credit=0.25,
        ),
    ],
    draws=6,
)


def _labelled(rng: Rng, fewest: int, most: int, largest: int | None = None) -> Arguments:
    k = between(rng, fewest, most)
    plain = uneven_labels(rng, k)
    if largest is not None:
        plain = (plain - np.bincount(plain).argmax() + largest) % k
    return any_table(rng, len(plain), scale=rng.choice([0.1, 1, 100])), plain


def _oddly_labelled(rng: Rng, negative: bool) -> Arguments:
    x, plain = _labelled(rng, 3, 5)
    return x, renamed(rng, plain, negative)


def _of_cluster(choose: Function) -> Function:
    """`choose` gets the sorted labels and their sizes, and gives a label."""

    def profile(x: Floats, labels: Integers) -> Arguments:
        names, sizes = np.unique(labels, return_counts=True)
        rows = x[labels == choose(names, sizes)]
        return len(rows), rows.mean(axis=0)

    return profile


def _size_by_count(x: Floats, labels: Integers) -> Arguments:
    sizes = np.unique(labels, return_counts=True)[1]
    return sizes.max(), x[labels == sizes.argmax()].mean(axis=0)


def _describing(describe: Function) -> Function:
    """`describe` gets the largest cluster's rows, its label and the whole table."""

    def profile(x: Floats, labels: Integers) -> Any:
        label = max(set(labels), key=labels.tolist().count)
        return describe(x[labels == label], label, x)

    return profile


largest_cluster = Exercise(
    clustering.largest_cluster,
    points=6,
    task=_(
        "Return `(size, column_means)` for the cluster with the most rows: their number, and the d column "
        "means of those rows of the n×d table `x`. `labels` gives each row's cluster, as any integers. One "
        "cluster is strictly the largest."
    ),
    compare=parts(size=exact(), column_means=Close()),
    # One of the lesson's three is enough: written as in the lesson, each call takes n³ steps.
    lesson=lambda: [
        LessonCase(
            (datasets.clustering_split().train, lesson_partition("standard")),
            golden.values("clustering.largest_cluster.standard"),
        )
    ],
    examples=[
        (floats([[9, 9], [1, 0], [2, 9], [7, 5], [6, 3]]), labels(0, 1, 1, 2, 1)),
        (floats([[1, 4, 0], [8, 0, 5], [3, 6, -2]]), labels(0, 1, 0)),
        Edge(cases.ODD_LABELS, (floats([[5], [1], [3]]), labels(4, -1, -1))),
    ],
    cases=[
        partial(_labelled, fewest=2, most=3, largest=0),
        partial(_labelled, fewest=5, most=7, largest=-1),
        partial(_labelled, fewest=3, most=6, largest=1),
        Edge(cases.ODD_LABELS, partial(_oddly_labelled, negative=True)),
        Edge(cases.ODD_LABELS, partial(_oddly_labelled, negative=False)),
        Edge(cases.ONE_CLUSTER, partial(_labelled, fewest=1, most=1)),
        Edge(cases.ONE_COLUMN, lambda rng: (table(rng, len(plain := uneven_labels(rng, 3)), 1), plain)),
    ],
    time_limit=60,
    plot=lambda: Plot(
        kind="bars",
        title=_("The column means of the lesson's largest cluster"),
        names=datasets.CLUSTERING_COLUMNS,
        pick=(1,),
    ),
    mistakes=[
        Mistake(
            "smallest-cluster",
            _of_cluster(lambda names, sizes: names[sizes.argmin()]),
            _("This is the smallest cluster. Is a sort or a comparison the wrong way round?"),
        ),
        *spellings(
            "chooses-by-label",
            _(
                "You take the cluster with the highest or lowest label. It must be the one with the most rows."
            ),
            _of_cluster(lambda names, sizes: names[-1]),
            _of_cluster(lambda names, sizes: names[0]),
            credit=0.25,
        ),
        Mistake(
            "label-for-size",
            _describing(lambda rows, label, x: (label, rows.mean(axis=0))),
            _("The first part is the cluster's label. Its number of rows is asked."),
        ),
        Mistake(
            "counts-all-rows",
            _describing(lambda rows, label, x: (len(x), rows.mean(axis=0))),
            _("`size` is the number of all rows. The length of a mask is not the number of its true values."),
        ),
        Mistake(
            "two-columns-only",
            _describing(lambda rows, label, x: (len(rows), rows.mean(axis=0)[:2])),
            _("You give two means, as the lesson prints. One for every column is asked."),
        ),
        Mistake(
            "counts-entries",
            _describing(lambda rows, label, x: (rows.size, rows.mean(axis=0))),
            _("`size` counts every entry of the cluster's rows. The number of rows is asked."),
        ),
        Mistake(
            "median-for-mean",
            _describing(lambda rows, label, x: (len(rows), np.median(rows, axis=0))),
            _("These are the column medians. The means are asked."),
        ),
        Mistake(
            "means-of-all-rows",
            _describing(lambda rows, label, x: (len(rows), x.mean(axis=0))),
            _("The means are taken over the whole table. Only the largest cluster's rows count."),
        ),
        *spellings(
            "not-divided-by-size",
            _("The cluster's column sums are not divided by the cluster's own number of rows."),
            _describing(lambda rows, label, x: (len(rows), rows.sum(axis=0))),
            _describing(lambda rows, label, x: (len(rows), rows.sum(axis=0) / len(x))),
        ),
        *spellings(
            "wrong-axis",
            _("The means are not taken down each column. Check `axis`."),
            _describing(lambda rows, label, x: (len(rows), rows.mean(axis=1))),
            _describing(lambda rows, label, x: (len(rows), rows.mean())),
        ),
        *spellings(
            "assumes-labels-from-zero",
            _("You treat labels as positions counted from 0. Labels can be any integers."),
            _of_cluster(lambda names, sizes: sizes.argmax()),
            _size_by_count,
            lambda x, labels: (
                (sizes := np.bincount(labels)).max(),
                x[labels == sizes.argmax()].mean(axis=0),
            ),
            _of_cluster(lambda names, sizes: names[(sizes * (names >= 0)).argmax()]),
        ),
    ],
    draws=6,
)
