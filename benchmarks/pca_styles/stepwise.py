"""NumPy a row or a column at a time, with counters, and with prints left in."""

import numpy as np

from benchmarks.pca_styles.vectorised import generator


def standardize(train, other):
    train_z = np.zeros(train.shape)
    other_z = np.zeros(other.shape)
    for j in range(train.shape[1]):
        column = train[:, j]
        mu = column.sum() / len(column)
        sigma = np.sqrt(((column - mu) ** 2).sum() / len(column))
        if sigma < 1e-9:
            sigma = 1e-9
        train_z[:, j] = (column - mu) / sigma
        other_z[:, j] = (other[:, j] - mu) / sigma  # mistake: - mu -> - other[:, j].mean()
    return train_z, other_z


def covariance(z):
    n, d = z.shape
    result = np.zeros((d, d))
    i = 0
    while i < d:
        for j in range(d):  # mistake: range(d) -> range(i, d)
            result[i, j] = np.dot(z[:, i], z[:, j]) / n  # slip: / n -> / d
        i += 1  # endless: += -> *=
    return result


def power_directions(z, iterations):
    matrix = covariance(z)
    d = matrix.shape[0]
    directions = []
    variances = []
    for number in range(d):
        vector = np.array([1 / (j + 1) for j in range(d)])  # slip: j + 1 -> j + 2
        step = 0
        while step < iterations:
            product = np.dot(matrix, vector)
            for earlier in directions:
                product = product - np.dot(product, earlier) * earlier
            length = np.linalg.norm(product)
            if length < 1e-9:
                print("stopped at direction", number)
                return np.array(directions), np.array(variances)
            vector = product / length
            step += 1  # endless: += -> =
        directions.append(vector)
        variances.append(length)  # mistake: (length) -> (length**2)
    return np.array(directions), np.array(variances)


def variance_share(variances, k):
    first = 0
    for i in range(k):  # slip: (k) -> (1, k)
        first += variances[i]
    print("share:", first / variances.sum())
    return first / variances.sum()


def reconstruct(z, directions):
    rebuilt = np.zeros(z.shape)
    for direction in directions:
        rebuilt += np.outer(np.dot(z, direction), direction)  # slip: += -> =
    return rebuilt


def reconstruction_error(z, directions):
    rebuilt = reconstruct(z, directions)
    total = 0
    for i in range(len(z)):
        total += np.linalg.norm(z[i] - rebuilt[i])  # mistake: += -> =
    return total / len(z)


def random_directions(k, n_columns, seed):
    r = generator(seed)
    rows = np.zeros((k, n_columns))
    found = 0
    while found < k:
        vector = np.zeros(n_columns)
        for j in range(n_columns):
            vector[j] = r() + r() + r() - 1.5  # mistake: r() + r() + r() -> 3 * r()
        for i in range(found):
            vector = vector - np.dot(vector, rows[i]) * rows[i]
        length = np.linalg.norm(vector)
        if length > 1e-6:
            rows[found] = vector / length
            found += 1
    return rows


def random_baseline(z, k, seeds):
    errors = []
    for seed in seeds:
        directions = random_directions(k, z.shape[1], seed)  # slip: seed) -> k)
        errors.append(reconstruction_error(z, directions))
    print("errors:", errors)
    return sum(errors) / len(errors)


def distance_preservation(z, directions):
    projected = np.dot(z, directions.T)
    ratios = []
    for i in range(len(z) - 1):  # slip: - 1 -> - 2
        before = np.linalg.norm(z[i + 1 :] - z[i], axis=1)
        after = np.linalg.norm(projected[i + 1 :] - projected[i], axis=1)
        ratios.extend(after[before >= 1e-9] / before[before >= 1e-9])
    ratios = np.array(ratios)
    return ratios.mean(), (ratios >= 0.9).sum() / len(ratios), len(ratios)


def top_loadings(direction, count):
    sizes = np.abs(direction)
    indexes = np.zeros(count, dtype=int)
    place = 0
    while place < count:
        indexes[place] = np.argmax(sizes)  # slip: argmax -> argmin
        sizes[indexes[place]] = -1
        place += 1  # endless: += -> =
    return indexes


def scaling_study(train, held_out, scaled, k):
    if scaled:  # slip: if -> if not
        train_z, held_z = standardize(train, held_out)
    else:
        train_z = train - train.mean(axis=0)
        held_z = held_out - train.mean(axis=0)  # mistake: train.mean -> held_out.mean
    directions, variances = power_directions(train_z, 200)
    share = variance_share(variances, k)
    residuals = held_z - reconstruct(held_z, directions[:k])
    if not scaled:
        residuals = residuals / train.std(axis=0)
    error = np.mean([np.linalg.norm(row) for row in residuals])
    print("scaled:", scaled, "share:", share, "error:", error)
    return share, error, (residuals**2).mean(axis=0)
