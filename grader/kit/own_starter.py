"""A Python course's own starter: a module or a notebook, with its solutions between markers."""

import ast
import contextlib
import inspect
import re
import textwrap
from pathlib import Path

from grader.course.declarations import NOT_GIVEN, Answer, Assignment, Exercise, Written
from grader.course.notebooks.markers import without_regions
from grader.course.notebooks.master import Cell, Unreadable, open_notebook
from grader.course.starters import stripped
from grader.errors import CourseError
from grader.kit.notebooks import notebook_file
from grader.kit.parts import Files
from grader.suite.comparators import Close
from grader.values import to_plain


def own_starter(assignment: Assignment) -> Files:
    """The one file that students write in."""
    file = Path(assignment.file).parent / str(assignment.starter)
    try:
        if file.suffix == ".ipynb":
            cells = [_cell(source) for source in open_notebook(file).cells]
            code, content = "\n".join(str(cell.handed_out) for cell in cells), notebook_file(cells)
        else:
            code = stripped(file.read_text(encoding="utf-8-sig"))
            content = code.encode()
    except (OSError, ValueError, Unreadable) as error:
        raise CourseError(f"{file}: {error}.") from None
    for exercise in assignment.exercises:
        if _gives_away(code, exercise):
            raise CourseError(
                f"{file} would give away {exercise.name}. Put its solution between "
                "# BEGIN SOLUTION and # END SOLUTION."
            )
    return {f"{assignment.name}{file.suffix}": content}


def _cell(source: dict[str, object]) -> Cell:
    kind, text = str(source["cell_type"]), str(source["source"])
    shown = stripped(text) if kind == "code" else without_regions(text, "SOLUTION")
    attachments = source.get("attachments")
    return Cell(0, kind, text, shown, attachments=attachments if isinstance(attachments, dict) else {})


def _gives_away(code: str, exercise: Exercise | Answer | Written) -> bool:
    if isinstance(exercise, Answer):
        return _assigns_answer(code, exercise)
    return isinstance(exercise, Exercise) and _holds_reference(code, exercise)


def _assigns_answer(code: str, answer: Answer) -> bool:
    """Whether a line sets its variable to the right value, written out."""
    for text in re.findall(rf"(?m)^{answer.name} *=(.*)", code):
        with contextlib.suppress(SyntaxError, ValueError):
            given = to_plain(ast.literal_eval(text.strip()))
            expected = answer.expected() if callable(answer.expected) else answer.expected
            if expected is not NOT_GIVEN and Close().matches(given, to_plain(expected)):
                return True
    return False


def _holds_reference(code: str, exercise: Exercise) -> bool:
    """Whether each line of the reference's body is there."""
    source = textwrap.dedent(inspect.getsource(exercise.reference))
    definition = ast.parse(source).body[0]
    assert isinstance(definition, (ast.FunctionDef, ast.ClassDef))
    body = definition.body[ast.get_docstring(definition) is not None :]
    lines = source.splitlines()[body[0].lineno - 1 :] if body else []
    own = {line.strip() for line in lines if line.strip() and not line.strip().startswith("#")}
    return bool(own) and own <= set(map(str.strip, code.splitlines()))
