"""Dimensjonsreduksjon. The text prints no results, so most of what is checked are its claims."""

import numpy as np

from exercises.published import prose
from grader.course.lessons import Claim, passage

CURSE = "Når flere features gir mindre oversikt"
CENTERING = "PCA starter med å flytte origo"
AXES = "Egenvektorer blir nye akser"
PROJECTION = "Projeksjon og forklart varians"
TSNE = "t-SNE prioriterer lokale naboer"

COVARIANCE = "reduction.sample_covariance"
EIGENVALUES, EIGENVECTORS = "reduction.principal_axes.eigenvalues", "reduction.principal_axes.axes"

FIGURES = [
    *prose(f"{CENTERING}, paragraph 2", ("1", "reduction.standardized_covariance[0][0]")),
    *prose(f"{PROJECTION}, paragraph 1", ("100", None), ("10", None), ("90", None)),
    *prose(
        f"{PROJECTION}, paragraph 2",
        ("1", "reduction.explained_variance_total"),
        ("90", "reduction.variance_threshold_percent"),
    ),
]

# The t-SNE listing also prints its divergence, which the golden file holds to a range.
UNSHOWN_OUTPUT = [
    *passage(
        f"{PROJECTION}, the listing when run",
        ("0.985", "reduction.explained_variance_ratio[0]"),
        ("0.010", "reduction.explained_variance_ratio[1]"),
        ("0.006", "reduction.explained_variance_ratio[2]"),
        ("6.3236565", f"{EIGENVALUES}[0]"),
        ("0.06133063", f"{EIGENVALUES}[1]"),
        ("0.03644428", f"{EIGENVALUES}[2]"),
        ("80", "reduction.correlated_data.shape[0]"),
        ("3", "reduction.correlated_data.shape[1]"),
        ("80", "reduction.projection.shape[0]"),
        ("2", "reduction.projection.shape[1]"),
    ),
    *passage(
        f"{TSNE}, the listing when run",
        ("90", "reduction.tsne_embedding.shape[0]"),
        ("2", "reduction.tsne_embedding.shape[1]"),
    ),
]

CLAIMS = [
    Claim(
        CURSE,
        "distances grow more alike as dimensions are added",
        [f"reduction.distance_contrast.gaussian_{dimensions}d" for dimensions in (2, 10, 100)],
        lambda few, some, many: few > some > many,
    ),
    Claim(
        CENTERING,
        "the covariance of standardized columns is the correlation matrix",
        ["reduction.standardized_covariance", "reduction.correlation"],
        np.allclose,
    ),
    Claim(
        CENTERING,
        "the covariance is symmetric, and its eigenvectors are orthonormal",
        [COVARIANCE, EIGENVECTORS],
        lambda matrix, axes: np.allclose(matrix, matrix.T) and np.allclose(axes.T @ axes, np.eye(len(axes))),
    ),
    Claim(
        AXES,
        "the covariance scales each axis by its eigenvalue, and the eigenvalues descend",
        [COVARIANCE, EIGENVECTORS, EIGENVALUES],
        lambda matrix, axes, values: (
            np.allclose(matrix @ axes, axes * values) and (np.diff(values) < 0).all()
        ),
    ),
    Claim(
        AXES,
        "an eigenvalue is the variance along its axis",
        [EIGENVALUES, "reduction.projection.variances"],
        lambda values, variances: np.allclose(values[:2], variances),
    ),
    Claim(
        PROJECTION,
        "what a reconstruction loses is the variance of the dropped components",
        [
            "reduction.in_sample_error.k1",
            "reduction.in_sample_error.k2",
            EIGENVALUES,
            "reduction.correlated_data.shape[0]",
        ],
        lambda one, two, values, n: np.allclose(
            np.array([one, two]) * n / (n - 1), [values[1:].sum(), values[2:].sum()]
        ),
    ),
    *(
        Claim(
            PROJECTION,
            f"a PCA fitted before the folds are cut leaks: at k = {k} its error is too low",
            [f"reduction.in_sample_error.k{k}", f"reduction.cross_validated_error.k{k}"],
            lambda leaking, honest: leaking < honest,
        )
        for k in (1, 2)
    ),
    Claim(
        TSNE,
        "t-SNE keeps local neighborhoods better than PCA, and reaches a lower divergence",
        [
            "reduction.neighbor_preservation.tsne.k10",
            "reduction.neighbor_preservation.pca.k10",
            "reduction.kl_divergence.tsne",
            "reduction.kl_divergence.pca",
        ],
        lambda tsne_kept, pca_kept, tsne_kl, pca_kl: tsne_kept > pca_kept and tsne_kl < pca_kl,
    ),
]

# Each listing is one line, with its line numbers run into the code.
CODE_PATTERN = r"^1import "
CODE_NUMBERS = "4172 80 1.8 0.35 0.25 0.45 30 20 0 1 2 3 4 6 7 8 9 11 13 14 15 16 17 18"
