"""Array types, and the distances between rows that several lessons need."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


def squared_distances(x: Floats) -> Floats:
    """The n×n squared Euclidean distances between the rows of the n×d `x`."""
    # Summing differences is exact for equal rows, which |a|² + |b|² − 2a·b is not.
    total = np.zeros((len(x), len(x)))
    for column in x.T:
        difference = column[:, None] - column
        total += difference * difference
    return total


def pair_distances(x: Floats) -> Floats:
    """The n(n−1)/2 Euclidean distances of the unordered pairs of rows of the n×d `x`."""
    distances: Floats = np.sqrt(squared_distances(x)[np.tri(len(x), k=-1, dtype=bool)])
    return distances
