"""What the assignments share for drawing cases."""

from typing import Any

import numpy as np

from grader.course import require
from reference.arrays import Floats

Arguments = tuple[Any, ...]
Rng = np.random.Generator


def between(rng: Rng, low: int, high: int) -> int:
    """A whole number from `low` to `high`, both included."""
    return int(rng.integers(low, high + 1))


def floats(values: object) -> Floats:
    """A table or vector written out by hand, as students get it."""
    return np.array(values, dtype=float)


def table(rng: Rng, rows: int, columns: int, scale: float = 1.0) -> Floats:
    """Correlated columns of unlike spreads and means, some of them negative, to three decimals."""
    values = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1)) * rng.uniform(-1, 1, columns)
    spreads, means = 3 ** rng.uniform(-0.5, 1.5, columns), rng.uniform(-10, 10, columns)
    return np.round(scale * (values * spreads + means), 3)


def whole_table(rng: Rng, rows: int, columns: int, largest: int = 9) -> Floats:
    """Whole numbers from -`largest` to `largest`, on which sums and ties are exact."""
    return rng.integers(-largest, largest + 1, (rows, columns)).astype(float)


def centered(x: Floats) -> Floats:
    """`x` with column means of zero. Values of three decimals keep to three: one row takes the remainder."""
    z: Floats = np.round(x - x.mean(axis=0), 3)
    z[-1] = np.round(z[-1] - z.sum(axis=0), 3)
    return z


def orthonormal_rows(rng: Rng, rows: int, columns: int) -> Floats:
    """`rows` orthogonal unit vectors, at most `columns` and possibly none."""
    basis: Floats = np.linalg.qr(rng.normal(size=(columns, columns))).Q
    # A single reflection, which is what QR gives for two columns, equals its own transpose.
    signs = rng.choice([-1.0, 1.0], (rows, 1))
    return floats(signs * rng.permutation(basis)[:rows])


def seed(rng: Rng) -> int:
    """Of any size from one digit to about that of the lessons' seeds."""
    return int(10 ** rng.uniform(0, 8))


def seeds(rng: Rng, count: int) -> list[int]:
    """Distinct, and in no order."""
    drawn = [seed(rng) for _ in range(count)]
    require(len(set(drawn)) == count)
    return drawn


def well_apart(values: Floats, gap: float) -> bool:
    """Whether no two of `values` are within `gap` of each other."""
    return bool((np.diff(np.sort(values, axis=None)) > gap).all())
