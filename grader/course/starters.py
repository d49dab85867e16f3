"""A Python course's own starter without its solutions."""

from contextlib import suppress
from pathlib import Path

from grader.course.declarations import Assignment
from grader.course.notebooks.markers import without_otter_solutions, without_regions
from grader.course.notebooks.master import Unreadable, as_python, open_notebook
from grader.errors import CourseError
from grader.intake.limits import Refused
from grader.intake.untouched import HandedOut, statement_keys


def stripped(code: str) -> str:
    """A module or a cell as students get it."""
    return without_otter_solutions(without_regions(code, "HIDDEN TESTS"))


def handed_out(assignment: Assignment) -> HandedOut:
    """Empty for a starter that cannot be read. Writing the kit says why, and grading does not need it."""
    file = Path(assignment.file).parent / str(assignment.starter)
    with suppress(OSError, ValueError, Unreadable, Refused, CourseError):
        if file.suffix == ".ipynb":
            cells = (cell for cell in open_notebook(file).cells if cell.cell_type == "code")
            code = "".join(as_python(stripped(cell.source)) for cell in cells)
        else:
            code = stripped(file.read_text(encoding="utf-8-sig"))
        return HandedOut(files=(statement_keys(code),))
    return HandedOut()
