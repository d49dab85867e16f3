"""A right gradient gets its points at the usual learning rates, and repeating a run lets no mistake through."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.tsne_margins import textbook
from exercises.reduction.tsne import tsne_embedding

HARSHEST = {"exaggeration": 12, "early_steps": 250, "with_gains": False}


@pytest.fixture(scope="module", params=tsne_embedding.sources)
def case(request):
    arguments = request.param(np.random.default_rng(0))
    return arguments, tsne_embedding.target(*arguments)


def graded(function, case):
    """Whether each run would pass, and whether the probe's result does."""
    (arguments, expected), runs = case, []

    def counted(x, *others):
        embedding = function(x, *others)
        places = [x.tolist().index(row) for row in arguments[0].tolist()]
        runs.append(tsne_embedding.compare.matches(embedding[places], expected))
        return embedding

    seen = tsne_embedding.probe(SimpleNamespace(tsne_embedding=counted), *arguments)
    return runs, tsne_embedding.compare.matches(seen, expected)


def test_a_low_rate_passes_in_one_run(case):
    assert graded(partial(textbook, steps=1000, rate=20, late_momentum=0.5, **HARSHEST), case) == (
        [True],
        True,
    )


def test_a_rate_of_200_passes_though_a_run_ends_in_mid_flight(case):
    steps = iter([260])  # The first run is stopped where an unlucky one still is after 500 steps.

    def descent(*arguments):
        return textbook(*arguments, steps=next(steps, 500), rate=200, late_momentum=0.8, **HARSHEST)

    runs, passes = graded(descent, case)
    assert passes
    assert not runs[0]


def test_an_embedding_that_is_always_too_large_is_tried_three_times(case):
    best = {tuple(row): point for row, point in zip(case[0][0], case[1][0], strict=True)}
    runs, passes = graded(lambda x, *_: 10 * np.array([best[tuple(row)] for row in x]), case)
    assert runs == [passes] * 3


def test_the_best_of_several_random_placings_fails(case):
    runs, passes = graded(lambda x, _, seed: np.random.default_rng(seed).normal(0, 30, (len(x), 2)), case)
    assert len(runs) >= 3
    assert not passes


@pytest.mark.parametrize(
    "result", [None, "a plot", np.zeros((3, 2)), np.zeros((165, 3)), np.full((165, 2), 1j)]
)
def test_what_is_no_embedding_reaches_the_comparator_as_it_is(result):
    work = SimpleNamespace(tsne_embedding=lambda *_: result)
    assert tsne_embedding.probe(work, *tsne_embedding.lesson()[0].arguments) is result
