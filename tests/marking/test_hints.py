"""The line to look at, through the real command."""

import json
import subprocess
from textwrap import dedent

import pytest

from tests.downloads import notebook, write
from tests.small_course import FORGING, records

COURSE = """\
import numpy as np
from grader.course import Assignment, Course, Exercise

def center(x):
    return x - x.mean(axis=0)

def place(x, seq):
    return sum(item < x for item in seq)

class Tally:
    def __init__(self):
        self.total = 0

    def add(self, amount):
        self.total += amount
        return self.total

def add_twice(work, first, second):
    tally = work.Tally()
    tally.add(first)
    return tally.add(second)

def table(rng):
    return (rng.normal(size=(rng.integers(2, 6), rng.integers(2, 4))),)

def search(rng):
    return int(rng.integers(5)), sorted(rng.integers(0, 5, rng.integers(0, 6)).tolist())

exercises = [
    Exercise(center, 1, "", table, time_limit=0.5),
    Exercise(place, 1, "", search, time_limit=0.5),
    Exercise(Tally, 1, "", lambda rng: tuple(rng.integers(1, 99, 2).tolist()), probe=add_twice),
]
course = Course([Assignment("hw", "HW", exercises), Assignment("quiet", "Quiet", exercises, line_hints=False)])
"""
WRONG_AXIS = "def center(x):\n    means = x.mean(axis=1)  # of each column\n    return x - means\n"
MODULES = {
    "axis": WRONG_AXIS,
    "windows": WRONG_AXIS.replace("\n", "\r\n"),
    "three": """\
        def place(x, seq):
            for i, item in enumerate(sequence):
                if x < item:
                    return i
        """,
    "helper": "from tools import means\n\ndef center(x):\n    return x - means(x)\n",
    "method": """\
        class Base:
            def __init__(self):
                self.start = 0

        class Tally(Base):
            def __init__(self):
                super().__init__()
                self.__total = self.start

            def add(self, amount):
                self.__total = amount
                return self.__total
        """,
    "endless": """\
        def place(x, seq):
            i = 0
            while i < len(seq):
                for _ in range(2):
                    if seq[i] >= x:
                        return i
            i += 1
            return len(seq)
        """,
    "doubling": """\
        def place(x, seq):
            below, i = [0], 0
            while i < len(seq):
                try:
                    below = below + [0] * (seq[i] <= x)
                except:
                    pass
                i += 1
            return len(below) - 1
        """,
    "remembers": """\
        def place(x, seq, below=[]):
            below += [item for item in seq if item < x]
            return len(below)
        """,
    # It does depend on earlier calls, but with an unseeded generator, chance would look the same.
    "draws": """\
        import numpy as np

        def place(x, seq, below=[]):
            below += [item for item in np.random.default_rng().permutation(seq) if item < x]
            return len(below)
        """,
    "no-file": "def place(x, seq):\n    return sum(item < x for item in seq) * int(open('k.txt').read())\n",
    "hopeless": "def center(x):\n    return x.tolist()[0]\n",
    # The child's claim is not believed: this "repair" changes nothing that matters.
    "liar": f"""\
import sys
{FORGING}
def center(x):
    if sys.gettrace():
        channel.sendall(frame(["findings", None, False, [[[["hw.py", 1, "axis", ""]], [["hw.py", 0, 0, ["#"]]]]]]))
    return x + 1
""",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {f"class/{name}/hw.py": dedent(code) for name, code in MODULES.items()}
    files["class/helper/tools.py"] = "def means(x):\n    return x.sum(axis=0)\n"
    files["class/cells/hw.ipynb"] = notebook("import numpy as np", f"# Centering\n{WRONG_AXIS}")
    return write(
        tmp_path_factory.mktemp("hints"), {**files, "course/course.py": COURSE, "quiet.py": WRONG_AXIS}
    )


@pytest.fixture(scope="module")
def marks(folder, run_grader):
    """Each student's one wrong exercise."""
    done = run_grader("grade", "hw", "class", "--json", "--course", "course", cwd=folder)
    return {
        student: next(mark for mark in record["exercises"] if mark["status"] != "missing")
        for student, record in records(done).items()
    }


def changed(mark):
    return [line for line in mark["repair"].splitlines()[2:] if line[0] in "+-"]


@pytest.mark.parametrize("student", ["axis", "windows"])
def test_the_student_gets_the_line_and_the_instructor_the_diff(marks, student):
    mark = marks[student]
    assert (mark["score"], mark["place"]) == (0, {"file": "hw.py", "cell": None, "line": 2})
    assert mark["feedback"].endswith("Look at hw.py, line 2: the axis of this `mean`.")
    assert changed(mark) == [
        f"{sign}    means = x.mean(axis={n})  # of each column" for sign, n in ("-1", "+0")
    ]


def test_three_edits_give_a_diff_that_makes_the_function_right(marks, folder, run_grader, tmp_path):
    assert marks["three"]["feedback"].count("Look at") == 3
    write(tmp_path, {"hw.py": dedent(MODULES["three"]), "repair.diff": marks["three"]["repair"]})
    subprocess.run(["git", "apply", "repair.diff"], cwd=tmp_path, check=True)
    run_grader("check", tmp_path / "hw.py", "-e", "place", "--course", folder / "course")


def test_notebooks_helpers_and_methods_are_searched(marks):
    assert marks["cells"]["place"] == {"file": "hw.ipynb", "cell": 3, "line": 3}
    assert marks["helper"]["place"] == {"file": "tools.py", "cell": None, "line": 2}
    assert changed(marks["method"])[1].split() == ["+", "self.__total", "+=", "amount"]


def test_a_timeout_names_the_loop_that_did_not_end(marks):
    mark = marks["endless"]
    assert mark["status"] == "timeout"
    assert "the loop at hw.py, line 3: `while i < len(seq):`" in mark["feedback"]
    assert mark["place"]["line"] == 7


def test_edits_that_loop_or_fill_the_memory_do_not_end_the_search(marks):
    assert marks["doubling"]["place"]["line"] == 5


def test_a_result_that_depends_on_earlier_calls_is_called_that(marks):
    assert [name for name, mark in marks.items() if "earlier calls" in mark["feedback"]] == ["remembers"]


@pytest.mark.parametrize("student", ["hopeless", "liar", "remembers"])
def test_no_place_is_named_without_proof(marks, student):
    mark = marks[student]
    assert (mark["place"], mark["repair"], mark["score"]) == (None, None, 0)
    assert "Look at" not in mark["feedback"]


def test_practice_names_the_line_without_the_fix_unless_it_is_turned_off(folder, run_grader):
    def check(file):
        return run_grader("check", file, "--json", "--course", "course", cwd=folder, expect=1).stdout

    shown = check("class/axis/hw.py")
    assert json.loads(shown)["exercises"][0]["place"]["line"] == 2
    assert "axis=0" not in shown
    assert json.loads(check("quiet.py"))["exercises"][0]["place"] is None


def test_feedback_files_hold_the_line_and_not_the_fix(marks, folder, run_grader):
    run_grader("feedback", "hw", "-o", "out", cwd=folder)
    texts = [file.read_text() for file in (folder / "out").rglob("*") if file.is_file()]
    assert any("the axis of this" in text for text in texts)
    assert not any("axis=0" in text for text in texts)


def test_a_notebook_course_names_the_cell_once_the_hidden_tests_agree(run_grader, tmp_path):
    def cells(body, tests):
        def cell(source, label, **flags):
            grading = {
                "grade": False,
                "solution": False,
                "locked": False,
                "schema_version": 3,
                "grade_id": label,
            }
            fields = {"cell_type": "code", "execution_count": None, "outputs": [], "source": source}
            return fields | {"metadata": {"nbgrader": grading | flags}}

        own = [
            cell(f"def below(n):\n{body}\n", "below", solution=True),
            cell(
                f"assert below(3) == 3\nassert below(1) == 0\n{tests}",
                "sums",
                grade=True,
                locked=True,
                points=2,
            ),
        ]
        return json.dumps({"cells": own, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})

    solution = "    ### BEGIN SOLUTION\n    return sum(range(n))\n    ### END SOLUTION"
    files = {
        "hw.ipynb": cells(solution, "### BEGIN HIDDEN TESTS\nassert below(10) == 45\n### END HIDDEN TESTS"),
        "class/slip/hw.ipynb": cells("    numbers = range(n + 1)\n    return sum(numbers)", ""),
        "class/fitted/hw.ipynb": cells("    return 4 if n > 1 else 0", ""),
    }
    graded = records(
        run_grader("grade", "hw", "class", "--json", "--course", "hw.ipynb", cwd=write(tmp_path, files))
    )
    places = {student: record["exercises"][0]["place"] for student, record in graded.items()}
    assert places == {"slip": {"file": "hw.ipynb", "cell": 1, "line": 2}, "fitted": None}


def test_a_missing_file_is_not_blamed_on_the_line_that_reads_it(marks):
    assert "FileNotFoundError" in marks["no-file"]["feedback"] and marks["no-file"]["place"] is None
