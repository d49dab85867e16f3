"""The eigenvalues and eigenvectors of the covariance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.reduction.cases import (
    any_scale,
    tall_table,
    with_constant_column,
    with_dependent_column,
)
from exercises.reduction.covariance import Pair, covariance_mistakes
from exercises.tables import Rng, between, floats
from grader.course import Edge, Exercise, LessonCase, Mistake, Plot, eigenpairs, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats


def _descending(covariance: Floats) -> Pair:
    values, vectors = np.linalg.eigh(covariance)
    return values[::-1], vectors[:, ::-1]


def _singular_values(x: Floats) -> Floats:
    return floats(np.linalg.svd(reduction.center(x)[0], compute_uv=False))


def _altered(change: Callable[[Floats, Floats], Any]) -> Callable[[Floats], Any]:
    return lambda x: change(*reduction.principal_axes(x))


def _solved(solver: Callable[[Floats], Any], change: Callable[[Any, Any], Any]) -> Callable[[Floats], Any]:
    """For mistakes whose result depends on the order and the signs that a solver happens to give."""
    return lambda x: change(*solver(reduction.sample_covariance(x)))


def _equal_variances(rng: Rng) -> tuple[Floats]:
    """Rows at ± whole steps along perpendicular lines, two of the steps equally long.

    One of those two lies along a column that is exactly uncorrelated with the others. Only then does
    np.linalg.eig, like the symmetric solvers, give perpendicular axes for the equal eigenvalues.
    """
    equal, other = between(rng, 1, 4), between(rng, 1, 4)
    require(equal != other)
    steps = floats([[3 * equal, 4 * equal, 0], [-4 * other, 3 * other, 0], [0, 0, 5 * equal]])
    rows = rng.permutation(np.vstack([steps, -steps]))[:, rng.permutation(3)]
    return (np.ascontiguousarray(rows + rng.integers(-9, 10, 3)),)


def _unsorted_by_eig(rng: Rng) -> tuple[Floats]:
    """np.linalg.eig often sorts by luck. It does not when the columns' spreads rise."""
    x = tall_table(rng, between(rng, 3, 5))
    x = np.ascontiguousarray(x[:, np.argsort(x.std(axis=0))])
    require((np.diff(np.linalg.eigvals(reduction.sample_covariance(x)).real) > 0).any())
    return (x,)


_AXES_AS_ROWS = _("The axes are returned as rows. Each axis must be a column.")
_AXES_NOT_SORTED = _("The eigenvalues are sorted, but the axes are not put in the same order.")
_ROWS_SORTED = _("The rows of the eigenvector matrix are reordered. An axis is a column, so reorder those.")

principal_axes = Exercise(
    reduction.principal_axes,
    points=10,
    task=_(
        "Return `(eigenvalues, axes)` of the sample covariance of the n×d `x`: all d eigenvalues, largest "
        "first, and a d×d matrix whose column j is the unit eigenvector of eigenvalue j. Either sign of an "
        "axis is right, and so is any orthonormal basis where eigenvalues are equal. `x` is not centered, "
        "and has more rows than columns."
    ),
    compare=eigenpairs("eigenvalues", "axes", rtol=1e-6),
    examples=[
        (floats([[1, 2, 1], [1, 0, 1], [1, 1, 4], [1, 1, -2], [3, 1, 1], [-1, 1, 1]]),),
        (floats([[7, 10], [-5, -6], [5, -1], [-3, 5], [1, 2]]),),
    ],
    lesson=lambda: [LessonCase((datasets.correlated_data(),), golden.values("reduction.principal_axes"))],
    cases=[
        lambda rng: (tall_table(rng, between(rng, 2, 3), 0.1),),
        lambda rng: (tall_table(rng, between(rng, 4, 6), any_scale(rng)),),
        _unsorted_by_eig,
        Edge(_("equal eigenvalues"), _equal_variances),
        Edge(
            _("a column that depends on others, which makes an eigenvalue zero"),
            lambda rng: (with_dependent_column(rng, tall_table(rng, between(rng, 2, 4))),),
        ),
        Edge(_("a constant column"), lambda rng: (with_constant_column(rng, tall_table(rng, 2)),)),
    ],
    mistakes=[
        Mistake(
            "ascending-eigenvalues",
            _altered(lambda values, axes: (values[::-1], axes[:, ::-1])),
            _("The smallest eigenvalue comes first, as np.linalg.eigh gives it. The largest must be first."),
        ),
        Mistake(
            "not-sorted",
            _solved(np.linalg.eig, lambda values, axes: (values, axes)),
            _("The eigenvalues are not sorted. np.linalg.eig gives them in no particular order."),
        ),
        Mistake("axes-not-sorted", _altered(lambda values, axes: (values, axes[:, ::-1])), _AXES_NOT_SORTED),
        Mistake(
            "axes-not-sorted",
            _solved(np.linalg.eig, lambda values, axes: (np.sort(values)[::-1], axes)),
            _AXES_NOT_SORTED,
        ),
        Mistake(
            "eigenvalues-not-sorted",
            _altered(lambda values, axes: (values[::-1], axes)),
            _("The axes are in the right order, but the eigenvalues still come smallest first."),
        ),
        Mistake("sorts-rows", _altered(lambda values, axes: (values, axes[::-1, ::-1])), _ROWS_SORTED),
        Mistake(
            "sorts-rows",
            _solved(np.linalg.eig, lambda values, axes: (np.sort(values)[::-1], axes[np.argsort(-values)])),
            _ROWS_SORTED,
        ),
        Mistake(
            "flips-rows",
            _altered(lambda values, axes: (values, axes[::-1])),
            _("The entries of each axis are in reverse order. Reverse only the columns of the matrix."),
        ),
        Mistake("axes-as-rows", _altered(lambda values, axes: (values, axes.T)), _AXES_AS_ROWS),
        # What is built on transposed axes depends on their signs, so also with those of np.linalg.eigh.
        Mistake("axes-as-rows", _solved(_descending, lambda values, axes: (values, axes.T)), _AXES_AS_ROWS),
        Mistake(
            "shares-for-eigenvalues",
            _altered(lambda values, axes: (values / values.sum(), axes)),
            _("The eigenvalues are divided by their sum. Return the variances themselves."),
        ),
        Mistake(
            "singular-values",
            lambda x: (
                _singular_values(x),
                reduction.principal_axes(x)[1],
            ),
            _("These are the singular values of the centered table, not the eigenvalues of its covariance."),
        ),
        Mistake(
            "not-sorted",
            _solved(np.linalg.eig, lambda values, axes: (values[::-1], axes[:, ::-1])),
            _("The eigenvalues are reversed, not sorted. np.linalg.eig gives them in no particular order."),
        ),
        Mistake(
            "singular-values",
            lambda x: (_singular_values(x) / (len(x) - 1), reduction.principal_axes(x)[1]),
            _("The singular values are divided by n−1 without being squared first."),
        ),
        Mistake(
            "singular-values",
            lambda x: (_singular_values(x) / _singular_values(x).sum(), reduction.principal_axes(x)[1]),
            _("These are the singular values' shares of their sum, not the eigenvalues of the covariance."),
        ),
        Mistake(
            "drops-zero-eigenvalues",
            _altered(lambda values, axes: (values[values > 1e-10], axes[:, values > 1e-10])),
            _("Axes without variance are dropped. Return all d."),
        ),
        Mistake(
            "axes-not-unit",
            _altered(lambda values, axes: (values, axes * np.sqrt(np.abs(values)))),
            _("Each axis is scaled by its standard deviation. The axes must have length 1."),
        ),
        *(
            Mistake("two-components-only", _altered(change), _("Only two components are kept. Return all d."))
            for change in (
                lambda values, axes: (values[:2], axes[:, :2]),
                lambda values, axes: (values, axes[:, :2]),
            )
        ),
        # The eigenvectors of an n×n covariance are arbitrary beyond its rank.
        *(mistake for mistake in covariance_mistakes(_descending) if mistake.name != "covariance-of-rows"),
    ],
    plot=lambda: Plot(kind="bars", title=_("Eigenvalues"), names=("1", "2", "3"), pick=(0,)),
    draws=6,
)
