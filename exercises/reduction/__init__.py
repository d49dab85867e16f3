"""Dimensionality reduction: PCA by eigendecomposition, its use on new rows, and t-SNE."""

from exercises.reduction import (
    anomalies,
    axes,
    covariance,
    distances,
    divergence,
    probabilities,
    projection,
    tsne,
    validation,
    variance,
)
from grader.course import Assignment, Table
from grader.course import translatable as _
from reference import datasets


def _data() -> dict[str, Table]:
    return {
        "correlated": Table(("x1", "x2", "x3"), datasets.correlated_data()),
        "blobs": Table([f"x{column}" for column in range(1, 7)], datasets.blob_data()),
    }


assignment = Assignment(
    "reduction",
    _("Dimensionality reduction"),
    [
        covariance.center,
        covariance.sample_covariance,
        axes.principal_axes,
        variance.explained_variance_ratio,
        variance.components_for,
        projection.project,
        projection.reconstruct,
        anomalies.anomaly_scores,
        validation.cross_validated_error,
        distances.distance_contrast,
        probabilities.neighbor_probabilities,
        divergence.kl_divergence,
        tsne.tsne_embedding,
        distances.neighbor_preservation,
    ],
    introduction=_(
        "Hand in one module, `reduction.py`. Arguments are passed by position, as fresh copies that you may "
        "change. A matrix is a 2-D NumPy array of floats with one observation a row: n rows and d columns. "
        "Vectors and labels are 1-D arrays. Return NumPy arrays, numbers, nested lists or pandas objects, "
        "unrounded; `(a, b)` means a tuple of two parts. Plain Python, NumPy, SciPy, pandas and scikit-learn "
        "are all allowed, and what you print is not marked. Your functions are also run on other data than "
        "the lesson's, so take every size and setting from the arguments."
    ),
    data=_data,
)
