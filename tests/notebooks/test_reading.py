"""What is read of an instructor's notebook, what is refused, and what stays in the judge."""

import ast

import numpy as np
import pandas as pd
import pytest

from grader.course.notebooks.assignment import read_master
from grader.course.notebooks.files import files_beside
from grader.course.notebooks.markers import without_otter_solutions
from grader.course.notebooks.scope import MasterScope
from grader.course.notebooks.splitting import as_assertion, split
from grader.errors import CourseError
from grader.suite.comparators import Expectation, Expectations
from grader.values.cell_tests import run_test
from tests.notebooks.samples import code, graded, question, raw, text, write

SCOPE = MasterScope(
    ast.parse("import numpy as np, math\nfrom nose.tools import assert_almost_equal\nsum = x = 1").body
)


def with_points(points):
    return code(f'""" # BEGIN TEST CONFIG\npoints: {points}\n""" # END TEST CONFIG\nassert x')


@pytest.mark.parametrize(
    ("settings", "tests", "weights"),
    [
        ("", [None, None], [0.5, 0.5]),
        ("", [2, None], [2, 0]),
        ("", [0, None], [0, 1]),
        ("points: 5", [1, None, None], [1, 2, 2]),
        ("points: [1, 3]", [None, None], [1, 3]),
        ("points: {each: 2}", [None, None], [2, 2]),
    ],
)
def test_otters_points_are_shared_out(tmp_path, settings, tests, weights):
    cells = [code("assert x") if points is None else with_points(points) for points in tests]
    [read] = read_master(
        write(tmp_path / "a.ipynb", question("q", "x = 1", *cells, settings=settings))
    ).questions
    assert ([test.weight for test in read.tests], read.points) == (weights, sum(weights))


@pytest.mark.parametrize(
    ("solved", "handed_out"),
    [
        ("a, b['k'] = f(x=1)  # SOLUTION", "a, b['k'] = ..."),
        ("    return x == 1 # SOLUTION", "    ..."),
        ("plot(x, color='r')  # SOLUTION", "..."),
        ("x += 7  # SOLUTION", "..."),
        ("seed(3) # SEED\nx = 1 # SOLUTION NO PROMPT\n''' # BEGIN PROMPT\nx = ?\n'''; # END PROMPT", "x = ?"),
        ("if x:\n    # BEGIN SOLUTION NO PROMPT\n    y = 1\n    # END SOLUTION\n    pass", "if x:\n    pass"),
    ],
)
def test_otters_markers(solved, handed_out):
    assert without_otter_solutions(solved) == handed_out


@pytest.mark.parametrize(
    ("cells", "refusal"),
    [
        ([raw("# ASSIGNMENT CONFIG\nplugins: [a.B]")], "cell 1: it sets `plugins`"),
        ([raw("# ASSIGNMENT CONFIG\ngenerate: {score_threshold: 0.5}")], "cell 1: it sets `score_threshold`"),
        (
            [raw("# ASSIGNMENT CONFIG\nconfig_file: gone.yml")],
            "cell 1: its config_file gone.yml cannot be read",
        ),
        (question("q", "# BEGIN PLUGIN\n# END PLUGIN"), "cell 4: it calls a plugin"),
        (question("q", "# BEGIN SOLUTION\nx = 1"), "cell 4: BEGIN SOLUTION has no END"),
        (question("q", "x = 1")[:-1], "cell 1: the question of q has no END"),
        (question("q", "x = 1", code("x ==")), "cell 7: SyntaxError"),
        (question("q", "x = 1", with_points(3), settings="points: 2"), "tests have 3 points"),
        ([text("```\nBEGIN QUESTION\nname: q\n```")], "cell 1: this is the format of otter 3"),
        ([graded("### BEGIN HIDDEN TESTS", "a", grade=True)], "cell 1: BEGIN HIDDEN TESTS has no END"),
        ([graded("", "a", grade=True, points="many")], "cell 1: its points must be a number"),
        ([graded("", "a", grade=True)] * 2, "cell 2: an earlier cell has the id a too"),
    ],
)
def test_a_refusal_names_the_feature_and_its_cell(tmp_path, cells, refusal):
    with pytest.raises(CourseError, match=refusal):
        read_master(write(tmp_path / "a.ipynb", cells))


def test_fenced_blocks_a_config_file_and_tests_that_are_functions(tmp_path):
    (tmp_path / "otter.yml").write_text("tests: {ok_format: false}\ngenerate: {seed: 4}")
    cells = question("q", "x = 1", code("def test_x(x):\n    assert x == 1\ntest_x(x)"))
    cells[:2] = [text("```otter\n# BEGIN QUESTION\nname: q\n```\nSet x.")]
    master = read_master(
        write(tmp_path / "a.ipynb", [raw("# ASSIGNMENT CONFIG\nconfig_file: otter.yml"), *cells])
    )
    assert (master.questions[0].task, master.questions[0].tests[0].code) == ("Set x.", "assert x == 1\npass")
    assert "seed(4)" in master.before_each_cell


def test_nbgraders_config_gives_markers_and_a_header(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'GEHEIM AN'\nc.ClearHiddenTests.end_test_delimeter = 'GEHEIM AUS'\n"
        "c.IncludeHeaderFooter.header = 'source/header.ipynb'"
    )
    write(tmp_path / "source" / "header.ipynb", [code("NAME = ''")])
    test = graded("f()\n# GEHEIM AN\nassert x == 5\n# GEHEIM AUS", "a", grade=True, points=1)
    master = read_master(write(tmp_path / "source" / "ps1" / "a.ipynb", [test]))
    assert [cell.handed_out for cell in master.cells] == ["NAME = ''", "f()"]


def test_a_lone_notebook_gets_only_the_files_that_students_need(tmp_path):
    needed = ["a.csv", "helpers.py", "img/x.png", "key.npy", "run1.txt"]
    for name in (
        *needed,
        "img/old.ipynb",
        "grades.csv",
        "class/ada.py",
        "out.csv",
        "answer.png",
        "solver.py",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    solution = """import helpers
# BEGIN SOLUTION
import solver
read('./a.csv'), read(f'run{n}.txt'), table['class']
table.to_csv('out.csv')
table.to_csv('a.csv')
# END SOLUTION"""
    cells = [
        text("![](img/x.png) Save out.csv."),
        *question("q", solution, code("# HIDDEN\nassert load('key.npy')")),
        *question("plot", text("![](answer.png)"), settings="manual: true"),
    ]
    master = read_master(write(tmp_path / "a.ipynb", cells))
    assert files_beside([master], takes_all=False) == (needed, ["key.npy"], ["solver.py"])


@pytest.mark.parametrize(
    ("check", "observed"),
    [
        ("assert f(3) == [1, 2]", ["f(3)"]),
        ("assert (x.T == np.arange(3)).all()", ["x.T"]),
        ("assert abs(x - math.pi) < 1e-6", ["x"]),
        ("assert np.isclose(x, 1) or np.isclose(x, 2)", ["x"]),
        ("assert 0 < len(x) < 9", ["len(x)"]),
        ("np.testing.assert_allclose(x, [0.5], rtol=0.1)", ["x"]),
        ("assert_almost_equal(x[0], 0.25, places=2)", ["x[0]"]),
        ("if x.shape != (4, 3): raise ValueError('Wrong shape.')", ["x.shape"]),
        ("assert x == f(x)", None),
        ("assert x == sum([1])", None),
        ("assert x == np.random.rand()", None),
        ("assert x is None or x.size == 1", None),
        ("assert 'a' in x", None),
    ],
)
def test_only_the_students_side_goes_to_the_child(check, observed):
    parts = split(as_assertion(ast.parse(check).body[0], SCOPE).test, SCOPE)
    assert (parts and parts.observed) == observed


@pytest.mark.parametrize(
    "forged",
    [
        None,
        {},
        {"seen": []},
        {"seen": [[]]},
        {"seen": 3},
        {"seen": [[0], [0]]},
        {"seen": [[np.zeros((200_000, 1))]]},
    ],
)
def test_a_forged_reply_is_wrong(forged):
    check = Expectation(observed=("x",), verdict="np.allclose(_0, np.zeros(1000))", shapes=((1000,),))
    compare = Expectations(checks=(check,), imports={"np": "numpy"})
    assert compare.matches({"seen": [[np.zeros(1000)]]}, None)
    assert not compare.matches(forged, None) and compare.explain(forged, None)


@pytest.mark.parametrize(
    ("value", "verdict", "holds"),
    [
        (np.array(["a", "b"]), "(_0 == ['a', 'b']).all()", True),
        (pd.Index(["a", "a"]), "all(_0 == 'a')", True),
        (pd.Series(["a", "b"]).unique(), "(_0 == ['a', 'b']).all()", True),
        ({"a": 1}.keys(), "_0 == {'a'}", True),
        (range(2), "np.allclose(_0, [0, 1])", True),
        (range(2), "_0 == [0, 1]", False),
        ([3], "0 < _0 < 9", False),
    ],
)
def test_the_judge_compares_a_value_as_the_notebook_would(value, verdict, holds):
    compare = Expectations(checks=(Expectation(observed=("x",), verdict=verdict),), imports={"np": "numpy"})
    assert compare.matches(run_test("_see_(x)", {"x": value}, False), None) == holds


@pytest.mark.parametrize(
    ("test", "shown"),
    [
        ("assert isinstance(x, str)", {"x": 2}),
        ("assert np.allclose(f(x), y, np.ones(1))", {"x": 2, "f(x)": 4, "y": [0, 5]}),
        ("assert (np.array(y) == x).all()", {"y": [0, 5], "np.array(y)": "array", "x": 2}),
        ("assert not x", {"x": 2}),
        ("assert y[0]", {"y[0]": 0}),
        ("np.testing.assert_equal(f(3), x)", {"f(3)": 6, "x": 2}),
        ("for n in y:\n    assert n < 1 and f(n) == 0", {"n": 5}),
        ("assert all(f(n) < 9 for n in y)", {"n": 5, "f(n)": 10}),
        ("if f(1) != y:\n    raise AssertionError", {"f(1)": 2, "y": [0, 5]}),
        ("def test_f():\n    assert f(1) == 3\ntest_f()", {"f(1)": 2}),
        ("assert x == 2\nraise AssertionError", {}),
    ],
)
def test_a_check_that_fails_in_the_child_tells_its_values(test, shown):
    names = {"np": np, "x": 2, "y": [0, 5], "f": lambda n: 2 * n}
    _, _, values = run_test(test, names, False)["failed"]
    assert {code: "array" if hasattr(one, "shape") else one for code, one in values.items()} == shown
