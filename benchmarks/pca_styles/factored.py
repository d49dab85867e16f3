"""NumPy, with a helper for each idea, and with the singular value decomposition in the study."""

import numpy as np

from benchmarks.pca_styles.vectorised import generator

TINY = 1e-9


def fit_scaler(table):
    return table.mean(axis=0), np.where(table.std(axis=0) < TINY, TINY, table.std(axis=0))


def row_norms(table):
    return np.sqrt((table * table).sum(axis=1))


def project(table, directions):
    return table.dot(directions.T)


def orthogonalize(vector, basis):
    for unit in basis:
        vector = vector - unit * unit.dot(vector)
    return vector


def next_direction(matrix, basis, iterations):
    vector = np.reciprocal(np.arange(1.0, len(matrix) + 1))
    for _ in range(iterations):
        vector = orthogonalize(matrix.dot(vector), basis)
        length = np.linalg.norm(vector)
        if length < TINY:
            return None, 0.0
        vector /= length
    return vector, length


def pair_distances(table):
    first, second = np.triu_indices(len(table), 1)
    return row_norms(table[first] - table[second])


def standardize(train, other):
    center, scale = fit_scaler(train)  # slip: train -> other
    return tuple((table - center) / scale for table in (train, other))


def covariance(z):
    return np.cov(z, rowvar=False, bias=True)  # mistake: , bias=True -> , bias=False


def power_directions(z, iterations):
    matrix = covariance(z)
    basis, variances = [], []
    for _ in range(len(matrix)):
        direction, variance = next_direction(matrix, basis, iterations)  # mistake: iterations -> 200
        if direction is None:
            break
        basis.append(direction)
        variances.append(variance)
    return np.array(basis), np.array(variances)


def variance_share(variances, k):
    running = np.concatenate([[0], np.cumsum(variances)])
    return float(running[k] / running[-1])  # slip: / -> -


def reconstruct(z, directions):
    return project(z, directions).dot(directions)  # mistake: .dot(directions) -> .copy()


def reconstruction_error(z, directions):
    return float(row_norms(reconstruct(z, directions) - z).mean())  # slip: - z -> + z


def random_directions(k, n_columns, seed):
    r = generator(seed)  # slip: seed -> k
    basis = []
    while len(basis) < k:
        drawn = np.fromiter((r() + r() + r() - 1.5 for _ in range(n_columns)), float)
        vector = orthogonalize(drawn, basis)
        length = np.linalg.norm(vector)
        if length > 1e-6:
            basis.append(vector / length)
    return np.stack(basis)


def random_baseline(z, k, seeds):
    def error_of(seed):
        return reconstruction_error(z, random_directions(k, z.shape[1], seed))

    return float(np.mean(list(map(error_of, seeds))))  # slip: mean -> max


def distance_preservation(z, directions):
    before, after = pair_distances(z), pair_distances(project(z, directions))
    ratios = after[before >= TINY] / before[before >= TINY]  # slip: / -> *
    return float(ratios.mean()), float((ratios >= 0.9).mean()), int(ratios.size)


def top_loadings(direction, count):
    return np.flip(np.abs(direction).argsort())[:count].tolist()  # slip: argsort -> cumsum


def scaling_study(train, held_out, scaled, k):
    center, scale = fit_scaler(train)
    a, b = standardize(train, held_out) if scaled else (train - center, held_out - center)
    _, singular, axes = np.linalg.svd(a, full_matrices=False)
    residuals = b - reconstruct(b, axes[:k])
    residuals = residuals if scaled else residuals / scale  # mistake: / scale -> / 1
    share = variance_share(singular**2, k)  # mistake: singular**2 -> singular
    return share, row_norms(residuals).mean(), np.square(residuals).mean(axis=0)
