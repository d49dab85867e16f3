"""How much of the distances between rows survives a projection."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.common import (
    ALL_DIRECTIONS,
    lengths,
    lesson_directions,
    lesson_held_out,
    projection,
    projection_sources,
)
from exercises.tables import Arguments, Rng, between, floats, orthonormal_rows, whole_table
from grader.course import Close, Edge, Exercise, LessonCase, Mistake, exact, parts, require
from grader.course import translatable as _
from reference import golden, pca
from reference.arrays import Floats, pair_distances

Summary = tuple[float, float, int]

EQUAL_ROWS = _("equal rows, whose pair is left out")


def _distances(z: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """Before and after the projection, for the pairs that count."""
    before, after = pair_distances(z), pair_distances(z @ directions.T)
    return before[before >= pca.NEGLIGIBLE], after[before >= pca.NEGLIGIBLE]


def _fair(source: Callable[[Rng], Arguments], rng: Rng) -> Arguments:
    z, directions = source(rng)
    before, after = _distances(z, directions)
    # Near zero, a distance taken from dot products loses half of its digits.
    require((after / before > 1e-3).all() and (np.abs(after / before - pca.KEPT_RATIO) > 1e-6).all())
    return z, directions


def _equal_rows(rng: Rng) -> Arguments:
    """Whole numbers, so that every formula gives exactly zero for them."""
    rows = whole_table(rng, between(rng, 4, 8), columns := between(rng, 3, 5))
    z = rng.permutation(np.vstack([rows, rows[rng.integers(2, size=between(rng, 1, 3))]]))
    return z, orthonormal_rows(rng, columns - 1, columns)


def _close_rows(rng: Rng) -> Arguments:
    """Three rows lie so near the origin that dot products can still tell them apart.

    They project to exactly zero, so a tiny number added to a denominator leaves their ratios alone.
    """
    axes = rng.permutation(np.eye(3))
    others = whole_table(rng, between(rng, 3, 6), 3)
    require(others.all())
    _fair(lambda rng: (others, axes[1:]), rng)
    require((np.abs(lengths(others @ axes[1:].T) / lengths(others) - pca.KEPT_RATIO) > 1e-6).all())
    return rng.permutation(np.vstack([np.outer([0, 1e-13, 5e-9], axes[0]), others])), axes[1:]


def _summary(ratios: Floats, kept_from: float = pca.KEPT_RATIO) -> Summary:
    return float(ratios.mean()), float(np.mean(ratios >= kept_from)), len(ratios)


def _of_ratios(summarize: Callable[[Floats], object]) -> Callable[[Floats, Floats], object]:
    def measure(z: Floats, directions: Floats) -> object:
        before, after = _distances(z, directions)
        return summarize(after / before)

    return measure


def _ratio_of_means(z: Floats, directions: Floats) -> Summary:
    before, after = _distances(z, directions)
    return float(after.mean() / before.mean()), *_summary(after / before)[1:]


def _with_cutoff(shortest: float, z: Floats, directions: Floats) -> Summary:
    before, after = pair_distances(z), pair_distances(z @ directions.T)
    return _summary(after[before > shortest] / before[before > shortest])


def _all_pairs(ratio_of_equals: float, z: Floats, directions: Floats) -> Summary:
    before, after = pair_distances(z), pair_distances(z @ directions.T)
    return _summary(np.where(before < pca.NEGLIGIBLE, ratio_of_equals, after / before))


def _over_all_pairs(z: Floats, directions: Floats) -> Summary:
    return *_all_pairs(0, z, directions)[:2], pca.distance_preservation(z, directions)[2]


def _unguarded(divide: Callable[[float, float], float], z: Floats, directions: Floats) -> Summary:
    before, after = pair_distances(z).tolist(), pair_distances(z @ directions.T).tolist()
    return _summary(floats(list(map(divide, after, before))))


def _of_gaps(gaps: Floats, directions: Floats) -> Summary:
    gaps = gaps[lengths(gaps) >= pca.NEGLIGIBLE]
    return _summary(lengths(gaps @ directions.T) / lengths(gaps))


def _absolute(z: Floats, directions: Floats) -> Summary:
    gaps = (z[:, None] - z)[np.triu_indices(len(z), 1)]
    gaps = gaps[lengths(gaps) >= pca.NEGLIGIBLE]
    return _summary(np.abs(gaps @ directions.T).sum(axis=1) / np.abs(gaps).sum(axis=1))


distance_preservation = Exercise(
    pca.distance_preservation,
    points=12,
    task=_(
        "Return `(mean_ratio, kept_fraction, pair_count)` for the n×d `z`, projected on the orthonormal rows of "
        "the k×d `directions`. Take each unordered pair of rows once, and leave out pairs that are less than "
        "1e-9 apart. A pair's ratio is its Euclidean distance after the projection over its distance before. "
        "`mean_ratio` is the mean of the ratios, `kept_fraction` the fraction of them that are at least 0.9, "
        "and `pair_count` the number of all the ratios."
    ),
    compare=parts(mean_ratio=Close(), kept_fraction=Close(), pair_count=exact()),
    examples=[
        (floats([[0, 0], [12, 5], [3, 4]]), floats([[1, 0]])),
        (floats([[1, 0, 0], [4, 4, 0], [2, 2, 2], [-1, 6, 3]]), floats([[0.6, 0.8, 0], [0, 0, 1]])),
        Edge(
            _("different rows that the projection puts in one place"),
            (floats([[0, 0], [0, 4], [3, 4]]), floats([[1, 0]])),
        ),
        Edge(EQUAL_ROWS, (floats([[1, 1], [4, 5], [1, 1], [13, 6]]), floats([[1, 0]]))),
    ],
    lesson=lambda: [
        LessonCase(
            (lesson_held_out(), lesson_directions(k)), golden.values(f"pca.distance_preservation.k{k}")
        )
        for k in (2, 8)
    ],
    cases=[
        *(partial(_fair, source) for source in projection_sources()),
        Edge(EQUAL_ROWS, partial(_fair, _equal_rows)),
        Edge(_("rows that are very close, or that the projection puts in one place"), _close_rows),
        Edge(ALL_DIRECTIONS, lambda rng: projection(rng, (k := between(rng, 2, 5)), k)),
    ],
    mistakes=[
        Mistake(
            "ordered-pairs",
            _of_ratios(lambda ratios: _summary(np.tile(ratios, 2))),
            _("Every pair is counted twice, as (a, b) and as (b, a)."),
        ),
        *spellings(
            "squared-distance",
            _("The ratios are those of squared distances. Is a square root missing?"),
            _of_ratios(lambda ratios: _summary(ratios**2)),
            _of_ratios(lambda ratios: _summary(ratios**2, pca.KEPT_RATIO**2)),
        ),
        Mistake(
            "absolute-differences",
            _absolute,
            _("This adds up absolute differences. The Euclidean distance is the root of a sum of squares."),
        ),
        Mistake(
            "ratio-upside-down",
            _of_ratios(lambda ratios: _summary(1 / ratios)),
            _("The ratio is upside down. A projection cannot lengthen a distance, so no ratio is above 1."),
        ),
        *spellings(
            "not-the-mean-ratio",
            _(
                "`mean_ratio` must be the mean of the pairs' own ratios, not a ratio of totals, a sum or a median."
            ),
            _ratio_of_means,
            _of_ratios(lambda ratios: (np.median(ratios), *_summary(ratios)[1:])),
            _of_ratios(lambda ratios: (ratios.sum(), *_summary(ratios)[1:])),
        ),
        Mistake(
            "count-for-fraction",
            _of_ratios(lambda ratios: (ratios.mean(), np.sum(ratios >= pca.KEPT_RATIO), len(ratios))),
            _("`kept_fraction` is the number of kept pairs, but must be their fraction of all the pairs."),
        ),
        *spellings(
            "wrong-pair-count",
            _("The ratios are right, but `pair_count` must be the number of pairs that were measured."),
            _of_ratios(lambda ratios: (*_summary(ratios)[:2], np.sum(ratios >= pca.KEPT_RATIO))),
            lambda z, directions: (*pca.distance_preservation(z, directions)[:2], len(z)),
            lambda z, directions: (*pca.distance_preservation(z, directions)[:2], len(z) ** 2),
            _of_ratios(lambda ratios: _summary(ratios)[:2]),
        ),
        *spellings(
            "wrong-kept-ratio",
            _(
                "Pairs are kept from another ratio than 0.9. The limit is for distances, not for their squares."
            ),
            *(_of_ratios(partial(_summary, kept_from=limit)) for limit in (0.8, 0.81, 0.9**0.5, 0.95)),
        ),
        *spellings(
            "not-all-pairs",
            _("Only one distance is measured for each row. Every row must be paired with every other."),
            lambda z, directions: _of_gaps(np.diff(z, axis=0), directions),
            _of_gaps,
            credit=0.25,
        ),
        *spellings(
            "equal-rows-counted",
            _("Rows less than 1e-9 apart have no ratio. Their pair must be left out of all three results."),
            partial(_all_pairs, 0),
            partial(_all_pairs, 1),
            lambda z, directions: (*pca.distance_preservation(z, directions)[:2], len(pair_distances(z))),
            _over_all_pairs,
            partial(_unguarded, np.divide),
            partial(_unguarded, operator.truediv),
        ),
        Mistake(
            "skips-by-projected-distance",
            _of_ratios(lambda ratios: _summary(ratios[ratios > 0])),
            _("Pairs that meet after the projection are left out. They count, with a ratio of 0."),
        ),
        Mistake(
            "drops-repeated-rows",
            lambda z, directions: pca.distance_preservation(np.unique(z, axis=0), directions),
            _("A repeated row is dropped altogether. Only its pair with its own copy is left out."),
        ),
        *spellings(
            "wrong-distance-cutoff",
            _(
                "Pairs are left out below another distance than 1e-9. The limit is not for the squared distance."
            ),
            partial(_with_cutoff, 0),
            partial(_with_cutoff, 1e-6),
        ),
    ],
    draws=5,
)
