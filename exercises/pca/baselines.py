"""Random directions, and the baseline that they give."""

import random
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from exercises.mistakes import spellings
from exercises.pca.common import ALL_DIRECTIONS, SQUARED_DISTANCE, lengths, lesson_held_out
from exercises.pca.reconstruction import ERROR
from exercises.tables import Arguments, Rng, between, floats, seed, seeds, table
from grader.course import Edge, Exercise, LessonCase, Mistake, UpToSign
from grader.course import translatable as _
from reference import datasets, golden, pca
from reference.arrays import Floats
from reference.random_source import generator

SEED_ZERO = _("a seed of 0")
REPEATED_SEED = _("a seed that is in the list twice")

# Rows that are never normalized grow so fast that the ninth can be NaN. The loop would then never end,
# and the mistake could not be named.
MOST_DIRECTIONS = 7


def _uniform(seed: int, *shape: int) -> Floats:
    draw = generator(seed)
    return np.reshape([draw() for _ in range(np.prod(shape))], shape)


def _vectors(k: int, n_columns: int, seed: int) -> Floats:
    """The vectors of the lesson, before they are made orthonormal."""
    return _uniform(seed, k, n_columns, 3).sum(axis=2) - 1.5  # type: ignore[no-any-return]


def _from_python(k: int, n_columns: int, seed: int) -> Floats:
    draw = random.Random(seed).random
    return floats([[draw() + draw() + draw() - 1.5 for _ in range(n_columns)] for _ in range(k)])


def _orthonormal(vectors: Floats) -> Floats:
    return np.linalg.qr(vectors.T).Q.T


def _from(vectors: Callable[[int, int, int], Floats]) -> Callable[[int, int, int], Floats]:
    return lambda k, n_columns, seed: _orthonormal(vectors(k, n_columns, seed))


def _one_by_one(step: Callable[[Floats, Floats], Floats], k: int, n_columns: int, seed: int) -> Floats:
    """`step` makes a row of a drawn vector and the rows so far."""
    rows = np.empty((0, n_columns))
    for vector in _vectors(k, n_columns, seed):
        rows = np.vstack([rows, step(vector, rows)])
    return rows


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


def _without(vector: Floats, rows: Floats, sign: int = 1) -> Floats:
    for row in rows:
        vector = vector - sign * vector @ row * row
    return vector


random_directions = Exercise(
    pca.random_directions,
    points=10,
    task=_(
        "Return `k` random orthonormal rows of `n_columns` entries, where 1 ≤ `k` ≤ `n_columns`. Call "
        "`r = generator(seed)` once. Draw one vector at a time, each entry in turn as `r() + r() + r() - 1.5`, "
        "and make it orthogonal to the rows so far. If its length is then above 1e-6, normalize it and keep it; "
        "otherwise draw another. Either sign of a row is right."
    ),
    compare=UpToSign(),
    examples=[
        (1, 2, 1),
        (2, 3, 7),
        (3, 4, 2),
        Edge(SEED_ZERO, (1, 3, 0)),
        Edge(_("a drawn vector that is short, but longer than 1e-6"), (1, 2, 72)),
    ],
    lesson=lambda: [
        LessonCase((k, len(datasets.PCA_COLUMNS), lesson_seed))
        for k, lesson_seed in zip((2, 4, 6), datasets.DIRECTION_SEEDS, strict=True)
    ],
    cases=[
        lambda rng: (1, between(rng, 2, 9), seed(rng)),
        lambda rng: (2, between(rng, 3, 9), seed(rng)),
        lambda rng: ((k := between(rng, 3, MOST_DIRECTIONS)), k + 1, seed(rng)),
        lambda rng: (between(rng, 4, MOST_DIRECTIONS), between(rng, 13, 16), seed(rng)),
        Edge(_("as many directions as columns"), lambda rng: ((k := between(rng, 2, 6)), k, seed(rng))),
    ],
    mistakes=[
        *spellings(
            "not-orthogonalized",
            _("The rows are not orthogonal: nothing of the earlier rows is removed from a new one."),
            partial(_one_by_one, lambda vector, rows: _unit(vector)),
            _vectors,
        ),
        *spellings(
            "orthogonal-to-one-row-only",
            _("A new row is made orthogonal to only one of the rows so far, not to all of them."),
            partial(_one_by_one, lambda vector, rows: _unit(_without(vector, rows[-1:]))),
            partial(_one_by_one, lambda vector, rows: _unit(_without(vector, rows[:1]))),
        ),
        *spellings(
            "not-unit-length",
            _("The rows do not have length 1. Each is divided by its length last, once it is orthogonal."),
            partial(_one_by_one, _without),
            partial(_one_by_one, lambda vector, rows: _without(_unit(vector), rows)),
            partial(_one_by_one, lambda vector, rows: (left := _without(vector, rows)) / (left @ left)),
            partial(_one_by_one, lambda vector, rows: vector - np.linalg.pinv(rows) @ rows @ vector),
        ),
        Mistake(
            "overlap-added",
            partial(_one_by_one, lambda vector, rows: _unit(_without(vector, rows, -1))),
            _("The part along an earlier row is added to the new vector, where it must be subtracted."),
        ),
        Mistake(
            "ignores-k",
            lambda k, n_columns, seed: pca.random_directions(n_columns, n_columns, seed),
            _("There are always `n_columns` rows, but only `k` are asked for."),
        ),
        *spellings(
            "wrong-seed",
            _("The generator is started from another number than `seed`."),
            lambda k, n_columns, seed: pca.random_directions(k, n_columns, seed + 1),
            lambda k, n_columns, seed: pca.random_directions(k, n_columns, datasets.SUBSCRIBER_SEED),
            credit=0.25,
        ),
        *spellings(
            "too-few-draws",
            _("Each entry needs three separate calls of `r()`, but gets fewer."),
            _from(lambda k, n_columns, seed: _uniform(seed, k, n_columns) - 0.5),
            _from(lambda k, n_columns, seed: _uniform(seed, k, n_columns)),
            _from(lambda k, n_columns, seed: _uniform(seed, k, n_columns, 2).sum(axis=2) - 1),
            _from(lambda k, n_columns, seed: _uniform(seed, k, n_columns, 2).sum(axis=2) - 1.5),
        ),
        *spellings(
            "wrong-shift",
            _("The sum of the three random numbers is not centered on zero. Check what you subtract."),
            _from(lambda k, n_columns, seed: _vectors(k, n_columns, seed) + 1.5),
            _from(lambda k, n_columns, seed: _vectors(k, n_columns, seed) + 1),
        ),
        *spellings(
            "wrong-draw-order",
            _(
                "The random numbers are used in another order. Finish one entry with three calls, and one "
                "vector entry by entry, before you start the next."
            ),
            _from(lambda k, n_columns, seed: _vectors(n_columns, k, seed).T),
            _from(lambda k, n_columns, seed: _uniform(seed, k, 3, n_columns).sum(axis=1) - 1.5),
        ),
        Mistake(
            "new-generator-per-row",
            _from(lambda k, n_columns, seed: np.vstack([_vectors(1, n_columns, seed + i) for i in range(k)])),
            _("Each row has a generator of its own. All the rows must come from one `generator(seed)`."),
        ),
        *spellings(
            "other-random-source",
            _(
                "The numbers come from NumPy's or Python's own random generator, but must come from `generator(seed)`."
            ),
            _from(lambda k, d, seed: np.random.default_rng(seed).random((k, d, 3)).sum(axis=2) - 1.5),
            _from(lambda k, d, seed: np.random.RandomState(seed).random((k, d, 3)).sum(axis=2) - 1.5),
            _from(lambda k, d, seed: np.random.default_rng(seed).normal(size=(k, d))),
            _from(_from_python),
            _from(lambda k, d, seed: np.random.RandomState(seed).normal(size=(k, d))),
            credit=0.25,
        ),
    ],
    draws=4,
)


def _baseline_case(rng: Rng, k: int, columns: int, seed_count: int, scale: float = 1) -> Arguments:
    return table(rng, between(rng, 4, 14), columns, scale), k, seeds(rng, seed_count)


def _repeated_seed(rng: Rng) -> Arguments:
    z, k, distinct = _baseline_case(rng, 1, between(rng, 3, 4), 2)
    return z, k, [*distinct, distinct[0]]


def _residuals(z: Floats, k: int, seeds: Sequence[int]) -> Floats:
    """One n×d table for each seed."""
    return np.array([z - pca.reconstruct(z, pca.random_directions(k, z.shape[1], one)) for one in seeds])


def _of_errors(combine: Callable[[Floats], object]) -> Callable[[Floats, int, Sequence[int]], object]:
    return lambda z, k, seeds: combine(floats([pca.random_baseline(z, k, [one]) for one in seeds]))


random_baseline = Exercise(
    pca.random_baseline,
    points=8,
    task=_(
        "For each seed in the list `seeds`, take the reconstruction error of the n×d `z` with the `k` "
        "directions that `random_directions` gives for that seed. Return the mean of these errors."
    ),
    compare=ERROR,
    examples=[
        (floats([[3, 4], [0, -1], [2, 0]]), 1, [5, 2]),
        (floats([[1, 2, 2], [4, 0, -3]]), 2, [7, 1, 4, 9]),
        Edge(SEED_ZERO, (floats([[3, 4], [0, -1]]), 1, [0, 3])),
        Edge(REPEATED_SEED, (floats([[3, 4], [0, -1]]), 1, [5, 2, 5])),
    ],
    lesson=lambda: [
        LessonCase(
            (lesson_held_out(), k, list(datasets.DIRECTION_SEEDS)), golden.value(f"pca.random_baseline.k{k}")
        )
        for k in (2, 8)
    ],
    cases=[
        lambda rng: _baseline_case(rng, 1, between(rng, 2, 5), between(rng, 4, 7)),
        lambda rng: _baseline_case(rng, 2, between(rng, 3, 7), 1, scale=50),
        lambda rng: _baseline_case(rng, (k := between(rng, 3, 5)), k + 1, 3),
        lambda rng: _baseline_case(rng, between(rng, 3, 6), between(rng, 13, 15), 2, scale=0.2),
        Edge(ALL_DIRECTIONS, lambda rng: _baseline_case(rng, (k := between(rng, 2, 4)), k, 2, scale=0.005)),
        Edge(REPEATED_SEED, _repeated_seed),
    ],
    mistakes=[
        *spellings(
            "one-seed-only",
            _("This is the error for just one of the seeds. Every seed must count in the mean."),
            _of_errors(lambda errors: errors[0]),
            _of_errors(lambda errors: errors[-1]),
            _of_errors(lambda errors: errors[0] / len(errors)),
            _of_errors(lambda errors: errors[-1] / len(errors)),
        ),
        *spellings(
            "not-the-mean",
            _("The error for each seed is right, but the result must be the mean of these errors."),
            _of_errors(np.sum),
            _of_errors(np.median),
            _of_errors(np.min),
            _of_errors(np.max),
            _of_errors(list),
            _of_errors(lambda errors: np.sqrt(np.mean(errors**2))),
            lambda z, k, seeds: pca.random_baseline(z, k, seeds) * len(seeds) / k,
            lambda z, k, seeds: pca.random_baseline(z, k, seeds) * len(seeds) / len(z),
            _of_errors(lambda errors: errors.sum() / max(len(errors) - 1, 1)),
        ),
        *spellings(
            "assumes-three-seeds",
            _("This is right only for three seeds, as in the lesson. `seeds` may be of any length."),
            _of_errors(lambda errors: errors.sum() / 3),
            _of_errors(lambda errors: errors[:3].mean()),
        ),
        *spellings(
            "ignores-the-seeds",
            _("The directions come from other seeds than the values in `seeds`."),
            lambda z, k, seeds: pca.random_baseline(z, k, range(len(seeds))),
            lambda z, k, seeds: pca.random_baseline(z, k, datasets.DIRECTION_SEEDS),
        ),
        Mistake(
            "fixed-k",
            lambda z, k, seeds: pca.random_baseline(z, 2, seeds),
            _("Two directions are used, whatever `k` is."),
        ),
        Mistake(
            "averages-reconstructions",
            lambda z, k, seeds: lengths(_residuals(z, k, seeds).mean(axis=0)).mean(),
            _(
                "The reconstructions are averaged before the error is measured. Each seed needs its own error."
            ),
        ),
        Mistake(
            "squared-distance",
            lambda z, k, seeds: (_residuals(z, k, seeds) ** 2).sum(axis=2).mean(),
            SQUARED_DISTANCE,
        ),
    ],
    draws=4,
)
