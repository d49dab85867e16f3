"""The numbers of the clustering lesson, for each similarity: raw, standard and rank."""

import math
from itertools import combinations

import numpy as np

from reference import clustering, datasets
from reference.arrays import Integers
from reference.datasets import ASSIGNMENT_SEEDS, CLUSTER_COUNT, EXAMPLE_SUBSCRIBER
from reference.lesson_numbers import Entries, parts

CONSUMPTION, HOUSEHOLD, READINGS = map(datasets.CLUSTERING_COLUMNS.index, ("ort_tuketim", "hane", "donem"))


def entries() -> Entries:
    split = datasets.clustering_split()
    pair_count = math.comb(len(split.train), 2)
    yield from _table(split)
    yield "table.train_pairs", pair_count
    yield "cluster_count", CLUSTER_COUNT
    yield "example_subscriber.index", EXAMPLE_SUBSCRIBER
    yield "example_subscriber.row", split.train[EXAMPLE_SUBSCRIBER]
    partitions = {
        name: clustering.partition(table, CLUSTER_COUNT, metric, clustering.LESSON_ROUNDS)
        for name, (table, metric) in datasets.similarities().items()
    }
    for name in partitions:
        yield from _neighbor(name)
        yield from _baselines(name)
        yield from _partition(name, partitions)
    for first, second in combinations(partitions, 2):
        fraction = clustering.disagreement(partitions[first], partitions[second])
        yield f"disagreement.{first}_vs_{second}", fraction
        yield f"disagreeing_pairs.{first}_vs_{second}", round(fraction * pair_count)


def _table(split: datasets.Split) -> Entries:
    table, variances = datasets.clustering_table(), split.train.var(axis=0)
    yield "table.seed", datasets.SUBSCRIBER_SEED
    yield from parts("table", ("rows", "columns"), table.shape)
    yield from parts("table", ("train_rows", "validation_rows", "held_out_rows"), map(len, split))
    yield "table.column_sums", table.sum(axis=0)
    yield "table.train_column_means", split.train.mean(axis=0)
    yield "table.train_column_ranges", np.ptp(split.train, axis=0)
    yield "table.train_variance_shares", variances / variances.sum()


def _neighbor(name: str) -> Entries:
    table, metric = datasets.similarities()[name]
    train = datasets.clustering_split().train
    index = clustering.nearest_neighbor(table, EXAMPLE_SUBSCRIBER, metric)
    gaps = np.abs(train[index] - train[EXAMPLE_SUBSCRIBER])
    yield f"nearest_neighbor.{name}", index
    yield f"neighbor.{name}.row", train[index]
    yield f"neighbor.{name}.consumption_gap", gaps[CONSUMPTION]
    yield f"neighbor.{name}.squared_household_and_readings_gaps", np.sum(gaps[[HOUSEHOLD, READINGS]] ** 2)


def _baselines(name: str) -> Entries:
    table, metric = datasets.similarities()[name]
    result = clustering.compare_with_baselines(table, CLUSTER_COUNT, metric, ASSIGNMENT_SEEDS)
    yield from parts(
        f"compare_with_baselines.{name}", ("single", "random", "sliced", "method", "gain"), result
    )
    single, random, sliced, method, _ = result
    yield f"margin.{name}.random_under_single", single - random
    yield f"margin.{name}.method_under_random", random - method
    yield f"margin.{name}.method_under_sliced", sliced - method
    assignments = [clustering.random_assignment(len(table), CLUSTER_COUNT, seed) for seed in ASSIGNMENT_SEEDS]
    draws = [clustering.within_cluster_distance(table, labels, metric) for labels in assignments]
    yield f"random_draws.{name}.by_seed", draws
    yield f"random_draws.{name}.lowest", min(draws)
    yield f"random_draws.{name}.highest", max(draws)
    yield f"random_draws.{name}.spread", max(draws) - min(draws)


def _partition(name: str, partitions: dict[str, Integers]) -> Entries:
    table, metric = datasets.similarities()[name]
    yield f"farthest_point_seeds.{name}", clustering.farthest_point_seeds(table, CLUSTER_COUNT, metric)
    yield f"sorted_cluster_sizes.{name}", np.sort(np.bincount(partitions[name]))
    largest = clustering.largest_cluster(datasets.clustering_split().train, partitions[name])
    yield from parts(f"largest_cluster.{name}", ("size", "column_means"), largest)
    for other, labels in partitions.items():
        distance = clustering.within_cluster_distance(table, labels, metric)
        yield f"within_cluster_distance.{name}.of_{other}_partition", distance
