"""Finds the course's own functions and classes that a solution uses, by the names in its code."""

import dis
import inspect
import sys
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

from grader.course.sources import is_own
from grader.values.code import code_within

Constant = TypeVar("Constant")


def functions_of(solution: Any) -> list[FunctionType]:
    """The function itself, without what decorates it, or the methods of a class."""
    members = vars(solution).values() if inspect.isclass(solution) else [solution]
    held = (getattr(member, "fget", None) or member for member in members)
    return [one for one in map(inspect.unwrap, filter(callable, held)) if isinstance(one, FunctionType)]


def functions_run_by(solution: Any) -> list[FunctionType]:
    """Its own, and those of the course that it uses."""
    return [one for used in (solution, *used_by(solution)) for one in functions_of(used)]


def constants_in(value: object, kind: type[Constant]) -> Iterator[Constant]:
    """Those of this kind in code, tuples and lists, at any depth."""
    if isinstance(value, kind):
        yield value
    elif isinstance(value, (CodeType, tuple, list)):
        for inner in value.co_consts if isinstance(value, CodeType) else value:
            yield from constants_in(inner, kind)


def names_in(code: CodeType) -> Iterator[str]:
    """Of globals, attributes and imports alike."""
    for one in (code, *code_within(code)):
        yield from (*one.co_names, *one.co_freevars)


@cache
def variables_in(code: CodeType) -> frozenset[str]:
    """Those of `names_in` that are not only attributes: `x.mean()` does not use a function `mean`."""
    steps = (step for step in dis.get_instructions(code) if step.opcode in dis.hasname)
    own = (step.argval for step in steps if "ATTR" not in step.opname and "METHOD" not in step.opname)
    inner = (variables_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(own).union(code.co_freevars, *inner)


def closure_of(solution: Any) -> dict[str, Any]:
    """The variables that it has from a function around it."""
    return {
        name: cell.cell_contents
        for function in functions_of(solution)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        if name != "__class__"
    }


def package_of(value: Any) -> str:
    """The top-level package that a module, a function or a class is of, or else that the value's class is of."""
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    owner = value if inspect.isclass(value) or inspect.isroutine(value) else type(value)
    return str(getattr(owner, "__module__", None) or "builtins").partition(".")[0]


def is_the_courses(value: Any, solution: Any) -> bool:
    """Whether `value` is a module, a function or a class of the course that `solution` is of."""
    if not isinstance(value, ModuleType):
        value = inspect.unwrap(value) if callable(value) else value
        if not isinstance(value, (FunctionType, type)):
            return False
    package = package_of(value)
    return package == package_of(solution) or _is_own_package(package)


@cache
def _is_own_package(package: str) -> bool:
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is not None and is_own(Path(file).resolve())


def used_by(solution: Any, ends: Collection[Any] = ()) -> list[Any]:
    """All of the course's that it uses, directly or not. What `ends` use in turn is left out."""
    found = [solution]
    for user in found:
        if user is solution or not any(user is end for end in ends):
            for value in _named_by(user, solution):
                if not any(value is other for other in found):
                    found.append(value)
    return found[1:]


def _named_by(user: Any, solution: Any) -> Iterator[Any]:
    yield from (base for base in getattr(user, "__bases__", ()) if is_the_courses(base, solution))
    for function in functions_of(user):
        names = list(dict.fromkeys(names_in(function.__code__)))
        visible = {**function.__globals__, **closure_of(function)}
        scopes = [{name: visible[name] for name in visible.keys() & variables_in(function.__code__)}]
        for scope in scopes:
            for value in (scope[name] for name in names if name in scope):
                if not is_the_courses(value, solution):
                    continue
                if not isinstance(value, ModuleType):
                    yield value
                elif not any(vars(value) is other for other in scopes):
                    scopes.append(vars(value))
