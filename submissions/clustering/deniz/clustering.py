"""Plain Python throughout. Nothing is kept between steps: a center is worked out each time it is needed."""

import statistics


def generator(seed):
    state = ((seed ^ (seed >> 16)) * 2246822507) & 0xFFFFFFFF
    state = ((state ^ (state >> 13)) * 3266489909) & 0xFFFFFFFF
    state ^= state >> 16

    def next_number():
        nonlocal state
        state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
        return state / 2**32

    return next_number


def distance(p, q, metric):
    if metric == "squared":
        return sum((u - v) * (u - v) for u, v in zip(p, q, strict=True))
    return sum(abs(u - v) for u, v in zip(p, q, strict=True))


def middle(rows, metric):
    average = statistics.fmean if metric == "squared" else statistics.median
    return [average(column) for column in zip(*rows, strict=True)]


def members(rows, labels, wanted):
    return [row for row, label in zip(rows, labels, strict=True) if label == wanted]


def standard_scores(x):
    scored = []
    for column in x.T.tolist():
        deviation = statistics.pstdev(column)
        scored.append([(value - statistics.fmean(column)) / deviation for value in column])
    return list(zip(*scored, strict=True))


def rank_percentiles(x):
    ranked = []
    for column in x.T.tolist():
        ranks = [sum(other < value for other in column) + (column.count(value) - 1) / 2 for value in column]
        ranked.append([rank / (len(column) - 1) for rank in ranks])
    return list(zip(*ranked, strict=True))


def nearest_neighbor(x, index, metric):
    rows = x.tolist()
    return min((distance(row, rows[index], metric), i) for i, row in enumerate(rows) if i != index)[1]


def cluster_center(x, metric):
    return middle(x.tolist(), metric)


def within_cluster_distance(x, labels, metric):
    rows, labels = x.tolist(), [int(label) for label in labels]
    total = 0.0
    for label in set(labels):
        group = members(rows, labels, label)
        for row in group:
            total += distance(row, middle(group, metric), metric)
    return total / len(rows)


def random_assignment(n, k, seed):
    r = generator(seed)
    return [int(k * r()) for _ in range(n)]


def slice_assignment(x, column, k):
    values = x[:, column].tolist()
    order = sorted(range(len(values)), key=values.__getitem__)
    return [order.index(i) * k // len(values) for i in range(len(values))]


def farthest_point_seeds(x, k, metric):
    rows = x.tolist()
    to_center = [distance(row, middle(rows, metric), metric) for row in rows]
    seeds = [to_center.index(min(to_center))]
    while len(seeds) < k:
        gaps = [min(distance(row, rows[seed], metric) for seed in seeds) for row in rows]
        seeds.append(gaps.index(max(gaps)))
    return seeds


def partition(x, k, metric, rounds):
    rows = x.tolist()
    centers = [rows[seed] for seed in farthest_point_seeds(x, k, metric)]
    for _ in range(rounds + 1):
        labels = [min((distance(row, centers[c], metric), c) for c in range(k))[1] for row in rows]
        centers = [middle(members(rows, labels, c), metric) for c in range(k)]
    return labels


def compare_with_baselines(x, k, metric, seeds):
    n = len(x)
    single = within_cluster_distance(x, [0] * n, metric)
    random = statistics.fmean(within_cluster_distance(x, random_assignment(n, k, s), metric) for s in seeds)
    sliced = within_cluster_distance(x, slice_assignment(x, 0, k), metric)
    method = within_cluster_distance(x, partition(x, k, metric, 2), metric)
    return single, random, sliced, method, (random - method) / random


def disagreement(a, b):
    a, b = a.tolist(), b.tolist()
    pairs = differing = 0
    for i in range(len(a)):
        for j in range(i):
            pairs += 1
            differing += (a[i] == a[j]) != (b[i] == b[j])
    return differing / pairs


def largest_cluster(x, labels):
    labels = labels.tolist()
    rows = [
        row for row, label in zip(x.tolist(), labels, strict=True) if label == max(labels, key=labels.count)
    ]
    return len(rows), middle(rows, "squared")
