"""The lessons' tables, filled from the reference, for `grader lesson`."""

from collections.abc import Iterable, Iterator, Mapping

from grader.course.lessons import Numbers, Table
from reference import datasets

SIMILARITIES = ("raw", "standard", "rank")
SCALINGS = ("scaled", "raw")


def pca_tables(numbers: Numbers) -> Iterator[Table]:
    baseline = numbers["pca.reconstruction_error.held_out.k0"]
    yield _table(
        numbers,
        f"Reconstruction error (column means alone leave {baseline:.4f})",
        "k",
        datasets.ERROR_TABLE_KS,
        {
            "share": ("pca.variance_share.k{}", ".3f"),
            "train": ("pca.reconstruction_error.train.k{}", ".4f"),
            "held out": ("pca.reconstruction_error.held_out.k{}", ".4f"),
            "random": ("pca.random_baseline.k{}", ".4f"),
            "change": ("pca.error_minus_baseline.k{}", "+.4f"),
        },
    )
    yield _table(
        numbers,
        f"Distance preservation over {numbers['pca.distance_preservation.k2.pair_count']} pairs",
        "k",
        datasets.DISTANCE_TABLE_KS,
        {
            "share": ("pca.variance_share.k{}", ".3f"),
            "mean ratio": ("pca.distance_preservation.k{}.mean_ratio", ".4f"),
            "kept": ("pca.distance_preservation.k{}.kept_fraction", ".4f"),
            "random ratio": ("pca.distance_preservation_random.k{}.mean_ratio", ".4f"),
        },
    )
    yield _table(
        numbers,
        "Two directions of scaled and of raw columns",
        "columns",
        SCALINGS,
        {
            "share": ("pca.scaling_study.{}.k2.share", ".3f"),
            "error": ("pca.scaling_study.{}.k2.error", ".4f"),
        },
    )
    residuals = [numbers[f"pca.scaling_study.{name}.k2.column_residuals"] for name in SCALINGS]
    yield Table(
        "Loadings of the first direction, and mean squared residuals",
        ["column", "scaled loading", "raw loading", "scaled residual", "raw residual", "column mean"],
        [
            [
                column,
                *(f"{numbers[f'pca.first_direction.{name}.{column}']:+.2f}" for name in SCALINGS),
                *(f"{values[index]:.2f}" for values in (*residuals, numbers["pca.column_mean_residuals"])),
            ]
            for index, column in enumerate(datasets.PCA_COLUMNS)
        ],
    )


def clustering_tables(numbers: Numbers) -> Iterator[Table]:
    rows = {"itself": ("clustering.example_subscriber.index", "clustering.example_subscriber.row")} | {
        name: (f"clustering.nearest_neighbor.{name}", f"clustering.neighbor.{name}.row")
        for name in SIMILARITIES
    }
    yield Table(
        f"The nearest neighbor of subscriber {datasets.EXAMPLE_SUBSCRIBER}",
        ["similarity", "row", *datasets.CLUSTERING_COLUMNS],
        [[name, str(numbers[index]), *_cells(numbers[row], ".3f")] for name, (index, row) in rows.items()],
    )
    yield _table(
        numbers,
        f"Within-cluster distance against the baselines, k = {datasets.CLUSTER_COUNT}",
        "similarity",
        SIMILARITIES,
        {
            "one cluster": ("clustering.compare_with_baselines.{}.single", ".4f"),
            "random": ("clustering.compare_with_baselines.{}.random", ".4f"),
            "lowest": ("clustering.random_draws.{}.lowest", ".4f"),
            "highest": ("clustering.random_draws.{}.highest", ".4f"),
            "sliced": ("clustering.compare_with_baselines.{}.sliced", ".4f"),
            "method": ("clustering.compare_with_baselines.{}.method", ".4f"),
            "gain": ("clustering.compare_with_baselines.{}.gain", ".3f"),
        },
    )
    yield _table(
        numbers,
        f"Disagreement over {numbers['clustering.table.train_pairs']} pairs",
        "partitions",
        ("raw_vs_standard", "raw_vs_rank", "standard_vs_rank"),
        {
            "fraction": ("clustering.disagreement.{}", ".4f"),
            "pairs": ("clustering.disagreeing_pairs.{}", "d"),
        },
    )
    yield Table(
        "Cluster sizes, and the column means of the largest cluster",
        ["similarity", "sizes", *datasets.CLUSTERING_COLUMNS],
        [
            [
                name,
                ", ".join(_cells(numbers[f"clustering.sorted_cluster_sizes.{name}"], "d")),
                *_cells(numbers[f"clustering.largest_cluster.{name}.column_means"], ".2f"),
            ]
            for name in SIMILARITIES
        ],
    )


def reduction_tables(numbers: Numbers) -> Iterator[Table]:
    components = zip(
        numbers["reduction.principal_axes.eigenvalues"],
        numbers["reduction.explained_variance_ratio"],
        strict=True,
    )
    yield Table(
        "Principal components of the 80×3 data",
        ["component", "eigenvalue", "share"],
        [
            [str(number), f"{value:.4f}", f"{share:.3f}"]
            for number, (value, share) in enumerate(components, 1)
        ],
    )
    yield _table(
        numbers,
        "Mean squared reconstruction error (derived)",
        "k",
        (1, 2),
        {
            "fitted on all rows": ("reduction.in_sample_error.k{}", ".4f"),
            "five folds": ("reduction.cross_validated_error.k{}", ".4f"),
        },
    )
    yield _table(
        numbers,
        "Distance concentration in Gaussian data (derived)",
        "dimensions",
        datasets.GAUSSIAN_DIMENSIONS,
        {"contrast": ("reduction.distance_contrast.gaussian_{}d", ".4f")},
    )
    yield _table(
        numbers,
        "The 90×6 data in two dimensions (derived; t-SNE varies between machines)",
        "method",
        ("pca", "tsne"),
        {
            "KL divergence": ("reduction.kl_divergence.{}", ".2f"),
            "10 nearest kept": ("reduction.neighbor_preservation.{}.k10", ".2f"),
        },
    )


def _table(
    numbers: Numbers,
    title: str,
    heading: str,
    labels: Iterable[object],
    columns: Mapping[str, tuple[str, str]],
) -> Table:
    """Each column is a key, whose `{}` the row's label fills, and a number format."""
    rows = [
        [str(label), *(format(numbers[key.format(label)], style) for key, style in columns.values())]
        for label in labels
    ]
    return Table(title, [heading, *columns], rows)


def _cells(values: Iterable[float], style: str) -> list[str]:
    return [format(value, style) for value in values]
