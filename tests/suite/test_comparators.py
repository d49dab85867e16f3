from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.course import Close, SamePartition, UpToSign, eigenpairs, exact, parts
from grader.values import decode, encode, to_plain

rngs = st.integers(0, 2**32).map(np.random.default_rng)
sides = st.integers(2, 6)
EIGENPAIRS = eigenpairs("values", "vectors")


def passes(compare, got, expected):
    """As in grading: the result crosses the wire first. A failure must have an explanation."""
    got, expected = decode(encode(to_plain(got))), to_plain(expected)
    with np.errstate(all="ignore"):
        if compare.matches(got, expected):
            return True
        assert str(compare.explain(got, expected))
    return False


def rotation(rng, size):
    return np.linalg.qr(rng.normal(size=(size, size)))[0]


class Agreeable:
    def __eq__(self, other):
        return True


class AgreeableFloat(float):
    __eq__ = Agreeable.__eq__


class AgreeableArray(np.ndarray):
    __eq__ = Agreeable.__eq__

    def __sub__(self, other):
        return np.zeros(self.shape)


CONTAINERS = [
    np.asarray,
    np.ndarray.tolist,
    np.asfortranarray,
    np.ma.array,
    pd.DataFrame,
    lambda table: pd.DataFrame(table).astype("Float64"),
    lambda table: tuple(map(tuple, table)),
    lambda table: [pd.Series(row) for row in table],
    lambda table: table.astype(object),
    lambda table: table.astype(complex),
    lambda table: table.astype(">f8"),
    lambda table: table.astype(np.longdouble),
    lambda table: table.view(np.matrix),
    lambda table: [[Fraction(value) for value in row] for row in table],
    lambda table: [[Decimal(value) for value in row] for row in table],
]


@pytest.mark.parametrize("container", CONTAINERS)
@given(rngs, sides, st.integers(1, 12))
def test_the_container_changes_no_verdict(container, rng, rows, columns):
    table = rng.normal(size=(rows, columns))
    wrong = table.copy()
    wrong[rng.integers(rows), rng.integers(columns)] += 1e-4
    assert passes(Close(), container(table), table)
    assert not passes(Close(), container(wrong), table)


@pytest.mark.parametrize("compare", [Close(), exact(), UpToSign(), SamePartition()])
@given(rngs, sides, st.sampled_from([np.nan, np.inf, -np.inf, 1j, None, "1", Agreeable()]))
def test_one_bad_entry_fails(compare, rng, size, bad):
    expected = rng.integers(0, 3, size)
    got = expected.tolist()
    got[rng.integers(size)] = bad
    assert passes(compare, expected, expected)
    assert not passes(compare, got, expected)


@pytest.mark.parametrize("compare", [Close(), UpToSign(), SamePartition()])
@pytest.mark.parametrize(
    "got", [1.0, [1.0], [[1.0] * 3], [[1.0]] * 3, np.ones((3, 3)), [], [[1.0, 1.0], [1.0]]]
)
def test_nothing_is_broadcast(compare, got):
    assert not passes(compare, got, np.ones(3))


@pytest.mark.parametrize(
    "got", [Agreeable(), AgreeableFloat(7), np.array(7.0).view(AgreeableArray), np.ma.masked, {0: 0}]
)
def test_an_object_cannot_vouch_for_itself(got):
    assert not passes(Close(), got, 0.0)


def test_the_scale_of_the_tolerance_is_the_expected_value():
    assert passes(Close(), 1e6 + 0.05, 1e6)
    assert not passes(Close(rtol=0.9), 5.0, 1.0)


def test_no_rows_may_be_an_empty_list():
    assert passes(UpToSign(), [], np.empty((0, 3)))
    assert not passes(UpToSign(), [[0.0] * 3], np.empty((0, 3)))


@given(rngs, sides)
def test_a_vector_may_flip_as_a_whole_only(rng, size):
    vectors, signs = rotation(rng, size), rng.choice([-1, 1], size)
    assert passes(UpToSign(), vectors * signs[:, None], vectors)
    assert passes(UpToSign(vectors="columns"), vectors * signs, vectors)
    broken = vectors.copy()
    broken[0, np.abs(broken[0]).argmax()] *= -1
    assert not passes(UpToSign(), broken, vectors)
    assert not passes(UpToSign(), vectors[::-1], vectors)


@given(rngs, st.lists(st.integers(0, 4), min_size=2, max_size=20))
def test_partitions_agree_exactly_when_every_pair_does(rng, labels):
    labels = np.array(labels)
    assert passes(SamePartition(), rng.choice(np.arange(-50, 50), 5, replace=False)[labels], labels)
    moved = labels.copy()
    moved[rng.integers(len(labels))] = rng.integers(6)
    same_pairs = np.array_equal(moved[:, None] == moved, labels[:, None] == labels)
    assert passes(SamePartition(), moved, labels) == same_pairs
    assert not passes(SamePartition(), labels + 0.5, labels)


@given(rngs)
def test_any_orthonormal_basis_is_right_within_equal_eigenvalues_only(rng):
    values, vectors = np.array([5.0, 2, 2, 1]), rotation(rng, 4)
    expected = (values, vectors)

    def mixed(columns, matrix):
        result = vectors.copy()
        result[:, columns] = vectors[:, columns] @ matrix
        return values, result

    assert passes(EIGENPAIRS, mixed([1, 2], rotation(rng, 2)), expected)
    assert not passes(EIGENPAIRS, mixed([0, 1], np.array([[0.8, -0.6], [0.6, 0.8]])), expected)
    assert not passes(EIGENPAIRS, mixed([1, 2], np.array([[1, 0.6], [0, 0.8]])), expected)
    assert not passes(EIGENPAIRS, (values, vectors * 2), expected)
    assert not passes(EIGENPAIRS, (values, np.zeros((4, 4))), expected)
    assert not passes(EIGENPAIRS, (values[::-1], vectors[:, ::-1]), expected)


@given(rngs, sides)
def test_eig_and_svd_agree_with_eigh(rng, size):
    basis = rotation(rng, size)
    matrix = basis * np.arange(size, 0.0, -1) @ basis.T
    values, vectors = np.linalg.eigh(matrix)
    expected = (values[::-1], vectors[:, ::-1])
    general_values, general_vectors = np.linalg.eig(matrix)
    order = np.argsort(-general_values)
    assert passes(EIGENPAIRS, (general_values[order] + 0j, general_vectors[:, order] + 0j), expected)
    left, singular, _ = np.linalg.svd(matrix)
    assert passes(EIGENPAIRS, [singular.tolist(), pd.DataFrame(left)], expected)


@pytest.mark.parametrize(
    ("got", "right"),
    [
        ((0.5, 3), True),
        (np.array([0.5, 3]), True),
        (pd.Series([0.5, 3]), True),
        ((3, 0.5), False),
        ((0.5,), False),
        ((0.5, 3, 0), False),
        (0.5, False),
        (None, False),
    ],
)
def test_parts(got, right):
    assert passes(parts(ratio=Close(), count=exact()), got, (0.5, 3)) == right


def test_room_at_zero_is_not_given_elsewhere():
    compare = Close(at_zero=1e-6)
    assert passes(compare, 4e-7, 1e-15)
    assert not passes(compare.scaled(0.1), 4e-7, 1e-15)
    assert not passes(compare, 0.123457, 0.1234567)
