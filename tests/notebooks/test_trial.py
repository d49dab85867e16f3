"""Which edits to a notebook course make its solution run again."""

import pytest

from grader.course.notebooks import trial
from grader.course.notebooks.course import NotebookCourse, notebooks_in
from tests.notebooks.samples import code, question, raw, text, write

PARTS = {
    "config": "files: [n.txt]",
    "intro": [text("# Sums")],
    "solution": "x = int(open('n.txt').read())  # SOLUTION",
    "shown": "2",
    "task": "Read it.",
    "test": "x + 1",
    "saved": "3",
    "points": "points: 1",
    "data": "2",
    "more": [],
}
UNSEEN = [
    {"intro": [text("# Sums, anew"), text("One more cell.")], "task": "Read the number."},
    {"shown": "two"},
    {"more": question("why", text("So."), settings="manual: true\npoints: 2")},
]
SEEN = [
    {"solution": "x = 2  # SOLUTION"},
    {"test": "1 + x"},
    {"test": "# HIDDEN\nx + 1"},
    {"saved": "4"},
    {"points": "points: 0"},
    {"data": "2\r\n"},
    {"config": "autograder_files: [n.txt]"},
    {"config": "files: [n.txt]\ngenerate: {seed: 1}"},
    {"more": [code("import json")]},
]


class RanAgain(Exception):
    pass


def tried(folder, **edits):
    parts = PARTS | edits
    solution, test = code(parts["solution"], parts["shown"]), code(parts["test"], parts["saved"])
    asked = question("q", solution, test, settings=parts["points"], task=parts["task"])
    cells = [raw(f"# ASSIGNMENT CONFIG\n{parts['config']}"), *parts["intro"], *asked, *parts["more"]]
    write(folder / "hw.ipynb", cells)
    (folder / "n.txt").write_text(parts["data"])
    return NotebookCourse(folder, notebooks_in(folder)).trial("hw")


def refuse(*_):
    raise RanAgain


def test_only_an_edit_that_can_change_the_trial_runs_it_again(tmp_path, monkeypatch):
    first = tried(tmp_path)
    monkeypatch.setattr(trial, "try_solution", refuse)
    write(tmp_path / "next-week.ipynb", question("q", "y = 1  # SOLUTION", code("y", "1")))
    for edits in UNSEEN:
        assert tried(tmp_path, **edits).tests == first.tests
    for edits in SEEN:
        with pytest.raises(RanAgain):
            tried(tmp_path, **edits)


def test_a_fault_names_its_cell_as_that_is_numbered_now(tmp_path):
    failing = {"saved": "4", "points": "points: 0"}
    assert tried(tmp_path, **failing).faults[0].place == "hw.ipynb, cell 9 (q)"
    assert tried(tmp_path, **failing, intro=[]).faults[0].place == "hw.ipynb, cell 8 (q)"
