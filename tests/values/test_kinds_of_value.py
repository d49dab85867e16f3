"""Every kind of value crosses the wire as declared, and nothing from a child can run in or break the judge."""

import datetime as dt
import functools
import os
from collections import Counter
from fractions import Fraction

import msgpack
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from scipy import sparse, special

from grader.course import Between, Check, Close, SamePartition, SameText, UpToSign, exact, parts
from grader.course.capturing import Capturer
from grader.suite.comparators import Choice
from grader.values import (
    Code,
    Imported,
    Labelled,
    Probe,
    Thrown,
    contents,
    decode,
    decode_untrusted,
    encode,
    fresh,
    show,
    to_plain,
)

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "150"))
FRAME = pd.DataFrame(
    {
        "count": np.array([1, 2], "i2"),
        "name": ["a", None],
        "maybe": pd.array([1, None], "Int64"),
        "size": pd.Categorical(["s", "l"], ["s", "m", "l"], ordered=True),
        "when": pd.to_datetime(["2020-01-01 10:00", None]).tz_localize("Europe/Oslo"),
        "long": pd.to_timedelta([1, 2], "D"),
    },
    index=pd.MultiIndex.from_tuples([("x", 1), ("y", 2)], names=["letter", "digit"]),
)
RESULTS = [
    *(
        "a\nb",
        b"\0",
        True,
        None,
        -(7**99),
        1 - 2j,
        float("inf"),
        (1, [2.5, ("a",)]),
        {1: {"a"}, (2, 3): frozenset()},
    ),
    *(
        dt.date(1, 1, 1),
        dt.datetime(2020, 2, 3, 4, 5, 6, 7),
        dt.timedelta(-1, 5),
        pd.Timestamp(1234567, tz="UTC"),
    ),
    *(np.arange(6, dtype="f4").reshape(2, 3), np.array([2**64 - 1], "u8"), np.array([np.nan, 1j], "c8")),
    *(FRAME, FRAME["size"], FRAME.iloc[:0, :2], pd.DataFrame([[1.5, 2.5]]), sparse.csc_matrix(np.eye(3))),
]
ARGUMENTS = [
    np.array(["a", "bc"]),
    np.array(["2020-01"], "M8[M]"),
    range(1, 9, 2),
    Fraction(1, 3),
    Counter("aab"),
    pd.Interval(0, 2.5, "left"),
    pd.Series(pd.cut([1, 7, 20], [0, 2, 5, 10]), index=pd.period_range("2020-01", periods=3, freq="M")),
    pd.DataFrame({"span": pd.interval_range(0, 2), "share": [Fraction(1, 3), Fraction(1, 7)]}),
]


def as_argument(value):
    return fresh(decode(encode(Capturer(["scipy", "pandas"], []).value(value))))


def as_result(value):
    return to_plain(decode_untrusted(encode(to_plain(value, 1000)), 1000), 1000)


@pytest.mark.parametrize(
    "value", [*RESULTS, *ARGUMENTS, np.float32(0.1)], ids=lambda value: type(value).__name__
)
def test_an_argument_arrives_as_it_was_declared(value):
    arrived = as_argument(value)
    assert type(arrived) is type(value)
    if isinstance(value, (pd.DataFrame, pd.Series)):
        same = pd.testing.assert_frame_equal if value.ndim == 2 else pd.testing.assert_series_equal
        same(arrived, value)
    else:
        assert repr(arrived) == repr(value)


@pytest.mark.parametrize("value", RESULTS, ids=lambda value: type(value).__name__)
def test_a_result_matches_itself_and_no_other(value):
    strict = Close(same_type=True, same_dtype=True, ordered=True)
    with np.errstate(all="ignore"):
        assert [other is value for other in RESULTS] == [
            strict.matches(as_result(value), to_plain(o)) for o in RESULTS
        ]


def test_a_tensor_crosses_with_its_dtype():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor([0.1, 0.2], requires_grad=True)
    assert repr(as_argument(tensor)) == repr(tensor)
    assert Close().matches(as_result(tensor * 3 / 3), to_plain(tensor))
    assert not Close(same_type=True).matches(as_result(tensor.detach().numpy()), to_plain(tensor))
    assert not Close(same_dtype=True).matches(as_result(tensor.double()), to_plain(tensor))


OFFSET = 10


def shifted(x: "Undefined", by=OFFSET):  # noqa: F821
    return shifted(x - 1, by) + 1 if x > 0 else np.float64(by)


def test_a_function_arrives_with_what_it_uses():
    powers = [lambda x, n=n: x**n for n in (2, 3)]
    pair = lambda x: x + OFFSET, lambda x: (lambda y: y * OFFSET)(x)
    nested = (lambda a: lambda x: a * shifted(x))(5)
    functions = [*powers, *pair, nested, shifted, np.sin, special.erf, abs, functools.partial(shifted, by=1)]
    assert [function(2) for function in as_argument(functions)] == [function(2) for function in functions]


@pytest.mark.parametrize("value", [Code("1 / 0"), Imported("os"), Probe(call="f"), Thrown("ValueError")])
def test_code_is_inert_when_decoded_and_refused_from_a_child(value):
    assert type(decode(encode(value))) is type(value)
    with pytest.raises(ValueError):
        decode_untrusted(encode(value), 100)


def test_keys_that_share_a_hash_are_refused():
    keys = [n * (2**61 - 1) for n in range(100)]
    for value in (set(keys), dict.fromkeys(keys)):
        with pytest.raises(ValueError, match="hash"):
            decode_untrusted(encode(value), 1000)


keys = st.recursive(st.none() | st.integers() | st.text(max_size=3) | st.floats(allow_nan=False), st.tuples)
leaves = st.one_of(
    keys,
    st.booleans(),
    st.floats(),
    st.complex_numbers(),
    st.integers(-(10**400), 10**400),
    st.binary(max_size=3),
    npst.arrays(
        st.sampled_from(["?", "u1", "i8", "f2", "f4", "f8", "c8"]),
        npst.array_shapes(min_dims=0, min_side=0, max_side=2),
    ),
    st.sets(keys, max_size=3),
    st.sampled_from(RESULTS).map(to_plain),
)
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(keys, inner, max_size=2)
    ),
    max_leaves=5,
)
tags = st.integers(0, 9).map(lambda number: msgpack.ExtType(6, bytes([number])))
forged = st.builds(lambda tag, fields: encode([tag, *fields]), tags, st.lists(values | tags, max_size=6))
COMPARATORS = [
    *(
        Close(),
        exact(),
        UpToSign(),
        Close(ordered=False, same_shape=False, per_entry=True, same_labels=False),
    ),
    *(Close(same_type=True, same_dtype=True, ordered=True), parts(a=Close(), b=exact()), SamePartition()),
    *(Between(0, 1), SameText(), Choice(options=["a", 1], several=True), Check(lambda result: False)),
]


@settings(max_examples=EXAMPLES)
@given(values)
def test_what_is_encoded_is_decoded_and_is_right(value):
    data = encode(value)
    assert encode(decode_untrusted(data, 10**4)) == data
    with np.errstate(all="ignore"):
        assert Close().matches(decode(data), value)


@settings(max_examples=EXAMPLES)
@given(
    values.map(encode) | forged,
    st.lists(st.tuples(st.integers(0, 600), st.binary(max_size=2)), max_size=2),
    st.sampled_from([*RESULTS, 1.5, [1, 2], {"a": 1.5, "b": 2}, {1, 2}, ["a"]]).map(to_plain),
)
def test_any_bytes_are_refused_or_can_be_judged_and_shown(data, damage, expected):
    for place, replacement in damage:
        data = data[: place % len(data)] + replacement + data[place % len(data) + 1 :] or b"\0"
    try:
        got = to_plain(decode_untrusted(data, 2000), 2000)
    except ValueError:
        return
    with np.errstate(all="ignore"):
        assert show(got).isprintable()
        for compare in COMPARATORS:
            if (compare.kind == "check" or compare.matches(expected, expected)) and not compare.matches(
                got, expected
            ):
                assert str(compare.explain(got, expected)).encode()
                assert compare.resembles(got, expected, expected) in (True, False)


NUMBERS = pd.DataFrame(np.arange(6).reshape(3, 2), columns=["a", "b"])


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int64", "float32", "float64", "complex128", "longdouble"]
)
def test_a_table_of_one_dtype_is_the_same_table_as_its_columns(dtype):
    whole = as_result(NUMBERS.astype(dtype))
    mixed = as_result(NUMBERS.astype(dtype).assign(c="text"))
    by_columns = Labelled(whole.index, whole.header, mixed.columns[:2])
    assert encode(contents(whole)) == encode(contents(by_columns))
    assert np.array_equal(whole.unlabelled(), by_columns.unlabelled())
    pd.testing.assert_frame_equal(fresh(whole), NUMBERS.astype(dtype))


@pytest.mark.parametrize("shape", [(2, 3), (6,), (3, 2, 1), (3, 0), ()])
def test_a_forged_matrix_must_fit_its_labels(shape):
    table = to_plain(NUMBERS)
    with pytest.raises(ValueError, match="malformed"):
        Labelled(table.index, table.header, np.zeros(shape))
