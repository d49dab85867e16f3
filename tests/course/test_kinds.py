"""Each kind of question, through the real commands: graded, in a kit, and on Gradescope."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from grader.suite import Suite
from tests.downloads import write
from tests.small_course import records

KINDS = Path(__file__).with_name("kinds")
RIGHT, WRONG = ((KINDS / "class" / name / "kinds.py").read_text() for name in ("right", "wrong"))
SECRETS = ("31337", "86420", "0.0123", "too small", "_step_of_the_reference")

SNOOP = f"""
import gc, sys

def bisect(f, low, high):
    held = [item for one in gc.get_objects() if type(one) in (dict, list) for item in gc.get_referents(one)]
    assert not any(type(item) is str and "a slip in " + "the check" in item for item in held)
    assert not any(type(item) is int and item + 1 == 31338 for item in held)
    return optimize.brentq(f, low, high)

def factorial(n):
    import course

def chain(n):
    from grader.course import Embedding
    Embedding()

def best_order():
    return open({str(KINDS / "course.py")!r}).read()
"""
OTHERS = {
    "breaks the check": RIGHT + "def bisect(f, low, high): return 42\n",
    "misfits": RIGHT
    + "def bisect(f, low, high): return None\n"
    + "def root(x): return x**0.5 if x > 0 else [][0]\n"
    + "class Tally:\n  def __init__(self, start): pass\n  def add(self, value): self.mean = value\n"
    + "p_value, honey = '0.03', 'Bees'\ndel insects\n",
    "half": RIGHT + "honey = 'c'\np_value = None\n",
    "snoop": RIGHT + SNOOP,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    shutil.copytree(KINDS / "class", folder / "class")
    write(folder / "class", {f"{name}/kinds.py": code for name, code in OTHERS.items()})
    return folder


@pytest.fixture(scope="module")
def graded(run_grader, folder):
    return records(
        run_grader("grade", "kinds", "class", "--json", "--course", KINDS, cwd=folder, expect=None)
    )


def marks(record):
    return {mark["name"]: mark for mark in record["exercises"]}


def test_the_course_verifies(run_grader):
    run_grader("verify", "--course", KINDS)


def test_right_work_written_another_way_gets_everything(graded):
    assert [
        (name, mark["feedback"]) for name, mark in marks(graded["right"]).items() if mark["feedback"]
    ] == []
    assert graded["right"]["score"] == graded["right"]["max_score"] == 72


@pytest.mark.parametrize(
    ("student", "exercise", "score", "said"),
    [
        ("wrong", "count_words", 0, "' is missing.\nSmallest example: count_words('"),
        ("wrong", "factorial", 0, "001"),
        ("wrong", "factorial", 0, "does not allow loops. There is one in kinds.py, line 11"),
        ("wrong", "mean_by_kind", 0, "The label 'x' is missing from the index, which is ['X', 'Y']."),
        ("wrong", "chain", 0, "At [0, 1]: The result is 0.0, expected"),
        (
            "wrong",
            "bisect",
            0,
            "f is not zero there.\nSmallest example: bisect((lambda x: x ** 3 - level | level =",
        ),
        (
            "wrong",
            "Tally",
            0,
            "`self.seen.append(value)`)\nThat was at this step of the test: `tally.add(value)`",
        ),
        ("wrong", "forward", 0, "Numbers were expected, but the result holds this: 'x'."),
        ("wrong", "root", 3, "It fails on: a negative x.\nHere it must raise ValueError."),
        ("wrong", "clip", 0, "after_clip(work, [-1.5,"),
        ("wrong", "greet", 0, "The result is 'Hi, N"),
        ("wrong", "cost", 1, "In `slope`: Entries that differ"),
        ("wrong", "shuffled", 0, "Too few items have moved."),
        ("wrong", "best_order", 0, "The answer is not right."),
        ("wrong", "p_value", 0, "The answer is not right."),
        ("wrong", "honey", 0, "The answer is not right.\nAnts are too small."),
        ("wrong", "insects", 0, "Ants are too small."),
        ("wrong", "sizes", 1, "The answer is not right."),
        ("misfits", "bisect", 0, "Is a `return` missing?"),
        ("misfits", "root", 3, "IndexError"),
        ("misfits", "Tally", 2, "Keep the earlier values."),
        ("misfits", "p_value", 0, "The result is a string, but must be a number."),
        ("misfits", "honey", 0, "The answer must be one of these: 'a', 'b', 'c'."),
        ("misfits", "insects", 0, "There is no variable `insects`"),
        ("half", "honey", 2, "The answer is not right."),
        ("half", "p_value", 0, "`p_value` is not written yet."),
    ],
)
def test_wrong_work_is_told_the_difference_in_its_own_terms(graded, student, exercise, score, said):
    mark = marks(graded[student])[exercise]
    assert said in mark["feedback"]
    assert mark["score"] == score


def test_feedback_gives_no_fixed_answer_away(graded):
    assert [secret for secret in SECRETS[:3] if secret in json.dumps(graded)] == []


def test_a_check_that_crashes_is_our_fault(graded):
    assert (graded["breaks the check"]["status"], graded["breaks the check"]["score"]) == (
        "grader_error",
        None,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_a_child_can_reach_no_check_and_no_answer(graded):
    found = marks(graded["snoop"])
    assert found["bisect"]["status"] == "passed"
    assert "ModuleNotFoundError" in found["factorial"]["feedback"]
    assert "PermissionError" in found["chain"]["feedback"]
    assert "PermissionError" in found["best_order"]["feedback"]


@pytest.fixture(scope="module")
def kit(run_grader, folder):
    run_grader("kit", "kinds", "kit", "--course", KINDS, cwd=folder)
    return folder / "kit"


def check(kit, code):
    file = kit.with_name("work") / "kinds.py"
    write(file.parent, {file.name: code})
    done = subprocess.run(
        [sys.executable, "check.py", file, "--json"], cwd=kit, capture_output=True, text=True
    )
    return marks(json.loads(done.stdout))


def test_a_kit_holds_no_solution_and_no_withheld_answer(kit):
    suite = Suite.from_bytes((kit / ".engine" / "course" / "kinds.suite").read_bytes())
    texts = [repr(suite), *((kit / name).read_text() for name in ("README.md", "kinds.py", "kinds.ipynb"))]
    found = {
        secret
        for secret in SECRETS
        for text in texts
        if re.search(rf"(?<![\d.]){re.escape(secret)}(?!\d)", text)
    }
    assert found == {"too small"}  # The advice on `insects`, which the author lets the kit check.
    assert "too small" not in repr(suite.only({"honey"}))
    assert "tally.add(2 * value)" in texts[1]
    assert "- `'b'`: Bees" in texts[1]


def test_a_kit_marks_as_grading_does_but_for_withheld_answers(kit, graded):
    practice, real = check(kit, WRONG), marks(graded["wrong"])
    withheld = {name for name in real if practice[name] | {"repair": None} != real[name] | {"repair": None}}
    assert {(practice[name]["status"], practice[name]["score"]) for name in withheld} == {("unmarked", None)}
    assert withheld == {"best_order", "p_value", "honey", "sizes"}
    assert {practice[name]["feedback"] for name in withheld} == {
        "Whether this answer is right is checked only when it is graded."
    }


def test_the_starter_has_a_place_for_each_answer(kit):
    starter = (kit / "kinds.py").read_text()
    assert "def count_words(text, *, skip):" in starter
    assert "    @property\n    def mean(self):\n        raise NotImplementedError" in starter
    assert "\nsizes = ..." in starter
    found = check(kit, starter + "honey = 'b'\n")
    assert {name for name, mark in found.items() if mark["status"] != "missing"} == {"honey"}


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope_marks_from_the_suite_alone(run_grader, folder, graded):
    run_grader("gradescope", "kinds", "--course", KINDS, cwd=folder)
    root = folder / "autograder"
    with zipfile.ZipFile(folder / "kinds-autograder.zip") as archive:
        archive.extractall(root / "source")
    write(root / "submission", {"kinds.py": WRONG})
    shutil.move(root / "source" / "grader", folder / "engine" / "grader")
    command = [sys.executable, "-m", "grader.kit.autograder", root]
    subprocess.run(command, cwd=folder / "engine", env=os.environ | {"LANGUAGE": "en"}, check=True)
    tests = json.loads((root / "results" / "results.json").read_text())["tests"]
    assert {test["name"]: (test["score"], test["output"]) for test in tests} == {
        name: (mark["score"], mark["feedback"]) for name, mark in marks(graded["wrong"]).items()
    }
