"""The functions for which SciPy has something."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import pdist

from benchmarks.pca_styles.vectorised import covariance, generator, standardize


def random_directions(k, n_columns, seed):
    r = generator(seed)
    drawn = [[r() + r() + r() - 1.5 for _ in range(n_columns)] for _ in range(k)]
    q, _ = linalg.qr(np.array(drawn).T, mode="economic")
    return q.T  # slip: q.T -> q


def distance_preservation(z, directions):
    before = pdist(z)
    after = pdist(z @ directions.T)
    ratios = after[before >= 1e-9] / before[before >= 1e-9]
    return np.mean(ratios), np.mean(ratios >= 0.9), len(ratios)  # slip: len(ratios) -> len(z)


def scaling_study(train, held_out, scaled, k):
    mean = train.mean(axis=0)
    a, b = standardize(train, held_out) if scaled else (train - mean, held_out - mean)
    values, vectors = linalg.eigh(covariance(a))
    kept = vectors[:, -k:]  # slip: -k: -> :k
    residuals = b - b @ kept @ kept.T
    if not scaled:
        residuals /= train.std(axis=0)
    return values[-k:].sum() / values.sum(), linalg.norm(residuals, axis=1).mean(), (residuals**2).mean(0)
