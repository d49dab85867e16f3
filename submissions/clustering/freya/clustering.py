"""Right on ordinary tables, but not on duplicate rows, ties and odd labels."""

import numpy as np


def distances(x, point, metric):
    return ((x - point) ** 2 if metric == "squared" else abs(x - point)).sum(axis=1)


def nearest_neighbor(x, index, metric):
    d = distances(x, x[index], metric)
    d[d == 0] = np.inf
    return d.argmin()


def cluster_center(x, metric):
    return x.mean(axis=0) if metric == "squared" else np.median(x, axis=0)


def within_cluster_distance(x, labels, metric):
    total = 0
    for label in range(labels.max() + 1):
        if len(rows := x[labels == label]):
            total += distances(rows, cluster_center(rows, metric), metric).sum()
    return total / len(x)


def farthest_point_seeds(x, k, metric):
    seeds = [distances(x, cluster_center(x, metric), metric).argmin()]
    for _ in range(k - 1):
        seeds.append(max((distances(x[seeds], row, metric).min(), i) for i, row in enumerate(x))[1])
    return seeds


def largest_cluster(x, labels):
    sizes = np.bincount(labels)
    return sizes.max(), x[labels == sizes.argmax()].mean(axis=0)
