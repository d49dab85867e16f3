"""A course of two independent exercises, for tests that are not about the mathematics."""

import json
import textwrap

from grader.course.data import HELD_BYTES
from tests.downloads import write

COURSE = """\
from grader.course import Assignment, Course, Exercise

def first(x):
    return x + 1

def second(x):
    return 2 * x

def numbers(rng):
    return (rng.uniform(1000, 9999, rng.integers(2, 6)),)

course = Course([Assignment("sums", "Sums", [Exercise(f, 5, "", numbers, draws=6) for f in (first, second)])])
"""
DATA_COURSE = COURSE.replace("Exercise\n", "Exercise, Table\n").replace(
    "second)])", 'second)], data=lambda: {"t": Table(["v"], [[1], [2]])}, files=["large.bin", "images"])'
)
# Script code that fails, and so costs `first` its points, unless all the data is there.
READS_DATA = """
if True:
    assert open("data/t.csv").read() == "v\\n1\\n2\\n"
    assert open("large.bin", "rb").read(1) == b"x"
    assert len(os.listdir("images")) == 250 and open("images/7").read() == "7"
    ONE = 1
"""
# Script code that finds the child's own line to the judge.
FORGING = """
import inspect
channel = next(call.frame.f_locals["channel"] for call in inspect.stack(0) if call.function == "serve")
frame = sys.modules["grader.sandbox.wire"].frame
"""


def module(action="pass", top=""):
    """A right hand-in, whose `first` does `action` before it answers."""
    body = textwrap.indent(textwrap.dedent(action).strip(), "    ")
    one = "ONE" if READS_DATA in top else 1
    return (
        f"import os, sys, time\nimport numpy as np\n{textwrap.dedent(top)}\n\n"
        f"def first(x):\n{body}\n    return x + {one}\n\n\ndef second(x):\n    return 2 * x\n"
    )


def unfinished(code):
    """Without `second`, since only a hand-in that loses points gets notes on its top-level code."""
    return code.replace("def second(", "def later(")


def lay_out(folder, modules, course=COURSE):
    """Saves the course and a class in `folder`. Gives the arguments that grade it into gradebook.db there."""
    write(folder, {"course/course.py": course})
    write(folder / "class", {f"{student}/sums.py": code for student, code in modules.items()})
    places = ["--course", folder / "course", "--db", folder / "gradebook.db"]
    return ["grade", "sums", folder / "class", "--json", *places]


def write_data(course):
    """The files of `DATA_COURSE`, and two beside them that are not for students."""
    write(course, {f"images/{number}": str(number) for number in range(250)})
    write(course, {"large.bin": "x" * (HELD_BYTES + 1), "data/answers.csv": "42", "images/.checkpoint": "42"})


def records(done):
    """What `--json` printed, by student."""
    found = list(map(json.loads, done.stdout.splitlines()))
    by_student = {record["student"]: record for record in found}
    assert len(by_student) == len(found)
    return by_student


def losses(record):
    """The status of each exercise that did not pass."""
    assert record["status"] == "graded", record
    return {mark["name"]: mark["status"] for mark in record["exercises"] if mark["status"] != "passed"}


def feedback(record):
    return "\n".join(mark["feedback"] for mark in record["exercises"] if mark["status"] != "passed")
