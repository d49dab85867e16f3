"""The ways in which power iteration goes wrong."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.preparation import deviation
from grader.course import Mistake
from grader.course import translatable as _
from reference import pca
from reference.arrays import Floats

Found = tuple[Floats, Floats]


def search(
    z: Floats,
    iterations: int,
    *,
    start: Literal["lesson", "ones", "rising", "unit", "orthogonal"] = "lesson",
    removal: Literal["product", "vector", "vector at once", "latest", "none", "deflation"] = "product",
    variance: Literal["length", "rayleigh", "before removal"] = "length",
    shortest: float = pca.NEGLIGIBLE,
    when_short: Literal["end", "keep"] = "end",
) -> Found:
    """The lesson's procedure, with a choice at each step where students leave it."""
    matrix, columns = pca.covariance(z), z.shape[1]
    directions, variances = np.empty((0, columns)), np.empty(0)
    remove = identity = np.eye(columns)
    while len(directions) < columns:
        step = {
            "vector": matrix @ remove,
            "vector at once": matrix @ (identity - directions.T @ directions),
            "none": matrix,
            "deflation": matrix - directions.T * variances @ directions,
        }.get(removal, remove @ matrix)
        first = 1 / np.arange(1.0, columns + 1)
        vector = {
            "ones": np.ones(columns),
            "rising": np.arange(1.0, columns + 1),
            "unit": first / np.linalg.norm(first),
            "orthogonal": remove @ first,
        }.get(start, first)
        previous = vector
        for _step in range(iterations):
            product = step.dot(vector)
            length = math.sqrt(product.dot(product))
            if length < shortest:
                if when_short == "end":
                    return directions, variances
                break
            previous, vector = vector, product / length
            if vector.tobytes() == previous.tobytes():
                break
        others = {"rayleigh": vector @ matrix @ vector, "before removal": np.linalg.norm(matrix @ previous)}
        directions = np.vstack([directions, vector])
        variances = np.append(variances, others.get(variance, length))
        # One after another, as in the lesson: a mistake's directions need not be orthogonal.
        remove = (identity - np.outer(vector, vector)) @ (identity if removal == "latest" else remove)
    return directions, variances


def _deflated(
    z: Floats, iterations: int, *, part: Callable[[Floats], Floats | float], reports_quotient: bool = True
) -> Found:
    """After each direction, its Rayleigh quotient times `part` of it is taken from what is left of the matrix."""
    matrix = pca.covariance(z)
    directions: list[Floats] = []
    variances: list[float] = []
    for _direction in range(z.shape[1]):
        vector = 1 / np.arange(1.0, z.shape[1] + 1)
        for _step in range(iterations):
            product = matrix.dot(vector)
            length = math.sqrt(product.dot(product))
            if length < pca.NEGLIGIBLE:
                return np.array(directions), np.array(variances)
            vector = product / length
        quotient = float(vector @ matrix @ vector)
        matrix = matrix - quotient * part(vector)
        directions.append(vector)
        variances.append(quotient if reports_quotient else length)
    return np.array(directions), np.array(variances)


def _solved(z: Floats, iterations: int, ddof: int = 0, order: int = -1, as_columns: bool = False) -> Found:
    values, vectors = np.linalg.eigh(z.T @ z / (len(z) - ddof))
    kept = np.flatnonzero(values >= pca.NEGLIGIBLE)[::order]
    return vectors[:, kept] if as_columns else vectors[:, kept].T, values[kept]


def _reporting(change: Callable[[Floats, int], Floats], z: Floats, iterations: int) -> Found:
    """`change` gets the right variances and the number of rows."""
    directions, variances = pca.power_directions(z, iterations)
    return directions, change(variances, len(z))


def _padded(z: Floats, iterations: int) -> Found:
    directions, variances = pca.power_directions(z, iterations)
    missing = z.shape[1] - len(variances)
    return np.pad(directions, ((0, missing), (0, 0))), np.pad(variances, (0, missing))


def _sorted(z: Floats, iterations: int) -> Found:
    directions, variances = pca.power_directions(z, iterations)
    order = np.argsort(-variances)
    return directions[order], variances[order]


MISTAKES = [
    *spellings(
        "converged-eigenvectors",
        _(
            "These are the converged eigenvectors, as a library solver or a very long loop gives them. "
            "The exercise asks where the lesson's procedure stands after exactly `iterations` steps."
        ),
        _solved,
        partial(_solved, ddof=1),
        partial(_solved, as_columns=True),
        partial(_solved, order=1),
        partial(_solved, order=1, as_columns=True),
        lambda z, iterations: pca.power_directions(z, 1000),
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
        partial(_reporting, lambda variances, n: variances * n / (n - 1)),
        _("The directions are right, but the variances come from a covariance that divides by n−1, not n."),
    ),
    *spellings(
        "wrong-start",
        _("The search starts from another vector than the lesson's 1, 1/2, 1/3 and so on."),
        partial(search, start="ones"),
        partial(search, start="rising"),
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
    *spellings(
        "orthogonalizes-too-early",
        _(
            "The vector is made orthogonal before it is multiplied, so the product drifts back towards the "
            "earlier directions. Check the order of the steps."
        ),
        partial(search, removal="vector"),
        partial(search, removal="vector at once"),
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
        partial(_deflated, part=lambda v: np.outer(v, v)),
        partial(_deflated, part=lambda v: np.outer(v, v), reports_quotient=False),
    ),
    *spellings(
        "subtracts-the-variance",
        _(
            "A direction's variance is subtracted from the covariance matrix, which does not remove that "
            "direction. The lesson keeps the matrix, and makes each product orthogonal."
        ),
        partial(_deflated, part=lambda v: np.eye(len(v))),
        partial(_deflated, part=lambda v: 1.0),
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
        partial(_reporting, lambda variances, n: np.ones_like(variances)),
        _("Every variance is 1: the length is measured after the vector has been normalized."),
    ),
    *spellings(
        "variances-transformed",
        _(
            "The directions are right, but each variance is the last length itself: "
            "not its square, its root or its share of the total."
        ),
        partial(_reporting, lambda variances, n: variances**2),
        partial(_reporting, lambda variances, n: np.sqrt(variances)),
        partial(_reporting, lambda variances, n: variances / variances.sum()),
    ),
    Mistake(
        "standardizes-again",
        lambda z, iterations: pca.power_directions(z / deviation(z), iterations),
        _("The columns are divided by their deviations first. Use the covariance of `z` as it is."),
    ),
    Mistake(
        "last-direction-missing",
        lambda z, iterations: tuple(part[: z.shape[1] - 1] for part in pca.power_directions(z, iterations)),
        _(
            "At most d−1 directions are found. The lesson's table has one fewer only because its columns are dependent."
        ),
    ),
    Mistake(
        "padded-with-zeros",
        _padded,
        _("When the search ends early, rows of zeros are left in the result. Return only what was found."),
    ),
    Mistake(
        "short-direction-kept",
        partial(search, when_short="keep"),
        _("A length below 1e-9 must end the whole search, and the direction being sought must be dropped."),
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
