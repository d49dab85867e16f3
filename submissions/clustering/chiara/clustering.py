"""Right by other roads: moments, the Gram matrix, a table of counts, and clusters named 100, 93, 86."""

from collections import Counter
from math import comb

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


def between(a, b, metric):
    if metric == "squared":
        return np.einsum("ij,ij->i", a, a)[:, None] - 2 * a @ b.T + np.einsum("ij,ij->i", b, b)
    return sum(np.abs(np.subtract.outer(a[:, j], b[:, j])) for j in reversed(range(a.shape[1])))


def standard_scores(x):
    mean = x.mean(axis=0)
    deviation = np.sqrt((x * x).mean(axis=0) - mean * mean)
    x -= mean
    x /= deviation + 1e-12
    return x.tolist()


def rank_percentiles(x):
    return 0.5 + np.sign(x[:, None] - x).sum(axis=1) / (2 * len(x) - 2)


def nearest_neighbor(x, index, metric):
    order = np.argsort(between(x, x[[index]], metric)[:, 0], kind="stable")
    return float(order[order != index][0])


def cluster_center(x, metric):
    return tuple((x / len(x))[::-1].sum(axis=0) if metric == "squared" else np.percentile(x, 50, axis=0))


def within_cluster_distance(x, labels, metric):
    total = 0
    for label in set(labels):
        rows = np.sort(x[np.equal(labels, label)], axis=0)
        if metric == "squared":
            total += (rows**2).sum() - (rows.sum(axis=0) ** 2).sum() / len(rows)
        else:
            half = len(rows) // 2
            total += rows[len(rows) - half :].sum() - rows[:half].sum()
    return np.array(total / len(x))


def random_assignment(n, k, seed):
    return np.floor(np.fromiter(iter(generator(seed), None), float, n) * k)


def slice_assignment(x, column, k):
    labels = np.empty(len(x))
    labels[np.lexsort((np.arange(len(x)), x[:, column]))] = np.linspace(0, k, len(x), endpoint=False) // 1
    return labels


def farthest_point_seeds(x, k, metric):
    everyone = between(x, x, metric)
    seeds = (between(x, np.array([cluster_center(x, metric)]), metric).argmin(),)
    while len(seeds) < k:
        seeds += (everyone[list(seeds)].min(axis=0).argmax(),)
    return seeds


def partition(x, k, metric, rounds):
    labels = between(x, x[list(farthest_point_seeds(x, k, metric))], metric).argmin(axis=1)
    for _ in range(rounds):
        centers = np.array([cluster_center(x[labels == c], metric) for c in range(k)])
        before, labels = labels, between(x, centers, metric).argmin(axis=1)
        if (before == labels).all():
            break
    return 100 - 7 * labels


def compare_with_baselines(x, k, metric, seeds):
    labellings = [np.full(len(x), -1), slice_assignment(x, 0, k), partition(x, k, metric, 2)]
    labellings += [random_assignment(len(x), k, seed) for seed in reversed(seeds)]
    single, sliced, method, *draws = (within_cluster_distance(x, labels, metric) for labels in labellings)
    random = sum(draw / len(draws) for draw in draws)
    print(f"gain over chance: {1 - method / random:.3f}")
    return [single, random, sliced, method, 1 - method / random]


def disagreement(a, b):
    def joined(labels):
        return sum(comb(size, 2) for size in Counter(labels).values())

    return (joined(a) + joined(b) - 2 * joined(zip(a, b, strict=True))) / comb(len(a), 2)


def largest_cluster(x, labels):
    [(label, size)] = Counter(labels).most_common(1)
    return [float(size), ((labels == label) @ x / size).tolist()]
