"""What several of the exercises use: the lesson's inputs, drawn tables, and ways to write mistakes."""

from collections.abc import Callable

import numpy as np

from exercises.tables import Arguments, Rng, between, centered, orthonormal_rows, table
from grader.course import translatable as _
from reference import datasets, golden, pca
from reference.arrays import Floats

ALL_DIRECTIONS = _("directions that leave nothing of the rows unexplained")
SQUARED_DISTANCE = _(
    "The differences are squared, but no root is taken. The error is a mean of plain distances."
)
NO_DIRECTIONS = _("no directions at all, an array of shape 0×d")


def lesson_train() -> Floats:
    return pca.standardize(datasets.pca_split().train, datasets.pca_split().held_out)[0]


def lesson_held_out() -> Floats:
    return pca.standardize(datasets.pca_split().train, datasets.pca_split().held_out)[1]


def lesson_directions(k: int) -> Floats:
    directions: Floats = golden.value("pca.power_directions.directions")
    return directions[:k]


def with_variances(rng: Rng, rows: int, variances: Floats) -> Floats:
    """A centered table with about these variances along random directions. It needs more rows than columns."""
    columns = len(variances)
    noise = rng.normal(size=(rows, columns))
    white = np.linalg.qr(noise - noise.mean(axis=0)).Q
    return centered(white * np.sqrt(rows * variances) @ orthonormal_rows(rng, columns, columns))


def projection(rng: Rng, k: int, columns: int, scale: float = 1.0) -> tuple[Floats, Floats]:
    """Rows and `k` directions. Like held-out rows, they do not have means of zero."""
    return table(rng, between(rng, 4, 16), columns, scale), orthonormal_rows(rng, k, columns)


def projection_sources() -> list[Callable[[Rng], Arguments]]:
    """From one direction to all but one, on narrow, square and wide tables."""
    return [
        lambda rng: projection(rng, 1, between(rng, 2, 3)),
        lambda rng: projection(rng, 2, between(rng, 3, 7), scale=0.1),
        lambda rng: projection(rng, (k := between(rng, 3, 7)), k + 1, scale=20),
        lambda rng: (table(rng, (n := between(rng, 4, 6)), n), orthonormal_rows(rng, between(rng, 2, 3), n)),
        lambda rng: projection(rng, between(rng, 3, 12), between(rng, 17, 19)),
    ]


def lengths(rows: Floats) -> Floats:
    result: Floats = np.linalg.norm(rows, axis=1)
    return result
