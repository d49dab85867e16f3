"""The numbers of the principal components lesson."""

import numpy as np

from reference import datasets, pca
from reference.arrays import Floats, pair_distances
from reference.lesson_numbers import Entries, parts

LOADINGS_SHOWN = 4


def entries() -> Entries:
    split = datasets.pca_split()
    train, held_out = pca.standardize(split.train, split.held_out)
    directions, variances = pca.power_directions(train, pca.LESSON_ITERATIONS)
    yield from _table(split)
    yield "iterations", pca.LESSON_ITERATIONS
    yield "direction_count", len(directions)
    yield from parts("power_directions", ("directions", "variances"), (directions, variances))
    for k in range(1, len(variances) + 1):
        yield f"variance_share.k{k}", pca.variance_share(variances, k)
    yield from _errors(train, held_out, directions)
    yield from _distances(held_out, directions)
    yield "column_mean_residuals", np.mean(held_out**2, axis=0)
    yield from _scaling("scaled", split, directions[0])
    raw_directions, _ = pca.power_directions(split.train - split.train.mean(axis=0), pca.LESSON_ITERATIONS)
    yield from _scaling("raw", split, raw_directions[0])


def _table(split: datasets.Split) -> Entries:
    table = datasets.pca_table()
    yield "table.seed", datasets.SUBSCRIBER_SEED
    yield from parts("table", ("rows", "columns"), table.shape)
    yield from parts("table", ("train_rows", "validation_rows", "held_out_rows"), map(len, split))
    yield "table.held_out_cells", split.held_out.size
    yield "table.column_sums", table.sum(axis=0)
    yield "table.regions_per_row", np.unique(table[:, -len(datasets.REGIONS) :].sum(axis=1))


def _errors(train: Floats, held_out: Floats, directions: Floats) -> Entries:
    baseline = pca.reconstruction_error(held_out, directions[:0])
    yield "reconstruction_error.held_out.k0", baseline
    for k in datasets.ERROR_TABLE_KS:
        error = pca.reconstruction_error(held_out, directions[:k])
        random = pca.random_baseline(held_out, k, datasets.DIRECTION_SEEDS)
        yield f"reconstruction_error.train.k{k}", pca.reconstruction_error(train, directions[:k])
        yield f"reconstruction_error.held_out.k{k}", error
        yield f"random_baseline.k{k}", random
        yield f"error_minus_baseline.k{k}", error - baseline
        if k == datasets.SCALING_K:
            yield f"error_drop.k{k}.total", baseline - error
            yield f"error_drop.k{k}.share_of_baseline", (baseline - error) / baseline
            yield f"error_drop.k{k}.from_any_directions", baseline - random
            yield f"error_drop.k{k}.from_choosing_directions", random - error


def _distances(held_out: Floats, directions: Floats) -> Entries:
    names = ("mean_ratio", "kept_fraction", "pair_count")
    for k in datasets.DISTANCE_TABLE_KS:
        random = pca.random_directions(k, held_out.shape[1], datasets.DIRECTION_SEEDS[0])
        for name, chosen in (("", directions[:k]), ("_random", random)):
            result = pca.distance_preservation(held_out, chosen)
            yield from parts(f"distance_preservation{name}.k{k}", names, result)
    projected = held_out @ directions[: max(datasets.DISTANCE_TABLE_KS)].T
    yield "largest_distance_ratio", np.max(pair_distances(projected) / pair_distances(held_out))


def _scaling(name: str, split: datasets.Split, first_direction: Floats) -> Entries:
    k = datasets.SCALING_K
    study = pca.scaling_study(split.train, split.held_out, name == "scaled", k)
    yield from parts(f"scaling_study.{name}.k{k}", ("share", "error", "column_residuals"), study)
    yield from parts(f"first_direction.{name}", datasets.PCA_COLUMNS, first_direction)
    top = pca.top_loadings(first_direction, LOADINGS_SHOWN)
    yield f"top_loadings.{name}", top
    yield f"second_largest_absolute_loading.{name}", abs(first_direction[top[1]])
