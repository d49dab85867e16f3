"""A notebook that is still as it was handed out holds no work, and the least answer does."""

import json

import pytest

from grader.course.loader import find_course
from grader.intake.collect import read_upload
from grader.marking.judge import wanted_for
from tests.downloads import zipped
from tests.notebooks.samples import answered, cells_of, code, graded, question, raw, text, write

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
        [*given[:2], code("# Soon."), code(""), *given[3:]],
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


def test_work_in_one_of_nbgraders_notebooks_is_enough(vectors):
    root, kit = vectors
    first, second = (cells_of(kit / name) for name in ("vectors.ipynb", "words.ipynb"))

    def is_blank_with(first, second):
        return is_blank(root, {"vectors.ipynb": saved(first), "words.ipynb": saved(second)})

    assert is_blank_with(answered(first, {'check("auto")': "assert str(norm([1, 2])) == '3'"}), second)
    assert is_blank_with([one | {"metadata": {}} for one in first], second)
    assert not is_blank_with(with_text(first, "YOUR ANSWER HERE"), second)
    assert not is_blank_with(first, answered(second, {"YOUR CODE HERE": "word = 'ebb'"}))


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


def test_a_python_courses_own_starter_is_no_work_either(tmp_path):
    start = "def double(x):\n    y = float(x)\n"
    (tmp_path / "given.py").write_text(f"{start}    return 2 * y  # SOLUTION\n")
    (tmp_path / "course.py").write_text(
        "from given import double\nfrom grader.course import Assignment, Course, Exercise\n"
        "exercise = Exercise(double, 1, 'Double it.', lambda rng: (rng.normal(),))\n"
        "course = Course([Assignment('hw', 'Twice', [exercise], starter='given.py')])"
    )
    assert is_blank(tmp_path, {"hw.py": f"{start}    ...\n"})
    both = {"hw.py": f"{start}    ...\n", "mine.py": f"{start}    return y\n"}
    assert handed_in(tmp_path, both).source.entry == "mine.py"
