"""From a table to its principal axes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.reduction.cases import (
    any_scale,
    standardized,
    tall_table,
    with_constant_column,
    with_dependent_column,
)
from exercises.tables import Rng, between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, eigenpairs, parts, require
from grader.course import translatable as _
from reference import datasets, golden, reduction
from reference.arrays import Floats

Pair = tuple[Floats, Floats]

_TABLES = (
    lambda rng: (table(rng, between(rng, 8, 30), between(rng, 2, 6)),),
    lambda rng: (table(rng, between(rng, 3, 5), between(rng, 6, 12), any_scale(rng)),),
    lambda rng: (table(rng, size := between(rng, 3, 7), size, 10),),
    lambda rng: (table(rng, between(rng, 8, 40), between(rng, 2, 4), 0.1),),
)
_SPECIAL_TABLES = (
    Edge(_("a single column"), lambda rng: (table(rng, between(rng, 3, 12), 1),)),
    Edge(
        _("a constant column"), lambda rng: (with_constant_column(rng, table(rng, between(rng, 4, 12), 2)),)
    ),
)
_SMALL = floats([[1, 2], [2, 8], [6, 5]])
_STANDARDIZES = _("The columns are divided by their standard deviations. Here they are only to be centered.")


def _minus(x: Floats, mean: Any) -> Pair:
    return x - mean, mean


center = Exercise(
    reduction.center,
    points=4,
    task=_(
        "Return `(centered, mean)` for the n×d `x`: `mean` holds the d column means, and `centered` is the "
        "n×d table with them subtracted from every row."
    ),
    compare=parts(centered=Close(), mean=Close()),
    examples=[(_SMALL,), (floats([[0, -3, 10], [3, 1, 20]]),)],
    lesson=lambda: [LessonCase((datasets.correlated_data(),))],
    cases=[
        *_TABLES,
        *_SPECIAL_TABLES,
        Edge(_("a single row"), lambda rng: (table(rng, 1, between(rng, 2, 5)),)),
    ],
    mistakes=[
        *(
            Mistake(
                "one-mean-for-all-columns",
                function,
                _("One mean is taken over the whole table. Each column needs its own."),
            )
            for function in (
                lambda x: _minus(x, x.mean()),
                lambda x: _minus(x, np.full(x.shape[1], x.mean())),
            )
        ),
        *(
            Mistake(
                "row-means",
                function,
                _("The means are taken along the rows. A feature is a column, so check the axis."),
            )
            for function in (
                lambda x: _minus(x, x.mean(axis=1, keepdims=True)),
                lambda x: (x - x.mean(axis=1, keepdims=True), x.mean(axis=1)),
            )
        ),
        Mistake(
            "median-for-mean",
            lambda x: _minus(x, np.median(x, axis=0)),
            _("The table is centered on its column medians. PCA centers on the means."),
        ),
        *(
            Mistake(
                "standardizes", lambda x, ddof=ddof: (standardized(x, ddof), x.mean(axis=0)), _STANDARDIZES
            )
            for ddof in (0, 1)
        ),
        Mistake(
            "mean-after-centering",
            lambda x: (x - x.mean(axis=0), np.zeros(x.shape[1])),
            _("The returned mean is zero. Is it taken after the table has been centered?"),
        ),
        Mistake(
            "not-centered",
            lambda x: (x, x.mean(axis=0)),
            _("The mean is right, but the table comes back without it subtracted."),
        ),
        Mistake(
            "mean-not-returned",
            lambda x: x - x.mean(axis=0),
            _("The table is centered rightly, but the mean must be returned with it."),
        ),
    ],
)


def _uncentered(x: Floats) -> Floats:
    return x.T @ x / (len(x) - 1)


def _scatter(x: Floats) -> Floats:
    return reduction.sample_covariance(x) * (len(x) - 1)


def _of_covariance(consume: Callable[[Floats], Any]) -> list[Mistake]:
    """Wrong covariances, whether they are returned or passed on to an eigensolver."""

    def mistake(name: str, covariance: Callable[[Floats], Floats], advice: str) -> Mistake:
        return Mistake(name, lambda x: consume(covariance(x)), advice)

    return [
        mistake(
            "divides-by-n",
            lambda x: _scatter(x) / len(x),
            _(
                "The covariance is divided by n. This lesson uses the sample covariance, which divides by n−1."
            ),
        ),
        mistake(
            "not-divided",
            _scatter,
            _("The products are summed over the rows, but the sum is never divided by n−1."),
        ),
        mistake(
            "not-centered",
            _uncentered,
            _("The column means are not subtracted. `x` comes uncentered."),
        ),
        mistake("standardizes", lambda x: reduction.sample_covariance(standardized(x, 1)), _STANDARDIZES),
        mistake("standardizes", lambda x: reduction.sample_covariance(standardized(x)), _STANDARDIZES),
        mistake(
            "covariance-of-rows",
            np.cov,
            _(
                "The covariance is taken between rows, so it is n×n. "
                "np.cov takes each row for a variable unless told otherwise."
            ),
        ),
    ]


sample_covariance = Exercise(
    reduction.sample_covariance,
    points=7,
    task=_(
        "Return the d×d sample covariance of the columns of the n×d `x`, divided by n−1. "
        "`x` is not centered, and has at least two rows."
    ),
    builds_on=["center"],
    examples=[(_SMALL,), (floats([[0, -3, 10], [2, 1, 20]]),), (floats([[1, 0], [3, -4], [3, 1], [5, -1]]),)],
    lesson=lambda: [LessonCase((datasets.correlated_data(),), golden.value("reduction.sample_covariance"))],
    # np.cov gives a bare number for one column, so a single column would fail the usual right answer.
    cases=[*_TABLES, _SPECIAL_TABLES[1]],
    mistakes=[
        *_of_covariance(lambda covariance: covariance),
        Mistake(
            "covariance-of-rows",
            lambda x: (z := reduction.center(x)[0]) @ z.T / (len(x) - 1),
            _("The product is taken between rows, so it is n×n. Check which factor is transposed."),
        ),
        Mistake(
            "divides-by-columns",
            lambda x: _scatter(x) / (x.shape[1] - 1),
            _("The divisor comes from the number of columns. n is the number of rows."),
        ),
        Mistake(
            "misplaced-parenthesis",
            lambda x: _scatter(x) / len(x) - 1,
            _("1 is subtracted after dividing by n. The divisor n−1 needs parentheses."),
        ),
        Mistake(
            "one-mean-for-all-columns",
            lambda x: _uncentered(x - x.mean()),
            _("One mean is taken over the whole table. Each column needs its own."),
        ),
        Mistake(
            "row-means",
            lambda x: _uncentered(x - x.mean(axis=1, keepdims=True)),
            _("The means are taken along the rows. A feature is a column, so check the axis."),
        ),
        Mistake(
            "variances-only",
            lambda x: np.diag(x.var(axis=0, ddof=1)),
            _("The variances are right, but the entries off the diagonal are all zero."),
        ),
    ],
)


def _descending(covariance: Floats) -> Pair:
    values, vectors = np.linalg.eigh(covariance)
    return values[::-1], vectors[:, ::-1]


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
    builds_on=["sample_covariance"],
    compare=eigenpairs("eigenvalues", "axes", rtol=1e-6),
    examples=[
        (floats([[2, 1, 1], [0, 1, 1], [1, 4, 1], [1, -2, 1], [1, 1, 3], [1, 1, -1]])[:, [2, 0, 1]],),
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
        Mistake("axes-as-rows", _altered(lambda values, axes: (values, axes.T)), _AXES_AS_ROWS),
        Mistake(
            "shares-for-eigenvalues",
            _altered(lambda values, axes: (values / values.sum(), axes)),
            _("The eigenvalues are divided by their sum. Return the variances themselves."),
        ),
        Mistake(
            "singular-values",
            lambda x: (
                np.linalg.svd(reduction.center(x)[0], compute_uv=False),
                reduction.principal_axes(x)[1],
            ),
            _("These are the singular values of the centered table, not the eigenvalues of its covariance."),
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
        *(mistake for mistake in _of_covariance(_descending) if mistake.name != "covariance-of-rows"),
    ],
    plot=lambda: Plot(kind="bars", title=_("Eigenvalues"), names=("1", "2", "3"), pick=(0,)),
)
