"""Times the first `grader check` after an edit to a course. The edits are made one after another, in a copy."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.notebook_course import FILE, write_notebooks
from benchmarks.timing import GRADER, ROOT, SUBMISSIONS, compile_project, print_heading, print_row, timed


class Edit(NamedTuple):
    """None changes a right result, so the hand-in keeps its full marks."""

    title: str
    file: str
    old: str
    new: str


PYTHON_EDITS = [
    Edit("a task's text", "exercises/pca/covariances.py", "Return the d×d", "Compute the d×d"),
    Edit("one mistake", "exercises/pca/covariances.py", "(len(z) + 1)", "(len(z) + 2)"),
    Edit("a reference that no other calls", "reference/pca.py", "-np.abs(direction)", "-abs(direction)"),
    Edit("a reference that others call", "reference/pca.py", "z.T @ z / len(z)", "z.T @ z / z.shape[0]"),
    Edit("a shared helper", "exercises/pca/common.py", "norm(rows, axis=1)", "norm(rows, 2, axis=1)"),
]
NOTEBOOK_EDITS = [
    Edit("a task's text", FILE, "Return central moment number 3", "Compute central moment number 3"),
    Edit("one mistake", FILE, "np.std(x, ddof=1)", "np.sqrt(np.var(x, ddof=1))"),
    Edit("one solution", FILE, "np.mean(centered(x) ** 3)", "(centered(x) ** 3).mean()"),
    Edit("a shared helper", FILE, "- np.mean(x)", "- np.average(x)"),
]


def copy_built_in(folder):
    """The built-in course as a course of one's own."""
    for package in ("exercises", "reference", "submissions"):
        shutil.copytree(ROOT / package, folder / package)
    (folder / "course.py").write_text("from exercises import course\n", encoding="utf-8")
    return folder


def time_edits(kind, course, hand_in, edits, cache):
    def check(title):
        run = timed(GRADER, "check", hand_in, "--course", course, XDG_CACHE_HOME=str(cache))
        print_row(f"{kind}: {title}", run.seconds)

    check("the first ever")
    check("nothing changed")
    for edit in edits:
        file = (course if course.is_dir() else course.parent) / edit.file
        text = file.read_text(encoding="utf-8")
        if text.count(edit.old) != 1:
            raise SystemExit(f"{edit.file} does not have {edit.old!r} just once. Choose another edit.")
        file.write_text(text.replace(edit.old, edit.new), encoding="utf-8")
        check(edit.title)


def python(scratch):
    hand_in = SUBMISSIONS / "pca" / "ada" / "pca.py"
    time_edits("`pca`", copy_built_in(scratch / "course"), hand_in, PYTHON_EDITS, scratch / "cache")


def notebook(scratch):
    time_edits("a notebook", *write_notebooks(scratch), NOTEBOOK_EDITS, scratch / "cache")


COURSES = {"python": python, "notebook": notebook}


@click.command(help=__doc__)
@click.option("--course", "courses", multiple=True, type=click.Choice(list(COURSES)), default=list(COURSES))
def main(courses):
    compile_project()
    print_heading()
    for name in courses:
        with tempfile.TemporaryDirectory() as scratch:
            COURSES[name](Path(scratch))


if __name__ == "__main__":
    main()
