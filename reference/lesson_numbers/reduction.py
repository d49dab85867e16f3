"""The numbers of the dimensionality reduction lesson, on its own data where it has any."""

import numpy as np

from reference import datasets, reduction
from reference.arrays import Floats
from reference.lesson_numbers import Entries, parts

COMPONENT_COUNTS = (1, 2)
TSNE_SEEDS = range(5)
NEIGHBORS = 10


def entries() -> Entries:
    yield from _principal_components(datasets.correlated_data())
    for dimensions in datasets.GAUSSIAN_DIMENSIONS:
        contrast = reduction.distance_contrast(datasets.gaussian_data(dimensions))
        yield f"distance_contrast.gaussian_{dimensions}d", contrast
    yield from _embeddings(datasets.blob_data())


def best_embedding(x: Floats, perplexity: float) -> Floats:
    """The n×2 embedding of the n×d `x` with the lowest KL divergence of five t-SNE runs."""
    p = reduction.neighbor_probabilities(x, perplexity)
    runs = [reduction.tsne_embedding(x, perplexity, seed) for seed in TSNE_SEEDS]
    return min(runs, key=lambda embedding: reduction.kl_divergence(p, embedding))


def plane_projection(x: Floats) -> Floats:
    """The n×2 coordinates of the n×d `x` on its first two principal axes."""
    return reduction.project(x, reduction.center(x)[1], reduction.principal_axes(x)[1][:, :2])


def _principal_components(x: Floats) -> Entries:
    centered, mean = reduction.center(x)
    eigenvalues, axes = reduction.principal_axes(x)
    yield "correlated_data.shape", x.shape
    yield "correlated_data.mean", mean
    yield "sample_covariance", reduction.sample_covariance(x)
    yield "standardized_covariance", reduction.sample_covariance(centered / x.std(axis=0, ddof=1))
    yield "correlation", np.corrcoef(x, rowvar=False)
    yield from parts("principal_axes", ("eigenvalues", "axes"), (eigenvalues, axes))
    ratios = reduction.explained_variance_ratio(eigenvalues)
    yield "explained_variance_ratio", ratios
    yield "explained_variance_total", ratios.sum()
    yield "variance_threshold_percent", 100 * datasets.VARIANCE_THRESHOLD
    yield "components_for.threshold_90", reduction.components_for(eigenvalues, datasets.VARIANCE_THRESHOLD)
    yield "projection.shape", plane_projection(x).shape
    yield "projection.variances", plane_projection(x).var(axis=0, ddof=1)
    for k in COMPONENT_COUNTS:
        scores = reduction.anomaly_scores(x, x, k)
        yield f"anomaly_scores.k{k}", scores
        yield f"in_sample_error.k{k}", scores.mean()
        yield (
            f"cross_validated_error.k{k}",
            reduction.cross_validated_error(x, datasets.correlated_folds(), k),
        )


def _embeddings(x: Floats) -> Entries:
    p = reduction.neighbor_probabilities(x, datasets.PERPLEXITY)
    embeddings = {"pca": plane_projection(x), "tsne": best_embedding(x, datasets.PERPLEXITY)}
    yield "blob_data.shape", x.shape
    yield "neighbor_probabilities.row_sums", p.sum(axis=1)
    yield "tsne_embedding.shape", embeddings["tsne"].shape
    for name, embedding in embeddings.items():
        yield f"kl_divergence.{name}", reduction.kl_divergence(p, embedding)
        preserved = reduction.neighbor_preservation(x, embedding, NEIGHBORS)
        yield f"neighbor_preservation.{name}.k{NEIGHBORS}", preserved
