"""Centering, and the covariance matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exercises.reduction.cases import (
    any_scale,
    standardized,
    with_constant_column,
)
from exercises.tables import between, floats, table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, parts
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
            "mean-divided-wrongly",
            lambda x: _minus(x, x.sum(axis=0) / (len(x) - 1)),
            _("The column sums are divided by n−1. A mean divides by n."),
        ),
        Mistake(
            "mean-divided-wrongly",
            lambda x: _minus(x, x.sum(axis=0) / x.shape[1]),
            _("The column sums are divided by the number of columns, not of rows."),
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
    draws=6,
)


def _uncentered(x: Floats) -> Floats:
    return x.T @ x / (len(x) - 1)


def _scatter(x: Floats) -> Floats:
    return reduction.sample_covariance(x) * (len(x) - 1)


def covariance_mistakes(consume: Callable[[Floats], Any]) -> list[Mistake]:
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


_ONE_TRIANGLE = _("Only one triangle of the matrix is filled. Entries (i, j) and (j, i) are equal.")

sample_covariance = Exercise(
    reduction.sample_covariance,
    points=7,
    task=_(
        "Return the d×d sample covariance of the columns of the n×d `x`, with n−1 as the divisor. "
        "`x` is not centered, and has at least two rows."
    ),
    examples=[(_SMALL,), (floats([[0, -3, 10], [2, 1, 20]]),), (floats([[1, 0], [3, -4], [3, 1], [5, -1]]),)],
    lesson=lambda: [LessonCase((datasets.correlated_data(),), golden.value("reduction.sample_covariance"))],
    # np.cov gives a bare number for one column, so a single column would fail the usual right answer.
    cases=[*_TABLES, _SPECIAL_TABLES[1]],
    mistakes=[
        *covariance_mistakes(lambda covariance: covariance),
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
            "not-centered",
            lambda x: x.T @ x / len(x),
            _("The column means are not subtracted, and the divisor is n where it must be n−1."),
            credit=0.25,
        ),
        Mistake("one-triangle-only", lambda x: np.triu(reduction.sample_covariance(x)), _ONE_TRIANGLE),
        Mistake("one-triangle-only", lambda x: np.tril(reduction.sample_covariance(x)), _ONE_TRIANGLE),
        Mistake(
            "variances-only",
            lambda x: x.var(axis=0, ddof=1),
            _("Only the variances are returned. They are the diagonal of the d×d matrix."),
        ),
        Mistake(
            "variances-only",
            lambda x: np.diag(x.var(axis=0, ddof=1)),
            _("The variances are right, but the entries off the diagonal are all zero."),
        ),
    ],
    draws=6,
)
