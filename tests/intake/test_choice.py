"""Which module is graded, and what comes with it."""

import pytest

from grader.intake.collect import read_upload
from tests.downloads import notebook, write, zipped
from tests.intake.samples import PCA, RIGHT, STARTER, WRONG, upload, verdict, verdicts

TESTS = "from pca import *\n" + WRONG + "def test_it():\n    pass\n"


@pytest.mark.parametrize("name", ["PCA.py", "pca (1).py", "pca-2.py", "pca.py.txt", "løsning.py", "test.py"])
def test_the_only_module_is_graded_whatever_its_name(name):
    assert read_upload(name, RIGHT.encode(), PCA, ()).source.files == {name: RIGHT.encode()}


@pytest.mark.parametrize(
    "content",
    [
        RIGHT.encode("utf-8-sig"),
        RIGHT.replace("\n", "\r\n").replace("    ", "\t").encode(),
        ("# coding: latin-1\n# blåbær\n" + RIGHT).encode("latin-1"),
        ("# -*- coding: cp1254 -*-\n# Işıl\n" + RIGHT).encode("cp1254"),
        b"def center(:\n",
    ],
)
def test_what_python_can_decode_is_kept_as_it_is(content):
    assert read_upload("pca.py", content, PCA, ()).source.files["pca.py"] == content


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "cp1252"),
        ("", "utf-16"),
        ("#!/usr/bin/python\n\n\n", "cp1252"),
        ("# -*- coding: utf-8 -*-\n", "cp1252"),
        ("# coding: ascii\n", "cp1252"),
        ("# coding: klingon\n", "utf-8"),
        ("# coding: zlib\n", "utf-8"),
    ],
)
def test_a_letter_that_python_would_refuse_is_read_with_a_note(head, encoding):
    code = f'{head}def berry():  # på\n    """Blå\n    bær."""\n    return 1\n{RIGHT}'
    hand_in = read_upload("pca.py", code.encode(encoding), PCA, ())
    names = {}
    exec(hand_in.source.files["pca.py"], names)
    assert names["berry"]() == 1
    assert "pca.py is not saved as UTF-8" in str(*hand_in.notes)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"x = 1\n\n\0", 3),
        (b"\x89PNG\r\n\x1a\n\0\0", 3),
        ('"""Işık\n"""\nanswer = "doğru"'.encode("cp1254"), 3),
        ("# blå\nblå = 1".encode("cp1252"), 2),
    ],
)
def test_what_is_no_text_names_the_line(content, line):
    problem = read_upload("pca.py", content, PCA, ()).problem
    assert str(problem) == f"Python cannot read line {line} of pca.py. Save the file as UTF-8."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pca.txt", RIGHT),
        ("pca", RIGHT),
        ("pca.ipynb", RIGHT),
        ("pca.json", notebook(RIGHT)),
        ("pca.py", "\ufeff\n" + notebook(RIGHT)),
        ("pca.py", notebook(RIGHT, output="7" * 3_000_000)),
        ("pca.py", zipped({"pca.py": RIGHT})),
    ],
    ids=range(7),
)
def test_a_file_is_read_by_what_it_holds(name, content, tmp_path):
    assert verdict(upload({name: content, "notes.txt": "Hello"})) == "right"
    assert verdict(upload({f"mine/{name}": content, "mine/pca (1).py": STARTER})) == "right"
    write(tmp_path, {name.replace("pca", "ada"): content, "bob.py": WRONG})
    assert verdicts(tmp_path) == [("ada", "right"), ("bob", "wrong")]


@pytest.mark.parametrize(
    "files",
    [
        {"w/pca.py": RIGHT, "__MACOSX/w/._pca.py": b"\0", "w/.ipynb_checkpoints/pca-checkpoint.py": WRONG},
        {"a.py": RIGHT, ".venv/pca.py": WRONG, "myenv/pyvenv.cfg": "", "myenv/pca.py": WRONG},
        {"inner.zip": zipped({"work\\pca.py": RIGHT})},
        {"kit/pca.py": STARTER, "kit/pca.ipynb": notebook(RIGHT), "kit/.engine/pca.py": WRONG},
        {"pca.py": RIGHT, "pca.ipynb": notebook(STARTER), "test_pca.py": TESTS},
        {"pca.py": STARTER, "pca.ipynb": notebook(STARTER), "mine.py": RIGHT},
        {"pca.ipynb": notebook(STARTER, RIGHT), "pca.py": STARTER},
        {"pca.py": RIGHT, "pca.ipynb": notebook("from pca import *\ncovariance = covariance(1)")},
        {"mine.py": RIGHT, "demo.py": "import mine\ndef project(x):\n    return mine.project(x)\n"},
    ],
)
def test_the_work_is_found_among_other_files(files):
    assert verdict(upload(files)) == "right"


@pytest.mark.parametrize(
    ("other", "content"),
    [
        ("draft.py", WRONG),
        ("old/pca.py", WRONG),
        ("pca.ipynb", notebook(RIGHT, "print(1)")),
        ("pca.ipynb", "{"),
    ],
)
def test_a_module_that_was_passed_over_is_named(other, content):
    hand_in = upload({"pca.py": RIGHT, other: content})
    assert [str(note) for note in hand_in.notes] == [
        f"work.zip/pca.py was graded, and work.zip/{other} was not."
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": RIGHT, "b.py": WRONG},
        {"pca.py": RIGHT, "pca (1).py": WRONG},
        {"pca.py": RIGHT, "pca.ipynb": notebook(WRONG)},
        {"one/pca.py": RIGHT, "two/pca.py": WRONG},
        {"pca.py": RIGHT, "new.zip": zipped({"pca.py": WRONG})},
    ],
)
def test_two_modules_that_fit_are_both_named(files):
    problem = str(upload(files).problem)
    assert problem.startswith("Both") and all(name in problem for name in files)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pca.py": " \n"}, "pca.py is empty"),
        ({"pca.ipynb": ""}, "pca.ipynb is empty"),
        ({"pca.ipynb": notebook()}, "no code in pca.ipynb"),
        ({}, "hand-in is empty"),
        ({"pca.pdf": b"%PDF"}, "No solution was found in work.zip/pca.pdf"),
        ({"pca.py": b"%PDF-1.7"}, "not Python code"),
        ({"test_pca.py": TESTS}, "No solution"),
        ({"pca.py": STARTER, "mine.ipynb": notebook(RIGHT)[:-9]}, "mine.ipynb is damaged"),
        ({"pca.py": "import helpers\n" + RIGHT, "helpers.py": b"\0"}, "line 1 of helpers.py"),
    ],
)
def test_the_cause_is_given(files, cause):
    assert cause in str(upload(files).problem)


def test_what_the_module_imports_or_names_comes_along():
    needed = {
        "pca.py": "import os, helpers as h\nfrom tools.deep import (\n  one,\n)\nopen('data/iris.csv')\n",
        "helpers.py": "from impl import *\n",
        "impl.py": RIGHT + "import helpers\n",
        "tools/__init__.py": "",
        "tools/deep/one.py": "from ..two import x\nfrom . import three\n",
        "tools/two.py": "x = 1\n",
        "tools/deep/three.py": "",
        "data/iris.csv": "1,2\n",
    }
    extra = {"report.html": "", "plots.py": "import pca", "data/other.csv": ""}
    source = upload({f"repo/src/{name}": text for name, text in (needed | extra).items()}).source
    assert source.files == {name: text.encode() for name, text in needed.items()}
    assert source.digest == upload(needed).source.digest


def test_a_repository_may_import_from_its_root():
    source = upload({"src/pca.py": "from src import helpers\n" + RIGHT, "src/helpers.py": ""}).source
    assert set(source.files) == {"pca.py", "src/helpers.py"}


@pytest.mark.parametrize(
    "piece", ['"', "'''\\", "from a import (", "import a,", "def center(x):", "/", " ", "\n"]
)
def test_text_that_provokes_backtracking_is_read(piece):
    text = piece * (200_000 // len(piece))
    assert verdict(upload({"pca.py": RIGHT + text, "b.py": text, "c.csv": ""})) == "right"


def test_an_import_in_a_comment_brings_nothing():
    source = upload({"pca.py": "# import old\n" + RIGHT, "old.py": b"\xff"}).source
    assert set(source.files) == {"pca.py"}


@pytest.mark.parametrize(
    "files",
    [{"x" * 300 + ".py": RIGHT}, {"pca.py": "import a.b\nopen('a')\n" + RIGHT, "a": "", "a/b.py": ""}],
)
def test_names_that_no_disk_can_hold_are_refused(files):
    assert "Rename the file" in str(upload(files).problem)


@pytest.mark.parametrize(("line", "expected"), [("# X", "right"), ("answer = 'X'", "unreadable")])
def test_a_notebooks_undecodable_letter_is_forgiven_only_in_a_remark(line, expected):
    content = notebook(line, RIGHT).encode().replace(b"X", b"\xf0")
    assert verdict(read_upload("pca.ipynb", content, PCA, ())) == expected
