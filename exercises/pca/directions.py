"""Finding the directions, and their share of the variance."""

import numpy as np

from exercises.mistakes import spellings
from exercises.pca import power_mistakes
from exercises.pca.common import lesson_train, with_variances
from exercises.tables import Arguments, Rng, between, floats, well_apart
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot, UpToSign, parts, require
from grader.course import translatable as _
from reference import datasets, golden, pca
from reference.arrays import Floats

DEPENDENT_COLUMNS = _("dependent columns, where the search ends before it has d directions")
ONE_ITERATION = _("a single iteration, after which nothing is left for a second direction")
UNSORTED = _("variances that are not in descending order")


def _falling(rng: Rng, count: int, last: float, ratios: tuple[float, float] = (0.4, 0.85)) -> Floats:
    """Variances from the largest down to about `last`, each a part of the one before."""
    return last / np.cumprod(rng.uniform(*ratios, count))[::-1]


def _search(rng: Rng, variances: Floats, iterations: int, in_order: bool = True) -> tuple[Floats, int]:
    z = with_variances(rng, len(variances) + between(rng, 1, 12), variances)
    found = pca.power_directions(z, iterations)[1]
    require(len(found) == len(variances) and (np.diff(found) < 0).all() == in_order)
    return z, iterations


def _slow_search(rng: Rng, fewest: int, most: int, columns: int) -> Arguments:
    """Variances so close that even the last iteration shows."""
    iterations = between(rng, fewest, most)
    ratios = (0.01 ** (1 / iterations), 0.1 ** (1 / iterations))
    return _search(rng, _falling(rng, columns, 30, ratios), iterations)


def _dependent(rng: Rng) -> Arguments:
    z, iterations = _search(rng, _falling(rng, between(rng, 2, 3), 0.5), between(rng, 3, 9))
    extra = z @ rng.choice([-1.0, 1.0], (z.shape[1], between(rng, 1, 2)))
    return rng.permutation(np.hstack([z, extra.round(3)]), axis=1), iterations


def _negligible_column(rng: Rng) -> Arguments:
    """The third length is not rounding noise, but is well below the one that ends the search."""
    z = with_variances(rng, between(rng, 5, 12), _falling(rng, 3, 1)) * floats([1, 1, 4e-6])
    iterations = between(rng, 3, 9)
    for shortest, count in ((1e-10, 2), (1e-12, 3)):
        require(len(power_mistakes.search(z, iterations, shortest=shortest)[1]) == count)
    return z, iterations


def _short_first_step(rng: Rng) -> Arguments:
    """The start is almost the first direction, so the second search begins with a length near 1e-7.

    A variance that small would do too, but would fail those who add 1e-12 to what they divide by.
    """
    first, second = between(rng, 3, 4), between(rng, 1, 2)
    angle = np.arctan(1 / 2) + rng.uniform(1e-8, 1e-7)
    axes = floats([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    corners = floats([[first, second], [first, -second], [-first, second], [-first, -second]])
    return corners @ axes, between(rng, 4, 9)


power_directions = Exercise(
    pca.power_directions,
    points=16,
    task=_(
        "Return `(directions, variances)` of the centered n×d `z`, found by the lesson's power iteration: "
        "r×d directions, one unit vector a row, and their r variances, in the order found.\n\n"
        "Start each direction from the vector 1, 1/2, …, 1/d, not normalized. Then, exactly `iterations` times: "
        "multiply the vector by the covariance of `z`, make the product orthogonal to the earlier directions, "
        "and divide it by its length. The direction's variance is the last of these lengths.\n\n"
        "The search ends after d directions, or as soon as a length is below 1e-9; the direction being sought "
        "is then dropped. Either sign of a direction is right. An exact eigenvalue solver is not, because a few "
        "iterations do not reach the eigenvectors."
    ),
    compare=parts(directions=UpToSign(), variances=Close()),
    examples=[
        (floats([[2, 1], [2, -1], [-2, 1], [-2, -1]]), 2),
        (floats([[3, 1, 0], [-2, 1, 1], [0, -2, 1], [-1, 0, -2]]), 3),
        Edge(DEPENDENT_COLUMNS, (floats([[3, 4], [-3, -4]]), 2)),
        Edge(ONE_ITERATION, (floats([[2, 1], [2, -1], [-2, 1], [-2, -1]]), 1)),
    ],
    lesson=lambda: [
        LessonCase(
            (lesson_train(), pca.LESSON_ITERATIONS), golden.values("pca.power_directions"), DEPENDENT_COLUMNS
        )
    ],
    cases=[
        lambda rng: _search(rng, _falling(rng, between(rng, 3, 4), 0.2), between(rng, 2, 3)),
        lambda rng: _search(rng, _falling(rng, between(rng, 5, 7), 200), between(rng, 4, 8)),
        lambda rng: _search(rng, _falling(rng, between(rng, 3, 4), 1), between(rng, 12, 25)),
        lambda rng: _search(rng, _falling(rng, between(rng, 13, 14), 0.5, (0.7, 0.8)), between(rng, 5, 7)),
        lambda rng: _slow_search(rng, 26, 60, columns=3),
        lambda rng: _slow_search(rng, 201, 230, columns=2),
        Edge(DEPENDENT_COLUMNS, _dependent),
        Edge(ONE_ITERATION, lambda rng: (with_variances(rng, 8, _falling(rng, between(rng, 2, 5), 1)), 1)),
        Edge(UNSORTED, lambda rng: _search(rng, _falling(rng, 3, 1), between(rng, 2, 4), in_order=False)),
        Edge(_("a length that is not zero, but below 1e-9"), _negligible_column),
        Edge(_("a length that is very small, but above 1e-9"), _short_first_step),
    ],
    mistakes=power_mistakes.MISTAKES,
    plot=lambda: Plot(
        kind="bars",
        title=_("The first direction of the lesson's table"),
        y_label=_("weight"),
        names=datasets.PCA_COLUMNS,
        pick=(0, 0),
    ),
    draws=6,
)


def _variances(rng: Rng, count: int, largest: float = 10) -> Floats:
    variances = np.round(largest * rng.uniform(0.01, 1, count), 4)
    require(well_apart(variances, 0))
    return np.sort(variances)[::-1]


variance_share = Exercise(
    pca.variance_share,
    points=4,
    task=_("Return the sum of the first `k` of `variances` over the sum of them all: a number from 0 to 1."),
    examples=[(floats([5, 3, 2]), 2), (floats([9, 4, 2, 1]), 1), Edge(UNSORTED, (floats([2, 5, 1]), 1))],
    lesson=lambda: [
        LessonCase(
            (golden.value("pca.power_directions.variances"), k), golden.value(f"pca.variance_share.k{k}")
        )
        for k in datasets.ERROR_TABLE_KS[:-1]
    ],
    cases=[
        lambda rng: (_variances(rng, between(rng, 2, 5)), 1),
        lambda rng: (_variances(rng, between(rng, 5, 9), largest=0.2), between(rng, 2, 4)),
        lambda rng: (_variances(rng, (count := between(rng, 13, 20)), largest=900), count - 1),
        lambda rng: (_variances(rng, between(rng, 9, 12)), between(rng, 3, 7)),
        Edge(
            _("`k` equal to the number of variances"),
            lambda rng: (_variances(rng, (count := between(rng, 1, 8))), count),
        ),
        Edge(UNSORTED, lambda rng: (np.roll(_variances(rng, between(rng, 4, 8)), 1), between(rng, 1, 3))),
    ],
    mistakes=[
        Mistake(
            "one-variance-too-many",
            lambda variances, k: pca.variance_share(variances, k + 1),
            _("This is the share of the first k+1 variances. Index k is the one after the first k."),
        ),
        Mistake(
            "one-variance-too-few",
            lambda variances, k: pca.variance_share(variances, k - 1),
            _("This is the share of the first k−1 variances. A slice already leaves out its end."),
        ),
        Mistake(
            "first-variance-skipped",
            lambda variances, k: variances[1 : k + 1].sum() / variances.sum(),
            _("The sum starts at the second variance. Python counts from 0."),
        ),
        *spellings(
            "not-cumulative",
            _("The variances are taken singly. The share is one number, for the first `k` together."),
            lambda variances, k: variances[k - 1] / variances.sum(),
            lambda variances, k: variances[k] / variances.sum(),
            lambda variances, k: variances[:k] / variances.sum(),
        ),
        Mistake(
            "last-variances",
            lambda variances, k: pca.variance_share(variances[::-1], k),
            _("This is the share of the last or the smallest `k` variances, not of the first."),
        ),
        Mistake(
            "complement",
            lambda variances, k: 1 - pca.variance_share(variances, k),
            _("This is the share of the variances after the first `k`."),
        ),
        Mistake(
            "fixed-k",
            lambda variances, k: pca.variance_share(variances, 2),
            _("This is the share of the first two variances, whatever `k` is."),
            credit=0.25,
        ),
        Mistake(
            "means-for-sums",
            lambda variances, k: variances[:k].mean() / variances.mean(),
            _("This is a ratio of two means. The share is a ratio of two sums."),
        ),
        Mistake(
            "percent",
            lambda variances, k: 100 * pca.variance_share(variances, k),
            _("This is a percentage. The share is a number from 0 to 1."),
        ),
        *spellings(
            "wrong-total",
            _("The first `k` variances are added up, but not divided by the sum of all the variances."),
            lambda variances, k: variances[:k].sum(),
            lambda variances, k: variances[:k].sum() / len(variances),
            lambda variances, k: variances[:k].sum() / variances[k:].sum(),
        ),
        *spellings(
            "variances-transformed",
            _(
                "The values are squared, or their roots taken, before they are added. They are variances already."
            ),
            lambda variances, k: pca.variance_share(variances**2, k),
            lambda variances, k: pca.variance_share(np.sqrt(variances), k),
        ),
        Mistake(
            "sorts-the-variances",
            lambda variances, k: pca.variance_share(np.sort(variances)[::-1], k),
            _("This is the share of the `k` largest variances. Take the first `k` as they come."),
        ),
    ],
    draws=4,
)
