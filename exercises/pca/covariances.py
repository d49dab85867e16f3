"""The covariance of a centered table."""

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.common import lesson_train
from exercises.pca.preparation import deviation
from exercises.tables import Arguments, Rng, between, centered, floats, table
from grader.course import Edge, Exercise, LessonCase, Mistake
from grader.course import translatable as _
from reference import pca


def _centered_table(rng: Rng, rows: int, columns: int, scale: float = 1) -> Arguments:
    # Never one column, for which np.cov gives a number and not a 1×1 matrix.
    return (centered(table(rng, rows, columns, scale)),)


covariance = Exercise(
    pca.covariance,
    points=8,
    task=_(
        "Return the d×d covariance matrix of the n×d `z`, whose columns already have means of zero. "
        "Divide by n, the number of rows."
    ),
    examples=[
        (floats([[-1, 2], [-2, -3], [3, 1]]),),
        (floats([[1, -2, 3], [-1, 2, -3]]),),
    ],
    lesson=lambda: [LessonCase((lesson_train(),))],
    cases=[
        lambda rng: _centered_table(rng, between(rng, 8, 30), between(rng, 2, 4)),
        lambda rng: _centered_table(rng, between(rng, 9, 20), between(rng, 5, 8), scale=200),
        lambda rng: _centered_table(rng, (n := between(rng, 3, 6)), n, scale=0.05),
        lambda rng: _centered_table(rng, between(rng, 3, 8), between(rng, 13, 15)),
        Edge(
            _("a column of zeros"), lambda rng: (_centered_table(rng, 6, 3)[0] * rng.permutation([0, 1, 1]),)
        ),
    ],
    mistakes=[
        Mistake(
            "divides-by-n-minus-1",
            lambda z: z.T @ z / (len(z) - 1),
            _(
                "Every entry is n/(n−1) times too large. This lesson divides by n, but `np.cov` and pandas "
                "divide by n−1 unless told otherwise."
            ),
        ),
        Mistake(
            "not-divided",
            lambda z: z.T @ z,
            _("These are the sums of the products. A covariance is their mean over the rows."),
        ),
        *spellings(
            "wrong-divisor",
            _("The sums of the products are right, but they must be divided by n, the number of rows."),
            lambda z: z.T @ z / z.shape[1],
            lambda z: z.T @ z / z.size,
            lambda z: z.T @ z / (len(z) + 1),
        ),
        *spellings(
            "rows-as-variables",
            _(
                "This n×n matrix compares the rows, but the covariance compares the columns. Check the order "
                "of the product; `np.cov` takes each row for a variable unless told otherwise."
            ),
            lambda z: z @ z.T / len(z),
            lambda z: np.cov(z, bias=True),
            np.cov,
            credit=0.25,
        ),
        Mistake(
            "correlation",
            lambda z: pca.covariance(z / deviation(z)),
            _("This is the correlation matrix. `z` is centered, but its deviations need not be 1."),
        ),
        *spellings(
            "half-filled",
            _("Only one triangle of the matrix is filled. Entry (j, i) must equal entry (i, j)."),
            lambda z: np.triu(pca.covariance(z)),
            lambda z: np.tril(pca.covariance(z)),
        ),
        Mistake(
            "diagonal-doubled",
            lambda z: pca.covariance(z) * (1 + np.eye(z.shape[1])),
            _("The diagonal is counted twice, as when a triangle is added to its own transpose."),
        ),
        *spellings(
            "row-left-out",
            _("The first or the last row is missing from the sums. Check the range of the loop."),
            lambda z: z[1:].T @ z[1:] / len(z),
            lambda z: z[:-1].T @ z[:-1] / len(z),
        ),
        *spellings(
            "variances-only",
            _("These are only the columns' variances. The entries for two different columns are missing."),
            lambda z: np.diag(z.var(axis=0)),
            lambda z: z.var(axis=0),
            credit=0.25,
        ),
    ],
    draws=4,
)
