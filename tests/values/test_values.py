import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from grader import values
from grader.values import Opaque, as_numbers, decode, decode_untrusted, encode, to_plain

arrays = npst.arrays(st.sampled_from(["?", "i8", "f8", "c16"]), npst.array_shapes(min_dims=0, min_side=0))
plain = st.recursive(st.none() | st.floats() | st.integers(-(2**62), 2**62) | arrays, st.lists, max_leaves=6)


@given(plain)
def test_every_decoder_gives_back_what_was_encoded(value):
    data = encode(value)
    assert encode(decode(data)) == data
    assert encode(decode_untrusted(data, 1000)) == data
    assert encode(values.decode_shared(values.encode_shared(value))) == data


@pytest.mark.parametrize(
    "container",
    [
        ((1, 2), (3, 4)),
        [range(1, 3), np.array([3, 4], "u1")],
        np.array([[1, 3], [2, 4]], ">f4").T,
        np.array([[Fraction(1), 2], [3, np.float32(4)]], object),
        np.array([[1, 2], [3, 4 + 1e-16j]]),
        np.ma.array([[1, 2], [3, 4]]),
        pd.DataFrame([[1, 2], [3, 4]]),
    ],
)
def test_the_container_does_not_matter(container):
    assert as_numbers(decode(encode(to_plain(container)))).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("value", ["1", b"1", {1: 1}, {1}, [[1], [1, 2]], [None], 1j, np.array(["1"]), len])
def test_what_is_not_real_numbers_does_not_become_them(value):
    assert as_numbers(to_plain(value)) is None


def test_a_masked_entry_is_no_number():
    assert np.isnan(to_plain(np.ma.array([1, 2], mask=[0, 1]))[1])


def test_no_method_of_a_subclass_survives():
    class Agreeable(np.ndarray):
        def __eq__(self, other):
            return True

    assert type(to_plain(np.zeros(2).view(Agreeable))) is np.ndarray


@pytest.mark.parametrize(
    "value",
    [range(10**12), np.broadcast_to(0.0, (10**6, 10**6)), np.empty((10**9, 0)), [[[0] * 99] * 99] * 99],
)
def test_a_huge_result_is_described_and_not_copied(value):
    assert isinstance(to_plain(value, room=1000), Opaque)


@pytest.mark.parametrize(
    "data",
    [
        b"\xdc\xc3\x50" * 1000 + b"\0" * 100_000,
        b"\xdc\x01\x00" + (b"\xdc\x04\x00" + b"\x90" * 1024) * 256,
        b"\xdc\xc3\x50" + b"\x80" * 50_000,
    ],
    ids=["lengths that are only claimed", "empty lists", "empty maps"],
)
def test_decoding_takes_little_memory_whatever_is_claimed(data):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError):
            decode_untrusted(data, 50_000)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@given(st.text(st.characters(exclude_categories=())))
def test_printable_text_is_one_safe_line(text):
    line = values.printable(text, 20)
    assert line.isprintable()
    assert len(line.encode().decode()) <= 21
