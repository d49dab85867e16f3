"""`verify`, declarations in a notebook, and a Python course's own starter."""

import json

from tests.notebooks.samples import code, question, results, scores, write

DECLARATION = """
from grader.course import Exercise, Mistake

Exercise(
    spread, 3, "Any list.", cases=lambda rng: (rng.normal(size=rng.integers(2, 9)),),
    mistakes=[Mistake("sample", lambda x: np.var(x, ddof=1), "Divide by n.")],
)
"""
STARTER = """\
import math

def area(r):
    scale = math.pi
    # BEGIN SOLUTION
    return scale * r**2
    # END SOLUTION
"""


def findings(run_grader, master):
    checks = json.loads(run_grader("verify", "--json", "--course", master, expect=1).stdout)["checks"]
    return [(one["outcome"], one["name"], one["detail"]) for one in checks if one["outcome"] != "ok"]


def test_verify_names_free_points_and_checks_that_run_in_the_child(run_grader, tmp_path):
    cells = [
        *question("some", "x = 1 # SOLUTION", code("x is not None", "True"), code("x == 1", "True")),
        *question("all", "y = 2 # SOLUTION", code("y != 3", "True")),
    ]
    assert findings(run_grader, write(tmp_path / "hw.ipynb", cells)) == [
        ("note", "hw: some", "It gets 0.5 of 1 with nothing written."),
        ("failure", "hw: all", "It gets 1 of 1 with nothing written."),
        ("note", "hw: all", "These comparisons run in the student's process:\nassert y != 3"),
    ]


def test_a_saved_output_that_the_solution_no_longer_gives_stops_grading(run_grader, tmp_path):
    cells = question("q", "x = 2 # SOLUTION", code("x * 2", "6"), code("print(x)", printed="2\n"))
    master = write(tmp_path / "hw.ipynb", cells)
    stale = "the notebook has saved `6`, and the solution now gives `4`."
    assert findings(run_grader, master) == [("failure", "hw.ipynb, cell 7 (q)", stale)]
    write(tmp_path / "ada" / "hw.ipynb", [code("x = 2")])
    done = run_grader("grade", "hw", "ada", "--course", master, cwd=tmp_path, expect=None)
    assert done.returncode and stale in done.stderr


def test_a_declaration_adds_drawn_cases_and_diagnosis(run_grader, tmp_path):
    solution = "def spread(x):\n    return np.var(x)  # SOLUTION"
    cells = [code("import numpy as np"), *question("q", solution, code("spread([1, 1]) == 0", "True"))]
    master = write(tmp_path / "course" / "hw.ipynb", [*cells, code(DECLARATION)])
    for student, body in {"right": "np.std(x) ** 2", "sample": "np.var(x, ddof=1)", "fixed": "0"}.items():
        write(
            tmp_path / "class" / f"{student}.ipynb",
            [code(f"import numpy as np\ndef spread(x): return {body}")],
        )
    found = results(run_grader("grade", "hw", "class", "--json", "--course", master, cwd=tmp_path))
    assert {student: scores(result) for student, result in found.items()} == {
        "right": {"q": 1, "spread": 3},
        "sample": {"q": 1, "spread": 1.5},
        "fixed": {"q": 1, "spread": 0},
    }
    assert found["sample"]["marks"]["spread"]["mistake"] == "sample"
    run_grader("kit", "hw", "kit", "--course", master, cwd=tmp_path)
    assert "Exercise" not in (tmp_path / "kit" / "hw.ipynb").read_text()


def test_a_python_course_hands_out_its_own_starter(run_grader, tmp_path):
    (tmp_path / "shapes.py").write_text(STARTER)
    (tmp_path / "course.py").write_text(
        "from shapes import area\nfrom grader.course import *\n"
        "exercise = Exercise(area, 1, 'The area.', cases=lambda rng: (rng.uniform(1, 9),))\n"
        "course = Course([Assignment('hw', 'Shapes', [exercise], starter='shapes.py')])"
    )
    run_grader("kit", "hw", tmp_path / "kit", "--course", tmp_path)
    assert (
        tmp_path / "kit" / "hw.py"
    ).read_text() == "import math\n\ndef area(r):\n    scale = math.pi\n    ...\n"
    assert not (tmp_path / "kit" / "hw.ipynb").exists()
    (tmp_path / "shapes.py").write_text(STARTER.replace("SOLUTION", "ANSWER"))
    done = run_grader("kit", "hw", tmp_path / "kit", "--course", tmp_path, expect=None)
    assert done.returncode and "would give away area" in done.stderr


def test_an_own_starter_may_not_hold_an_answer(run_grader, tmp_path):
    (tmp_path / "work.py").write_text("rows = 0\nshare = 0.25  # A quarter.\n")
    (tmp_path / "course.py").write_text(
        "from grader.course import *\n"
        "answers = [Answer('rows', 1, 'How many?', 756), Answer('share', 1, 'What share?', lambda: 1 / 4)]\n"
        "course = Course([Assignment('hw', 'Counts', answers, starter='work.py')])"
    )
    done = run_grader("kit", "hw", tmp_path / "kit", "--course", tmp_path, expect=None)
    assert done.returncode and "would give away share" in done.stderr
