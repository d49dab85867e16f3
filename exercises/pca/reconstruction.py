"""Rebuilding rows from a few directions, and how far off they land."""

from collections.abc import Callable

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.common import (
    ALL_DIRECTIONS,
    NO_DIRECTIONS,
    SQUARED_DISTANCE,
    lengths,
    lesson_directions,
    lesson_held_out,
    projection,
    projection_sources,
)
from exercises.tables import Arguments, Rng, between, floats
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, Plot
from grader.course import translatable as _
from reference import datasets, golden, pca
from reference.arrays import Floats

# An error of zero comes out near 1e-8 where it is the root of a difference of squares.
ERROR = Close(at_zero=1e-6)

EXAMPLES: list[Arguments | Edge] = [
    (floats([[5, 0], [1, 7], [-2, 4]]), floats([[0.6, 0.8]])),
    (floats([[5, 0, 2], [0, -10, 1]]), floats([[0.6, 0.8, 0], [0, 0, 1]])),
    Edge(NO_DIRECTIONS, (floats([[3, 4], [0, -1]]), np.empty((0, 2)))),
]
CASES: list[Callable[[Rng], Arguments] | Edge] = [
    *projection_sources(),
    Edge(NO_DIRECTIONS, lambda rng: projection(rng, 0, between(rng, 2, 6))),
    Edge(ALL_DIRECTIONS, lambda rng: projection(rng, (k := between(rng, 2, 5)), k, scale=0.02)),
    Edge(_("a single row"), lambda rng: ((drawn := projection(rng, 2, 4))[0][:1], drawn[1])),
]


def _around_mean(z: Floats, directions: Floats) -> Floats:
    return pca.reconstruct(z - z.mean(axis=0), directions) + z.mean(axis=0)  # type: ignore[no-any-return]


CENTERS_AGAIN = _(
    "The column means of `z` are subtracted or added. `z` was centered on the training rows already, "
    "so use it as it is."
)

reconstruct = Exercise(
    pca.reconstruct,
    points=8,
    task=_(
        "Return the n×d rows of `z`, each rebuilt from its projections on the orthonormal rows of the k×d "
        "`directions`. Use `z` as it is, without centering it again. With 0×d directions the result is n×d zeros."
    ),
    examples=EXAMPLES,
    lesson=lambda: [LessonCase((lesson_held_out(), lesson_directions(datasets.SCALING_K)))],
    cases=CASES,
    mistakes=[
        Mistake(
            "returns-coordinates",
            lambda z, directions: z @ directions.T,
            _(
                "These are the n×k coordinates along the directions. They must be carried back to the d columns."
            ),
            credit=0.25,
        ),
        Mistake(
            "returns-residual",
            lambda z, directions: z - pca.reconstruct(z, directions),
            _("This is what the directions leave out of each row, not the part that they rebuild."),
        ),
        *spellings(
            "one-direction-only",
            _("Each row is rebuilt from a single direction. The parts along all of them must be added up."),
            lambda z, directions: pca.reconstruct(z, directions[:1]),
            lambda z, directions: pca.reconstruct(z, directions[-1:]),
        ),
        Mistake(
            "fixed-k",
            lambda z, directions: pca.reconstruct(z, directions[:2]),
            _("Only the first two directions are used, however many there are."),
        ),
        Mistake(
            "entrywise-product",
            lambda z, directions: z * (directions**2).sum(axis=0),
            _(
                "A row is multiplied by a direction entry by entry. A projection is a dot product: one number."
            ),
            credit=0.25,
        ),
        Mistake(
            "projection-sign-lost",
            lambda z, directions: np.abs(z @ directions.T) @ directions,
            _("The projections lose their signs. A row may also lie against a direction."),
        ),
        Mistake(
            "adds-to-the-row",
            lambda z, directions: z + pca.reconstruct(z, directions),
            _("The parts along the directions are added to the row itself. The sum must start from zeros."),
        ),
        Mistake(
            "averages-directions",
            lambda z, directions: pca.reconstruct(z, directions) / max(len(directions), 1),
            _("The parts along the directions are averaged, but they must be added up."),
        ),
        *spellings(
            "centers-again",
            CENTERS_AGAIN,
            _around_mean,
            lambda z, directions: pca.reconstruct(z - z.mean(axis=0), directions),
            lambda z, directions: pca.reconstruct(z, directions) + z.mean(axis=0),
        ),
        *spellings(
            "not-zero-without-directions",
            _("With no directions there is nothing to rebuild from, so the result must be n×d zeros."),
            lambda z, directions: pca.reconstruct(z, directions) if len(directions) else z,
            lambda z, directions: (pca.reconstruct if len(directions) else _around_mean)(z, directions),
            lambda z, directions: pca.reconstruct(z, directions) if len(directions) else 0,
            lambda z, directions: pca.reconstruct(z, directions) if len(directions) else [],
            lambda z, directions: pca.reconstruct(z, directions)[:, : len(directions[0])],
        ),
        Mistake(
            "returns-input",
            lambda z, directions: z,
            _("The rows come back unchanged. Only their parts along the directions may remain."),
            credit=0,
        ),
    ],
    draws=5,
)


def _of_residuals(measure: Callable[[Floats], object]) -> Callable[[Floats, Floats], object]:
    return lambda z, directions: measure(z - pca.reconstruct(z, directions))


def _centered_error(z: Floats, directions: Floats) -> float:
    return pca.reconstruction_error(z - z.mean(axis=0), directions)


ERROR_KS = (0, *datasets.ERROR_TABLE_KS)

reconstruction_error = Exercise(
    pca.reconstruction_error,
    points=8,
    task=_(
        "Return the mean, over the rows of the n×d `z`, of the Euclidean distance between a row and its "
        "reconstruction from the k×d `directions`. With 0×d directions every row is rebuilt as zeros, which is "
        "where the training means lie: this is the lesson's column-mean baseline."
    ),
    compare=ERROR,
    examples=EXAMPLES,
    lesson=lambda: [
        LessonCase(
            (lesson_held_out(), lesson_directions(k)),
            golden.value(f"pca.reconstruction_error.held_out.k{k}"),
            {0: NO_DIRECTIONS, ERROR_KS[-1]: ALL_DIRECTIONS}.get(k),
        )
        for k in ERROR_KS
    ],
    cases=CASES,
    mistakes=[
        *spellings(
            "squared-distance",
            SQUARED_DISTANCE,
            _of_residuals(lambda left: np.mean(lengths(left) ** 2)),
            _of_residuals(lambda left: np.mean(left**2)),
            _of_residuals(lambda left: np.sum(left**2)),
        ),
        *spellings(
            "root-taken-last",
            _(
                "One root is taken for the whole table. Each row needs its own distance, and the mean comes last."
            ),
            _of_residuals(lambda left: np.sqrt(np.mean(lengths(left) ** 2))),
            _of_residuals(lambda left: np.sqrt(np.mean(left**2))),
            _of_residuals(lambda left: np.linalg.norm(left) / len(left)),
            _of_residuals(np.linalg.norm),
        ),
        *spellings(
            "absolute-differences",
            _("This adds up absolute differences. The Euclidean distance is the root of a sum of squares."),
            _of_residuals(lambda left: np.abs(left).sum(axis=1).mean()),
            _of_residuals(lambda left: np.abs(left).mean()),
        ),
        *spellings(
            "differences-cancel",
            _("The differences are added up before they are squared, so those of opposite signs cancel."),
            _of_residuals(lambda left: np.abs(left.sum(axis=1)).mean()),
            _of_residuals(lambda left: np.linalg.norm(left.mean(axis=0))),
        ),
        Mistake(
            "root-mean-square-per-row",
            _of_residuals(lambda left: np.sqrt(np.mean(left**2, axis=1)).mean()),
            _("A row's squared differences are averaged. The Euclidean distance adds them up."),
        ),
        Mistake(
            "last-row-only",
            _of_residuals(lambda left: lengths(left)[-1] / len(left)),
            _("Only the last row counts: the total is overwritten where it should be added to."),
        ),
        Mistake(
            "wrong-axis",
            _of_residuals(lambda left: lengths(left.T).mean()),
            _("The lengths are taken down the columns. There must be one distance for each row."),
        ),
        *spellings(
            "not-the-mean",
            _("The rows' distances are right, but the result must be their mean: their sum over n."),
            _of_residuals(lambda left: lengths(left).sum()),
            _of_residuals(lambda left: np.median(lengths(left))),
            _of_residuals(lambda left: lengths(left).max()),
            _of_residuals(lambda left: lengths(left).sum() / left.shape[1]),
            _of_residuals(lambda left: lengths(left).sum() / left.size),
            _of_residuals(lengths),
        ),
        Mistake(
            "divides-by-n-minus-1",
            _of_residuals(lambda left: lengths(left).sum() / (len(left) - 1)),
            _("The sum of the distances is divided by n−1. A mean divides by n."),
        ),
        *spellings(
            "lengths-for-distance",
            _("This uses the length of the reconstruction, not the length of its difference from the row."),
            lambda z, directions: lengths(pca.reconstruct(z, directions)).mean(),
            lambda z, directions: (lengths(z) - lengths(pca.reconstruct(z, directions))).mean(),
        ),
        *spellings(
            "centers-again",
            CENTERS_AGAIN,
            _centered_error,
            lambda z, directions: (pca.reconstruction_error if len(directions) else _centered_error)(
                z, directions
            ),
        ),
        Mistake(
            "zero-without-directions",
            lambda z, directions: pca.reconstruction_error(z, directions) if len(directions) else 0.0,
            _("With no directions it is the reconstruction that is zero, not the error."),
        ),
    ],
    draws=5,
    plot=lambda: Plot(
        kind="curve",
        title=_("Reconstruction error on the lesson's held-out rows"),
        x_label=_("number of directions"),
        y_label=_("mean distance"),
        x=ERROR_KS,
    ),
)
