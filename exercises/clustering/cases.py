"""What the clustering exercises' cases are made of."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from exercises.mistakes import Function
from exercises.tables import Arguments, Rng, between, floats, table
from grader.course import require
from grader.course import translatable as _
from reference import clustering, datasets
from reference.arrays import Floats, Integers

Source = Callable[[Rng], Arguments]

METRICS = ("squared", "absolute")
# Squared distances then pass the numbers that students write for infinity, such as 999999 and 1e9.
LARGE_SCALE = 1e6

DUPLICATES = _("rows that occur more than once")
LARGE_VALUES = _("large values")
ODD_LABELS = _("labels that are negative or have gaps")
ONE_CLUSTER = _("a single cluster")
ONE_COLUMN = _("a table with one column")
TIES = _("equal distances, where the tie rule decides")


def for_each_metric(source: Function, **options: Any) -> list[Source]:
    return [partial(source, metric=metric, **options) for metric in METRICS]


def catching(source: Source, right: Function, wrong: Function) -> Source:
    """Only those cases of `source` that tell `wrong` from `right`: few do when the answer is an index."""

    def draw(rng: Rng) -> Arguments:
        arguments = source(rng)
        require(not np.array_equal(right(*arguments), wrong(*arguments)))
        return arguments

    return draw


def any_metric(rng: Rng) -> str:
    return METRICS[rng.integers(2)]


def any_table(rng: Rng, rows: int | None = None, scale: float = 1.0) -> Floats:
    return table(rng, rows or between(rng, 8, 30), between(rng, 2, 8), scale)


def skewed_table(rng: Rng, rows: int, columns: int, scale: float = 1.0) -> Floats:
    """One lopsided cloud: its mean is far from its median, and its clusters take several rounds to settle."""
    values = rng.gamma(2, size=(rows, columns)) * rng.uniform(1, 2, columns) * rng.choice([-1, 1], columns)
    return floats(np.round(scale * (values + rng.uniform(-5, 5, columns)), 4))


def with_duplicates(rng: Rng, x: Floats) -> Floats:
    return rng.permutation(np.vstack([x, x[rng.integers(len(x), size=len(x) // 2 + 1)]]))


def labels(*values: int) -> Integers:
    return np.array(values)


def uneven_labels(rng: Rng, k: int) -> Integers:
    """Shuffled labels 0 to k−1 of clusters of two rows or more, one of them strictly largest."""
    sizes = rng.integers(2, 7, k)
    sizes[rng.integers(k)] = sizes.max() + between(rng, 1, 3)
    return rng.permutation(np.repeat(np.arange(k), sizes))


def renamed(rng: Rng, plain: Integers, negative: bool) -> Integers:
    """With gaps between the names. If `negative`, the largest cluster is -1, which some take for noise."""
    sizes = np.bincount(plain)
    names = rng.choice(np.arange(len(sizes), 400), len(sizes), replace=False)
    if negative:
        names = rng.permutation((names + 1) * (-1) ** np.arange(len(names)))
        names[sizes.argmax()] = -1
    return names[plain]


@cache
def lesson_partition(similarity: str) -> Integers:
    x, metric = datasets.similarities()[similarity]
    return clustering.partition(x, datasets.CLUSTER_COUNT, metric, clustering.LESSON_ROUNDS)
