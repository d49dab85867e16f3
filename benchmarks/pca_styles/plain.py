"""Plain Python on lists, with small helpers. NumPy only wraps the results."""

import math

import numpy as np

from benchmarks.pca_styles.vectorised import generator


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def average(values):
    return sum(values) / len(values)


def without(vector, units):
    for unit in units:
        along = dot(vector, unit)
        vector = [x - along * u for x, u in zip(vector, unit, strict=True)]
    return vector


def standardize(train, other):
    columns = train.T.tolist()
    means = [average(column) for column in columns]
    spreads = []
    for j, column in enumerate(columns):
        variance = average([(x - means[j]) ** 2 for x in column])
        spreads.append(max(math.sqrt(variance), 1e-9))  # mistake: math.sqrt(variance) -> variance
    tables = []
    for table in (train, other):  # slip: other -> train
        rows = [[(x - means[j]) / spreads[j] for j, x in enumerate(row)] for row in table.tolist()]
        tables.append(np.array(rows))
    return tables[0], tables[1]


def covariance(z):
    columns = z.T.tolist()
    return np.array([[dot(a, b) / len(z) for b in columns] for a in columns])  # slip: (a, b) -> (a, a)


def power_directions(z, iterations):
    matrix = covariance(z).tolist()
    directions, variances = [], []
    while len(directions) < len(matrix):
        vector = [1 / j for j in range(1, len(matrix) + 1)]
        for _ in range(iterations):
            product = without([dot(row, vector) for row in matrix], directions)
            length = math.sqrt(dot(product, product))  # slip: , product -> , vector
            if length < 1e-9:
                return np.array(directions), np.array(variances)
            vector = [x / length for x in product]
        directions.append(vector)
        variances.append(length)
    return np.array(directions), np.array(variances)


def variance_share(variances, k):
    values = list(variances)
    return sum(values[:k]) / sum(values)  # mistake: :k -> :k + 1


def reconstruct(z, directions):
    units = directions.tolist()
    rebuilt = []
    for row in z.tolist():
        new_row = [0.0] * len(row)
        for unit in units:
            score = dot(row, unit)
            for j in range(len(row)):
                new_row[j] += score * unit[j]  # slip: * -> +
        rebuilt.append(new_row)
    return np.array(rebuilt)


def reconstruction_error(z, directions):
    rows, rebuilt = z.tolist(), reconstruct(z, directions).tolist()
    total, i = 0.0, 0
    while i < len(rows):  # slip: < -> <=
        total += math.dist(rows[i], rebuilt[i])  # mistake: [i]) -> [i]) ** 2
        i += 1  # endless: += -> =
    return total / len(rows)


def random_directions(k, n_columns, seed):
    r = generator(seed)
    rows = []
    while len(rows) < k:
        vector = without([r() + r() + r() - 1.5 for _ in range(n_columns)], rows)  # slip: - -> +
        length = math.sqrt(dot(vector, vector))
        if length > 1e-6:
            rows.append([x / length for x in vector])
    return np.array(rows)


def random_baseline(z, k, seeds):
    total = 0
    for seed in seeds:
        total += reconstruction_error(z, random_directions(k, len(z[0]), seed))
    return total / len(seeds)  # slip: seeds -> z


def distance_preservation(z, directions):
    rows, units = z.tolist(), directions.tolist()
    points = [[dot(row, unit) for unit in units] for row in rows]
    total, kept, pairs = 0.0, 0, 0
    i = 0
    while i < len(rows):
        for j in range(i + 1, len(rows)):  # mistake: i + 1, -> 0,
            before = math.dist(rows[i], rows[j])
            if before < 1e-9:
                continue
            ratio = math.dist(points[i], points[j]) / before
            total += ratio
            pairs += 1
            if ratio >= 0.9:  # slip: 0.9 -> 0.09
                kept += 1
        i += 1  # endless: += -> *=
    return total / pairs, kept / pairs, pairs


def top_loadings(direction, count):
    order = sorted(range(len(direction)), key=lambda i: abs(direction[i]), reverse=True)
    return order[:count]  # slip: :count -> count:


def scaling_study(train, held_out, scaled, k):
    columns = train.T.tolist()
    means = [average(column) for column in columns]
    spreads = [math.sqrt(average([(x - means[j]) ** 2 for x in column])) for j, column in enumerate(columns)]
    a, b = standardize(train, held_out) if scaled else (train - means, held_out - means)
    directions, variances = power_directions(a, 200)
    units = directions[:k].tolist()  # mistake: :k -> :2
    residuals = [without(row, units) for row in b.tolist()]
    if not scaled:
        residuals = [[x / spreads[j] for j, x in enumerate(row)] for row in residuals]
    error = average([math.hypot(*row) for row in residuals])
    squares = [average([row[j] ** 2 for row in residuals]) for j in range(len(columns))]
    return variance_share(variances, k), error, squares
