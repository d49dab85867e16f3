"""A Python course's own starter without its solutions."""

from contextlib import suppress
from pathlib import Path

from grader.course.declarations import Assignment
from grader.course.notebooks.markers import without_otter_solutions, without_regions
from grader.course.notebooks.master import Unreadable, as_python, open_notebook
from grader.errors import CourseError
from grader.intake import scan
from grader.intake.limits import Refused
from grader.intake.untouched import HandedOut, Starter, StarterCell, names_asked


def stripped(code: str) -> str:
    """A module or a cell as students get it."""
    return without_otter_solutions(without_regions(code, "HIDDEN TESTS"))


def handed_out(assignment: Assignment) -> HandedOut:
    """Empty for a starter that cannot be read. Writing the kit says why, and grading does not need it."""
    file = Path(assignment.file).parent / str(assignment.starter)
    with suppress(OSError, ValueError, Unreadable, Refused, CourseError):
        if file.suffix == ".ipynb":
            sources = [cell.source for cell in open_notebook(file).cells if cell.cell_type == "code"]
            cells = [StarterCell(as_python(stripped(one)), as_python(one)) for one in sources]
        else:
            code = file.read_text(encoding="utf-8-sig")
            cells = [StarterCell(stripped(code), code)]
        exercises = {exercise.name for exercise in assignment.exercises}
        if asked := names_asked(cells):
            asked = (asked & scan.words(" ".join(cell.handed_out for cell in cells))) | exercises
            return HandedOut(starters=(Starter.of(cells, asked),), asked=tuple(sorted(asked)))
        # With no solution marked, nothing says where the answers go.
        return HandedOut(starters=(Starter.open_ended(cells, exercises),), asked=tuple(sorted(exercises)))
    return HandedOut()
