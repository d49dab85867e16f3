"""A partition that learns nothing: chance."""

import random
from typing import Any

import numpy as np

from exercises.clustering.cases import ONE_CLUSTER
from exercises.clustering.slips import FOUR_CLUSTERS, altered
from exercises.mistakes import Function, spellings
from exercises.tables import between, seed
from grader.course import Edge, Exercise, LessonCase, Mistake, exact
from grader.course import translatable as _
from reference import clustering, datasets
from reference.random_source import generator


def _labelling(label: Function) -> Function:
    """`label` gets the generator's first n numbers, and k."""

    def assign(n: int, k: int, seed: int) -> Any:
        draw = generator(seed)
        return label(np.array([draw() for _ in range(n)]), k).astype(int)

    return assign


def _drawing_from(source: Function) -> Function:
    return altered(clustering.random_assignment, generator=source)


def _python_integers(n: int, k: int, seed: int) -> list[int]:
    source = random.Random(seed)
    return [source.randrange(k) for _ in range(n)]


random_assignment = Exercise(
    clustering.random_assignment,
    points=5,
    task=_(
        "Return `n` labels from 0 to k−1. Make one `r = generator(seed)`; each label in turn is the whole "
        "part of r()·k. Some labels may go unused."
    ),
    compare=exact(),
    lesson=lambda: [
        LessonCase((datasets.SPLIT_SIZES[0], datasets.CLUSTER_COUNT, datasets.ASSIGNMENT_SEEDS[0]))
    ],
    examples=[(5, 3, 1), (4, 10, 7), Edge(ONE_CLUSTER, (3, 1, 2))],
    cases=[
        lambda rng: (between(rng, 10, 40), between(rng, 2, 3), seed(rng)),
        lambda rng: (between(rng, 20, 40), between(rng, 5, 12), seed(rng)),
        Edge(ONE_CLUSTER, lambda rng: (between(rng, 2, 9), 1, seed(rng))),
        Edge(_("fewer rows than clusters"), lambda rng: (between(rng, 1, 4), between(rng, 5, 20), seed(rng))),
        Edge(_("a seed of 0"), lambda rng: (between(rng, 10, 20), between(rng, 3, 6), 0)),
    ],
    mistakes=[
        Mistake(
            "restarts-generator",
            _drawing_from(lambda seed: lambda: generator(seed)()),
            _(
                "Every label comes from the generator's first number. Make the generator once, outside the loop."
            ),
        ),
        Mistake(
            "generator-for-each-row",
            lambda n, k, seed: [int(generator(seed + row)() * k) for row in range(n)],
            _("Each row gets a generator of its own. All labels must come from one `generator(seed)`."),
        ),
        *spellings(
            "rounds-label",
            _("The label is rounded to the nearest whole number. The lesson drops the fraction of r()·k."),
            _labelling(lambda r, k: np.round(r * k)),
            _labelling(lambda r, k: np.round(r * (k - 1))),
        ),
        *spellings(
            "wrong-label-count",
            _(
                "The random number is multiplied by k−1 or k+1. It is always below 1, so k gives labels 0 to k−1."
            ),
            _labelling(lambda r, k: r * (k - 1)),
            _labelling(lambda r, k: r * (k + 1)),
        ),
        Mistake(
            "keeps-fraction",
            lambda n, k, seed: k * np.fromiter(iter(generator(seed), None), float, n),
            _("The labels are r()·k itself. Only its whole part is the label."),
        ),
        Mistake(
            "truncates-first",
            _labelling(lambda r, k: r.astype(int) * k),
            _("Every label is 0. Multiply by k before you drop the fraction."),
        ),
        Mistake(
            "takes-remainder",
            _labelling(lambda r, k: r * len(r) % k),
            _("The label is a remainder of r()·n. It must be the whole part of r()·k."),
        ),
        Mistake(
            "ignores-seed",
            _drawing_from(lambda seed: generator(datasets.SUBSCRIBER_SEED)),
            _("The generator always starts from the lesson's seed, whatever `seed` says."),
            credit=0.25,
        ),
        Mistake(
            "assumes-four-clusters",
            _labelling(lambda r, k: r * datasets.CLUSTER_COUNT),
            FOUR_CLUSTERS,
            credit=0,
        ),
        Mistake(
            "skips-first-number",
            lambda n, k, seed: clustering.random_assignment(n + 1, k, seed)[1:],
            _("The generator's first number is thrown away, so every label comes one place early."),
        ),
        *spellings(
            "other-random-source",
            _(
                "The labels come from NumPy's or Python's random numbers. Only `generator(seed)` gives the lesson's."
            ),
            lambda n, k, seed: np.random.default_rng(seed).integers(k, size=n),
            lambda n, k, seed: np.random.RandomState(seed).randint(k, size=n),
            _python_integers,
            _drawing_from(lambda seed: np.random.default_rng(seed).random),
            _drawing_from(lambda seed: random.Random(seed).random),
            credit=0.25,
        ),
    ],
    draws=6,
)
