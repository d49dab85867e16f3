"""Plain loops that recompute as they go. Only t-SNE's descent uses NumPy."""

import math
import random

import numpy as np


def dot(a, b):
    return sum(u * v for u, v in zip(a, b, strict=True))


def columns(rows):
    return [[float(value) for value in column] for column in zip(*rows, strict=True)]


def center(x):
    mean = [sum(column) / len(x) for column in columns(x)]
    return [[value - m for value, m in zip(row, mean, strict=True)] for row in x], mean


def sample_covariance(x):
    features = columns(center(x)[0])
    return [[dot(a, b) / (len(x) - 1) for b in features] for a in features]


def principal_axes(x):
    """Jacobi rotations, until nothing is left off the diagonal."""
    a = sample_covariance(x)
    d = len(a)
    v = [[float(i == j) for j in range(d)] for i in range(d)]
    for _ in range(12):
        for p in range(d):
            for q in range(p + 1, d):
                angle = math.atan2(2 * a[p][q], a[p][p] - a[q][q]) / 2
                c, s = math.cos(angle), math.sin(angle)
                for row in a + v:
                    row[p], row[q] = c * row[p] + s * row[q], c * row[q] - s * row[p]
                for j in range(d):
                    a[p][j], a[q][j] = c * a[p][j] + s * a[q][j], c * a[q][j] - s * a[p][j]
    order = sorted(range(d), key=lambda j: -a[j][j])
    return [a[j][j] for j in order], [[row[j] for j in order] for row in v]


def explained_variance_ratio(eigenvalues):
    return [value / sum(eigenvalues) for value in eigenvalues]


def components_for(eigenvalues, threshold):
    k = 1
    while sum(explained_variance_ratio(eigenvalues)[:k]) < threshold:
        k += 1
    return k


def project(x, mean, axes):
    return [[dot(row, axis) - dot(mean, axis) for axis in columns(axes)] for row in x]


def reconstruct(scores, mean, axes):
    return [[m + dot(row, weights) for m, weights in zip(mean, axes, strict=True)] for row in scores]


def anomaly_scores(train, x, k):
    mean = center(train)[1]
    axes = [row[:k] for row in principal_axes(train)[1]]
    return [math.dist(row, reconstruct(project([row], mean, axes), mean, axes)[0]) ** 2 for row in x]


def cross_validated_error(x, folds, k):
    total = 0
    for row, fold in zip(x, folds, strict=True):
        train = [other for other, label in zip(x, folds, strict=True) if label != fold]
        total += anomaly_scores(train, [row], k)[0]
    return total / len(x)


def distance_contrast(x):
    distances = [math.dist(x[i], x[j]) for i in range(len(x)) for j in range(i)]
    mean = sum(distances) / len(distances)
    return math.sqrt(sum((distance - mean) ** 2 for distance in distances) / len(distances)) / mean


def conditional(x, i, perplexity):
    low, high = 1e-3, 1e3
    while True:
        sigma = (low + high) / 2
        weights = [math.exp(-(math.dist(x[i], row) ** 2) / (2 * sigma**2)) for row in x]
        weights[i] = 0
        total = sum(weights)
        p = [weight / total for weight in weights]
        excess = -sum(value * math.log(value) for value in p if value > 0) - math.log(perplexity)
        if abs(excess) < 1e-5:
            return p
        low, high = (low, sigma) if excess > 0 else (sigma, high)


def neighbor_probabilities(x, perplexity):
    n, rows = len(x), x.tolist()
    p = [conditional(rows, i, perplexity) for i in range(n)]
    return [[(p[i][j] + p[j][i]) / (2 * n) for j in range(n)] for i in range(n)]


def kl_divergence(p, embedding):
    n = len(p)
    pairs = [(i, j) for i in range(n) for j in range(n) if i != j]
    weights = {(i, j): 1 / (1 + math.dist(embedding[i], embedding[j]) ** 2) for i, j in pairs}
    total = sum(weights.values())
    return sum(p[i][j] * math.log(p[i][j] * total / weights[i, j]) for i, j in pairs if p[i][j] > 0)


def tsne_embedding(x, perplexity, seed):
    """Momentum alone: no gains and no early exaggeration. A point is a complex number."""
    p = np.array(neighbor_probabilities(x, perplexity))
    source = random.Random(seed)
    y = np.array([complex(source.gauss(0, 0.01), source.gauss(0, 0.01)) for _ in x])
    velocity = 0
    for _ in range(700):
        differences = y[:, None] - y
        weights = 1 / (1 + differences.real**2 + differences.imag**2)
        q = weights / (weights.sum() - len(y))
        velocity = 0.85 * velocity - 40 * 4 * ((p - q) * weights * differences).sum(axis=1)
        y = y + velocity
    return [[point.real, point.imag] for point in y]


def nearest(rows, i, k):
    others = [j for j in range(len(rows)) if j != i]
    return sorted(others, key=lambda j: math.dist(rows[i], rows[j]))[:k]


def neighbor_preservation(x, embedding, k):
    kept = 0
    for i in range(len(x)):
        kept += sum(j in nearest(embedding, i, k) for j in nearest(x, i, k)) / k
    return kept / len(x)
