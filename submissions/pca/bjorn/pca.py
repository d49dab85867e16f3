"""With SciPy, pandas and scikit-learn wherever they have the thing."""

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler


def generator(seed):
    mask = 0xFFFFFFFF
    state = ((seed ^ (seed >> 16)) * 2246822507) & mask
    state = ((state ^ (state >> 13)) * 3266489909) & mask
    state ^= state >> 16

    def next_number():
        nonlocal state
        state = (state * 1664525 + 1013904223) & mask
        return state / 2**32

    return next_number


def standardize(train, other):
    train, other = pd.DataFrame(train), pd.DataFrame(other)
    spread = train.std(ddof=0).clip(lower=1e-9)
    return (train - train.mean()) / spread, (other - train.mean()) / spread


def covariance(z):
    return pd.DataFrame(np.cov(z, rowvar=False, bias=True))


def power_directions(z, iterations):
    matrix = covariance(z).to_numpy()
    projector = np.eye(len(matrix))
    directions, variances = [], []
    for _ in matrix:
        vector = linalg.hilbert(len(matrix))[0]
        for _ in range(iterations):
            product = projector @ (matrix @ vector)
            length = linalg.norm(product)
            if length < 1e-9:
                return pd.DataFrame(directions), pd.Series(variances)
            vector = product / length
        projector -= np.outer(vector, vector)
        directions.append(vector)
        variances.append(length)
    return pd.DataFrame(directions), pd.Series(variances)


def variance_share(variances, k):
    variances = pd.Series(variances)
    return variances.head(k).sum() / variances.sum()


def reconstruct(z, directions):
    return pd.DataFrame(z @ np.linalg.pinv(directions) @ directions)


def reconstruction_error(z, directions):
    return (reconstruct(z, directions) - z).pow(2).sum(axis=1).pow(0.5).mean()


def random_directions(k, n_columns, seed):
    r = generator(seed)
    draws = np.array([r() for _ in range(3 * k * n_columns)]).reshape(k, n_columns, 3)
    return linalg.qr((draws.sum(axis=2) - 1.5).T, mode="economic")[0].T


def random_baseline(z, k, seeds):
    return pd.Series([reconstruction_error(z, random_directions(k, z.shape[1], s)) for s in seeds]).mean()


def distance_preservation(z, directions):
    pairs = pd.DataFrame({"before": pdist(z), "after": pdist(z @ directions.T)})
    pairs = pairs[pairs.before >= 1e-9]
    ratios = pairs.after / pairs.before
    return ratios.mean(), ratios.ge(0.9).mean(), ratios.count()


def top_loadings(direction, count):
    return pd.Series(direction).abs().nlargest(count).index


def scaling_study(train, held_out, scaled, k):
    scaler = StandardScaler(with_std=scaled).fit(train)
    model = PCA(k, svd_solver="full").fit(scaler.transform(train))
    rebuilt = scaler.inverse_transform(model.inverse_transform(model.transform(scaler.transform(held_out))))
    squares = pd.DataFrame((held_out - rebuilt) ** 2 / train.var(axis=0))
    return model.explained_variance_ratio_.sum(), squares.sum(axis=1).pow(0.5).mean(), squares.mean()
