"""A right gradient that follows the task's advice gets its points."""

import re

import numpy as np
import pytest

from benchmarks.tsne_margins import textbook
from exercises.reduction.tsne import tsne_embedding


@pytest.mark.parametrize("source", tsne_embedding.sources)
def test_the_advised_settings_pass_with_the_harshest_usual_schedule(source):
    steps, rate = map(int, re.search(r"(\d+) steps .* learning rate of (\d+)", tsne_embedding.task).groups())
    case = source(np.random.default_rng(0))
    expected = tsne_embedding.target(*case)
    for momentum in (0.5, 0.9):
        assert tsne_embedding.compare.matches(
            textbook(*case, steps, rate, 12, 250, False, momentum), expected
        )
