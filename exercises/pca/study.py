"""The whole lesson in one function: scaled columns against raw ones."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from exercises.pca.common import ALL_DIRECTIONS, Arguments, lengths, spellings
from exercises.pca.preparation import deviation
from exercises.tables import Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, parts, require
from grader.course import translatable as _
from reference import datasets, golden, pca
from reference.arrays import Floats

Source = Literal["train", "own", "both"]

# 200 iterations leave 0.85²⁰⁰ = 8e-15 of the next direction, so they agree with an exact solver.
CLOSEST_VARIANCES = 0.85
# On the lesson's table the two differ by 4e-8.
RTOL = 1e-6


def _case(rng: Rng, columns: int, scaled: bool, k: int, scale: float = 1) -> Arguments:
    rows, held_out = columns + between(rng, 4, 20), columns + between(rng, 1, 6)
    train, held_out_rows = np.split(table(rng, rows + held_out, columns, scale), [rows])
    require(train.std(axis=0).min() > 0.3)
    variances = np.linalg.eigvalsh(np.corrcoef(train.T) if scaled else np.cov(train.T))
    require((variances[:-1] / variances[1:] < CLOSEST_VARIANCES).all() and variances[0] > 0.01)
    return train, held_out_rows, scaled, k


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
    center: Source | None = "train",
    spread: Source = "train",
    ddof: int = 0,
    fit: Source = "train",
    to_units: Callable[[Floats, Floats, bool], Floats | float] | None = None,
    share: Callable[[Floats, int], object] = pca.variance_share,
    error: Callable[[Floats], object] = _mean_length,
    by_column: Callable[[Floats], object] = _mean_squares,
) -> tuple[object, object, object]:
    """The study, with a choice at each step. `to_units` gives what the residuals are divided by."""
    both = np.vstack([train, held_out])

    def prepared(rows: Floats) -> Floats:
        sources = {"train": train, "own": rows, "both": both}
        rows = rows - (sources[center].mean(axis=0) if center else train.mean(axis=0) * scaled)
        return rows / deviation(sources[spread], ddof) if scaled else rows

    fitted = prepared({"train": train, "own": held_out, "both": both}[fit])
    directions, variances = pca.power_directions(fitted, pca.LESSON_ITERATIONS)
    residuals = prepared(held_out) - pca.reconstruct(prepared(held_out), directions[:k])
    if to_units:
        residuals = residuals / to_units(train, held_out, scaled)
    elif not scaled:
        residuals = residuals / deviation(both if spread == "both" else train, ddof)
    return share(variances, k), error(residuals), by_column(residuals)


def _held_out_units(train: Floats, held_out: Floats, scaled: bool) -> Floats | float:
    return 1 if scaled else deviation(held_out)


scaling_study = Exercise(
    pca.scaling_study,
    points=14,
    task=_(
        "Return `(share, error, column_residuals)` for `k` directions that are learned from the n×d `train` "
        "and tried on the m×d `held_out`.\n\n"
        "Subtract the column means of `train` from both tables. Only if `scaled` is true, also divide both by "
        "the population standard deviations of `train`. Find the directions of `train`, with 200 iterations or "
        "with an exact solver: both are right. `share` is the variance share of the first `k`.\n\n"
        "The residuals are the held-out rows minus their reconstructions from these `k` directions, in "
        "standard deviations of `train`: if `scaled` is false, divide them by those deviations now. `error` is the "
        "mean Euclidean length of a row of residuals, and `column_residuals` is their mean square in each of "
        "the d columns."
    ),
    compare=parts(
        share=Close(rtol=RTOL), error=Close(rtol=RTOL, atol=1e-6), column_residuals=Close(rtol=RTOL)
    ),
    builds_on=["standardize", "power_directions", "variance_share", "reconstruct"],
    examples=[
        (floats([[4, 3], [4, -1], [-2, 3], [-2, -1]]), floats([[1, 5], [7, -1], [0, 2]]), False, 1),
        (floats([[8, 3], [2, 15], [0, -13], [-6, -1]]), floats([[6, 1], [1, 21], [-4, 11]]), True, 1),
        Edge(
            _("a single row in `held_out`"),
            (floats([[4, 3], [4, -1], [-2, 3], [-2, -1]]), floats([[2, 7]]), False, 1),
        ),
    ],
    lesson=lambda: [
        LessonCase(
            (datasets.pca_split().train, datasets.pca_split().held_out, name == "scaled", datasets.SCALING_K),
            golden.values(f"pca.scaling_study.{name}.k{datasets.SCALING_K}"),
        )
        for name in ("raw", "scaled")
    ],
    cases=[
        lambda rng: _case(rng, 3, True, between(rng, 1, 2), scale=40),
        lambda rng: _case(rng, between(rng, 2, 3), False, 1, scale=10),
        lambda rng: _case(rng, 4, True, 3),
        lambda rng: _case(rng, 4, False, 3),
        Edge(ALL_DIRECTIONS, lambda rng: _case(rng, 2, bool(rng.integers(2)), 2)),
    ],
    mistakes=[
        Mistake(
            "residuals-in-raw-units",
            partial(_study, to_units=lambda train, held_out, scaled: 1),
            _(
                "Without scaling, the residuals stay in the columns' own units. They must be put in standard "
                "deviations, or the two errors cannot be compared."
            ),
        ),
        Mistake(
            "residuals-scaled-twice",
            partial(_study, to_units=lambda train, held_out, scaled: deviation(train)),
            _(
                "With scaling, the residuals are in standard deviations already, but are divided by them again."
            ),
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
        Mistake(
            "raw-not-centered",
            partial(_study, center=None),
            _("Without scaling, the tables are not centered either. The means of `train` go in both cases."),
        ),
        *spellings(
            "held-out-leaks",
            _(
                "Means, deviations or directions are learned from `held_out`. All must come from `train` alone."
            ),
            partial(_study, center="own"),
            partial(_study, center="own", spread="own"),
            partial(_study, center="both", spread="both"),
            partial(_study, fit="own"),
            partial(_study, fit="both"),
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
        ),
    ],
    draws=4,
    plot=lambda: Plot(
        kind="bars",
        title=_("What two directions of the raw table leave in each column"),
        y_label=_("mean squared residual"),
        names=datasets.PCA_COLUMNS,
        pick=(2,),
    ),
)
