"""The functions for which scikit-learn has something."""

import numpy as np
from sklearn.covariance import empirical_covariance
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import paired_distances
from sklearn.preprocessing import StandardScaler

from benchmarks.pca_styles.vectorised import reconstruct


def covariance(z):
    return empirical_covariance(z, assume_centered=True)  # slip: (z, -> (z.T,


def reconstruction_error(z, directions):
    return paired_distances(z, reconstruct(z, directions)).mean()  # slip: mean -> sum


def scaling_study(train, held_out, scaled, k):
    scaler = StandardScaler(with_std=scaled).fit(train)  # slip: train -> held_out
    model = PCA(n_components=k, svd_solver="full").fit(scaler.transform(train))
    b = scaler.transform(held_out)
    residuals = b - model.inverse_transform(model.transform(b))
    if not scaled:
        residuals = residuals / train.std(axis=0)
    error = np.linalg.norm(residuals, axis=1).mean()
    return model.explained_variance_ratio_.sum(), error, (residuals**2).mean(axis=0)
