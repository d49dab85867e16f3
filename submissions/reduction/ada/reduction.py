"""Dimensionality reduction with NumPy."""

import numpy as np


def center(x):
    mean = x.mean(axis=0)
    return x - mean, mean


def sample_covariance(x):
    xc, _ = center(x)
    return xc.T @ xc / (x.shape[0] - 1)


def principal_axes(x):
    values, vectors = np.linalg.eigh(sample_covariance(x))
    order = np.argsort(values)[::-1]
    return values[order], vectors[:, order]


def explained_variance_ratio(eigenvalues):
    return eigenvalues / eigenvalues.sum()


def components_for(eigenvalues, threshold):
    cumulative = explained_variance_ratio(eigenvalues).cumsum()
    return int(np.argmax(cumulative >= threshold)) + 1


def project(x, mean, axes):
    return (x - mean) @ axes


def reconstruct(scores, mean, axes):
    return mean + scores @ axes.T


def anomaly_scores(train, x, k):
    _, mean = center(train)
    _, axes = principal_axes(train)
    kept = axes[:, :k]
    rebuilt = reconstruct(project(x, mean, kept), mean, kept)
    return ((x - rebuilt) ** 2).sum(axis=1)


def cross_validated_error(x, folds, k):
    errors = np.empty(len(x))
    for fold in np.unique(folds):
        held_out = folds == fold
        errors[held_out] = anomaly_scores(x[~held_out], x[held_out], k)
    return errors.mean()


def squared_distances(x):
    return ((x[:, None, :] - x[None, :, :]) ** 2).sum(axis=-1)


def distance_contrast(x):
    distances = np.sqrt(squared_distances(x)[np.triu_indices(len(x), k=1)])
    return distances.std() / distances.mean()


def neighbor_probabilities(x, perplexity):
    n = len(x)
    d2 = squared_distances(x)
    others = ~np.eye(n, dtype=bool)
    beta, low, high = np.ones(n), np.zeros(n), np.full(n, np.inf)
    for _ in range(100):
        p = np.exp(-beta[:, None] * d2) * others
        total = p.sum(axis=1)
        p /= total[:, None]
        excess = np.log(total) + beta * (p * d2).sum(axis=1) - np.log(perplexity)
        if np.abs(excess).max() < 1e-7:
            break
        low = np.where(excess > 0, beta, low)
        high = np.where(excess > 0, high, beta)
        beta = np.where(np.isinf(high), 2 * beta, (low + high) / 2)
    return (p + p.T) / (2 * n)


def student_t(embedding):
    lengths = (embedding**2).sum(axis=1)
    weights = 1 / (1 + lengths[:, None] + lengths - 2 * embedding @ embedding.T)
    np.fill_diagonal(weights, 0)
    return weights


def kl_divergence(p, embedding):
    weights = student_t(embedding)
    q = weights / weights.sum()
    mask = p > 0
    return np.sum(p[mask] * np.log(p[mask] / q[mask]))


def tsne_embedding(x, perplexity, seed):
    p = neighbor_probabilities(x, perplexity)
    y = 1e-4 * np.random.default_rng(seed).standard_normal((len(x), 2))
    update = np.zeros_like(y)
    for step in range(500):
        exaggeration, momentum = (4, 0.5) if step < 100 else (1, 0.8)
        weights = student_t(y)
        force = (exaggeration * p - weights / weights.sum()) * weights
        gradient = 4 * (force.sum(axis=1)[:, None] * y - force @ y)
        update = momentum * update - 20 * gradient
        y += update
    return y


def neighbor_preservation(x, embedding, k):
    def nearest(points):
        d2 = squared_distances(points)
        np.fill_diagonal(d2, np.inf)
        return np.argsort(d2, axis=1)[:, :k]

    return np.mean([len(set(a) & set(b)) / k for a, b in zip(nearest(x), nearest(embedding), strict=True)])
