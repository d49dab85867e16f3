"""Divides by n and forgets the mean on the way back. What builds on those two is right."""

import numpy as np


def center(x):
    return x - x.mean(axis=0), x.mean(axis=0)


def sample_covariance(x):
    centered = center(x)[0]
    return centered.T @ centered / len(x)


def principal_axes(x):
    values, vectors = np.linalg.eigh(sample_covariance(x))
    return np.flip(values), np.fliplr(vectors)


def explained_variance_ratio(eigenvalues):
    return eigenvalues / sum(eigenvalues)


def components_for(eigenvalues, threshold):
    return np.argmax(np.cumsum(explained_variance_ratio(eigenvalues)) > threshold) + 1


def project(x, mean, axes):
    return np.dot(x - mean, axes)


def reconstruct(scores, mean, axes):
    return np.dot(scores, axes.T)


def anomaly_scores(train, x, k):
    mean, axes = center(train)[1], principal_axes(train)[1][:, :k]
    return np.sum((x - reconstruct(project(x, mean, axes), mean, axes)) ** 2, axis=1)


def cross_validated_error(x, folds, k):
    errors = []
    for fold in set(folds):
        errors.extend(anomaly_scores(x[folds != fold], x[folds == fold], k))
    return np.mean(errors)
