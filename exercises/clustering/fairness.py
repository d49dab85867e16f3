"""Rejects inputs on which rounding could decide what is nearest, farthest or in which slice.

Ordinary cases hold no ties. With `ties`, the table is small whole numbers, and a tie may stand where the
arithmetic is exact: between rows, or against a median. A tie against a mean never may, since formulas for
the mean differ in the last digit.
"""

import numpy as np

from grader.course import require
from reference.arrays import Floats, Integers
from reference.clustering import cluster_center, distances_to, farthest_point_seeds

RELATIVE_GAP = 1e-6


def require_clear_minimum(distances: Floats) -> None:
    """Along the first axis."""
    if len(distances) > 1:
        least, runner_up = np.sort(distances, axis=0)[:2]
        require((runner_up - least > RELATIVE_GAP * np.abs(distances).max()).all())


def require_fair_seeds(x: Floats, k: int, metric: str, ties: bool = False) -> Integers:
    """Returns the seeds."""
    require(k <= len(set(map(tuple, x.tolist()))))
    if not ties or metric == "squared":
        require_clear_minimum(distances_to(x, cluster_center(x, metric), metric))
    seeds = farthest_point_seeds(x, k, metric)
    if not ties:
        for to_nearest_seed in np.minimum.accumulate(_to_each(x, x[seeds], metric))[:-1]:
            require_clear_minimum(-to_nearest_seed)
    return seeds


def require_fair_rounds(x: Floats, k: int, metric: str, rounds: int, ties: bool = False) -> list[Integers]:
    """Returns the labels after 0 to `rounds` rounds."""
    centers, history = x[require_fair_seeds(x, k, metric, ties)], []
    for _ in range(rounds + 1):
        distances = _to_each(x, centers, metric)
        # scikit-learn's k-means subtracts the mean first, which spoils even its first assignment's ties.
        if not ties or (metric == "squared" and rounds > 0):
            require_clear_minimum(distances)
        labels = distances.argmin(axis=0)
        require(np.bincount(labels, minlength=k).all())
        history.append(labels)
        centers = np.array([cluster_center(x[labels == label], metric) for label in range(k)])
    return history


def require_fair_slices(n: int, k: int) -> None:
    """The slices must not depend on whether p·k/n is worked out in whole numbers or in floats."""
    p = np.arange(n)
    require(
        all(
            (np.floor(way) == p * k // n).all() for way in (p / n * k, p * (k / n), p / (n / k), p // (n / k))
        )
    )


def _to_each(x: Floats, centers: Floats, metric: str) -> Floats:
    return np.array([distances_to(x, center, metric) for center in centers])
