"""Two partitions that learn nothing: chance, and slices of one column."""

import random
from functools import partial
from typing import Any

import numpy as np

from exercises.clustering.cases import ONE_CLUSTER, Arguments, any_table, catching
from exercises.clustering.fairness import require_fair_slices
from exercises.clustering.slips import Function, altered, spellings
from exercises.tables import Rng, between, floats, seed, well_apart, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake, exact, require
from grader.course import translatable as _
from reference import clustering, datasets
from reference.arrays import Floats
from reference.random_source import generator


def _labelling(label: Function) -> Function:
    """`label` gets the generator's first n numbers, and k."""

    def assign(n: int, k: int, seed: int) -> Any:
        draw = generator(seed)
        return label(np.array([draw() for _ in range(n)]), k).astype(int)

    return assign


def _drawing_from(source: Function) -> Function:
    return altered(clustering.random_assignment, generator=source)


def _python_integers(n: int, k: int, seed: int) -> list[int]:
    source = random.Random(seed)
    return [source.randrange(k) for _ in range(n)]


random_assignment = Exercise(
    clustering.random_assignment,
    points=5,
    task=_(
        "Return `n` labels from 0 to k−1. Make one `r = generator(seed)`; each label in turn is the whole "
        "part of r()·k. Some labels may go unused."
    ),
    compare=exact(),
    lesson=lambda: [
        LessonCase((datasets.SPLIT_SIZES[0], datasets.CLUSTER_COUNT, datasets.ASSIGNMENT_SEEDS[0]))
    ],
    examples=[(5, 3, 1), (4, 10, 7), Edge(ONE_CLUSTER, (3, 1, 2))],
    cases=[
        lambda rng: (between(rng, 10, 40), between(rng, 2, 3), seed(rng)),
        lambda rng: (between(rng, 20, 40), between(rng, 5, 12), seed(rng)),
        Edge(ONE_CLUSTER, lambda rng: (between(rng, 2, 9), 1, seed(rng))),
        Edge(_("fewer rows than clusters"), lambda rng: (between(rng, 1, 4), between(rng, 5, 20), seed(rng))),
        Edge(_("a seed of 0"), lambda rng: (between(rng, 10, 20), between(rng, 3, 6), 0)),
    ],
    mistakes=[
        Mistake(
            "restarts-generator",
            _drawing_from(lambda seed: lambda: generator(seed)()),
            _(
                "Every label comes from the generator's first number. Make the generator once, outside the loop."
            ),
        ),
        Mistake(
            "generator-for-each-row",
            lambda n, k, seed: [int(generator(seed + row)() * k) for row in range(n)],
            _("Each row gets a generator of its own. All labels must come from one `generator(seed)`."),
        ),
        *spellings(
            "rounds-label",
            _("The label is rounded to the nearest whole number. The lesson drops the fraction of r()·k."),
            _labelling(lambda r, k: np.round(r * k)),
            _labelling(lambda r, k: np.round(r * (k - 1))),
        ),
        *spellings(
            "wrong-label-count",
            _(
                "The random number is multiplied by k−1 or k+1. It is always below 1, so k gives labels 0 to k−1."
            ),
            _labelling(lambda r, k: r * (k - 1)),
            _labelling(lambda r, k: r * (k + 1)),
        ),
        Mistake(
            "keeps-fraction",
            lambda n, k, seed: k * np.fromiter(iter(generator(seed), None), float, n),
            _("The labels are r()·k itself. Only its whole part is the label."),
        ),
        Mistake(
            "truncates-first",
            _labelling(lambda r, k: r.astype(int) * k),
            _("Every label is 0. Multiply by k before you drop the fraction."),
            credit=0.25,
        ),
        Mistake(
            "takes-remainder",
            _labelling(lambda r, k: r * len(r) % k),
            _("The label is a remainder of r()·n. It must be the whole part of r()·k."),
        ),
        Mistake(
            "ignores-seed",
            _drawing_from(lambda seed: generator(datasets.SUBSCRIBER_SEED)),
            _("The generator always starts from the lesson's seed, whatever `seed` says."),
            credit=0.25,
        ),
        Mistake(
            "skips-first-number",
            lambda n, k, seed: clustering.random_assignment(n + 1, k, seed)[1:],
            _("The generator's first number is thrown away, so every label comes one place early."),
        ),
        *spellings(
            "other-random-source",
            _(
                "The labels come from NumPy's or Python's random numbers. Only `generator(seed)` gives the lesson's."
            ),
            lambda n, k, seed: np.random.default_rng(seed).integers(k, size=n),
            lambda n, k, seed: np.random.RandomState(seed).randint(k, size=n),
            _python_integers,
            _drawing_from(lambda seed: np.random.default_rng(seed).random),
            _drawing_from(lambda seed: random.Random(seed).random),
            credit=0.25,
        ),
    ],
)


def _slices(rng: Rng, fewest: int, most: int, leftover: int | None = None) -> Arguments:
    k = between(rng, fewest, most)
    n = k * between(rng, 2, 4) + (between(rng, 1, k - 1) if leftover is None else leftover)
    require_fair_slices(n, k)
    x = any_table(rng, n, scale=rng.choice([0.1, 1, 100]))
    column = between(rng, 0, x.shape[1] - 1)
    require(well_apart(x[:, column], 0))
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
            _sorting(lambda x, column: np.lexsort((*x.T[::-1], x[:, column]))),
            _ties_reversed,
        ),
    ],
)
