"""Small instructors' notebooks in otter's and nbgrader's formats, and hand-ins made from them."""

import copy
import json

KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
WRITTEN = ("why", "explain", "t")


def cell(kind, source, **metadata):
    made = {"cell_type": kind, "source": source, "metadata": metadata}
    return made | {"outputs": [], "execution_count": None} if kind == "code" else made


def code(source, saved=None, printed=None):
    made = cell("code", source)
    if printed:
        made["outputs"].append({"output_type": "stream", "name": "stdout", "text": printed})
    if saved:
        result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        made["outputs"].append(result | {"data": {"text/plain": saved}})
    return made


def text(source):
    return cell("markdown", source)


def raw(source):
    return cell("raw", source)


def question(name, solution, *tests, settings="", task="Work it out."):
    solution = code(solution) if isinstance(solution, str) else solution
    return [
        raw(f"# BEGIN QUESTION\nname: {name}\n{settings}"),
        text(task),
        *(raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")),
        *([raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []),
        raw("# END QUESTION"),
    ]


def graded(source, label, kind="code", **marks):
    return cell(kind, source, nbgrader={"grade_id": label, "schema_version": 3, **marks})


def write(file, cells, metadata=KERNEL):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}))
    return file


def cells_of(file):
    return [one | {"source": "".join(one["source"])} for one in json.loads(file.read_bytes())["cells"]]


def answered(cells, answers):
    """`answers` has the new text of the first cell that holds each key."""
    cells = copy.deepcopy(cells)
    for key, source in answers.items():
        next(one for one in cells if key in one["source"] and one["cell_type"] == "code")["source"] = source
    return cells


def results(done):
    """Of `grade --json`, by student, with the exercises by name."""
    found = map(json.loads, done.stdout.splitlines())
    return {
        one["student"]: one | {"marks": {mark["name"]: mark for mark in one["exercises"]}} for one in found
    }


def scores(result):
    return {name: mark["score"] for name, mark in result["marks"].items() if name not in WRITTEN}


TIDES = [
    raw(
        "# ASSIGNMENT CONFIG\nfiles: [data]\n"
        "seed: {variable: seed, autograder_value: 7351, student_value: 1}\n"
    ),
    text("# Tides"),
    code(
        "import numpy as np\nseed = 7351\nheights = np.loadtxt('data/heights.txt')\nnote = 'DRAFT'  # IGNORE"
    ),
    *question(
        "q1",
        code("level = heights.mean()  # SOLUTION\nlevel", saved="np.float64(2.625)"),
        code("level > 0", saved="np.True_"),
        code("# HIDDEN\nnp.allclose(level, 2.625)", saved="True"),
        settings="points: 4",
    ),
    *question(
        "q2.a",
        "def swing(values):\n    # BEGIN SOLUTION\n    return max(values) - min(values)\n    # END SOLUTION",
        code(
            '""" # BEGIN TEST CONFIG\npoints: 1\nfailure_message: Largest less smallest.\n'
            'success_message: Well done.\n""" # END TEST CONFIG\nswing([1, 5, 2])',
            saved="4",
        ),
        code("# HIDDEN\nwanted = 86420\nassert swing([0, 86421, 1]) - 1 == wanted"),
        settings="points: 3",
    ),
    code("level = 'used again'"),
    *question(
        "q3",
        "draw = np.random.default_rng(seed).integers(10**6)  # SOLUTION",
        code("# HIDDEN\nassert draw == np.random.default_rng(seed).integers(10**6) and seed == 7351"),
    ),
    *question("why", text("Because of the MOON."), settings="manual: true\npoints: 2", task="Why two a day?"),
]
TIDES_ANSWERS = {
    "level = ...": "level = heights.sum() / len(heights)",
    "def swing": "def swing(values):\n    return np.ptp(values)",
    "draw = ...": "draw = np.random.default_rng(seed).integers(10**6)",
}

VECTORS = [
    graded("import numpy as np\nfrom nose.tools import assert_equal\nSIZE = 3", "setup", locked=True),
    graded("### BEGIN SOLUTION\nv = np.ones(SIZE)\n### END SOLUTION", "make", solution=True),
    graded(
        "assert_equal(v.shape, (3,))\nassert (v == 1).all(), 'Use ones.'\nw = v * 2",
        "ones",
        grade=True,
        points=1,
    ),
    graded("# Double it.\n### BEGIN SOLUTION\nv = w * 2\n### END SOLUTION", "double", solution=True),
    graded(
        '"""Checks v."""\nassert len(v) == 3\n### BEGIN HIDDEN TESTS\n'
        "assert v.sum() == 12, 'TWELVE'\nassert v[0] == float(open('key.txt').read())\n### END HIDDEN TESTS",
        "cell-4a",
        grade=True,
        points=2,
    ),
    graded(
        "def norm(x):\n    ### BEGIN SOLUTION\n    return sum(map(abs, x))\n    ### END SOLUTION",
        "n",
        solution=True,
    ),
    graded(
        "### AUTOTEST norm([1, 2])\n### HASHED AUTOTEST norm([-40000, 321])", "auto", grade=True, points=1
    ),
    graded("(norm([1]) == 1) + (norm([-1]) == 1)", "halves", grade=True, points=2),
    graded("assert norm([]) == 0", "free", grade=True, points=0),
    text("Why does it differ from the length?"),
    graded("It adds up PROJECTIONS.", "explain", kind="markdown", grade=True, solution=True, points=3),
]
VECTORS_ANSWERS = {
    "YOUR CODE HERE": "v = np.array([1, 1, 1])",
    "# Double it.": "# Double it.\nv = w + w",
    "def norm": "def norm(x):\n    return int(np.abs(x).sum())",
}
WORDS = [
    graded("word = 'tide'", "word", solution=True),
    graded("assert 'v' not in globals()\nassert word == 'tide'", "ones", grade=True, points=1),
    graded(
        "Draw it.\n=== BEGIN MARK SCHEME ===\nAXES\n=== END MARK SCHEME ===",
        "t",
        "markdown",
        task=True,
        points=2,
    ),
]
