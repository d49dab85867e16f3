"""The clustering lesson: three definitions of similarity, and a partition read against its baselines.

`metric` is "squared" or "absolute". Ties go to the lowest row index or the earliest cluster, as
NumPy's argmin and argmax do.
"""

from collections.abc import Sequence

import numpy as np

from reference.arrays import Floats, Integers
from reference.random_source import generator

LESSON_ROUNDS = 2


def standard_scores(x: Floats) -> Floats:
    """The n×d `x` with each column at mean 0 and population standard deviation 1."""
    scores: Floats = (x - x.mean(axis=0)) / x.std(axis=0)
    return scores


def rank_percentiles(x: Floats) -> Floats:
    """The n×d zero-based ranks within each column of `x`, over n−1. Equal values share their mean rank."""
    ranks = np.empty(x.shape)
    for index, column in enumerate(x.T):
        ordered = np.sort(column)
        first = np.searchsorted(ordered, column, side="left")
        last = np.searchsorted(ordered, column, side="right") - 1
        ranks[:, index] = (first + last) / 2
    return ranks / (len(x) - 1)


def nearest_neighbor(x: Floats, index: int, metric: str) -> int:
    """The index of the row of the n×d `x` that is nearest to row `index`, itself aside."""
    distances = distances_to(x, x[index], metric)
    distances[index] = np.inf
    return int(distances.argmin())


def cluster_center(x: Floats, metric: str) -> Floats:
    """The d coordinates that minimize the total distance to the rows of the n×d `x`."""
    center: Floats = x.mean(axis=0) if _is_squared(metric) else np.median(x, axis=0)
    return center


def within_cluster_distance(x: Floats, labels: Integers, metric: str) -> float:
    """The mean distance from a row of the n×d `x` to the center of its cluster among the n `labels`."""
    clusters = (x[labels == label] for label in np.unique(labels))
    totals = [distances_to(rows, cluster_center(rows, metric), metric).sum() for rows in clusters]
    return float(np.sum(totals) / len(x))


def random_assignment(n: int, k: int, seed: int) -> Integers:
    """`n` labels below `k`, drawn from one `generator(seed)`."""
    draw = generator(seed)
    return np.array([int(draw() * k) for _ in range(n)], dtype=np.intp)


def slice_assignment(x: Floats, column: int, k: int) -> Integers:
    """n labels that cut the rows of the n×d `x`, sorted on `column`, into `k` even slices."""
    labels = np.empty(len(x), dtype=np.intp)
    labels[np.argsort(x[:, column], kind="stable")] = np.arange(len(x)) * k // len(x)
    return labels


def farthest_point_seeds(x: Floats, k: int, metric: str) -> Integers:
    """`k` row indexes of the n×d `x`: the most central row, then each time the farthest from those chosen."""
    chosen = [distances_to(x, cluster_center(x, metric), metric).argmin()]
    to_nearest_chosen = np.full(len(x), np.inf)
    while len(chosen) < k:
        to_nearest_chosen = np.minimum(to_nearest_chosen, distances_to(x, x[chosen[-1]], metric))
        chosen.append(to_nearest_chosen.argmax())
    return np.array(chosen)


def partition(x: Floats, k: int, metric: str, rounds: int) -> Integers:
    """n labels for the n×d `x`: assigned to the farthest-point seeds, then corrected `rounds` times."""
    labels = nearest_center(x, x[farthest_point_seeds(x, k, metric)], metric)
    for _ in range(rounds):
        centers = np.array([cluster_center(x[labels == label], metric) for label in range(k)])
        labels = nearest_center(x, centers, metric)
    return labels


def compare_with_baselines(
    x: Floats, k: int, metric: str, seeds: Sequence[int]
) -> tuple[float, float, float, float, float]:
    """`(single, random, sliced, method, gain)`: four within-cluster distances of the n×d `x`, and a share."""
    n = len(x)
    single = within_cluster_distance(x, np.zeros(n, dtype=np.intp), metric)
    draws = [within_cluster_distance(x, random_assignment(n, k, seed), metric) for seed in seeds]
    random = float(np.mean(draws))
    sliced = within_cluster_distance(x, slice_assignment(x, 0, k), metric)
    method = within_cluster_distance(x, partition(x, k, metric, LESSON_ROUNDS), metric)
    return single, random, sliced, method, (random - method) / random


def disagreement(a: Integers, b: Integers) -> float:
    """The fraction of unordered pairs that one of two labellings of n points joins and the other parts."""
    n = len(a)
    # The n×n comparison counts each pair twice, and its diagonal always agrees.
    return int(np.count_nonzero(np.equal.outer(a, a) != np.equal.outer(b, b))) / (n * (n - 1))


def largest_cluster(x: Floats, labels: Integers) -> tuple[int, Floats]:
    """The size and the d column means of the largest cluster of the n×d `x`."""
    names, sizes = np.unique(labels, return_counts=True)
    rows = x[labels == names[sizes.argmax()]]
    return len(rows), rows.mean(axis=0)


def distances_to(x: Floats, point: Floats, metric: str) -> Floats:
    """The n distances from the rows of the n×d `x` to `point`."""
    differences = x - point
    terms = differences * differences if _is_squared(metric) else np.abs(differences)
    distances: Floats = terms.sum(axis=1, dtype=np.float64)
    return distances


def nearest_center(x: Floats, centers: Floats, metric: str) -> Integers:
    """For each row of the n×d `x`, the index of its nearest among the k×d `centers`."""
    labels: Integers = np.argmin([distances_to(x, center, metric) for center in centers], axis=0)
    return labels


def _is_squared(metric: str) -> bool:
    if metric not in ("squared", "absolute"):
        raise ValueError(f'metric is {metric!r}, but must be "squared" or "absolute"')
    return metric == "squared"
