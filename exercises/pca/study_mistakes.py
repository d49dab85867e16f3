"""The ways in which the scaling study goes wrong."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.common import lengths
from exercises.pca.preparation import deviation
from grader.course import Mistake
from grader.course import translatable as _
from reference import pca
from reference.arrays import Floats

Source = Literal["train", "own", "both"]
Found = tuple[Floats, Floats]


@lru_cache(maxsize=64)
def _searched(table: bytes, columns: int) -> Found:
    return pca.power_directions(np.frombuffer(table).reshape(-1, columns), pca.LESSON_ITERATIONS)


def _search(z: Floats) -> Found:
    """Most of the mistakes search the same tables."""
    return _searched(z.tobytes(), z.shape[1])


def _ascending(z: Floats) -> Found:
    variances, axes = np.linalg.eigh(pca.covariance(z))
    return axes.T, variances


def _mean_length(residuals: Floats) -> object:
    return lengths(residuals).mean()


def _mean_squares(residuals: Floats) -> object:
    return np.mean(residuals**2, axis=0)


def _study(
    train: Floats,
    held_out: Floats,
    scaled: bool,
    k: int,
    *,
    center: Source = "train",
    raw_center: Callable[[Floats, Floats], Floats | float] | None = None,
    spread: Source = "train",
    ddof: int = 0,
    fit: Source = "train",
    find: Callable[[Floats], Found] = _search,
    kept: Callable[[int], slice] = slice,
    to_units: Callable[[Floats, Floats, bool], Floats | float] | None = None,
    share: Callable[[Floats, int], object] = pca.variance_share,
    error: Callable[[Floats], object] = _mean_length,
    by_column: Callable[[Floats], object] = _mean_squares,
) -> tuple[object, object, object]:
    """The study, with a choice at each step.

    `raw_center` gives what is subtracted from unscaled rows, and `to_units` what residuals are divided by.
    """
    both = np.vstack([train, held_out])

    def prepared(rows: Floats) -> Floats:
        sources = {"train": train, "own": rows, "both": both}
        rows = rows - (raw_center(train, rows) if raw_center and not scaled else sources[center].mean(axis=0))
        return rows / deviation(sources[spread], ddof) if scaled else rows

    fitted = prepared({"train": train, "own": held_out, "both": both}[fit])
    directions, variances = find(fitted)
    residuals = prepared(held_out) - pca.reconstruct(prepared(held_out), directions[kept(k)])
    if to_units:
        residuals = residuals / to_units(train, held_out, scaled)
    elif not scaled:
        residuals = residuals / deviation(both if spread == "both" else train, ddof)
    return share(variances, k), error(residuals), by_column(residuals)


def _partly_converted(part: int, train: Floats, held_out: Floats, scaled: bool, k: int) -> list[object]:
    result = list(_study(train, held_out, scaled, k))
    result[part] = _study(train, held_out, scaled, k, to_units=lambda train, held_out, scaled: 1)[part]
    return result


def _held_out_units(train: Floats, held_out: Floats, scaled: bool) -> Floats | float:
    return 1 if scaled else deviation(held_out)


MISTAKES = [
    *spellings(
        "residuals-in-raw-units",
        _(
            "Without scaling, residuals stay in the columns' own units. "
            "Both `error` and `column_residuals` need them in standard deviations."
        ),
        partial(_study, to_units=lambda train, held_out, scaled: 1),
        partial(_partly_converted, 1),
        partial(_partly_converted, 2),
    ),
    *spellings(
        "residuals-scaled-twice",
        _("With scaling, the residuals are in standard deviations already, but are divided by them again."),
        partial(_study, to_units=lambda train, held_out, scaled: deviation(train)),
        partial(_study, to_units=lambda train, held_out, scaled: deviation(train) if scaled else 1),
    ),
    *spellings(
        "residuals-in-wrong-units",
        _("Without scaling, the residuals must be divided by the standard deviations of `train`, once."),
        partial(_study, to_units=_held_out_units),
        partial(_study, to_units=lambda train, held_out, scaled: 1 if scaled else 1 / deviation(train)),
        partial(_study, to_units=lambda train, held_out, scaled: 1 if scaled else deviation(train) ** 2),
    ),
    *spellings(
        "scaled-flag-misread",
        _("The columns must be divided by their deviations when `scaled` is true, and only then."),
        lambda train, held_out, scaled, k: pca.scaling_study(train, held_out, True, k),
        lambda train, held_out, scaled, k: pca.scaling_study(train, held_out, False, k),
        lambda train, held_out, scaled, k: pca.scaling_study(train, held_out, not scaled, k),
    ),
    *spellings(
        "raw-not-centered",
        _(
            "Without scaling, a table is left uncentered. The means of `train` come off both tables either way."
        ),
        partial(_study, raw_center=lambda train, rows: 0),
        partial(_study, raw_center=lambda train, rows: train.mean(axis=0) * (rows is train)),
    ),
    *spellings(
        "held-out-leaks",
        _("Means, deviations or directions are learned from `held_out`. All must come from `train` alone."),
        partial(_study, center="own"),
        partial(_study, center="own", spread="own"),
        partial(_study, center="both", spread="both"),
        partial(_study, fit="own"),
        partial(_study, fit="both"),
        partial(_study, raw_center=lambda train, rows: rows.mean(axis=0)),
    ),
    Mistake(
        "measured-on-train",
        lambda train, held_out, scaled, k: pca.scaling_study(train, train, scaled, k),
        _("The residuals are those of `train`. They must be measured on `held_out`."),
    ),
    *spellings(
        "divides-by-n-minus-1",
        _(
            "The deviations divide by n−1, as pandas and `statistics.stdev` do unless told otherwise. "
            "This lesson divides by n."
        ),
        partial(_study, ddof=1),
        partial(_study, to_units=lambda train, held_out, scaled: 1 if scaled else deviation(train, 1)),
    ),
    *spellings(
        "fixed-k",
        _("Two directions are used, as in the lesson, whatever `k` is."),
        lambda train, held_out, scaled, k: pca.scaling_study(train, held_out, scaled, 2),
        partial(_study, share=lambda variances, k: pca.variance_share(variances, 2)),
    ),
    *spellings(
        "wrong-direction-count",
        _("The rows are not rebuilt from exactly the first `k` directions. Check the slice."),
        partial(_study, kept=lambda k: slice(None)),
        partial(_study, kept=lambda k: slice(k + 1)),
        partial(_study, kept=lambda k: slice(k - 1)),
        partial(_study, kept=lambda k: slice(2)),
    ),
    Mistake(
        "smallest-directions",
        partial(_study, find=_ascending),
        _("These are the directions of least variance. `np.linalg.eigh` sorts in ascending order."),
    ),
    *spellings(
        "wrong-share",
        _(
            "The residuals are right, but `share` must be the first `k` variances over the sum of all of them."
        ),
        partial(_study, share=lambda variances, k: 1.0),
        partial(_study, share=lambda variances, k: variances[:k].sum()),
        partial(_study, share=lambda variances, k: variances[k - 1] / variances.sum()),
    ),
    Mistake(
        "singular-values",
        partial(_study, share=lambda variances, k: pca.variance_share(np.sqrt(variances), k)),
        _("`share` is taken of singular values or standard deviations. The variances are their squares."),
    ),
    *spellings(
        "error-not-mean-length",
        _("`error` must be the mean of the rows' Euclidean lengths: a root for each row, then the mean."),
        partial(_study, error=lambda left: np.mean(lengths(left) ** 2)),
        partial(_study, error=lambda left: np.sqrt(np.mean(lengths(left) ** 2))),
        partial(_study, error=lambda left: lengths(left).sum()),
    ),
    *spellings(
        "columns-not-mean-square",
        _("`column_residuals` must hold, for each column, the mean of the squares of its residuals."),
        partial(_study, by_column=lambda left: np.sum(left**2, axis=0)),
        partial(_study, by_column=lambda left: np.abs(left).mean(axis=0)),
        partial(_study, by_column=lambda left: left.mean(axis=0)),
        partial(_study, by_column=lambda left: left.var(axis=0)),
        partial(_study, by_column=lambda left: np.mean(left**2, axis=1)),
        lambda train, held_out, scaled, k: _study(
            train, held_out, scaled, k, by_column=lambda left: np.sum(left**2, axis=0) / len(train)
        ),
    ),
]
