"""The dimensionality reduction lesson: PCA by eigendecomposition, and the exact t-SNE."""

import numpy as np
from numpy.typing import NDArray

from reference.arrays import Floats, Integers, pair_distances, squared_distances

# A row's precision is sought between e^-40 and e^40 times its natural scale, down to rounding.
PRECISION_LOG_RANGE = 40.0
PRECISION_HALVINGS = 56

# t-SNE's schedule, as (steps, exaggeration of P, momentum). Exaggeration lets clusters form and pass
# each other before the true objective sets them in place.
TSNE_PHASES = ((100, 4.0, 0.5), (500, 1.0, 0.9))


def center(x: Floats) -> tuple[Floats, Floats]:
    """The n×d `x` minus its column means, and those d means."""
    mean = x.mean(axis=0)
    return x - mean, mean


def sample_covariance(x: Floats) -> Floats:
    """The d×d covariance of the uncentered n×d `x`, divided by n−1."""
    centered, _ = center(x)
    return centered.T @ centered / (len(x) - 1)


def principal_axes(x: Floats) -> tuple[Floats, Floats]:
    """The d eigenvalues of the covariance of the n×d `x`, largest first, and the d×d axes as columns."""
    eigenvalues, axes = np.linalg.eigh(sample_covariance(x))
    # LAPACK builds differ in the signs they return. Each axis's largest weight is made positive.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    return eigenvalues[::-1].copy(), axes[:, ::-1].copy()


def explained_variance_ratio(eigenvalues: Floats) -> Floats:
    """The share of each of the d `eigenvalues` in their sum."""
    ratios: Floats = eigenvalues / np.sum(eigenvalues)
    return ratios


def components_for(eigenvalues: Floats, threshold: float) -> int:
    """The fewest of the d `eigenvalues`, largest first, whose shares add up to at least `threshold`."""
    cumulative = np.cumsum(explained_variance_ratio(eigenvalues))
    return int(np.count_nonzero(cumulative[:-1] < threshold)) + 1


def project(x: Floats, mean: Floats, axes: Floats) -> Floats:
    """The n×k coordinates of the n×d `x` on the d×k `axes`, measured from the d values of `mean`."""
    return (x - mean) @ axes


def reconstruct(scores: Floats, mean: Floats, axes: Floats) -> Floats:
    """The n×d rows that the n×k `scores` on the d×k `axes` stand for, `mean` included."""
    return scores @ axes.T + mean


def anomaly_scores(train: Floats, x: Floats, k: int) -> Floats:
    """The m squared reconstruction errors of the m×d `x`, under `k` components of the n×d `train`."""
    _, mean = center(train)
    axes = principal_axes(train)[1][:, :k]
    residuals = x - reconstruct(project(x, mean, axes), mean, axes)
    scores: Floats = np.sum(residuals**2, axis=1)
    return scores


def cross_validated_error(x: Floats, folds: Integers, k: int) -> float:
    """The mean anomaly score of the rows of the n×d `x`, each under a PCA of the other `folds` alone."""
    scores = [anomaly_scores(x[folds != fold], x[folds == fold], k) for fold in np.unique(folds)]
    return float(np.concatenate(scores).mean())


def distance_contrast(x: Floats) -> float:
    """The population deviation of the distances between the rows of the n×d `x`, over their mean."""
    distances = pair_distances(x)
    return float(distances.std() / distances.mean())


def neighbor_probabilities(x: Floats, perplexity: float) -> Floats:
    """t-SNE's n×n joint probabilities for the n×d `x`: symmetric, summing to 1, zero on the diagonal."""
    conditional = conditional_probabilities(squared_distances(x), perplexity)
    return (conditional + conditional.T) / (2 * len(x))


def conditional_probabilities(squared: Floats, perplexity: float) -> Floats:
    """For n×n squared distances, each row's Gaussian over the other rows, with a zero diagonal."""
    n = len(squared)
    off_diagonal = ~np.eye(n, dtype=bool)
    conditional = np.zeros((n, n))
    to_others = squared[off_diagonal].reshape(n, n - 1)
    conditional[off_diagonal] = gaussians_with_perplexity(to_others, perplexity).ravel()
    return conditional


def kl_divergence(p: Floats, embedding: Floats) -> float:
    """KL(P‖Q) in nats for the n×n `p`, with Q from the Student-t kernel on the n×k `embedding`."""
    kernel = student_kernel(embedding)
    q = kernel / kernel.sum()
    positive = p > 0
    return float(np.sum(p[positive] * np.log(p[positive] / q[positive])))


def tsne_embedding(x: Floats, perplexity: float, seed: int) -> Floats:
    """An n×2 embedding of the n×d `x`: one run of exact t-SNE, from a random start chosen by `seed`."""
    p = neighbor_probabilities(x, perplexity)
    embedding = np.random.default_rng(seed).normal(0, 1e-4, size=(len(x), 2))
    for steps, exaggeration, momentum in TSNE_PHASES:
        # The pull on a point is near exaggeration/n, so this step is stable for any n.
        rate = len(x) / (4 * exaggeration)
        embedding = descend(exaggeration * p, embedding, steps, rate, momentum)
    return embedding


def neighbor_preservation(x: Floats, embedding: Floats, k: int) -> float:
    """The mean fraction of a row's `k` nearest in the n×d `x` that stay so in the n×m `embedding`."""
    return int(np.count_nonzero(_among_nearest(x, k) & _among_nearest(embedding, k))) / (len(x) * k)


def gaussians_with_perplexity(squared: Floats, perplexity: float) -> Floats:
    """For each row of squared distances, the Gaussian weights whose entropy is log(perplexity)."""
    # Measured from the nearest neighbor, a far outlier's weights cannot all underflow.
    excess = squared - squared.min(axis=1, keepdims=True)
    scale = excess.mean(axis=1, keepdims=True)
    excess = excess / np.where(scale > 0, scale, 1)
    log_precision, step = np.zeros((len(squared), 1)), PRECISION_LOG_RANGE
    for _ in range(PRECISION_HALVINGS):
        exponents = np.exp(log_precision) * excess
        weights = np.exp(-exponents)
        totals = weights.sum(axis=1, keepdims=True)
        entropy = np.log(totals) + np.sum(weights * exponents, axis=1, keepdims=True) / totals
        step /= 2
        log_precision += np.where(entropy > np.log(perplexity), step, -step)
    probabilities: Floats = weights / totals
    return probabilities


def student_kernel(embedding: Floats) -> Floats:
    kernel = 1 / (1 + squared_distances(embedding))
    np.fill_diagonal(kernel, 0)
    return kernel


def descend(p: Floats, embedding: Floats, steps: int, rate: float, momentum: float) -> Floats:
    """Gradient descent on the KL divergence, with momentum and a gain for each coordinate."""
    velocity, gains = np.zeros_like(embedding), np.ones_like(embedding)
    for _ in range(steps):
        kernel = student_kernel(embedding)
        pull = (p - kernel / kernel.sum()) * kernel
        gradient = 4 * (pull.sum(axis=1, keepdims=True) * embedding - pull @ embedding)
        gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity = momentum * velocity - rate * gains * gradient
        embedding = embedding + velocity
    return embedding


def _among_nearest(x: Floats, k: int) -> NDArray[np.bool_]:
    """n×n: whether row j is among the `k` nearest other rows of row i."""
    distances = squared_distances(x)
    np.fill_diagonal(distances, np.inf)
    nearest = np.zeros(distances.shape, dtype=bool)
    np.put_along_axis(nearest, np.argsort(distances, axis=1, kind="stable")[:, :k], True, axis=1)
    return nearest
