"""Leaves the work to SciPy, pandas and scikit-learn."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.spatial.distance import pdist, squareform
from scipy.special import rel_entr, softmax
from scipy.stats import entropy, variation
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.neighbors import NearestNeighbors


def center(x):
    frame = pd.DataFrame(x)
    return frame - frame.mean(), frame.mean()


def sample_covariance(x):
    return pd.DataFrame(x).cov()


def principal_axes(x):
    model = PCA().fit(x)
    return pd.Series(model.explained_variance_), pd.DataFrame(model.components_).T


def explained_variance_ratio(eigenvalues):
    values = pd.Series(eigenvalues)
    return values / values.sum()


def components_for(eigenvalues, threshold):
    return explained_variance_ratio(eigenvalues).cumsum().searchsorted(threshold) + 1


def project(x, mean, axes):
    return pd.DataFrame(x).sub(mean).dot(axes)


def reconstruct(scores, mean, axes):
    return pd.DataFrame(scores).dot(axes.T).add(mean)


def anomaly_scores(train, x, k):
    model = PCA(n_components=k).fit(train)
    return pd.DataFrame(x - model.inverse_transform(model.transform(x))).pow(2).sum(axis=1)


def cross_validated_error(x, folds, k):
    splits = LeaveOneGroupOut().split(x, groups=folds)
    return pd.concat(anomaly_scores(x[train], x[test], k) for train, test in splits).mean()


def distance_contrast(x):
    return variation(pdist(x))


def _gaussian(squared, perplexity):
    def excess(log_beta):
        p = softmax(-np.exp(log_beta) * squared)
        return -rel_entr(p, 1).sum() - np.log(perplexity)

    return softmax(-np.exp(brentq(excess, -12, 12, xtol=1e-7)) * squared)


def neighbor_probabilities(x, perplexity):
    rows = enumerate(squareform(pdist(x, "sqeuclidean")))
    p = pd.DataFrame([np.insert(_gaussian(np.delete(row, i), perplexity), i, 0) for i, row in rows])
    return (p + p.T) / (2 * len(p))


def kl_divergence(p, embedding):
    return entropy(squareform(p, checks=False), 1 / (1 + pdist(embedding, "sqeuclidean")))


def tsne_embedding(x, perplexity, seed):
    return pd.DataFrame(TSNE(perplexity=perplexity, random_state=seed).fit_transform(x))


def neighbor_preservation(x, embedding, k):
    before, after = (NearestNeighbors(n_neighbors=k).fit(rows).kneighbors_graph() for rows in (x, embedding))
    return before.multiply(after).sum() / before.sum()
