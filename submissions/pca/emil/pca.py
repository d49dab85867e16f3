"""PCA homework."""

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


def column_spread(train):
    return np.clip(train.std(axis=0), 1e-9, None)


def standardize(train, other):
    mu, sigma = train.mean(axis=0), column_spread(train)
    return (train - mu) / sigma, (other - mu) / sigma


def covariance(z):
    return np.cov(z, rowvar=False)


def power_directions(z, iterations):
    c = covariance(z)
    d = len(c)
    found, variances = np.zeros((d, d)), np.zeros(d)
    for i in range(d):
        earlier = found[:i]
        v = 1.0 / (np.arange(d) + 1)
        for _ in range(iterations):
            w = c @ v
            w -= (earlier @ w) @ earlier
            length = np.linalg.norm(w)
            if length < 1e-9:
                return earlier, variances[:i]
            v = w / length
        found[i], variances[i] = v, length
    return found, variances


def variance_share(variances, k):
    return variances[:k].sum() / variances.sum()


def reconstruct(z, directions):
    scores = z @ directions.T
    return scores @ directions


def reconstruction_error(z, directions):
    return ((z - reconstruct(z, directions)) ** 2).sum(axis=1).mean()


def random_directions(k, n_columns, seed):
    r = generator(seed)
    rows = []
    while len(rows) < k:
        v = np.array([r() + r() + r() - 1.5 for _ in range(n_columns)])
        for row in rows:
            v -= (v @ row) * row
        length = np.linalg.norm(v)
        if length > 1e-6:
            rows.append(v / length)
    return np.array(rows)


def random_baseline(z, k, seeds):
    return np.mean([reconstruction_error(z, random_directions(k, z.shape[1], s)) for s in seeds])


def distance_preservation(z, directions):
    first, second = np.triu_indices(len(z), 1)
    gaps = z[first] - z[second]
    before = np.linalg.norm(gaps, axis=1)
    after = np.linalg.norm(gaps @ directions.T, axis=1)
    apart = before >= 1e-9
    ratios = after[apart] / before[apart]
    return ratios.mean(), (ratios >= 0.9).mean(), ratios.size


def top_loadings(direction, count):
    return np.argsort(np.abs(direction))[::-1][:count]


def scaling_study(train, held_out, scaled, k):
    if scaled:
        a, b = standardize(train, held_out)
    else:
        a, b = train - train.mean(axis=0), held_out - train.mean(axis=0)
    directions, variances = power_directions(a, 200)
    left = b - reconstruct(b, directions[:k])
    if not scaled:
        left /= column_spread(train)
    return variance_share(variances, k), np.linalg.norm(left, axis=1).mean(), (left**2).mean(axis=0)
