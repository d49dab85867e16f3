"""Random results: right ones pass however they are drawn, and the usual slips do not."""

import numpy as np
import pytest

from grader.course import Accuracy, SameDistribution
from grader.suite.comparators import chance
from grader.values import to_plain

COMPARE = SameDistribution()


def sample(draw, seed, size=2000):
    rng = np.random.default_rng(seed)
    return to_plain([draw(rng) for _ in range(size)])


def normal(rng):
    return rng.normal(3, 2)


def order(rng):
    return rng.permutation(8)


def centered(rng):
    return (x := rng.normal(size=3)) - x.mean()


def coin(rng):
    return ["heads", "tails"][rng.integers(2)]


def run_of_ones(rng):
    return [1] * int(rng.integers(4))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (normal, lambda rng: 3 + np.float32(2 * rng.standard_normal())),
        (order, lambda rng: np.argsort(rng.random(8)).tolist()),
        (lambda rng: rng.integers(4) / 10, lambda rng: sum([0.1] * rng.integers(4))),
        (centered, lambda rng: (np.eye(3) - 1 / 3) @ rng.normal(size=3)),
        (coin, lambda rng: "heads" if rng.random() < 0.5 else "tails"),
        (run_of_ones, lambda rng: np.ones(rng.integers(4))),
        (lambda rng: {"a": rng.random(), "b": 2}, lambda rng: {"b": 2.0, "a": 1 - rng.random()}),
    ],
)
def test_another_way_to_draw_the_same_passes(ours, theirs):
    assert COMPARE.leeway(sample(theirs, 1), sample(ours, 2)) > 0.4


@pytest.mark.parametrize(
    ("ours", "theirs", "said"),
    [
        (normal, lambda rng: rng.normal(4, 2), "the result is at most"),
        (normal, lambda rng: rng.normal(3, 2**0.5), "the distance between the result and"),
        (normal, lambda rng: 3.1, "Do not set a seed"),
        (normal, lambda rng: None, "Is a `return` missing?"),
        (normal, lambda rng: float("nan") if rng.random() < 0.5 else normal(rng), "Over many draws"),
        (normal, lambda rng: rng.normal(3, 2, 2), "must be a single number"),
        (order, lambda rng: rng.integers(8, size=8), "the number of different entries"),
        (order, lambda rng: np.roll(np.arange(8), rng.integers(8)), "neighboring entries"),
        (coin, lambda rng: "heads" if rng.random() < 0.75 else "tails", "each value as often"),
        (run_of_ones, lambda rng: [1] * int(rng.integers(2, 4)), "Over many draws"),
    ],
)
def test_another_distribution_is_told_how_it_differs(ours, theirs, said):
    got, expected = sample(theirs, 1), sample(ours, 2)
    assert not COMPARE.matches(got, expected)
    assert said in str(COMPARE.explain(got, expected))


@pytest.mark.parametrize("got", [None, 3, "text", [], {}, {1: 2}, np.array(1.0), [[]] * 2000, [{}] * 2000])
def test_any_result_is_explained(got):
    for compare in (COMPARE, Accuracy(0.5)):
        expected = sample(normal, 2)
        assert not compare.matches(got, expected)
        assert str(compare.explain(got, expected))


def test_the_bound_holds_at_a_rate_that_can_be_counted(monkeypatch):
    monkeypatch.setattr(chance, "FALSE_FAILS", 0.2)
    pairs = np.random.default_rng(0).exponential(size=(500, 2, 300))
    leeways = np.array([COMPARE.leeway(*pair) for pair in pairs])
    assert (leeways < 0).mean() < 0.2
    assert (leeways < 0.3).any()  # The limit is not idly wide.


def test_accuracy_counts_labels_of_any_kind():
    truth = ["cat"] * 5 + ["dog"] * 5
    assert Accuracy(0.9).matches(["dog", *truth[1:]], truth)
    assert "50% of the labels are right" in str(Accuracy(0.9).explain(["dog"] * 10, truth))
    assert Accuracy(1).matches([True, 0.0], np.array([1, 0]))
