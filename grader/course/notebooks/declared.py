"""The `Exercise(...)` declarations beside a notebook's solutions, which add drawn cases to its tests."""

import ast
import linecache
import sys
from contextlib import chdir
from types import ModuleType

from grader.course.declarations import Exercise
from grader.course.notebooks.master import Master, as_python
from grader.course.notebooks.trial import statements_of
from grader.errors import CourseError
from grader.sandbox.child.usage import Dependencies, bound_by, read_by


def declared_names(master: Master) -> list[str]:
    """Without running anything."""
    names = []
    for cell in master.declarations:
        with master.reading(cell.number):
            for statement in ast.parse(as_python(cell.solved)).body:
                match _declaration(statement):
                    case ast.Call(_, [ast.Name(name), *_]):
                        names.append(name)
                    case ast.Call():
                        raise master.error(cell.number, "Exercise takes the solution's name first")
    return names


def _declaration(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name("Exercise")) as call) | ast.Assign(
            _, ast.Call(ast.Name("Exercise")) as call
        ):
            return call
    return None


def declared_exercises(master: Master) -> list[Exercise]:
    """Runs the declarations, after only those statements of the solution that they depend on."""
    if not master.declarations:
        return []
    own = [
        (cell.number, one) for cell in master.declarations for one in ast.parse(as_python(cell.solved)).body
    ]
    solution = statements_of(master)
    needed = Dependencies(solution).needed_by({name for _, statement in own for name in read_by(statement)})
    chosen = [(0, statement) for statement in solution if bound_by(statement) & {"*", *needed}] + own
    # Building reads the source of probes and checks, so the statements get a file of their own.
    file, text = f"<{master.path}>", "".join(f"{ast.unparse(statement)}\n" for _, statement in chosen)
    linecache.cache[file] = (len(text), None, text.splitlines(True), file)
    module = sys.modules[f"notebook {master.path.stem}"] = ModuleType(f"notebook {master.path.stem}")
    exercises = []
    sys.path.insert(0, str(master.path.parent))
    for (cell, _), statement in zip(chosen, ast.parse(text).body, strict=True):
        try:
            with chdir(master.path.parent):
                if call := _declaration(statement):
                    exercises.append(eval(compile(ast.Expression(call), file, "eval"), vars(module)))
                else:
                    exec(compile(ast.Module([statement], []), file, "exec"), vars(module))
        except CourseError as error:
            raise master.error(cell, str(error).partition(": ")[2].rstrip(".")) from error
        except Exception as error:
            raise master.error(cell, f"{type(error).__name__}: {error}") from error
    return exercises
