"""What an instructor brings along from otter or nbgrader, and the slips that come with it."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

from grader.course.loader import find_course
from grader.course.notebooks.assignment import read_master
from grader.errors import CourseError
from tests.notebooks.samples import code, graded, question, raw, results, scores, text, write

NAME = "02-Lee PWM"
QUESTIONS = [
    *question("q1", "a = 2  # SOLUTION", code("a", saved="2"), settings="points: 1"),
    *question("q2", "b = 5  # SOLUTION", code("b > 0", saved="True"), settings="points: 3"),
    *question("q3", "b = 7  # SOLUTION", code("b", saved="7"), settings="points: 4"),
]
CHECKS = [code(f'grader.check("q{number}")') for number in (1, 2, 3)]
SOURCE = [
    graded("### BEGIN SOLUTION\na = 2\n### END SOLUTION", "a", solution=True),
    graded("assert a == 2", "test", grade=True, points=2),
    graded("Since.", "why", "markdown", grade=True, solution=True, points=3),
]


def config(total):
    return raw(f"# ASSIGNMENT CONFIG\ngenerate: {{points_possible: {total}}}")


@pytest.fixture(scope="module")
def term(run_grader, tmp_path_factory):
    """One folder has the master and the hand-ins, and is graded whole."""
    folder = tmp_path_factory.mktemp("term")
    master = write(folder / f"{NAME}.ipynb", [config(100), *QUESTIONS])
    one, two, three = CHECKS
    write(folder / "ann.ipynb", [one, code("a = 2"), code("b = 5"), two, code("b = 7"), three])
    write(folder / "bob.ipynb", [code("a = 3"), one, two, code("b = 7"), three])
    return master, results(run_grader("grade", NAME, ".", "--course", master, "--json", cwd=folder))


def test_the_master_among_the_hand_ins_is_nobodys(term):
    assert set(term[1]) == {"ann", "bob"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("grade", NAME, f"{NAME}.ipynb", "--course", f"{NAME}.ipynb"), "is the course's own file"),
        (("similar", NAME), "Give the --course that _02_Lee_PWM was graded with"),
        (("serve", "--port=0", "--jobs=1"), "has _02_Lee_PWM, which this course does not have"),
    ],
)
def test_a_slip_with_the_course_is_named(run_grader, term, arguments, said):
    assert said in run_grader(*arguments, cwd=term[0].parent, expect=1).stderr


def test_a_test_above_its_answer_waits_for_it(term):
    assert scores(term[1]["ann"]) == {"q1": 1, "q2": 3, "q3": 4}


def test_a_test_does_not_wait_for_the_next_questions_answer(term):
    assert scores(term[1]["bob"]) == {"q1": 0, "q2": 0, "q3": 4}


def test_an_answer_below_its_test_takes_the_place_of_the_stub(run_grader, tmp_path):
    def answer(source, label):
        return graded(source, label, solution=True)

    cells = [
        code("items = [3, 1]"),
        answer(
            "def top(x):\n    y = x\n### BEGIN SOLUTION\n    y = max(y)\n### END SOLUTION\n    return y", "a"
        ),
        code("most = top(items)"),
        graded("assert isinstance(most, int)", "unparsed", grade=True, points=1),
        answer("items = ...\n### BEGIN SOLUTION\nitems = [1, 3]\n### END SOLUTION", "b"),
        graded("assert items == [1, 3]", "anew", grade=True, points=1),
        answer("items.append(5)", "c"),
        graded("assert items == [1, 3, 5]", "in_place", grade=True, points=1),
    ]
    master = write(tmp_path / "course" / "hw.ipynb", cells)
    given = [
        cell | {"source": one.handed_out} for cell, one in zip(cells, read_master(master).cells, strict=True)
    ]
    top, anew, in_place = map(code, ["top = max", "items = sorted(items)", "items.append(5)"])
    write(tmp_path / "ann.ipynb", [*given[:4], top, *given[4:6], anew, *given[6:], in_place])
    write(tmp_path / "bob.ipynb", [*given[:4], code("top = str"), *given[4:]])
    found = results(
        run_grader("grade", "hw", "ann.ipynb", "bob.ipynb", "--course", master, "--json", cwd=tmp_path)
    )
    assert scores(found["ann"]) == {"unparsed": 1, "anew": 1, "in_place": 1}
    assert "`most` is '[3, 1]'." in found["bob"]["marks"]["unparsed"]["feedback"].splitlines()


def test_points_possible_is_the_total_until_a_policy_says_otherwise(run_grader, term):
    master, marks = term

    def bobs_after(*policy):
        if policy:
            run_grader("policy", *policy, "--course", master, cwd=master.parent)
        rows = csv.DictReader(run_grader("export", NAME, cwd=master.parent).stdout.splitlines())
        return next((row["score"], row["max_score"]) for row in rows if row["student"] == "bob")

    assert (marks["bob"]["score"], marks["bob"]["max_score"]) == (4, 8)
    assert bobs_after() == ("50", "100")
    for total, expected in (("10", ("5", "10")), ('"none"', ("4", "8"))):
        (master.parent / "policy.toml").write_text(f'["{NAME}"]\nout_of = {total}\n')
        assert bobs_after("policy.toml") == expected
    assert bobs_after("--unset", f"{NAME}.out_of") == ("50", "100")


def test_points_possible_leaves_what_a_person_marks_as_it_is(tmp_path):
    manual = question("why", text("So."), settings="manual: true\npoints: 2")
    course = find_course(str(write(tmp_path / "hw.ipynb", [config(100), *QUESTIONS, *manual])))
    assert course.practice("hw").points == {"q1": 12.5, "q2": 37.5, "q3": 50, "why": 2}
    assert not course.outline.out_of


@pytest.mark.parametrize("total", ["0", "-5", "many", "true", ".inf"])
def test_points_possible_must_be_a_number(tmp_path, total):
    with pytest.raises(CourseError, match="cell 1: `points_possible` must be a number"):
        read_master(write(tmp_path / "a.ipynb", [config(total), *QUESTIONS]))


@pytest.mark.parametrize("command", ["scores", "report", "feedback", "history"])
def test_the_files_spelling_names_the_assignment(run_grader, term, command):
    done = run_grader(command, NAME, cwd=term[0].parent)
    assert "_02_Lee_PWM" in done.stdout or "Graded" in done.stdout


def test_a_renamed_master_is_told_from_a_lost_one(run_grader, term, tmp_path):
    renamed = write(tmp_path / "final.ipynb", QUESTIONS)
    done = run_grader("regrade", NAME, "--course", renamed, cwd=term[0].parent, expect=1)
    assert "The course has: final." in done.stderr and "its old name" in done.stderr


def test_a_kit_never_replaces_the_master(run_grader, term):
    master, before = term[0], term[0].read_bytes()
    done = run_grader("kit", NAME, master.parent, "--force", "--course", master, expect=1)
    assert "Give the kit a folder of its own" in done.stderr and master.read_bytes() == before


def test_nbgraders_gradebook_is_left_alone_and_the_automatic_points_are_shown(run_grader, tmp_path):
    write(tmp_path / "source" / "ps1" / "a.ipynb", SOURCE)
    write(tmp_path / "submitted" / "ann" / "ps1" / "a.ipynb", [code("a = 2"), text("So.")])
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as theirs:
        theirs.execute("CREATE TABLE submitted_notebook (id)")
    before = (tmp_path / "gradebook.db").read_bytes()
    done = run_grader("grade", "ps1", "submitted", "--course", ".", cwd=tmp_path)
    assert "not marked yet: why; 2 of 2 for the rest" in done.stdout and "lesson-grader.db" in done.stderr
    assert json.loads(run_grader("scores", "--json", cwd=tmp_path).stdout)["student"] == "ann"
    assert (tmp_path / "gradebook.db").read_bytes() == before


def test_the_students_version_is_named_as_that(run_grader, vectors):
    done = run_grader("verify", "--course", vectors[1] / "words.ipynb", expect=None)
    assert done.returncode and "this is the students' version" in done.stdout + done.stderr


def test_a_notebooks_own_exercise_class_is_no_declaration(tmp_path):
    cells = [code("class Exercise:\n    minutes = 5"), code("run = Exercise()"), *SOURCE]
    master = read_master(write(tmp_path / "a.ipynb", cells))
    assert not master.declarations and master.cells[1].handed_out == "run = Exercise()"
