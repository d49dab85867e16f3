"""A notebook that is still as it was handed out holds no work. Any other is graded, and known by its results."""

import json

import pytest

from grader.course.loader import find_course
from grader.course.notebooks.assignment import read_master
from grader.intake.collect import read_upload
from grader.marking.judge import Judge, wanted_for
from grader.sandbox.judge.pool import Sandbox
from grader.written import unpacked
from tests.downloads import zipped
from tests.notebooks.samples import (
    TIDES_ANSWERS,
    answered,
    cell,
    cells_of,
    code,
    graded,
    question,
    raw,
    results,
    scores,
    text,
    write,
)

FIGURE = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "AAAA"}}


def saved(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def handed_in(course, files):
    course = find_course(str(course))
    wanted = wanted_for(course, next(iter(course.outline.exercises)))
    return read_upload("work.zip", zipped(files), wanted, ())


def is_blank(course, files):
    hand_in = handed_in(course, files)
    assert hand_in.source or "Nothing is written" in str(hand_in.problem)
    return hand_in.source is None


def with_text(cells, placeholder):
    return [text("Gravity.") if placeholder in one["source"] else one for one in cells]


def test_the_whole_kit_is_no_work(tides, vectors):
    for course, kit in (tides, vectors):
        files = (file for file in kit.rglob("*") if file.is_file() and ".engine" not in file.parts)
        assert is_blank(
            course, {file.relative_to(kit.parent).as_posix(): file.read_bytes() for file in files}
        )


def test_otters_notebook_is_no_work_until_something_is_answered(tides):
    master, kit = tides
    given = cells_of(kit / master.name)
    blank = [
        given,
        [code(one["source"] + "\n", printed="ran") if one["cell_type"] == "code" else one for one in given],
        [code("import otter\ngrader = otter.Notebook('x.ipynb')"), *given[1:], code("grader.export()")],
        [*given[:2], code("# Soon."), code(""), text(""), *given[2:]],
    ]
    worked = [
        answered(given, {"level = ...": "level = 0\nlevel"}),
        answered(given, {"def swing": "def swing(values):\n    return ("}),
        [*given, code("import math")],
        with_text(given, "Type your answer"),
    ]
    assert all(is_blank(master, {master.name: saved(cells)}) for cells in blank)
    assert not any(is_blank(master, {master.name: saved(cells)}) for cells in worked)
    assert not is_blank(master, {master.name: saved(given), "mine.py": "level = 2"})
    both = {master.name: saved(given), "tides-1 (1).ipynb": saved(worked[-1])}
    assert handed_in(master, both).source.entry == "tides-1 (1).ipynb"


def without(cells, source):
    return [one for one in cells if source not in one["source"]]


def edited(cells, old, new):
    assert any(old in one["source"] for one in cells)
    return [one | {"source": one["source"].replace(old, new)} for one in cells]


def test_a_file_with_answers_goes_before_a_notebook_with_none(tides):
    master, kit = tides
    cells = cells_of(kit / master.name)
    unrelated = "import numpy as np\nseed = 3\nheights = [1]\ndef main():\n    print(np.ones(3))\n"
    for own in (cells, [code("NAME = 'Kari'"), text("By Kari"), *cells]):
        given = {master.name: saved(own), "scratch.py": unrelated}
        assert handed_in(master, given).source.entry == master.name
        for answer in ("level = 2", "def swings(values):\n    return 1"):
            assert handed_in(master, given | {"a.py": answer}).source.entry == "a.py"
        copy = saved([*cells, code("level = 2")])
        assert handed_in(master, given | {"mine.ipynb": copy}).source.entry == "mine.ipynb"


LAB = [
    raw("# ASSIGNMENT CONFIG\nname: lab"),
    code('NAME = ""\nCOLLABORATORS = []'),
    code("STUDENT_ID = ..."),
    code("import math\ndata = [3, 1, 2]\nscale = 2\ndef show(x):\n    print(x)"),
    *question("q1", "n = 3\ntotal = sum(data) * scale  # SOLUTION", code("assert total == 12")),
    *question("q2", "# BEGIN SOLUTION\ndata.sort()\n# END SOLUTION", code("assert data[0] == 1")),
    *question(
        "q3", 'def twice(x):\n    """Doubles."""\n    return 2 * x  # SOLUTION', code("assert twice(1) == 2")
    ),
    *question("why", text("So."), settings="manual: true\npoints: 2", task="Why is the total so large?"),
    code("show(total * scale + 100)"),
    *question("how", text("Thus."), settings="manual: true\npoints: 2", task="How did you sort it?"),
    text("The end."),
]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A master, and its cells as they are handed out."""
    master = write(tmp_path_factory.mktemp("lab") / "lab.ipynb", LAB)
    cells = read_master(master).cells
    return master, [cell(one.kind, one.handed_out) for one in cells if one.handed_out is not None]


NOTHING_ANSWERED = {
    "named": ('NAME = ""\nCOLLABORATORS = []', 'NAME = Kari\nCOLLABORATORS = [\n    "Ola",\n]'),
    "numbered": ("STUDENT_ID = ...", "STUDENT_ID = 70123"),
    "formatted": ("data = [3, 1, 2]", "data=[3,1,2,]"),
    "none": ("total = ...", "total = None"),
    "misspelt": ("total = ...", "totl = 12"),
    # As it was before the instructor edited it.
    "other-number": ("scale = 2", "scale = 3\nimport os"),
    "other-call": ("    print(x)", "    print('It is', x)\nshow(data)"),
    "other-end": ("The end.", "Bye."),
    "other-question": ("How did you sort it?", "Give your method in two sentences."),
}
ANSWERED = {
    "wrong-number": ("total = ...", "total = 0", 0),
    "wrong-function": ('"""Doubles."""', "return 0", 0),
    "wrong-order": ("[3, 1, 2]", "[2, 3, 1]", 0),
    "given-edited": ("[3, 1, 2]", "[1, 2, 3]", 1),
    "number-above": ("scale = 2", "scale = 2\ntotal = 12", 1),
    "function-above": ("scale = 2", "scale = 2\nfrom operator import add\ntwice = lambda x: add(x, x)", 1),
}


def test_only_an_answer_displaces_a_score(run_grader, lab, tmp_path):
    master, given = lab

    def standings(*command):
        lines = run_grader(*command, "--course", master, cwd=tmp_path).stdout.splitlines()
        return {one["student"]: (one["score"], one["flags"]) for one in map(json.loads, lines)}

    (tmp_path / "policy.toml").write_text("[lab]\ndrop = ['why', 'how']")
    run_grader("policy", "policy.toml", "--course", master, cwd=tmp_path)
    worked = edited(edited(given, "total = ...", "total = 12"), '"""Doubles."""', "return 2 * x")
    later = {name: edited(given, *edit[:2]) for name, edit in (NOTHING_ANSWERED | ANSWERED).items()}
    later |= {
        "todo": [*given[:-1], code("# todo")],
        "code-as-text": [text(one["source"]) if one["cell_type"] == "code" else one for one in worked],
        "only-text": [text("It is scaled.")],
    }
    for hand_ins in (dict.fromkeys(later, worked), later | {"first": later["named"]}):
        for student, cells in hand_ins.items():
            write(tmp_path / "class" / student / "lab.ipynb", cells)
        run_grader("grade", "lab", "class", "--course", master, "--force", cwd=tmp_path)
    assert standings("scores", "lab", "--json") == {
        **dict.fromkeys(later, (2, ["later_like_starter"])),
        **{name: (score, []) for name, (_, _, score) in ANSWERED.items()},
        "first": (0, ["like_starter"]),
    }


def test_work_under_a_wrong_name_is_work_in_merged_cells_and_in_an_export(lab):
    master, given = lab
    whole = "\n".join(one["source"] for one in given if one["cell_type"] == "code")
    assert is_blank(master, {"lab.py": whole})
    assert not is_blank(master, {"lab.py": f"{whole}\nmine = 12"})
    assert not is_blank(master, {"lab.ipynb": saved([code("import math\nscale = 2\nmine = 12")])})


def test_an_answer_is_found_where_its_question_stood(lab, tides):
    def found(master, cells):
        answers = handed_in(master, {master.name: saved(cells)}).source.answers
        return {name: [part.content for part in unpacked(answer)] for name, answer in answers.items()}

    master, given = lab
    why, how = (at for at, one in enumerate(given) if "Type your answer" in one["source"])
    only_why = [*given[:why], text("Scaled."), *given[why + 1 :]]
    both = [*only_why[:how], text("In place."), *only_why[how + 1 :]]
    assert found(master, without(only_why, "Why is")) == {"why": ["Scaled."], "how": []}
    assert found(master, without(without(both, "Why is"), "How did")) == {
        "why": ["Scaled."],
        "how": ["In place."],
    }
    assert is_blank(master, {master.name: saved(without(given, "Why is"))})

    master, kit = tides
    cells = with_text(answered(cells_of(kit / master.name), TIDES_ANSWERS), "Type your answer")
    assert found(master, without(cells, "Why two")) == {"why": ["Gravity."]}


def test_work_in_one_of_nbgraders_notebooks_is_enough(vectors):
    root, kit = vectors
    first, second = (cells_of(kit / name) for name in ("vectors.ipynb", "words.ipynb"))

    def is_blank_with(first, second):
        return is_blank(root, {"vectors.ipynb": saved(first), "words.ipynb": saved(second)})

    assert not is_blank_with(edited(first, "SIZE = 3", "SIZE = 3\nv = np.ones(3)"), second)
    assert is_blank_with([one | {"metadata": {}} for one in first], second)
    assert not is_blank_with(with_text(first, "YOUR ANSWER HERE"), second)
    assert not is_blank_with(first, answered(second, {"YOUR CODE HERE": "word = 'ebb'"}))


def test_a_repeated_question_that_was_deleted_leaves_no_answer_with_the_wrong_one(tmp_path):
    asked = [
        question(name, text("So."), settings="manual: true\npoints: 1", task="Explain.") for name in "ab"
    ]
    master = write(tmp_path / "hw.ipynb", [*asked[0], text("Part two."), *asked[1]])
    cells = [text("First."), text("Part two."), text("Explain."), text("Second.")]
    answers = handed_in(master, {"hw.ipynb": saved(cells)}).source.answers
    assert [unpacked(answers[name])[0].content for name in "ab"] == ["First.", "Second."]


def test_a_figure_is_work_unless_the_given_code_drew_it(tmp_path):
    source = "x = 1\n### BEGIN SOLUTION\nx = 2\n### END SOLUTION\nplot(x)"
    master = write(tmp_path / "hw.ipynb", [graded(source, "fig", grade=True, solution=True, points=1)])
    stub = "x = 1\n# YOUR CODE HERE\nraise NotImplementedError()\nplot(x)"
    run = saved([graded(stub, "fig") | {"outputs": [FIGURE]}])
    assert is_blank(master, {"hw.ipynb": run})
    assert not is_blank(master, {"hw.ipynb": saved([graded(stub, "fig")]), "fig.png": b"a picture"})


@pytest.mark.parametrize(("body", "blank"), [("...", True), ("x = 2", False)])
def test_a_module_that_a_cell_writes_may_be_the_work(tmp_path, body, blank):
    cells = question("q1", "%%writefile own.py\ny = 1\nx = 2  # SOLUTION", code("assert own.x == 2"))
    master = write(tmp_path / "hw.ipynb", [raw("# ASSIGNMENT CONFIG\nname: hw"), *cells])
    assert is_blank(master, {"hw.ipynb": saved([code(f"%%writefile own.py\ny = 1\n{body}")])}) == blank


DOUBLING = (
    "from grader.course import Assignment, Course, Exercise\ndef double(x):\n    return 2 * x\n"
    "exercise = Exercise(double, 1, 'Double it.', lambda rng: (rng.normal(),))\n"
    "course = Course([Assignment('hw', 'Twice', [exercise], starter='given.py')])"
)


@pytest.mark.parametrize("last_line", ["return 2 * y  # SOLUTION", "..."])
def test_a_python_courses_own_starter_is_no_work_either(tmp_path, last_line):
    start = "NAME = ''\ndef double(x):\n    y = float(x)\n"
    (tmp_path / "given.py").write_text(f"{start}    {last_line}\n")
    (tmp_path / "course.py").write_text(DOUBLING)
    given = f"{start}    ...\n"
    assert is_blank(tmp_path, {"hw.py": given, "scratch.py": "print(1)"})
    assert not is_blank(tmp_path, {"hw.py": given.replace("float", "int")})
    for work in (f"{start}    return y\n", "def doubles(x):\n    return x\n"):
        for starter in (given, given.replace("''", "'Kari'")):
            assert handed_in(tmp_path, {"hw.py": starter, "mine.py": work}).source.entry == "mine.py"


def test_a_wrong_fix_of_a_python_starters_bug_is_an_answer(run_grader, tmp_path):
    given = "def double(x):\n    return 3 * x\n"
    (tmp_path / "given.py").write_text(given)
    (tmp_path / "course.py").write_text(DOUBLING)
    (tmp_path / "class").mkdir()
    for student, factor in {"formatted": "3*x", "wrong": "4 * x"}.items():
        (tmp_path / "class" / f"{student}.py").write_text(given.replace("3 * x", factor))
    listed = run_grader("grade", "hw", "class", "--course", tmp_path, cwd=tmp_path).stdout.splitlines()
    assert [line.split()[0] for line in listed if "untouched starter" in line] == ["formatted"]


def test_unseeded_data_does_not_make_a_starter_work(run_grader, tmp_path):
    data = code("NAME = ''\nimport os\nxs = list(os.urandom(20))")
    asked = question("q1", "def first(x):\n    return x[:9]  # SOLUTION", code("assert first(xs) == xs[:9]"))
    master = write(tmp_path / "hw.ipynb", [data, *asked])
    write(tmp_path / "class" / "ada.ipynb", [*edited([data], "''", "'Ada'"), code("def first(x):\n    ...")])
    assert "untouched starter" in run_grader("grade", "hw", "class", "--course", master, cwd=tmp_path).stdout


def test_a_deleted_raise_is_no_answer(run_grader, tmp_path):
    source = "def steps(n):\n    out = []\n    {}\n    return out"
    solved = source.format("### BEGIN SOLUTION\n    out += range(n)\n    ### END SOLUTION")
    test = graded("assert steps(2) == [0, 1]", "t1", grade=True, points=1)
    master = write(tmp_path / "hw.ipynb", [code("NAME = ''"), graded(solved, "a", solution=True), test])
    for student, line in {"deleted": "", "wrong": "out += [n]"}.items():
        cells = [code("NAME = 'Ola'"), graded(source.format(line), "a"), test]
        write(tmp_path / "class" / f"{student}.ipynb", cells)
    listed = run_grader("grade", "hw", "class", "--course", master, cwd=tmp_path).stdout.splitlines()
    assert [line.split()[0] for line in listed if "untouched starter" in line] == ["deleted"]


@pytest.mark.parametrize(
    "asked",
    [
        question("q1", "total = 6  # SOLUTION", code("# HIDDEN\nassert total == 6")),
        [
            graded("### BEGIN SOLUTION\ntotal = 6\n### END SOLUTION", "a", solution=True),
            graded(
                "### BEGIN HIDDEN TESTS\nassert total == 6\n### END HIDDEN TESTS", "q1", grade=True, points=1
            ),
        ],
    ],
    ids=["otter", "nbgrader"],
)
def test_a_question_with_only_hidden_tests_passes_nothing_before_they_are_out(tmp_path, asked):
    course = find_course(str(write(tmp_path / "hw.ipynb", asked)))
    suite, wanted = course.draw("hw", 1), wanted_for(course, "hw")
    with Sandbox([], own_code=True) as sandbox:
        judge = Judge(suite, sandbox)
        right, wrong, blank = (
            judge.grade(
                read_upload("hw.ipynb", saved([code(f"name = 'Ola'\ntotal = {value}")]), wanted, ())
            ).marks[0]
            for value in ("6", "5", "...")
        )
    assert (right.score, wrong.score, blank.score) == (1, 0, 0)
    assert [one.id for one in blank.feedback] == ["The answer is not right."]
    assert right.before_hidden == wrong.before_hidden == blank.before_hidden
    assert (blank.before_hidden.status, blank.before_hidden.score) == ("unmarked", 0)


def test_a_stub_still_replaces_a_given_value_and_an_earlier_answer(run_grader, tmp_path):
    asked = [
        code("size = 1"),
        *question("q1", "choice = 2  # SOLUTION", code("assert choice == 2")),
        *question("q2", "choice = 2  # SOLUTION", code("assert choice == 2")),
        *question("q3", "size = 1  # SOLUTION", code("assert size == 1")),
    ]
    master = write(tmp_path / "hw.ipynb", asked)
    given = [
        cell(one.kind, one.handed_out) for one in read_master(master).cells if one.handed_out is not None
    ]
    write(tmp_path / "class" / "ada" / "hw.ipynb", [code("choice = 2"), *given])
    [ada] = results(run_grader("grade", "hw", "class", "--course", master, "--json", cwd=tmp_path)).values()
    assert scores(ada) == {"q1": 1, "q2": 0, "q3": 0}
    assert "Your own `choice` was graded" in ada["notes"][0]
