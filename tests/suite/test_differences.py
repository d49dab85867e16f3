"""What `Close` leaves free, what its options demand, and how it says the difference."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from grader.course import Between, Check, Close, exact
from grader.values import to_plain

TABLE = pd.DataFrame({"name": ["a", None], "size": [1.5, np.nan]}, index=["x", "y"])
THIRDS = np.array([1, 2], "f4") / 3
solves = Check(lambda x: bool(np.allclose(np.ones((1, 2)) @ x, 3)))


@pytest.mark.parametrize(
    ("compare", "got", "expected", "said"),
    [
        (
            Close(),
            math.factorial(20) + 1,
            math.factorial(20),
            "2432902008176640001, expected 2432902008176640000",
        ),
        (exact(), [1, 2**63 + 1], [1, 2**63], "At [1]"),
        (exact(), float(3**40), 3**40, "expected 12157665459056928801"),
        (Close(), float(3**40), 3**40, None),
        (Close(rtol=0.01), 1001000, 1000000, None),
        (Close(), [np.nan, np.inf, 1], [np.nan, np.inf, 1], None),
        (Close(), [np.inf, 2], [np.inf, 1], "At [1]"),
        (Close(), -np.inf, np.inf, "-inf, expected inf"),
        (Close(), 1 - 2j, 1 + 2j, "1-2j, expected 1+2j"),
        (Close(), False, True, "False, expected True"),
        (Close(), 4.1017403, 4.1017412, "4.1017403, expected 4.1017412"),
        (Close(), THIRDS * np.float32(1 + 3e-7), THIRDS, None),
        (Close(), THIRDS * 1.001, THIRDS, "2 of 2"),
        (Close(), [1e6, 0], [1e6, 1e-3], None),
        (Close(per_entry=True), [1e6, 0], [1e6, 1e-3], "At [1]"),
        (Close(same_shape=False), [[1], [2]], [1, 2], None),
        (Close(same_shape=False), [1, 2, 3, 4], [[1, 2], [3, 4]], "shape"),
        (Close(same_type=True), [1], np.array([1]), "is a list, but must be a NumPy array"),
        (exact(same_dtype=True), np.eye(2), np.eye(2, dtype="i8"), "dtype is float64, expected int64"),
        (Close(), np.array(["a", "b"]), ["a", "b"], None),
        (Close(), ["a", None], ["a", "b"], "At [1]: The result is None, expected 'b'"),
        (Close(), "ab", ["a", "b"], "is a string, but must be a list"),
        (Close(), "a\nb\n", "a\nc\n", "Line 2 of the text is 'b\\n', expected 'c\\n'"),
        (Close(), 0, None, "is 0, expected None"),
        (Close(), {"a": {"b": 1}}, {"a": {"b": 2}}, "At ['a']['b']: The result is 1"),
        (Close(), {"a": 1, "b": 1}, {"a": 1}, "The key 'b' should not be there"),
        (Close(ordered=True), {"b": 1, "a": 1}, {"a": 1, "b": 1}, "order must be ['a', 'b']"),
        (Close(), [2, 1 + 1e-10], {1, 2}, None),
        (Close(), [1, 2, 2], {1, 2}, "holds 2 once too often"),
        (Close(ordered=False), [[3, 4], [1, 2]], [(1, 2), (3, 4)], None),
        (Close(ordered=False), [[2, 1]], [(1, 2)], "lacks (1, 2)"),
        (Close(), TABLE.iloc[::-1, ::-1], TABLE, None),
        (Close(ordered=True), TABLE[::-1], TABLE, "order must be ['x', 'y']"),
        (Close(), TABLE[["name"]], TABLE, "The column 'size' is missing"),
        (Close(), TABLE.fillna({"size": 0}), TABLE, "In the column 'size': At ['y']"),
        (Close(), TABLE.reset_index(drop=True), TABLE, "The label 'x' is missing"),
        (Close(same_labels=False), TABLE.reset_index(drop=True), TABLE, None),
        (Close(), [1.5, np.nan], TABLE["size"], "must be a pandas Series"),
        (Close(), [1, 2], pd.Series([1, 2]), None),
        (Close(), (pd.Series({"b": 1}),), (pd.Series({"a": 1}),), "The label 'a' is missing"),
        (Close(), np.eye(2), sparse.eye(2), None),
        (Close(), sparse.eye(2), np.eye(2), None),
        (Between(1, 2), np.nan, 1.5, "NaN"),
        (Between(1, 2), [1, 2.5], [1.5, 1.5], "2.5 is not between 1 and 2"),
        (solves, [0, 3], np.array([1.0, 2]), None),
        (solves, [1, 1], np.array([1.0, 2]), "does not do what the task asks"),
        (solves, [1, 1, 1], np.array([1.0, 2]), "shape (3,), expected (2,)"),
        (solves, [[1], [2]], np.array([1.0, 2]), "shape (2, 1)"),
        (solves, ["1", "2"], np.array([1.0, 2]), "Numbers were expected"),
    ],
)
def test_a_result_is_right_or_is_told_why_not(compare, got, expected, said):
    got, expected = to_plain(got), to_plain(expected)
    with np.errstate(all="ignore"):
        assert compare.matches(got, expected) == (said is None)
        assert said is None or said in str(compare.explain(got, expected))
