"""Plots of the lessons' results, for `grader lesson --plots`."""

from typing import TYPE_CHECKING

import numpy as np

from grader.course.lessons import Numbers
from reference import clustering, datasets
from reference.arrays import Floats, Integers
from reference.lesson_numbers.reduction import best_embedding, plane_projection

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def reconstruction_error(axes: "Axes", numbers: Numbers) -> None:
    ks = datasets.ERROR_TABLE_KS
    for label, key in (
        ("components", "reconstruction_error.held_out"),
        ("random directions", "random_baseline"),
    ):
        axes.plot(ks, [numbers[f"pca.{key}.k{k}"] for k in ks], "o-", label=label)
    axes.axhline(numbers["pca.reconstruction_error.held_out.k0"], color="gray", ls="--", label="column means")
    axes.margins(y=0.12)
    _label(axes, "Reconstruction error on the held-out rows", "directions", "standard deviations")


def distance_preservation(axes: "Axes", numbers: Numbers) -> None:
    ks = datasets.DISTANCE_TABLE_KS
    for label, key in (
        ("mean ratio", "distance_preservation.k{}.mean_ratio"),
        ("mean ratio, random directions", "distance_preservation_random.k{}.mean_ratio"),
        ("pairs kept", "distance_preservation.k{}.kept_fraction"),
        ("variance share", "variance_share.k{}"),
    ):
        axes.plot(ks, [numbers[f"pca.{key.format(k)}"] for k in ks], "o-", label=label)
    _label(axes, "What a projection keeps of the distances", "directions", "fraction")


def column_residuals(axes: "Axes", numbers: Numbers) -> None:
    rows = np.arange(len(datasets.PCA_COLUMNS))
    for name, offset in (("scaled", -0.2), ("raw", 0.2)):
        axes.barh(rows + offset, numbers[f"pca.scaling_study.{name}.k2.column_residuals"], 0.4, label=name)
    axes.plot(numbers["pca.column_mean_residuals"], rows, "k|", markersize=16, label="column mean")
    axes.set_yticks(rows, datasets.PCA_COLUMNS)
    axes.invert_yaxis()
    _label(axes, "What two directions leave of each column", "mean squared residual", "")


def partition(similarity: str, axes: "Axes", numbers: Numbers) -> None:
    table, metric = datasets.similarities()[similarity]
    labels = clustering.partition(table, datasets.CLUSTER_COUNT, metric, clustering.LESSON_ROUNDS)
    _scatter(axes, datasets.clustering_split().train, labels)
    _label(axes, f"The partition by {similarity} similarity", *datasets.CLUSTERING_COLUMNS[:2])


def principal_axes(axes: "Axes", numbers: Numbers) -> None:
    x = datasets.correlated_data()
    mean, first = numbers["reduction.correlated_data.mean"], numbers["reduction.principal_axes.axes"][:, 0]
    axes.scatter(x[:, 0], x[:, 1], s=12, label="rows")
    axes.axline(tuple(mean[:2]), tuple((mean + first)[:2]), color="black", label="first principal axis")
    _label(axes, "The 80×3 data", "column 1", "column 2")


def blobs_by_pca(axes: "Axes", numbers: Numbers) -> None:
    _blobs(axes, "PCA", plane_projection(datasets.blob_data()))


def blobs_by_tsne(axes: "Axes", numbers: Numbers) -> None:
    _blobs(axes, "t-SNE", best_embedding(datasets.blob_data(), datasets.PERPLEXITY))


def _blobs(axes: "Axes", method: str, embedding: Floats) -> None:
    _scatter(axes, embedding, np.arange(len(embedding)) // datasets.BLOB_SIZE)
    _label(axes, f"The 90×6 data by {method}", "coordinate 1", "coordinate 2")


def _scatter(axes: "Axes", points: Floats, labels: Integers) -> None:
    for label, marker in zip(np.unique(labels), "os^D", strict=False):
        rows = points[labels == label]
        axes.scatter(
            rows[:, 0], rows[:, 1], s=12, marker=marker, label=f"cluster {label + 1} ({len(rows)} rows)"
        )


def _label(axes: "Axes", title: str, horizontal: str, vertical: str) -> None:
    axes.set(title=title, xlabel=horizontal, ylabel=vertical)
    axes.legend()
