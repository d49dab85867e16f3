"""An instructor's nbgrader notebook of a usual size, with one drawn exercise added."""

from benchmarks.classes import code_cell, notebook

FILE = "moments.ipynb"
POWERS = range(2, 14)
HELPER = """import numpy as np

def centered(x):
    return np.asarray(x, dtype=float) - np.mean(x)"""
ANSWER = """def moment_{power}(x):
    ### BEGIN SOLUTION
    return np.mean(centered(x) ** {power})
    ### END SOLUTION"""
TESTS = """assert np.isclose(moment_{power}([1, 1, 4]), {open})
### BEGIN HIDDEN TESTS
assert np.isclose(moment_{power}([0, 0, 0, 4]), {hidden})
### END HIDDEN TESTS"""
SPREAD = """def spread(x):
    ### BEGIN SOLUTION
    return np.sqrt(np.mean(centered(x) ** 2))
    ### END SOLUTION"""
DECLARATION = """from grader.course import Exercise, Mistake

Exercise(
    spread,
    3,
    "The standard deviation.",
    cases=lambda rng: (rng.normal(size=rng.integers(2, 9)),),
    mistakes=[Mistake("sample", lambda x: np.std(x, ddof=1), "Divide by n.")],
)"""


def _marked(source, label, **role):
    flags = {"schema_version": 3, "grade_id": label, "grade": False, "solution": False, "locked": False}
    return code_cell(source, {"nbgrader": flags | role})


def _cells():
    yield code_cell(HELPER)
    for power in POWERS:
        expected = {"open": (2 * (-1) ** power + 2**power) / 3, "hidden": (3 * (-1) ** power + 3**power) / 4}
        yield {"cell_type": "markdown", "source": f"Return central moment number {power}.", "metadata": {}}
        yield _marked(ANSWER.format(power=power), f"answer_{power}", solution=True)
        yield _marked(
            TESTS.format(power=power, **expected), f"test_{power}", grade=True, locked=True, points=1
        )
    yield _marked(SPREAD, "answer_spread", solution=True)


def write_notebooks(folder):
    """The instructor's notebook and a right hand-in, each in a folder of its own."""
    files = []
    for owner, cells in (("course", [*_cells(), code_cell(DECLARATION)]), ("student", list(_cells()))):
        files.append(folder / owner / FILE)
        files[-1].parent.mkdir(parents=True)
        files[-1].write_text(notebook(cells), encoding="utf-8")
    return files
