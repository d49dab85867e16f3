"""The course's own code: what the starter supplies, and the reference solution."""

import inspect
import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

from grader.course.declarations import Assignment, Exercise, Function


class CourseCode(NamedTuple):
    names: frozenset[str] = frozenset()
    """The functions that the assignment names."""
    starter: str = ""
    reference: str = ""

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        references = [
            exercise.reference for exercise in assignment.exercises if isinstance(exercise, Exercise)
        ]
        names = frozenset(function.__name__ for function in (*references, *assignment.supplied))
        if assignment.notebooks:
            given = "\n".join(cell.code for plan in assignment.notebooks for cell in plan.cells)
            return cls(names, given, assignment.solution)
        return cls(names, _with_helpers(assignment.supplied), _with_helpers(references))


def _with_helpers(functions: Iterable[Function]) -> str:
    """Their source, and that of the functions of their own package that they name."""
    sources: dict[Function, str] = {}
    waiting = list(functions)
    while waiting:
        function = inspect.unwrap(waiting.pop(0))
        if inspect.isclass(function):
            waiting += filter(inspect.isfunction, vars(function).values())
        if function in sources or not inspect.isfunction(function):
            continue
        with suppress(OSError):  # Made by exec, or installed without its source.
            sources[function] = textwrap.dedent(inspect.getsource(function))
            package = function.__module__.partition(".")[0]
            named = map(function.__globals__.get, re.findall(r"\w+", sources[function]))
            waiting += [
                f for f in named if inspect.isfunction(f) and f.__module__.partition(".")[0] == package
            ]
    return "\n\n".join(sources.values())
