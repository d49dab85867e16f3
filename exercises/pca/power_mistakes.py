"""The ways in which power iteration goes wrong."""

import math
from functools import partial
from typing import Literal

import numpy as np

from exercises.pca.common import lengths, spellings
from grader.course import Mistake
from grader.course import translatable as _
from reference import pca
from reference.arrays import Floats

Found = tuple[Floats, Floats]


def search(
    z: Floats,
    iterations: int,
    *,
    start: Literal["lesson", "ones", "unit", "orthogonal"] = "lesson",
    removal: Literal["product", "vector", "latest", "none", "deflation"] = "product",
    variance: Literal["length", "rayleigh", "before removal"] = "length",
    shortest: float = pca.NEGLIGIBLE,
) -> Found:
    """The lesson's procedure, with a choice at each step where students leave it."""
    matrix, columns = pca.covariance(z), z.shape[1]
    directions, variances = np.empty((0, columns)), np.empty(0)
    while len(directions) < columns:
        earlier = directions[-1:] if removal == "latest" else directions
        remove = np.eye(columns) - earlier.T @ earlier
        step = {
            "vector": matrix @ remove,
            "none": matrix,
            "deflation": matrix - directions.T * variances @ directions,
        }.get(removal, remove @ matrix)
        first = 1 / np.arange(1.0, columns + 1)
        vector = {
            "ones": np.ones(columns),
            "unit": first / np.linalg.norm(first),
            "orthogonal": remove @ first,
        }.get(start, first)
        for _step in range(iterations):
            product = step.dot(vector)
            length = math.sqrt(product.dot(product))
            if length < shortest:
                return directions, variances
            previous, vector = vector, product / length
            if vector.tobytes() == previous.tobytes():
                break
        others = {"rayleigh": vector @ matrix @ vector, "before removal": np.linalg.norm(matrix @ previous)}
        directions = np.vstack([directions, vector])
        variances = np.append(variances, others.get(variance, length))
    return directions, variances


def _solved(z: Floats, iterations: int, ddof: int = 0, order: int = -1, as_columns: bool = False) -> Found:
    values, vectors = np.linalg.eigh(z.T @ z / (len(z) - ddof))
    kept = np.flatnonzero(values >= pca.NEGLIGIBLE)[::order]
    return vectors[:, kept] if as_columns else vectors[:, kept].T, values[kept]


def _with_variances_times(factor: float, z: Floats, iterations: int) -> Found:
    directions, variances = pca.power_directions(z, iterations)
    return directions, variances * factor


def _sorted(z: Floats, iterations: int) -> Found:
    directions, variances = pca.power_directions(z, iterations)
    order = np.argsort(-variances)
    return directions[order], variances[order]


MISTAKES = [
    *spellings(
        "converged-eigenvectors",
        _(
            "These are exact eigenvectors, as a library solver gives them, or a loop that runs until nothing "
            "changes. The exercise asks where the lesson's procedure stands after exactly `iterations` steps."
        ),
        _solved,
        partial(_solved, ddof=1),
        partial(_solved, as_columns=True),
        partial(_solved, order=1),
        partial(_solved, order=1, as_columns=True),
        credit=0.25,
    ),
    *spellings(
        "fixed-iterations",
        _("The number of steps is always the same, whatever `iterations` is."),
        lambda z, iterations: pca.power_directions(z, pca.LESSON_ITERATIONS),
        lambda z, iterations: pca.power_directions(z, 100),
    ),
    Mistake(
        "one-iteration-too-many",
        lambda z, iterations: pca.power_directions(z, iterations + 1),
        _("The vector is multiplied by the covariance once more than `iterations` says."),
    ),
    Mistake(
        "one-iteration-too-few",
        lambda z, iterations: pca.power_directions(z, iterations - 1),
        _("The vector is multiplied by the covariance once less than `iterations` says. Check the range."),
    ),
    Mistake(
        "divides-by-n-minus-1",
        lambda z, iterations: _with_variances_times(len(z) / (len(z) - 1), z, iterations),
        _("The directions are right, but the variances come from a covariance that divides by n−1, not n."),
    ),
    Mistake(
        "wrong-start",
        partial(search, start="ones"),
        _("The search starts from a vector of equal entries. The lesson starts from 1, 1/2, 1/3 and so on."),
    ),
    Mistake(
        "start-normalized",
        partial(search, start="unit"),
        _("The start vector is normalized before the first step. The lesson uses it as it is."),
    ),
    Mistake(
        "start-orthogonalized",
        partial(search, start="orthogonal"),
        _(
            "The earlier directions are also removed before the first multiplication, from the start vector "
            "or from the data. The lesson removes them from each product only."
        ),
    ),
    Mistake(
        "orthogonalizes-too-early",
        partial(search, removal="vector"),
        _(
            "The vector is made orthogonal before it is multiplied, so the product drifts back towards the "
            "earlier directions. Check the order of the steps."
        ),
    ),
    Mistake(
        "not-orthogonalized",
        partial(search, removal="none"),
        _("Every search finds the first direction again: the earlier directions are never removed."),
        credit=0.25,
    ),
    Mistake(
        "orthogonal-to-latest-only",
        partial(search, removal="latest"),
        _("The product is made orthogonal only to the latest direction, not to all the earlier ones."),
    ),
    *spellings(
        "deflates-the-matrix",
        _(
            "Each direction is subtracted from the covariance matrix, which agrees with the lesson only after "
            "very many steps. The lesson keeps the matrix, and makes each product orthogonal."
        ),
        partial(search, removal="deflation"),
        partial(search, removal="deflation", variance="rayleigh"),
    ),
    *spellings(
        "variance-not-last-length",
        _(
            "The directions are right, but each variance must be the last length that was divided out: "
            "that of the product, after it was made orthogonal."
        ),
        partial(search, variance="rayleigh"),
        partial(search, variance="before removal"),
    ),
    Mistake(
        "length-after-normalizing",
        lambda z, iterations: ((found := pca.power_directions(z, iterations)[0]), lengths(found)),
        _("Every variance is 1: the length is measured after the vector has been normalized."),
    ),
    Mistake(
        "sorted-by-variance",
        _sorted,
        _("The directions are sorted by variance. Return them in the order in which they are found."),
    ),
    *spellings(
        "wrong-stopping-length",
        _("The search ends at another length than 1e-9, so it finds too few or too many directions."),
        partial(search, shortest=1e-6),
        partial(search, shortest=1e-12),
    ),
]
