"""SciPy, pandas and scikit-learn wherever they have the job done already."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, rand_score
from sklearn.preprocessing import StandardScaler

SCIPY_NAME = {"squared": "sqeuclidean", "absolute": "cityblock"}
AVERAGE = {"squared": "mean", "absolute": "median"}


def generator(seed):
    state = ((seed ^ (seed >> 16)) * 2246822507) & 0xFFFFFFFF
    state = ((state ^ (state >> 13)) * 3266489909) & 0xFFFFFFFF
    state ^= state >> 16

    def next_number():
        nonlocal state
        state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
        return state / 2**32

    return next_number


def standard_scores(x):
    return pd.DataFrame(StandardScaler().fit_transform(x))


def rank_percentiles(x):
    return (pd.DataFrame(x).rank() - 1) / (len(x) - 1)


def nearest_neighbor(x, index, metric):
    distances = pairwise_distances(x, metric="euclidean" if metric == "squared" else "manhattan")
    return pd.Series(distances[index]).drop(index).idxmin()


def cluster_center(x, metric):
    return pd.DataFrame(x).agg(AVERAGE[metric])


def within_cluster_distance(x, labels, metric):
    frame = pd.DataFrame(x)
    gaps = frame - frame.groupby(np.asarray(labels)).transform(AVERAGE[metric])
    return (gaps**2 if metric == "squared" else gaps.abs()).sum(axis=1).mean()


def random_assignment(n, k, seed):
    r = generator(seed)
    return pd.Series([r() for _ in range(n)]).mul(k).astype(int)


def slice_assignment(x, column, k):
    return (pd.Series(x[:, column]).rank(method="first") - 1) * k // len(x)


def farthest_point_seeds(x, k, metric):
    seeds = [cdist(x, [cluster_center(x, metric)], SCIPY_NAME[metric]).argmin()]
    while len(seeds) < k:
        seeds.append(cdist(x, x[seeds], SCIPY_NAME[metric]).min(axis=1).argmax())
    return pd.Index(seeds)


def partition(x, k, metric, rounds):
    centers = x[farthest_point_seeds(x, k, metric)]
    if metric == "squared" and rounds > 0:
        return KMeans(k, init=centers, n_init=1, max_iter=rounds, tol=0).fit_predict(x)
    for _ in range(rounds + 1):
        labels = cdist(x, centers, SCIPY_NAME[metric]).argmin(axis=1)
        centers = pd.DataFrame(x).groupby(labels).agg(AVERAGE[metric])
    return pd.Series(labels)


def compare_with_baselines(x, k, metric, seeds):
    draws = [within_cluster_distance(x, random_assignment(len(x), k, seed), metric) for seed in seeds]
    row = pd.Series(
        {
            "single": within_cluster_distance(x, np.zeros(len(x)), metric),
            "random": np.mean(draws),
            "sliced": within_cluster_distance(x, slice_assignment(x, 0, k), metric),
            "method": within_cluster_distance(x, partition(x, k, metric, 2), metric),
        }
    )
    row["gain"] = 1 - row["method"] / row["random"]
    return tuple(row)


def disagreement(a, b):
    return 1 - rand_score(a, b)


def largest_cluster(x, labels):
    sizes = pd.Series(labels).value_counts()
    return sizes.iloc[0], pd.DataFrame(x).groupby(labels).mean().loc[sizes.index[0]]
