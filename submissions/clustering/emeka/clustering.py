"""The center is always the mean. Four later functions inherit that, and it is paid for once."""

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


def gaps(x, point, metric):
    return np.sum(np.abs(x - point) ** (2 if metric == "squared" else 1), axis=1)


def standard_scores(x):
    return (x - np.mean(x, axis=0)) / np.std(x, axis=0, ddof=1)


def cluster_center(x, metric):
    return np.mean(x, axis=0)


def within_cluster_distance(x, labels, metric):
    groups = [x[labels == label] for label in set(labels)]
    return sum(gaps(group, cluster_center(group, metric), metric).sum() for group in groups) / len(x)


def random_assignment(n, k, seed):
    r = generator(seed)
    return np.array([int(r() * k) for _ in range(n)])


def slice_assignment(x, column, k):
    return np.argsort(np.argsort(x[:, column], kind="stable")) * k // len(x)


def farthest_point_seeds(x, k, metric):
    seeds = [np.argmin(gaps(x, cluster_center(x, metric), metric))]
    while len(seeds) < k:
        seeds.append(np.argmax(np.min([gaps(x, x[seed], metric) for seed in seeds], axis=0)))
    return seeds


def partition(x, k, metric, rounds):
    centers = x[farthest_point_seeds(x, k, metric)]
    for _ in range(rounds + 1):
        labels = np.argmin([gaps(x, center, metric) for center in centers], axis=0)
        centers = [cluster_center(x[labels == c], metric) for c in range(k)]
    return labels


def compare_with_baselines(x, k, metric, seeds):
    n = len(x)
    single = within_cluster_distance(x, np.zeros(n), metric)
    random = np.mean([within_cluster_distance(x, random_assignment(n, k, s), metric) for s in seeds])
    sliced = within_cluster_distance(x, slice_assignment(x, 0, k), metric)
    method = within_cluster_distance(x, partition(x, k, metric, 2), metric)
    return single, random, sliced, method, (random - method) / random
