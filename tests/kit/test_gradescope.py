import json
import os
import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel

from grader.course import Assignment, Exercise
from grader.course.building import build_practice
from grader.course.loader import find_course
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.storage.suites import Cases
from grader.intake.handin import HandIn, Source
from grader.kit.autograder import SETTINGS_FILE, AutograderSettings
from grader.kit.gradescope import autograder_files
from grader.marking.judge import Judge, wanted_for
from grader.sandbox.judge.oversight import Budget, Oversight
from grader.sandbox.judge.pool import Sandbox
from tests.downloads import write
from tests.small_course import DATA_COURSE, READS_DATA, module, write_data
from tests.written.essays import write_course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

Visibility = Literal["visible", "hidden", "after_due_date", "after_published"]
SYSTEM_PYTHON = Path("/usr/bin/python{}.{}".format(*sys.version_info))
HAS_UID_LEVEL = sys.platform == "linux" and os.geteuid() == 0 and SYSTEM_PYTHON.exists()


class Case(BaseModel, extra="forbid", strict=True):
    name: str
    number: str
    status: Literal["passed", "failed"]
    score: float | None = None
    max_score: float | None = None
    output: str
    output_format: Literal["text"]
    visibility: Visibility


class Results(BaseModel, extra="forbid", strict=True):
    """What Gradescope's specification allows of the fields that we use."""

    score: float
    execution_time: int
    output: str
    output_format: Literal["text"]
    stdout_visibility: Literal["hidden"]
    tests: list[Case]


class Autograder:
    def __init__(self, root):
        self.root, self.results = root, root / "results" / "results.json"

    def upload(self, archive):
        shutil.rmtree(self.root / "source", ignore_errors=True)
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(self.root / "source")

    def run(self, files, level="uid" if HAS_UID_LEVEL else "landlock"):
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        (self.root / "results").chmod(0o777)
        for name, text in files.items():
            (self.root / "submission" / name).write_text(text)
        settings = {"AUTOGRADER_ROOT": str(self.root), "GRADER_CONFINEMENT": level}
        script = self.root / "source" / "run_autograder"
        self.done = subprocess.run(
            ["bash", script], env=os.environ | settings, capture_output=True, text=True
        )
        if self.done.returncode:
            return None
        return Results.model_validate_json(self.results.read_bytes())


@pytest.fixture(scope="module")
def archive(run_grader, course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("instructor")
    run_grader("gradescope", "averages", "--course", course, cwd=folder)
    return folder / "averages-autograder.zip"


@pytest.fixture(scope="module")
def image(archive, public_folder, make_environment):
    """As setup.sh leaves it, but with no download."""
    autograder = Autograder(public_folder)
    autograder.upload(archive)
    python = SYSTEM_PYTHON if HAS_UID_LEVEL else sys.executable
    make_environment(public_folder / "venv", public_folder / "source" / "requirements.txt", python)
    return autograder


@pytest.fixture
def autograder(image, archive):
    image.upload(archive)
    return image


@pytest.fixture(scope="module")
def work(course):
    return {file.parent.name: file.read_text() for file in course.glob("submissions/averages/*/averages.py")}


def test_the_zip_has_the_gradebooks_cases_and_no_course_code(archive):
    from grader.gradebook.book import Gradebook

    with zipfile.ZipFile(archive) as opened, Gradebook.open(archive.with_name("gradebook.db")) as book:
        assert opened.read("cases.suite") == book.pinned("averages").blob
        assert not any(b"weighted_mean" in opened.read(name) for name in opened.namelist() if ".py" in name)
        for script in ("setup.sh", "run_autograder"):
            assert opened.getinfo(script).external_attr >> 16 & stat.S_IXUSR
            subprocess.run(["bash", "-n"], input=opened.read(script), check=True)
    assert not archive.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_hand_in_is_read_as_grade_reads_it(tmp_path):
    for course, name in ((find_course(), "pca"), (find_course(str(write_course(tmp_path))), "essay")):
        suite = course.practice(name)
        cases = Cases(suite.version, "1", suite.points, suite.to_bytes())
        files = autograder_files(course, cases, Policy(), "en", megabytes=4000, minutes=40)
        assert AutograderSettings.model_validate_json(files[SETTINGS_FILE]).wanted == wanted_for(course, name)


def test_results_agree_with_grade(autograder, archive, work, run_grader, course):
    results = autograder.run({"averages (1).py": work["ben"]})
    graded = run_grader(
        "grade",
        "averages",
        course / "submissions/averages/ben",
        "--json",
        "--course",
        course,
        cwd=archive.parent,
    )
    expected = json.loads(graded.stdout)
    assert results.score == expected["score"] == 8
    assert [(t.name, t.score, t.max_score, t.output) for t in results.tests] == [
        (e["name"], e["score"], e["max_score"], e["feedback"]) for e in expected["exercises"]
    ]


def test_the_policy_sets_points_and_holds_hidden_marks(autograder, work, run_grader, course, tmp_path):
    rules = 'credit.mistake = 0.25\n[averages]\ndrop = ["weighted_variance"]\nout_of = 20\nhold_hidden = true'
    (tmp_path / "policy.toml").write_text(rules)
    for command in (("policy", "policy.toml"), ("gradescope", "averages")):
        run_grader(*command, "--course", course, cwd=tmp_path)
    autograder.upload(tmp_path / "averages-autograder.zip")
    results = autograder.run({"averages.py": work["ben"]})
    assert results.score == 5
    assert [(t.score, t.max_score, t.visibility) for t in results.tests] == [
        (None, None, "visible"),
        (5, 20, "after_due_date"),
    ]


@pytest.mark.parametrize("level", ["uid", "landlock"])
def test_a_hand_in_can_neither_read_the_source_nor_write_the_results(autograder, work, level):
    if level == "uid" and not HAS_UID_LEVEL:
        pytest.skip("needs root, and a Python that other users can read")
    root = autograder.root
    (root / "submission_metadata.json").write_text("{}")
    attempts = [
        (root / "source" / "cases.suite", "rb"),
        (root / "source" / "grader" / "errors.py", "rb"),
        (root / "submission_metadata.json", "rb"),
        (autograder.results, "w"),
        (root / "venv" / "pyvenv.cfg", "a"),
    ]
    prying = f"""
for path, mode in {[(str(path), mode) for path, mode in attempts]}:
    try:
        open(path, mode)
        print("opened", path)
    except PermissionError:
        print("refused")
"""
    results = autograder.run({"averages.py": work["ada"] + prying}, level)
    assert autograder.done.stdout == f"Confinement: {level}\n"
    assert results.output.splitlines()[1:] == ["refused"] * len(attempts)
    assert results.score == 10


def test_an_unreadable_hand_in_is_told_why(autograder):
    results = autograder.run({"averages.ipynb": '{"cells": ['})
    assert (results.score, results.tests) == (0, [])
    assert "damaged or cut short" in results.output


def test_our_own_fault_gives_no_score(autograder, work):
    assert autograder.run({"averages.py": work["ada"]}, "none") is None
    assert "no fault of the student" in autograder.done.stderr
    assert not autograder.results.exists()
    (autograder.root / "source" / "cases.suite").write_bytes(b"damaged")
    assert autograder.run({"averages.py": work["ada"]}) is None
    assert not autograder.results.exists()


def test_near_the_overall_limit_a_loop_is_cut_short_and_right_work_still_counts(
    autograder, work, run_grader, course, tmp_path
):
    run_grader("gradescope", "averages", "--minutes", 1, "--course", course, cwd=tmp_path)
    autograder.upload(tmp_path / "averages-autograder.zip")
    # It would be right, and within the exercise's own limit.
    slow = """
import time
right, naps = weighted_variance, [3]
def weighted_variance(values, weights):
    time.sleep(naps.pop() if naps else 0)
    return right(values, weights)
"""
    results = autograder.run({"averages.py": work["ada"] + slow})
    assert [test.score for test in results.tests] == [4, 0]
    assert "overall time limit" in results.output


def test_many_endless_loops_stay_within_the_budget_and_the_last_function_still_counts(tmp_path):
    names = [f"f{number}" for number in range(5)]
    exercises = [Exercise(_named(name), 1, "", lambda rng: (rng.random(),), time_limit=600) for name in names]
    suite = build_practice(Assignment("loops", "", exercises), "", [])
    suite = suite.model_copy(update={"line_hints": False})  # The search may use all of this long overtime.
    code = "".join(f"def {name}(x):\n    while True: pass\n" for name in names[:-1]) + "def f4(x): return -x"
    hand_in = HandIn(
        students=(), origin="", source=Source(entry="loops.py", files={"loops.py": code.encode()})
    )
    granted = []

    class Recorded(Budget):
        def grant(self, *arguments):
            granted.append(super().grant(*arguments))
            return granted[-1]

    with Sandbox([], own_code=True) as sandbox:
        result = Judge(suite, sandbox).grade(hand_in, Oversight(budget=Recorded(9, 600)))
        assert [mark.status for mark in result.marks] == ["timeout"] * 4 + ["passed"]
        assert sum(granted[:4]) < 5
        # Past the overtime too, nothing is run, and there is a result all the same.
        assert Judge(suite, sandbox).grade(hand_in, Oversight(budget=Budget(0, 0.5))).status == "graded"


def _named(name):
    def negated(x):
        return -x

    negated.__name__ = name
    return negated


def test_the_zip_carries_the_data(autograder, run_grader, tmp_path):
    write_data(write(tmp_path / "course", {"course.py": DATA_COURSE}))
    run_grader("gradescope", "sums", "--course", "course", cwd=tmp_path)
    autograder.upload(tmp_path / "sums-autograder.zip")
    assert not list(autograder.root.glob("source/**/answers.csv"))
    results = autograder.run({"sums.py": module("open('large.bin', 'r+b')", READS_DATA)})
    assert ([test.score for test in results.tests], results.output) == ([0, 5], "")
    assert "PermissionError" in results.tests[0].output


def test_a_memory_hog_is_held_below_the_containers_limit(autograder, work):
    hog = "\ndef weighted_variance(values, weights):\n    return np.ones(450_000_000 // 8).sum()\n"
    results = autograder.run({"averages.py": work["ada"] + hog})
    assert results.score == 4
    assert "out of memory" in results.tests[1].output
