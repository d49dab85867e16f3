"""Right, but with other formulas, signs, containers and orders of summing than the lesson's."""

import math

import numpy as np


def generator(seed):
    mask = 0xFFFFFFFF
    state = ((seed ^ (seed >> 16)) * 2246822507) & mask
    state = ((state ^ (state >> 13)) * 3266489909) & mask
    state ^= state >> 16

    def next_number():
        nonlocal state
        state = (state * 1664525 + 1013904223) & mask
        return state / 2**32

    return next_number


def moments(table):
    mean = sum(table[::-1] / len(table))
    variance = np.maximum(np.mean(table * table, axis=0) - mean * mean, 0)
    return mean, np.sqrt(variance) + 1e-9


def standardize(train, other):
    mean, spread = moments(train)
    for table in (train, other):
        table -= mean
        table *= 1 / spread
    return [train.tolist(), other.tolist()]


def covariance(z):
    return tuple(map(tuple, sum(np.outer(row, row) / len(z) for row in z[::-1])))


def power_directions(z, iterations):
    found = []
    for place in range(z.shape[1]):
        vector = 1 / np.arange(1, z.shape[1] + 1)
        for _ in range(iterations):
            vector = z.T @ (z @ vector) / len(z)
            for earlier, _ in found[::-1] * 2:
                vector -= math.fsum(vector * earlier) * earlier
            length = math.hypot(*vector)
            if length < 1e-9:
                return list(zip(*found, strict=True))
            vector /= length
        found.append((vector * (-1) ** (place + 1), length))
    return list(zip(*found, strict=True))


def variance_share(variances, k):
    return 1 - math.fsum(variances[k:]) / math.fsum(variances)


def reconstruct(z, directions):
    left = z.copy()
    for direction in directions:
        left -= np.outer(left @ direction, direction)
    return z - left


def reconstruction_error(z, directions):
    squares = (z**2).sum(axis=1) - ((z @ directions.T) ** 2).sum(axis=1)
    return np.array(np.sqrt(squares.clip(0)).mean())


def random_directions(k, n_columns, seed):
    r = generator(seed)
    rows = np.zeros((0, n_columns))
    while len(rows) < k:
        vector = np.array([1.5 - r() - r() - r() for _ in range(n_columns)])
        vector -= rows.T @ (rows @ vector)
        if math.hypot(*vector) > 1e-6:
            rows = np.r_[rows, [vector / math.hypot(*vector)]]
    return rows


def random_baseline(z, k, seeds):
    mean = 0
    for count, seed in enumerate(reversed(seeds), 1):
        mean += (reconstruction_error(z, random_directions(k, z.shape[1], seed)) - mean) / count
    return mean


def all_distances(rows):
    gram = rows @ rows.T
    return np.sqrt(np.abs(gram.diagonal()[:, None] + gram.diagonal() - 2 * gram))


def distance_preservation(z, directions):
    before, after = all_distances(z), all_distances(z @ directions.T)
    apart = before >= 1e-9
    before, after = before[apart], after[apart]
    return np.array([np.mean(after / before), np.mean(after >= 0.9 * before), apart.sum() / 2])


def top_loadings(direction, count):
    squares, chosen = direction**2, []
    for _ in range(count):
        chosen.append(squares.argmax())
        squares[chosen[-1]] = -1
    return tuple(chosen)


def scaling_study(train, held_out, scaled, k):
    mean, spread = moments(train)
    unit = spread if scaled else 1
    values, vectors = np.linalg.eig(covariance((train - mean) / unit))
    order = np.argsort(-values.real)
    dropped = vectors[:, order[k:]]
    squares = np.abs((held_out - mean) / unit @ dropped @ dropped.T * unit / spread) ** 2
    return [values[order[:k]].sum() / values.sum(), np.sqrt(squares.sum(axis=1)).mean(), squares.mean(axis=0)]
