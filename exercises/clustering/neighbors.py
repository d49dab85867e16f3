"""Which row is nearest depends on the metric."""

from functools import partial

import numpy as np

from exercises.clustering import cases, slips
from exercises.clustering.cases import any_metric, any_table, catching, for_each_metric
from exercises.clustering.fairness import require_clear_minimum
from exercises.clustering.slips import altered
from exercises.mistakes import Function, spellings
from exercises.tables import Arguments, Rng, between, floats, whole_table
from grader.course import Edge, Exercise, LessonCase, Mistake, exact
from grader.course import translatable as _
from reference import clustering, datasets, golden
from reference.arrays import Floats
from reference.clustering import distances_to


def _neighbors(rng: Rng, metric: str, scale: float = 1.0, at: int | None = None) -> Arguments:
    x = cases.skewed_table(rng, between(rng, 6, 30), between(rng, 2, 8), scale)
    index = between(rng, 0, len(x) - 1) if at is None else at % len(x)
    require_clear_minimum(np.delete(distances_to(x, x[index], metric), index))
    return x, index, metric


def _neighbor_at(rng: Rng, place: int) -> Arguments:
    """The answer is the first or the last row, which a loop that is one short misses."""
    x, index, metric = _neighbors(rng, any_metric(rng))
    shift = place - clustering.nearest_neighbor(x, index, metric)
    return np.roll(x, shift, axis=0), (index + shift) % len(x), metric


def _tied_neighbors(rng: Rng, metric: str) -> Arguments:
    x = rng.permutation(np.unique(whole_table(rng, between(rng, 10, 36), between(rng, 2, 3), 3), axis=0))
    return x, between(rng, 0, len(x) - 1), metric


def _twin(rng: Rng, later: bool) -> Arguments:
    x = whole_table(rng, between(rng, 5, 15), between(rng, 2, 4))
    pair = np.sort(rng.choice(len(x), 2, replace=False))
    x[pair[1]] = x[pair[0]]
    return x, int(pair[int(later)]), any_metric(rng)


def _picking(pick: Function) -> Function:
    """`pick` gets the distances from row `index` to every row, itself included, and `index`."""
    return lambda x, index, metric: pick(distances_to(x, x[index], metric), index)


def _self_aside(distances: Floats, index: int) -> Floats:
    return np.where(np.arange(len(distances)) == index, np.inf, distances)


def _among(rows: Function) -> Function:
    """`rows` gets n and `index`, and gives the rows that are searched."""
    return _picking(lambda d, index: min(rows(len(d), index), key=_self_aside(d, index).__getitem__))


_last_of_tied = _picking(lambda d, index: slips.last_argmin(_self_aside(d, index)))
_by_other_metric = slips.swapped(clustering.nearest_neighbor)

nearest_neighbor = Exercise(
    clustering.nearest_neighbor,
    points=7,
    task=_(
        "Return the index of the row of the n×d table `x` that is nearest to row `index` under `metric`, "
        "leaving out row `index` itself. Another row with the same values counts, at distance 0. "
        "Of equally near rows, take the lowest index."
    ),
    compare=exact(),
    lesson=lambda: [
        LessonCase(
            (x, datasets.EXAMPLE_SUBSCRIBER, metric), golden.value(f"clustering.nearest_neighbor.{name}")
        )
        for name, (x, metric) in datasets.similarities().items()
    ],
    examples=[
        (floats([[6, -4], [1, 1], [3, 3], [1, 4]]), 1, "absolute"),
        (floats([[3, 3], [1, 4], [1, 1], [6, -4]]), 2, "squared"),
        Edge(cases.TIES, (floats([[9], [2], [4], [6]]), 2, "absolute")),
        Edge(cases.DUPLICATES, (floats([[5, 0], [1, 2], [2, 2], [1, 2]]), 3, "squared")),
    ],
    cases=[
        *(
            catching(source, clustering.nearest_neighbor, _by_other_metric)
            for scale in (0.02, 0.3, 1)
            for source in for_each_metric(_neighbors, scale=scale)
        ),
        *(partial(_neighbors, metric=metric, at=at) for metric in cases.METRICS for at in (0, -1)),
        partial(_neighbor_at, place=0),
        partial(_neighbor_at, place=-1),
        *(
            Edge(cases.TIES, catching(source, clustering.nearest_neighbor, _last_of_tied))
            for source in for_each_metric(_tied_neighbors)
        ),
        Edge(cases.LARGE_VALUES, partial(_neighbors, metric="squared", scale=cases.LARGE_SCALE)),
        Edge(cases.DUPLICATES, partial(_twin, later=False)),
        Edge(cases.DUPLICATES, partial(_twin, later=True)),
        Edge(
            _("a table with two rows"), lambda rng: (any_table(rng, 2), between(rng, 0, 1), any_metric(rng))
        ),
    ],
    draws=18,
    mistakes=[
        *slips.distance_mistakes(clustering.nearest_neighbor),
        Mistake(
            "differences-cancel",
            altered(
                clustering.nearest_neighbor, distances_to=lambda x, point, metric: abs((x - point).sum(1))
            ),
            _("The differences are added up first, so positive and negative ones cancel."),
        ),
        Mistake(
            "finds-itself",
            _picking(lambda d, index: d.argmin()),
            _("The row finds itself, at distance 0. It must be left out of the search."),
            credit=0,
        ),
        Mistake(
            "index-shifted",
            _picking(lambda d, index: np.delete(d, index).argmin()),
            _("The index counts in a table from which the row was removed, so later rows are one too low."),
        ),
        Mistake(
            "farthest-for-nearest",
            _picking(lambda d, index: d.argmax()),
            _("This is the farthest row. Is a comparison the wrong way round?"),
        ),
        *spellings(
            "skips-rows",
            _("Some rows are never looked at. Check where your loop starts and ends."),
            _among(lambda n, index: np.arange(1, n)),
            _among(lambda n, index: np.arange(n - 1)),
            _among(lambda n, index: np.arange(index, n)),
        ),
        Mistake(
            "rescales-first",
            lambda x, index, metric: clustering.nearest_neighbor(
                clustering.standard_scores(x), index, metric
            ),
            _("You standardize the table first. Distances are taken on `x` as it is given."),
        ),
        Mistake(
            "second-nearest",
            _picking(lambda d, index: _self_aside(d, index).argsort(kind="stable")[1]),
            _("This is the second nearest row. Is the row itself skipped twice?"),
        ),
        Mistake(
            "returns-distance",
            _picking(lambda d, index: _self_aside(d, index).min()),
            _("This is the distance to the nearest row. Its index is asked."),
        ),
        Mistake(
            "returns-pair",
            _picking(lambda d, index: min(zip(_self_aside(d, index), range(len(d)), strict=True))),
            _("This is the pair of distance and index. Only the index is asked."),
        ),
        Mistake(
            "returns-row",
            lambda x, index, metric: x[clustering.nearest_neighbor(x, index, metric)],
            _("This is the nearest row itself. Its index is asked."),
        ),
        Mistake(
            "large-number-for-infinity",
            _picking(lambda d, index: np.where(np.arange(len(d)) == index, 1e9, d).argmin()),
            slips.FINITE_INFINITY,
        ),
        Mistake("ties-to-last", _last_of_tied, _("Of equally near rows you take the last. Look for `<=`.")),
        Mistake(
            "skips-duplicates",
            _picking(lambda d, index: np.where(d > 0, d, np.inf).argmin()),
            _(
                "Every row at distance 0 is left out. Only row `index` should be: its duplicate is its nearest."
            ),
        ),
        *spellings(
            "assumes-itself-first",
            _(
                "You take the second row in order of distance, but a duplicate may come before the row itself."
            ),
            _picking(lambda d, index: d.argsort(kind="stable")[1]),
            _picking(lambda d, index: d.argsort()[1]),
        ),
    ],
)
