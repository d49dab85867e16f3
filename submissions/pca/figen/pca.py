import itertools

import numpy as np
from sklearn.preprocessing import StandardScaler


def standardize(train, other):
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(other)


def covariance(z):
    return np.einsum("ni,nj->ij", z, z) / len(z)


def power_directions(z, iterations):
    values, vectors = np.linalg.eigh(covariance(z))
    keep = values > 1e-9
    return vectors.T[keep][::-1], values[keep][::-1]


def reconstruct(z, directions):
    if len(directions) == 0:
        return z
    return z @ directions.T @ directions


def reconstruction_error(z, directions):
    return np.mean([np.linalg.norm(row) for row in z - reconstruct(z, directions)])


def distance_preservation(z, directions):
    ratios = []
    for a, b in itertools.permutations(z, 2):
        if (length := np.linalg.norm(a - b)) >= 1e-9:
            ratios.append(np.linalg.norm(directions @ (a - b)) / length)
    return np.mean(ratios), np.mean(np.array(ratios) >= 0.9), len(ratios)


def top_loadings(direction, count):
    return np.argsort(direction)[::-1][:count]
