import json
import subprocess
import sys

import pytest

from grader.intake.collect import read_upload
from grader.intake.scan import CELL_MARKER
from tests.downloads import notebook
from tests.intake.samples import PCA, RIGHT, WRONG, upload, verdict


def source_of(*cells, **options):
    return read_upload("Mine.ipynb", notebook(*cells, **options).encode(), PCA, ()).source


def run(*cells):
    names = {}
    exec(source_of(*cells).files["Mine.ipynb"], names)
    return names


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!pip install x\nx = 1",
        "pip install numpy\nx = 1",
        "\n%%time\nx = 1",
        "%%capture out\n%%time\n!echo it's\nx = 1",
        "%time x = 1",
        "x = %time 0 + 1",
        "files = !ls\nx = 1",
        "if True:\n    !ls\nx = 1",
        "len?\n?len\nx = 1",
        "x = (7\n  % 2)",
        "x = len('''\n%time\n!''') - 7\n%ls",
        "  x = 1\n  y = 2",
        "# coding: latin-1\nx = len('ø')",
        ">>> x = (0 +\n... 1)",
        "%%writefile pca.py\nx = 1",
    ],
)
def test_cells_run_as_plain_python(cell):
    assert run(cell, "%%html\nx=2")["x"] == 1


def test_the_last_definition_counts():
    assert run(WRONG, "%%time\n" + RIGHT)["center"](1) == ("right", 1)


def test_cells_keep_their_numbers_and_lines():
    code = source_of("\n%%time\n!pip install \\\n  x\nfifth = 5", f"{CELL_MARKER}9\ny = 1").files[
        "Mine.ipynb"
    ]
    first, second = (cell.split("\n") for cell in code.decode().split(CELL_MARKER)[1:])
    assert (first[0], first[5], second[0], second[2]) == ("2", "fifth = 5", "3", "y = 1")


def test_modules_that_a_notebook_writes_or_runs_come_along():
    cells = notebook("%%writefile helpers.py\nK = 1", "import helpers\n%run more.py", RIGHT)
    files = upload({"pca.ipynb": cells, "helpers.py": "K = 0\n", "more.py": "M = 2\n"}).source.files
    assert (files["helpers.py"], files["more.py"]) == (b"K = 1\n", b"M = 2\n")


def test_outputs_do_not_change_the_digest():
    assert source_of(RIGHT, output="7").digest == source_of(RIGHT).digest != source_of(WRONG).digest


def test_an_old_or_misnamed_notebook_is_read():
    cell = {"cell_type": "code", "input": RIGHT, "language": "python", "outputs": [], "metadata": {}}
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    assert verdict(upload({"pca.ipynb": json.dumps(old)})) == "right"
    assert upload({"pca.py": notebook(RIGHT)}).source.files["pca.py"].startswith(CELL_MARKER.encode())


@pytest.mark.parametrize(
    "text", [notebook(RIGHT)[:-5], "[]", "[" * 9999, '{"nbformat": 4, "cells": [1]}'], ids=len
)
def test_a_damaged_notebook_is_named(text):
    assert "pca.ipynb is damaged" in str(upload({"pca.ipynb": text}).problem)


def test_endless_magics_are_refused():
    assert "too many lines" in str(upload({"pca.ipynb": notebook("!ls\n" * 5000)}).problem)


def test_a_module_does_not_pay_for_notebook_libraries():
    script = (
        "import sys; from grader.intake.collect import *\n"
        "assert read_upload('pca.py', b'x = 1', Wanted('pca', frozenset()), ()).source\n"
        "assert not {'nbformat', 'IPython', 'yaml'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_endless_json_is_refused():
    assert "too large to read" in str(upload({"pca.ipynb": "[" + "{}," * 1_000_000}).problem)
