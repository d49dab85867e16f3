"""Which columns a direction is made of."""

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.common import lesson_directions
from exercises.tables import Arguments, Rng, between, floats, well_apart
from grader.course import Edge, Exercise, LessonCase, Mistake, exact, require
from grader.course import translatable as _
from reference import golden, pca
from reference.arrays import Floats, Integers


def _loadings(rng: Rng, columns: int, count: int) -> Arguments:
    weights = rng.normal(size=columns)
    direction = np.round(weights / np.linalg.norm(weights), 4)
    require(well_apart(np.abs(direction), 0))
    return direction, count


def _many_loadings(rng: Rng) -> Arguments:
    """`np.argpartition` promises no order, but happens to sort up to 256 entries."""
    columns = between(rng, 300, 400)
    weights = rng.permutation(columns) * rng.choice([-1, 1], columns)
    return np.round(weights / np.linalg.norm(weights), 4), between(rng, 100, 200)


def _popped(direction: Floats, count: int) -> list[int]:
    order = _ranked(direction)[:count]
    return [int(column - np.sum(order[:place] < column)) for place, column in enumerate(order)]


def _lesson_loadings() -> list[LessonCase]:
    raw = floats(golden.values("pca.first_direction.raw"))
    return [
        LessonCase((direction, len(top := golden.value(f"pca.top_loadings.{name}"))), top)
        for name, direction in (("scaled", lesson_directions(1)[0]), ("raw", raw))
    ]


def _ranked(direction: Floats) -> Integers:
    return pca.top_loadings(direction, len(direction))


top_loadings = Exercise(
    pca.top_loadings,
    points=4,
    task=_(
        "Return the indexes of the `count` entries of the vector `direction` that are largest in absolute "
        "value, largest first. Indexes start at 0, and no two entries tie."
    ),
    compare=exact(),
    examples=[(floats([0.4, 0.1, -0.8, 0.2, -0.3]), 3), (floats([2, -3, 6]) / 7, 2)],
    lesson=_lesson_loadings,
    cases=[
        lambda rng: _loadings(rng, between(rng, 3, 8), 1),
        lambda rng: _loadings(rng, between(rng, 5, 11), between(rng, 2, 3)),
        lambda rng: _loadings(rng, between(rng, 14, 24), between(rng, 5, 13)),
        lambda rng: _loadings(rng, (columns := between(rng, 5, 9)), columns - 1),
        _many_loadings,
        Edge(
            _("`count` equal to the number of entries"),
            lambda rng: _loadings(rng, (columns := between(rng, 2, 16)), columns),
        ),
    ],
    mistakes=[
        *spellings(
            "ignores-absolute-value",
            _(
                "The weights are ranked with their signs. A large negative weight counts as much as a positive one."
            ),
            lambda direction, count: np.argsort(-direction)[:count],
            lambda direction, count: np.argsort(direction)[:count],
        ),
        *spellings(
            "smallest-weights",
            _("These are the columns with the smallest weights. Sorting is ascending unless told otherwise."),
            lambda direction, count: _ranked(direction)[::-1][:count],
            lambda direction, count: _ranked(direction)[-count:],
        ),
        *spellings(
            "not-largest-first",
            _("These are the right columns, but the one with the largest absolute weight must come first."),
            lambda direction, count: _ranked(direction)[:count][::-1],
            lambda direction, count: np.sort(_ranked(direction)[:count]),
        ),
        *spellings(
            "weights-for-indexes",
            _("The result holds the weights themselves. Return only the indexes of their columns."),
            lambda direction, count: direction[_ranked(direction)[:count]],
            lambda direction, count: np.abs(direction)[_ranked(direction)[:count]],
            lambda direction, count: [(j, direction[j]) for j in _ranked(direction)[:count]],
        ),
        Mistake(
            "ranks-for-indexes",
            lambda direction, count: np.argsort(_ranked(direction))[:count],
            _("These are the ranks of the first columns, not the columns that rank first."),
        ),
        Mistake(
            "indexes-shift",
            _popped,
            _("Each chosen weight is removed from the list, which shifts the indexes of those after it."),
        ),
        *spellings(
            "wrong-count",
            _("The order is right, but the number of indexes must be `count`."),
            lambda direction, count: _ranked(direction),
            lambda direction, count: _ranked(direction)[:4],
            lambda direction, count: _ranked(direction)[: count + 1],
            lambda direction, count: _ranked(direction)[: count - 1],
        ),
    ],
    draws=6,
)
