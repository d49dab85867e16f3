"""The principal components lesson: directions by power iteration, and what a projection loses."""

import math
from collections.abc import Sequence

import numpy as np

from reference.arrays import Floats, Integers, pair_distances
from reference.random_source import generator

NEGLIGIBLE = 1e-9
SHORTEST_RANDOM_DRAW = 1e-6
KEPT_RATIO = 0.9
LESSON_ITERATIONS = 200


def standardize(train: Floats, other: Floats) -> tuple[Floats, Floats]:
    """The n×d `train` and the m×d `other`, both scaled by the column means and deviations of `train`."""
    mean, deviation = train.mean(axis=0), _deviations(train)
    return (train - mean) / deviation, (other - mean) / deviation


def covariance(z: Floats) -> Floats:
    """The d×d covariance of the centered n×d `z`, divided by n."""
    return z.T @ z / len(z)


def power_directions(z: Floats, iterations: int) -> tuple[Floats, Floats]:
    """The r×d unit directions of the centered n×d `z`, and their r variances. r is at most d."""
    matrix = covariance(z)
    n_columns = z.shape[1]
    directions = np.empty((0, n_columns))
    variances = []
    for _ in range(n_columns):
        # One product with this multiplies by the covariance and removes the earlier directions.
        step = matrix - directions.T @ (directions @ matrix)
        vector, length = 1 / np.arange(1.0, n_columns + 1), 0.0
        for _ in range(iterations):
            product = step.dot(vector)
            length = math.sqrt(product.dot(product))
            if length < NEGLIGIBLE:
                break
            previous, vector = vector, product / length
            if vector.tobytes() == previous.tobytes():
                break  # Every further iteration would give these same bits.
        if length < NEGLIGIBLE:
            break
        directions = np.vstack([directions, vector])
        variances.append(length)
    return directions, np.array(variances)


def variance_share(variances: Floats, k: int) -> float:
    """The share of the first `k` of the r `variances` in their sum."""
    return float(np.sum(variances[:k]) / np.sum(variances))


def reconstruct(z: Floats, directions: Floats) -> Floats:
    """The n×d rows of `z`, rebuilt from their projections on the k×d orthonormal `directions`."""
    return z @ directions.T @ directions


def reconstruction_error(z: Floats, directions: Floats) -> float:
    """The mean Euclidean distance between a row of the n×d `z` and its reconstruction."""
    return float(np.linalg.norm(z - reconstruct(z, directions), axis=1).mean())


def random_directions(k: int, n_columns: int, seed: int) -> Floats:
    """k×n_columns orthonormal rows, drawn from one `generator(seed)`."""
    if k > n_columns:
        raise ValueError(f"k is {k}, but {n_columns} columns allow at most {n_columns} orthogonal directions")
    draw = generator(seed)
    directions = np.empty((0, n_columns))
    while len(directions) < k:
        vector = np.array([draw() + draw() + draw() - 1.5 for _ in range(n_columns)])
        for earlier in directions:
            vector = vector - vector.dot(earlier) * earlier
        length = np.linalg.norm(vector)
        if length > SHORTEST_RANDOM_DRAW:
            directions = np.vstack([directions, vector / length])
    return directions


def random_baseline(z: Floats, k: int, seeds: Sequence[int]) -> float:
    """The mean over `seeds` of the error of rebuilding the n×d `z` from `k` random directions."""
    errors = [reconstruction_error(z, random_directions(k, z.shape[1], seed)) for seed in seeds]
    return float(np.mean(errors))


def distance_preservation(z: Floats, directions: Floats) -> tuple[float, float, int]:
    """`(mean_ratio, kept_fraction, pair_count)` of the n×d `z` projected on the k×d `directions`."""
    original, projected = pair_distances(z), pair_distances(z @ directions.T)
    apart = original >= NEGLIGIBLE
    ratios = projected[apart] / original[apart]
    return float(ratios.mean()), float(np.mean(ratios >= KEPT_RATIO)), len(ratios)


def top_loadings(direction: Floats, count: int) -> Integers:
    """The indexes of the `count` largest of the d absolute weights in `direction`, largest first."""
    return np.argsort(-np.abs(direction), kind="stable")[:count]


def scaling_study(train: Floats, held_out: Floats, scaled: bool, k: int) -> tuple[float, float, Floats]:
    """`(share, error, column_residuals)` of `k` directions of the n×d `train`, on the m×d `held_out`.

    The error and the d residuals are in standard deviations, whether or not the columns are `scaled`.
    """
    if scaled:
        train_z, held_out_z = standardize(train, held_out)
    else:
        mean = train.mean(axis=0)
        train_z, held_out_z = train - mean, held_out - mean
    directions, variances = power_directions(train_z, LESSON_ITERATIONS)
    residuals = held_out_z - reconstruct(held_out_z, directions[:k])
    if not scaled:
        residuals = residuals / _deviations(train)
    error = float(np.linalg.norm(residuals, axis=1).mean())
    return variance_share(variances, k), error, np.mean(residuals**2, axis=0)


def _deviations(table: Floats) -> Floats:
    deviations: Floats = np.maximum(table.std(axis=0), NEGLIGIBLE)
    return deviations
