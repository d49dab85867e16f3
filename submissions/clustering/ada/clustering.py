"""The clustering assignment in NumPy."""

import numpy as np


def generator(seed):
    state = ((seed ^ (seed >> 16)) * 2246822507) & 0xFFFFFFFF
    state = ((state ^ (state >> 13)) * 3266489909) & 0xFFFFFFFF
    state ^= state >> 16

    def next_number():
        nonlocal state
        state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
        return state / 2**32

    return next_number


def distances(a, b, metric):
    """Along the last axis, with broadcasting."""
    gaps = np.abs(a - b)
    return (gaps**2 if metric == "squared" else gaps).sum(axis=-1)


def standard_scores(x):
    centered = x - x.mean(axis=0)
    return centered / np.sqrt((centered**2).mean(axis=0))


def rank_percentiles(x):
    ranks = []
    for column in x.T:
        _, groups, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks.append((counts.cumsum() - (counts + 1) / 2)[groups])
    return np.column_stack(ranks) / (len(x) - 1)


def nearest_neighbor(x, index, metric):
    others = np.delete(np.arange(len(x)), index)
    return others[distances(x[others], x[index], metric).argmin()]


def cluster_center(x, metric):
    return np.mean(x, axis=0) if metric == "squared" else np.median(x, axis=0)


def within_cluster_distance(x, labels, metric):
    total = 0.0
    for label in np.unique(labels):
        members = x[labels == label]
        total += distances(members, cluster_center(members, metric), metric).sum()
    return total / len(x)


def random_assignment(n, k, seed):
    r = generator(seed)
    return np.array([int(r() * k) for _ in range(n)])


def slice_assignment(x, column, k):
    positions = x[:, column].argsort(kind="stable").argsort()
    return positions * k // len(x)


def farthest_point_seeds(x, k, metric):
    seeds = [int(distances(x, cluster_center(x, metric), metric).argmin())]
    for _ in range(k - 1):
        seeds.append(int(distances(x[:, None], x[seeds], metric).min(axis=1).argmax()))
    return seeds


def partition(x, k, metric, rounds):
    centers = x[farthest_point_seeds(x, k, metric)]
    labels = distances(x[:, None], centers, metric).argmin(axis=1)
    for _ in range(rounds):
        centers = np.stack([cluster_center(x[labels == c], metric) for c in range(k)])
        labels = distances(x[:, None], centers, metric).argmin(axis=1)
    return labels


def compare_with_baselines(x, k, metric, seeds):
    def score(labels):
        return within_cluster_distance(x, labels, metric)

    single = score(np.zeros(len(x), dtype=int))
    random = np.mean([score(random_assignment(len(x), k, seed)) for seed in seeds])
    method = score(partition(x, k, metric, 2))
    return single, random, score(slice_assignment(x, 0, k)), method, (random - method) / random


def disagreement(a, b):
    differs = (a[:, None] == a) != (b[:, None] == b)
    n = len(a)
    return np.triu(differs, 1).sum() / (n * (n - 1) / 2)


def largest_cluster(x, labels):
    names, counts = np.unique(labels, return_counts=True)
    return counts.max(), x[labels == names[counts.argmax()]].mean(axis=0)
