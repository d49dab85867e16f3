"""Probes that look at the code itself. That of a rule returns None, or a tuple that says how the rule is broken.

They read the compiled code, since a file may have syntax errors elsewhere. They run in the child, so they teach a
student who means well, and do not stop one who does not.
"""

import builtins
import dis
import inspect
import linecache
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from grader.values.encoding import encode
from grader.values.plain import to_plain

_UNKNOWN: Any = object()
_WHILE = re.compile(r"\s*while\b")


class Instruction(NamedTuple):
    """An instruction of the student's code, and the value that it loads if that can be told without running it."""

    operation: str
    name: Any
    value: Any
    file: str
    line: int


def find_loop(work: Any, exercise: str, folder: str = "") -> tuple[str, int] | None:
    """The file and line of a loop or a comprehension."""
    reach = _Reach(folder)
    for step in reach.steps(attrgetter(exercise)(work)):
        if step.operation == "FOR_ITER" or _WHILE.match(linecache.getline(step.file, step.line)):
            return reach.relative(step.file), step.line
    return None


def find_forbidden(
    work: Any, exercise: str, names: list[str], folder: str = ""
) -> tuple[str, int, str] | None:
    """The file and line at which one of `names` is used, under whatever alias, and which it is."""
    solution = attrgetter(exercise)(work)
    targets = {name: _loaded(name) for name in names}
    itself = Instruction(
        "", None, solution, "", 0
    )  # It may be a library's function under the exercise's name.
    reach = _Reach(folder)
    for step in (itself, *reach.steps(solution)):
        for name, target in targets.items():
            if _is_use(step, name, target):
                return reach.relative(step.file), step.line, name
    return None


def find_change(
    work: Any, exercise: str, arguments: list[Any], keywords: dict[str, Any], **_: str
) -> tuple[str] | None:
    """The name of an argument that a call changes, or its place from 1."""
    given = {**{str(place): value for place, value in enumerate(arguments, 1)}, **keywords}
    before = {name: encode(to_plain(value)) for name, value in given.items()}
    with suppress(Exception):  # The exercise's own cases report that.
        getattr(work, exercise)(*arguments, **keywords)
    return next(((name,) for name, value in given.items() if encode(to_plain(value)) != before[name]), None)


def find_named(work: Any, entries: list[str], names: list[str]) -> list[str]:
    """Those of `names` that are among `entries` or that their code uses, even if the work lacks them."""
    found, values = set(entries), {name: getattr(work, name, None) for name in names}
    for entry in entries:
        for step in _Reach("").steps(values[entry]):
            is_read = step.operation in (
                "LOAD_GLOBAL",
                "LOAD_NAME",
                "LOAD_ATTR",
                "LOAD_METHOD",
                "IMPORT_FROM",
            )
            found.update(
                name
                for name, value in values.items()
                if (step.value is value if callable(value) else is_read and step.name == name)
            )
    return sorted(found)


def _loaded(name: str) -> Any:
    """What a name such as `sorted` or `numpy.sum` stands for. A library that is not loaded has not been used."""
    if name.partition(".")[0] in sys.modules:
        with suppress(ImportError, AttributeError):
            return pkgutil.resolve_name(name)
    return getattr(builtins, name, _UNKNOWN)


def _is_use(step: Instruction, name: str, target: Any) -> bool:
    if name.startswith("."):
        return step.operation in ("LOAD_ATTR", "LOAD_METHOD") and step.name == name[1:]
    if step.operation == "IMPORT_NAME" and f"{step.name}.".startswith(f"{name}."):
        return True
    if step.value is _UNKNOWN or step.value is target or not isinstance(target, ModuleType):
        return step.value is target is not _UNKNOWN
    value = step.value
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    if home is None and callable(value):  # A ufunc may not know its module.
        modules = (module for path, module in list(sys.modules.items()) if f"{path}.".startswith(f"{name}."))
        return any(vars(module).get(getattr(value, "__name__", "")) is value for module in modules)
    return f"{home}.".startswith(f"{name}.")


class _Reach:
    """The code of an exercise, and of every function and class of the student's own that it names."""

    def __init__(self, folder: str) -> None:
        """Own code lies in `folder`, which for a hand-in is the working folder."""
        self._folder = f"{folder or Path.cwd()}{os.sep}"
        self._seen: dict[int, Any] = {}

    def relative(self, file: str) -> str:
        return file.removeprefix(self._folder).replace(os.sep, "/")

    def steps(self, start: Any) -> Iterator[Instruction]:
        waiting = [start]
        while waiting:
            for function in self._functions(waiting.pop(0)):
                closure = inspect.getclosurevars(function).nonlocals
                for step in _steps(function.__code__, function.__globals__, dict(closure)):
                    waiting.append(step.value)
                    yield step

    def _functions(self, value: Any) -> Iterator[FunctionType]:
        if not callable(value) or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, type):
            for member in (member for kind in value.__mro__ for member in vars(kind).values()):
                yield from self._functions(
                    getattr(member, "fget", None) or getattr(member, "__func__", member)
                )
            return
        if isinstance(value, FunctionType):
            file = value.__code__.co_filename
            if file.startswith(self._folder) and "site-packages" not in file.removeprefix(self._folder):
                yield value
        # What a decorator, `functools.partial` or `np.vectorize` was given.
        for wrapped in ("__wrapped__", "func", "pyfunc"):
            yield from self._functions(getattr(value, wrapped, None))


def _steps(code: CodeType, names: dict[str, Any], local: dict[str, Any]) -> Iterator[Instruction]:
    """Follows names, attributes of modules, imports and assignments of those, in the order of the text."""
    value = constant = module = _UNKNOWN
    line = code.co_firstlineno
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        line = (instruction.positions and instruction.positions.lineno) or line
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = names.get(name, getattr(builtins, name, _UNKNOWN))
        elif operation.startswith(("LOAD_FAST", "LOAD_DEREF")):
            value = local.get(name[-1] if isinstance(name, tuple) else name, _UNKNOWN)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD"):
            value = vars(value).get(name, _UNKNOWN) if isinstance(value, ModuleType) else _UNKNOWN
        elif operation == "IMPORT_NAME":
            value = module = sys.modules.get(name if constant else name.partition(".")[0], _UNKNOWN)
        elif operation == "IMPORT_FROM":
            value = getattr(module, name, _UNKNOWN)
        elif operation.startswith(("STORE_FAST", "STORE_DEREF")):
            local[name[0] if isinstance(name, tuple) else name] = value
            value = local.get(name[-1], _UNKNOWN) if operation.endswith("LOAD_FAST") else _UNKNOWN
        elif operation != "EXTENDED_ARG":
            value, constant = _UNKNOWN, name
        yield Instruction(operation, name, value, code.co_filename, line)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            parameters = inner.co_varnames[: inner.co_argcount + inner.co_kwonlyargcount]
            yield from _steps(inner, names, {key: one for key, one in local.items() if key not in parameters})
