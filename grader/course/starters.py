"""A Python course's starter as students get it: its own without the solutions, or the generated one."""

from contextlib import suppress
from pathlib import Path

from grader.course.declarations import Assignment
from grader.course.notebooks.markers import without_otter_solutions, without_regions
from grader.course.notebooks.master import Unreadable, as_python, open_notebook
from grader.course.stubs import preamble, stub
from grader.errors import CourseError
from grader.intake import scan
from grader.intake.limits import Refused
from grader.intake.untouched import HandedOut, StarterCell, keys_of, names_asked
from grader.suite import StoredExercise
from grader.written import cell_key


def stripped(code: str) -> str:
    """A module or a cell as students get it."""
    return without_otter_solutions(without_regions(code, "HIDDEN TESTS"))


def handed_out(assignment: Assignment) -> HandedOut:
    """What tells the untouched starter from work."""
    cells, texts = _read(assignment)
    if not cells:
        return HandedOut()
    shown = scan.words(" ".join(cell.handed_out for cell in cells))
    asked = (names_asked(cells) & shown) | {exercise.name for exercise in assignment.exercises}
    return HandedOut(
        starters=(keys_of(cells),), texts=tuple(map(cell_key, texts)), asked=tuple(sorted(asked))
    )


def unsolved(assignment: Assignment) -> dict[str, bytes]:
    """The untouched starter as the files of a hand-in."""
    cells, _ = _read(assignment)
    code = "\n".join(cell.handed_out for cell in cells)
    return {f"{assignment.name}.py": code.encode(errors="replace")} if cells else {}


def generated(assignment: Assignment, exercises: list[StoredExercise]) -> dict[str, bytes]:
    """The generated starter's code as the files of a hand-in. If there can be none, writing the kit says why."""
    pairs = zip(assignment.automatic, exercises, strict=True)
    with suppress(OSError, TypeError, ValueError, CourseError):
        blocks = [preamble(assignment), *(stub(assignment, one, stored, one.name) for one, stored in pairs)]
        return {f"{assignment.name}.py": "\n".join([*blocks, ""]).encode()}
    return {}


def _read(assignment: Assignment) -> tuple[list[StarterCell], list[str]]:
    """Its code, and its text cells. Both are empty if it cannot be read, and writing the kit says why."""
    file = Path(assignment.file).parent / str(assignment.starter)
    with suppress(OSError, ValueError, Unreadable, Refused, CourseError):
        if file.suffix != ".ipynb":
            code = file.read_text(encoding="utf-8-sig")
            return [StarterCell(stripped(code), code)], []
        cells = open_notebook(file).cells
        sources = (cell.source for cell in cells if cell.cell_type == "code")
        texts = [without_regions(cell.source, "SOLUTION") for cell in cells if cell.cell_type != "code"]
        return [StarterCell(as_python(stripped(one)), as_python(one)) for one in sources], texts
    return [], []
