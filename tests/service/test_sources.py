"""Highlighted code, the lines that feedback leads to, and values in feedback."""

import ast
import html
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.marking.result import Place
from grader.messages import message
from grader.reports.pages import Pages
from grader.service.sources import MOST_LINES, Sources
from tests.books import mark

NOTEBOOK = (
    "# %% cell 2\ndef covariance(z):\n    pass\n# %% cell 5\nimport os\ndef covariance(z):\n    return z\n"
)


def text_of(markup):
    return html.unescape(re.sub(r"</?(span|code)[^>]*>", "", str(markup)))


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["\n", "\r\n", "\r", "\f", "\t", '"""', "<b>", "&amp;", "#", "def f", "ı", "\\", " "])
    )
)
def test_highlighting_keeps_each_line_and_its_text(parts):
    (lines,) = Sources({"a.py": "".join(parts)}).files.values()
    assert [text_of(line.html) for line in lines] == re.split(r"\r\n|\r|\n", "".join(parts).rstrip())
    assert not any("<b>" in line.html for line in lines)


def test_a_mark_leads_to_its_repair_its_error_or_its_function():
    sources = Sources({"a.ipynb": NOTEBOOK})
    place = message("{file}, cell {cell}, line {line}", file="a.ipynb", cell="5", line=1)
    error = {"feedback": (message("{error} (in {place}: `{code}`)", error="E", place=place, code=""),)}
    repair = error | {"place": Place(file="a.ipynb", cell=2, line=2)}
    found = [sources.place_of(mark("covariance", 0, **more)).anchor for more in (repair, error, {})]
    assert found == ["L1-3", "L1-5", "L1-6"] and not sources.place_of(mark("reconstruct", 0))


def test_very_long_code_is_cut():
    sources = Sources({"a.py": "x\n" * 1_000_000, "b.py": "y"})
    assert sources.is_cut and sum(map(len, sources.files.values())) == MOST_LINES


def test_a_matrix_keeps_its_rows_and_stays_python():
    said = message("Smallest example: {call}", call="f([[1., -20.], [300., 4.]], [1, 2])")
    shown = text_of(Pages().environment.filters["prose"](said)).removeprefix("Smallest example: ")
    assert shown == "f([[  1., -20.],\n   [300.,   4.]],\n  [1, 2])" and ast.parse(shown)
