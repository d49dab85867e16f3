"""The whole lesson in one function: scaled columns against raw ones."""

import numpy as np

from exercises.pca.common import ALL_DIRECTIONS
from exercises.pca.study_mistakes import MISTAKES
from exercises.tables import Arguments, Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Plot, parts, require
from grader.course import translatable as _
from reference import datasets, golden, pca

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
    mistakes=MISTAKES,
    draws=4,
    plot=lambda: Plot(
        kind="bars",
        title=_("What two directions of the raw table leave in each column"),
        y_label=_("mean squared residual"),
        names=datasets.PCA_COLUMNS,
        pick=(2,),
    ),
)
