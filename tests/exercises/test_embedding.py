"""An embedding is judged by its divergence alone, and a flaw is named only where it shows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exercises.reduction.embedding import Embedding, divergence
from grader.values import Opaque

COMPARE = Embedding()
RNG = np.random.default_rng(0)
# A P that this embedding fits well: near its own Q, with the pairs across clusters left out.
CLUSTERS = np.repeat(np.arange(3), 12)
BEST = 30 * np.eye(3)[CLUSTERS, :2] + RNG.normal(0, 2, (36, 2))
NOISE = RNG.uniform(0.1, 1, (36, 36))
WEIGHTS = (NOISE + NOISE.T) * (CLUSTERS[:, None] == CLUSTERS) * (1 - np.eye(36))
WEIGHTS /= 1 + np.square(BEST[:, None] - BEST).sum(axis=2)
P = WEIGHTS / WEIGHTS.sum()
ROWS = np.eye(3)[CLUSTERS] @ RNG.normal(size=(3, 5)) + RNG.normal(size=(36, 5))
EXPECTED = [BEST, P, ROWS]

FLAWED = {
    "linear": lambda rng: ROWS @ rng.normal(size=(5, 2)) + 3,
    "rescaled": lambda rng: BEST / rng.choice([BEST.std(), np.ptp(BEST), 0.01]),
    "unmoved": lambda rng: rng.normal(0, 1e-4, BEST.shape),
    "compact": lambda rng: 30 * np.eye(3)[CLUSTERS, :2] + rng.normal(0, 0.05, BEST.shape),
    "scattered": lambda rng: rng.normal(0, 10, BEST.shape),
}
generators = st.integers(0, 2**32).map(np.random.default_rng)


def test_divergence_by_hand():
    p = np.array([[0, 0.5, 0], [0.5, 0, 0], [0, 0, 0]])
    # The kernel is 1/2, 1/5 and 1/2 for the three pairs, so q = 0.5 / 2.4.
    assert divergence(p, np.array([[0.0], [1], [2]])) == pytest.approx(np.log(2.4))


@given(st.floats(0, 7), st.sampled_from([1, -1]), st.floats(-1e4, 1e4))
def test_turning_mirroring_and_moving_change_nothing(angle, mirror, shift):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    assert COMPARE.matches((BEST @ turn * [1, mirror] + shift).tolist(), EXPECTED)


@pytest.mark.parametrize(("factor", "bound"), [(0.1, 1.35), (1, 1.6), (10, 2)])
def test_the_bound_parts_right_from_wrong(factor, bound):
    shrunk = [BEST * size for size in np.linspace(0.2, 1, 80)]
    verdicts = [COMPARE.scaled(factor).matches(embedding, EXPECTED) for embedding in shrunk]
    assert verdicts == [divergence(P, embedding) <= bound * divergence(P, BEST) for embedding in shrunk]
    assert set(verdicts) == {True, False}


@given(st.sampled_from([np.nan, np.inf, -np.inf, 1e308]), st.integers(0, 35))
def test_one_wild_coordinate_fails_without_a_warning(value, row):
    embedding = BEST.copy()
    embedding[row, 0] = value
    with np.errstate(all="raise"):
        assert not COMPARE.matches(embedding, EXPECTED)
        assert not COMPARE.resembles(embedding, embedding, EXPECTED)
        assert ("NaN or infinity" in str(COMPARE.explain(embedding, EXPECTED))) == (value != 1e308)


@pytest.mark.parametrize(
    "got",
    [None, 1.0, Opaque("a TSNE"), BEST.T, BEST[:1], BEST[:, 0], np.c_[BEST, BEST[:, 0]], BEST + 1j, EXPECTED],
)
def test_other_shapes_and_types_fail(got):
    assert not COMPARE.matches(got, EXPECTED)
    assert "divergence" not in str(COMPARE.explain(got, EXPECTED))


@given(st.sampled_from(list(FLAWED)), generators)
def test_a_flaw_fails_and_resembles_its_own_kind_only(flaw, rng):
    got = FLAWED[flaw](rng)
    assert not COMPARE.matches(got, EXPECTED)
    assert [name for name, make in FLAWED.items() if COMPARE.resembles(got, make(rng), EXPECTED)] == [flaw]


@given(st.sampled_from(list(FLAWED)), generators)
def test_a_right_embedding_resembles_no_flaw(flaw, rng):
    assert not COMPARE.resembles(BEST + rng.normal(0, 0.05, BEST.shape), FLAWED[flaw](rng), EXPECTED)
