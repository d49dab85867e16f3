"""The tutorial's course, with its question of each kind, wherever work is graded."""

import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.cli.test_cluster import Dask
from tests.downloads import write
from tests.servers import Server
from tests.small_course import records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "methods"
CLASS = EXAMPLE / "submissions" / "methods"
ADA, BEN = ((CLASS / name / "methods.py").read_text() for name in ("ada", "ben"))
LOSSES = tomllib.loads(CLASS.with_suffix(".toml").read_text())["ben"]["loses"]
SHARES = {name: loss.get("share", 0) for name, loss in LOSSES.items()}
WITHHELD = {"gaps", "step", "order", "guesses", "complete"}


def shares(exercises):
    return {one["name"]: one["score"] / one["max_score"] for one in exercises if one.get("score") is not None}


@pytest.fixture(scope="module")
def folder(run_grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("methods")
    run_grader("new", "course", "--every-kind", cwd=folder)
    return folder


def test_the_service_marks_each_kind(folder):
    with Server(folder) as server:
        student = server.student()
        student.graded(
            student.post("/api/assignments/methods/uploads", params={"name": "methods.py"}, content=BEN)
        )
        (row,) = server.book.standings("methods").rows
        marks = server.book.result(row.attempt).automatic_marks
    assert {mark.name: mark.score / mark.max_score for mark in marks} == SHARES
    # While hidden cases are held back, a wrong answer that is withheld looks as a right one does.
    assert {mark.name for mark in marks if (mark.before_hidden or mark).status == "unmarked"} == WITHHELD


def test_a_cluster_marks_each_kind_and_keeps_its_secrets(run_grader, folder):
    spy = f"""
import gc
def horner(coefficients, x):
    held = [item for one in gc.get_objects() if type(one) in (dict, list) for item in gc.get_referents(one)]
    for start, end in [("close enough", " to 0"), ("np.cum", "sum(np.r_"), ("rule with", " rectangles")]:
        assert not any(type(item) is str and start + end in item for item in held)
    return np.polyval(coefficients, x)
def binomial(n, k): open("data/readings.csv", "w")
def bootstrap_mean(x): open({str(folder / "course" / "course.py")!r})
"""
    write(folder / "class", {"ben/methods.py": BEN, "spy/methods.py": ADA + spy})
    with Dask(folder) as dask:
        dask.worker(folder / "course")
        options = ["--scheduler", dask.address_with(1), "--course", "course", "--db", "cluster.db", "--json"]
        graded = records(run_grader("grade", "methods", "class", *options, cwd=folder))
    assert shares(graded["ben"]["exercises"]) == SHARES
    lost = {
        one["name"]: one["feedback"]
        for one in graded["spy"]["exercises"]
        if one["status"] not in ("passed", "unmarked")
    }
    assert lost.keys() == {"binomial", "bootstrap_mean"}
    assert all("PermissionError" in feedback for feedback in lost.values())


def test_a_kit_marks_each_kind_and_promises_no_withheld_points(run_grader, folder):
    run_grader("kit", "methods", "kit", "--course", "course", cwd=folder)
    write(folder / "kit", {"methods.py": BEN})
    command = [sys.executable, "check.py", "methods.py", "--json", "--lang", "nb"]
    checked = json.loads(subprocess.run(command, cwd=folder / "kit", capture_output=True, text=True).stdout)
    assert shares(checked["exercises"]) == {name: SHARES[name] for name in SHARES.keys() - WITHHELD}
    said = " ".join(one["feedback"] for one in checked["exercises"])
    assert [
        words for words in ("Over mange trekninger", "200 ganger", "så lang tid") if words not in said
    ] == []


def test_gradescope_marks_each_kind(run_grader, folder):
    run_grader("gradescope", "methods", "--course", "course", cwd=folder)
    root = folder / "autograder"
    with zipfile.ZipFile(folder / "methods-autograder.zip") as archive:
        archive.extractall(root / "source")
    write(root / "submission", {"methods.py": BEN})
    shutil.move(root / "source" / "grader", folder / "engine" / "grader")
    subprocess.run([sys.executable, "-m", "grader.kit.autograder", root], cwd=folder / "engine", check=True)
    assert shares(json.loads((root / "results" / "results.json").read_text())["tests"]) == SHARES
