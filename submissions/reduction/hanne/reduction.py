"""The second half, with a slip in each function."""

import numpy as np


def _distances(x):
    return np.linalg.norm(x[:, None] - x[None], axis=2)


def cross_validated_error(x, folds, k):
    centered = x - x.mean(axis=0)
    axes = np.linalg.svd(centered)[2][:k]
    return np.sum((centered - centered @ axes.T @ axes) ** 2) / len(folds)


def distance_contrast(x):
    return np.std(_distances(x)) / np.mean(_distances(x))


def kl_divergence(p, embedding):
    q = 1 / (1 + _distances(embedding) ** 2)
    q /= q.sum()
    return np.sum(p[p > 0] * np.log(p[p > 0] / q[p > 0]))


def tsne_embedding(x, perplexity, seed):
    u, s, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    return u[:, :2] * s[:2]


def neighbor_preservation(x, embedding, k):
    before, after = _distances(x).argsort()[:, :k], _distances(embedding).argsort()[:, :k]
    return np.mean([np.isin(a, b).mean() for a, b in zip(before, after, strict=True)])
