import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.handin import Source
from grader.similarity.fragments import fragments, texts_of
from grader.similarity.tokens import blocks

CODE = """
def spread(rows, kind):
    if kind == "squared":
        return np.sum((rows - rows.mean(axis=0)) ** 2, axis=1) / 2
    return abs(rows).max()
"""


def of(text):
    return fragments({"a.py": text}, ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("rows", "satırlar"),
        ("rows", "max"),
        ("np.", "numpy."),
        ('"squared"', "'squared'"),
        (
            "(rows, kind):",
            '(\n    rows: "Array",\n    kind: str = "",\n) -> float:\n    """Mine: (all of it."""',
        ),
        ('"squared":\n       ', '"squared":'),
        (", axis=1)", ",  # a comment's (bracket\n axis=1,\n)"),
        ("/ 2", "/ \\\n 2.0"),
        ("    return abs", "    print('here', rows)\n    return abs"),
        ("\ndef", "import os\nDATA = [\n" + "[1, 2, 3, 4],\n" * 9 + "]\ndef"),
    ],
)
def test_a_disguise_hides_nothing(old, new):
    assert old in CODE
    disguised = of(CODE.replace(old, new))
    assert of(CODE) <= disguised and len(disguised - of(CODE)) <= 1


@pytest.mark.parametrize(
    ("old", "new"), [("rows - rows", "rows - kind"), ("mean", "std"), ("axis=1", "ddof=1")]
)
def test_other_code_is_other_code(old, new):
    assert of(CODE) - of(CODE.replace(old, new))


def test_an_open_bracket_costs_one_function():
    assert of(CODE) <= of("def broken():\n    return f((1,\n" + CODE)


def test_encodings_line_ends_and_data_files_make_no_difference():
    files = {"a.ipynb": ("# ø" + CODE).replace("\n", "\r\n").encode("latin-1"), "data.csv": b"a,b\nc,d"}
    assert fragments(texts_of(Source(entry="a.ipynb", files=files)), ()) == of(CODE)


@given(st.lists(st.sampled_from([*"()[]:;,\n\\#'\" x1.", '"""', "def f", "\0"])).map("".join))
def test_any_text_is_read_in_order(text):
    spans = [span for block in blocks(text) for statement in block.statements for span in statement.spans]
    cuts = [cut for span in spans for cut in span]
    assert cuts == sorted(cuts)
