"""Tables that several of this assignment's exercises draw."""

import numpy as np

from exercises.tables import Rng, between, table
from grader.course import require
from reference import reduction
from reference.arrays import Floats


def any_scale(rng: Rng) -> float:
    return float(rng.choice([0.1, 1, 10]))


def has_distinct_axes(x: Floats) -> bool:
    """Whether each eigenvalue is well below the last and well above zero, so that any solver finds its axis."""
    values = np.linalg.eigvalsh(reduction.sample_covariance(x))
    return bool((values[:-1] < 0.75 * values[1:]).all() and values[0] > 1e-3 * values[-1])


def tall_table(rng: Rng, columns: int, scale: float = 1.0) -> Floats:
    x = table(rng, between(rng, columns + 6, 36), columns, scale)
    require(has_distinct_axes(x))
    return x


def with_dependent_column(rng: Rng, x: Floats) -> Floats:
    """`x` with one more column, which combines two others. One eigenvalue is then zero, and only one."""
    combined = np.round(x[:, 0] - 2 * x[:, -1], 3)
    wider = np.insert(x, between(rng, 0, x.shape[1]), combined, axis=1)
    values = np.linalg.eigvalsh(reduction.sample_covariance(wider))
    require((values[:-1] < 0.75 * values[1:]).all())
    return wider


def with_constant_column(rng: Rng, x: Floats) -> Floats:
    return np.insert(x, between(rng, 0, x.shape[1]), between(rng, -9, 9), axis=1)


def standardized(x: Floats, ddof: int = 0) -> Floats:
    scores: Floats = (x - x.mean(axis=0)) / x.std(axis=0, ddof=ddof)
    return scores
