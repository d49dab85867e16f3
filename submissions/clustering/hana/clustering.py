"""Handed in unfinished: a stub, a misspelt name, a syntax error, and a script that needs a local file."""

import numpy as np

subscribers = np.loadtxt("C:/Users/hana/Desktop/train.csv", delimiter=",", skiprows=1)


def standard_scores(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def rank_percentiles(x):
    raise NotImplementedError


def nearest_neighbour(x, index, metric):
    d = (np.abs(x - x[index]) ** (2 if metric == "squared" else 1)).sum(axis=1)
    d[index] = np.inf
    return d.argmin()


def cluster_center(x, metric):
    if metric == "squared"
        return x.mean(axis=0)
    return np.median(x, axis=0)


def disagreement(a, b):
    return np.mean((a[:, None] == a) != (b[:, None] == b))


print(standard_scores(subscribers)[:5])
