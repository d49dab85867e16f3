"""Right by other roads: one-pass formulas, np.linalg.eig, flipped signs, epsilons, lists and tuples."""

import numpy as np


def center(x):
    mean = np.ones(len(x)) @ x / len(x)
    x -= mean
    return [x.tolist(), tuple(mean)]


def sample_covariance(x):
    sums = x[::-1].sum(axis=0)
    return (x.T @ x - np.outer(sums, sums) / len(x)) / (len(x) - 1)


def principal_axes(x):
    values, vectors = np.linalg.eig(sample_covariance(x))
    order = np.argsort(-values)
    return [values[order] + 0j, -vectors[:, order]]


def explained_variance_ratio(eigenvalues):
    return tuple(eigenvalues / (eigenvalues[::-1].sum() + 1e-12))


def components_for(eigenvalues, threshold):
    return 1.0 + np.sum(np.cumsum(eigenvalues) < threshold * eigenvalues.sum())


def project(x, mean, axes):
    return np.linalg.lstsq(axes, (x - mean).T)[0].T


def reconstruct(scores, mean, axes):
    return [tuple(mean + axes @ row) for row in scores]


def anomaly_scores(train, x, k):
    dropped = principal_axes(train)[1][:, k:]
    return list(np.square((x - train.mean(axis=0)) @ dropped).sum(axis=1))


def cross_validated_error(x, folds, k):
    return sum(sum(anomaly_scores(x[folds != f], x[folds == f], k)) for f in set(folds)) / len(x)


def _squared(x):
    gram = x @ x.T
    return np.maximum(gram.diagonal()[:, None] + gram.diagonal() - 2 * gram, 0)


def distance_contrast(x):
    squared = _squared(x)[~np.eye(len(x), dtype=bool)]
    distances = np.sqrt(squared)
    return np.sqrt(np.var(distances)) / (distances.mean() + 1e-12)


def neighbor_probabilities(x, perplexity):
    squared, others = _squared(x), 1 - np.eye(len(x))
    low, high = np.full((len(x), 1), -10.0), np.full((len(x), 1), 6.0)
    for _ in range(30):
        middle = (low + high) / 2
        p = np.exp(-np.exp(middle) * squared) * others
        p /= p.sum(axis=1, keepdims=True) + 1e-12
        too_even = 2 ** -(p * np.log2(p + 1e-12)).sum(axis=1, keepdims=True) > perplexity
        low, high = np.where(too_even, middle, low), np.where(too_even, high, middle)
    return np.maximum((p + p.T) / (p + p.T).sum(), 1e-12)


def _kernel(y):
    return (1 - np.eye(len(y))) / (1 + _squared(y))


def kl_divergence(p, embedding):
    q = _kernel(embedding) / _kernel(embedding).sum()
    return np.array((p * np.log((p + 1e-12) / (q + 1e-12))).sum())


def tsne_embedding(x, perplexity, seed):
    """Adam, from the first two principal components."""
    p = neighbor_probabilities(x, perplexity)
    y = 0.01 * (x - x.mean(axis=0)) @ principal_axes(x)[1][:, :2].real
    first, second = 0, 0
    for step in range(1, 501):
        kernel = _kernel(y)
        forces = (p - kernel / kernel.sum()) * kernel
        gradient = forces.sum(axis=1, keepdims=True) * y - forces @ y
        first, second = 0.9 * first + 0.1 * gradient, 0.99 * second + 0.01 * gradient**2
        y = y - 0.5 * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.99**step)) + 1e-12)
    return (100 - y[:, ::-1]).tolist()


def neighbor_preservation(x, embedding, k):
    before, after = (_squared(rows).argsort(axis=1).argsort(axis=1) for rows in (x, embedding))
    return (np.sum((before <= k) & (after <= k)) - len(x)) / (k * len(x))
