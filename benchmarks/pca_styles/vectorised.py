"""Whole-array NumPy, with a solver where the task allows one."""

import numpy as np


def generator(seed):
    state = int(seed)
    for shift, multiplier in ((16, 2246822507), (13, 3266489909), (16, 1)):
        state = (state ^ (state >> shift)) * multiplier % 2**32

    def next_number():
        nonlocal state
        state = (1664525 * state + 1013904223) % 2**32
        return state / 2**32

    return next_number


def standardize(train, other):
    mean = np.mean(train, axis=0)
    std = np.maximum(np.std(train, axis=0), 1e-9)  # mistake: axis=0 -> axis=0, ddof=1
    return (train - mean) / std, (other - mean) / std  # slip: other - -> other +


def covariance(z):
    n = z.shape[0]  # slip: 0 -> 1
    return np.einsum("ij,ik->jk", z, z) / n  # mistake: / n -> / (n - 1)


def power_directions(z, iterations):
    cov = covariance(z)
    d = z.shape[1]
    directions, variances = np.empty((0, d)), np.empty(0)
    for _ in range(d):
        v = 1 / np.arange(1, d + 1)
        for _ in range(iterations):  # mistake: iterations -> iterations + 1
            v = cov @ v
            v = v - directions.T @ (directions @ v)  # slip: v - -> v +
            norm = np.sqrt(v @ v)
            if norm < 1e-9:
                return directions, variances
            v = v / norm
        directions = np.vstack([directions, v])
        variances = np.append(variances, norm)
    return directions, variances


def variance_share(variances, k):
    return np.sum(variances[:k]) / np.sum(variances)  # slip: :k -> k:


def reconstruct(z, directions):
    projector = directions.T @ directions
    return z @ projector  # slip: @ -> *


def reconstruction_error(z, directions):
    residuals = z - reconstruct(z, directions)
    return np.mean(np.sqrt(np.sum(residuals**2, axis=1)))  # mistake: axis=1 -> axis=0


def random_directions(k, n_columns, seed):
    r = generator(seed)
    basis = np.empty((0, n_columns))
    while basis.shape[0] < k:  # slip: [0] -> [1]
        v = np.array([r() + r() + r() - 1.5 for _ in range(n_columns)])  # slip: 1.5 -> 0.5
        v -= basis.T @ (basis @ v)
        if np.linalg.norm(v) > 1e-6:  # endless: > -> <
            basis = np.vstack([basis, v / np.linalg.norm(v)])
    return basis


def random_baseline(z, k, seeds):
    d = z.shape[1]
    errors = np.array([reconstruction_error(z, random_directions(k, d, seed)) for seed in seeds])
    return errors.mean()  # slip: mean -> sum


def distance_preservation(z, directions):
    projected = z @ directions.T
    upper = np.triu_indices(len(z), k=1)
    before = np.linalg.norm(z[:, None] - z[None, :], axis=2)[upper]
    after = np.linalg.norm(projected[:, None] - projected[None, :], axis=2)[upper]
    keep = before >= 1e-9
    ratios = after[keep] / before[keep]
    return ratios.mean(), np.mean(ratios >= 0.9), len(ratios)  # slip: >= -> <=


def top_loadings(direction, count):
    return np.argsort(-np.abs(direction))[:count]  # mistake: np.abs(direction) -> direction


def scaling_study(train, held_out, scaled, k):
    mean, std = train.mean(axis=0), train.std(axis=0)
    unit = std if scaled else np.ones_like(std)
    a, b = (train - mean) / unit, (held_out - mean) / unit
    values, vectors = np.linalg.eigh(a.T @ a / len(a))
    top = vectors[:, ::-1][:, :k]  # slip: ::-1 -> ::1
    residuals = (b - b @ top @ top.T) * unit / std
    share = values[::-1][:k].sum() / values.sum()
    return share, np.linalg.norm(residuals, axis=1).mean(), np.mean(residuals**2, axis=0)  # slip: **2 -> *2
