"""Half done: a stub, a misspelt name, a forgotten return, and the lesson's script left at the top."""

import numpy as np

X = np.random.default_rng(4172).normal(size=(80, 3))
print("form:", X.shape)


def center(x):
    return x - x.mean(axis=0), x.mean(axis=0)


def sample_covarience(x):
    return np.cov(x, rowvar=False)


def principal_axes(x):
    raise NotImplementedError


def explained_variance_ratio(eigenvalues):
    print(eigenvalues / eigenvalues.sum())


def project(x, mean, axes):
    return (x - mean) * axes
