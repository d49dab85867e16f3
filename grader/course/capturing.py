"""Turns what a course hands over (arguments, probes, checks) into data that works without the course's files.

A function is kept as its source, with the values of the names that it reads. Whatever is kept reaches students,
so anything that leads to a reference solution is refused.
"""

import ast
import copy
import dis
import functools
import inspect
import math
import sys
import textwrap
from collections import Counter, OrderedDict, deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.course.sources import is_own
from grader.course.syntax import definitions_of, file_text
from grader.values import Code, Column, Imported, Labelled, Made, Plain, first_opaque, to_plain
from grader.values.code import code_within
from grader.values.kinds import record_fields
from grader.values.libraries import from_library

AUTHORING_API = "grader.course"

FunctionNode = ast.FunctionDef | ast.Lambda


class CannotStore(Exception):
    """The text completes a sentence that names the exercise."""


class Capturer:
    def __init__(self, libraries: Collection[str], solutions: Iterable[Any]) -> None:
        """`libraries` will be there wherever the result is used. `solutions` must not be."""
        self._importable = {"numpy", *libraries, *sys.stdlib_module_names}
        self._solutions = {id(solution): solution for solution in solutions}
        self._packages = {str(one.__module__).partition(".")[0] for one in self._solutions.values()}
        self._under_way: list[Any] = []

    def value(self, value: Any, called: str = "") -> Plain:
        """What `fresh` turns back into `value`. `called` is its name where it was found."""
        kind = type(value)
        if kind in (list, tuple, set, frozenset):
            return kind(map(self.value, value))
        if kind is dict:
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
            return to_plain(value)
        if made := self._made(value):
            return made
        if isinstance(value, (list, tuple)):
            return self.value(list(value) if isinstance(value, list) else tuple(value))
        if callable(value) or isinstance(value, ModuleType):
            return self.imported(value, called) or self.code(value)
        plain = to_plain(value)
        if opaque := first_opaque(plain):
            if imported := self.imported(value, called):
                return imported
            raise CannotStore(
                f"a value of the type {opaque.description} cannot be stored. Make it in a probe, from plain values"
            )
        return self._table(from_library(value, math.inf), plain) if type(plain) is Labelled else plain

    def _table(self, given: Labelled | None, plain: Labelled) -> Labelled:
        """`plain` has a text or a float for an entry such as an interval or a fraction, which `given` has as it is."""

        def restored(own: Any, converted: Any) -> Any:
            if isinstance(own, Column):
                entries, categories = restored(
                    [own.entries, own.categories], [converted.entries, converted.categories]
                )
                return replace(converted, entries=entries, categories=categories)
            if type(own) is list:
                return list(map(restored, own, converted))
            is_lost = type(converted) in (str, float) and type(own) is not type(converted)
            return (self._made(own) if is_lost else None) or converted

        return Labelled(*restored(record_fields(given), record_fields(plain))) if given else plain

    def _made(self, value: Any) -> Made | None:
        kind = type(value)
        maker, keywords = Imported(kind.__module__, kind.__name__), {}
        is_of_pandas = kind.__module__.startswith("pandas")
        arguments: list[Any]
        if isinstance(value, np.ndarray):
            if value.dtype.kind == "V":
                raise CannotStore(
                    "a structured array cannot be stored. Give a DataFrame, or make it in a probe"
                )
            entries = value.astype(np.int64) if value.dtype.kind in "mM" else value
            maker, arguments = Imported("numpy", "array"), [entries.tolist(), str(value.dtype)]
        elif kind in (np.float32, np.float16, np.complex64):
            arguments = [value.item()]
        elif kind in (range, slice):
            arguments = [value.start, value.stop, value.step]
        elif kind in (Fraction, Decimal):
            arguments = [str(value)]
        elif kind in (Counter, OrderedDict):
            arguments = [dict(value)]
        elif kind is deque:
            arguments = [list(value), value.maxlen]
        elif kind is bytearray:
            arguments = [bytes(value)]
        elif kind is functools.partial:
            arguments, keywords = [value.func, *value.args], value.keywords
        elif is_of_pandas and kind.__name__.endswith("Index"):
            maker, arguments = Imported("pandas", "Index"), [list(value)]
        elif is_of_pandas and kind.__name__ == "Interval":
            maker, arguments = Imported("pandas", "Interval"), [value.left, value.right, value.closed]
        elif is_of_pandas and kind.__name__ == "Period":
            maker, arguments = Imported("pandas", "Period"), [value.start_time, value.freqstr]
        else:
            return None
        return Made(maker, self.value(arguments), self.value(keywords))

    def imported(self, value: Any, called: str = "") -> Imported | None:
        """Where a library offers `value`, by its shortest public name. None if it is the course's own."""
        if isinstance(value, ModuleType):
            self._require_library(value.__name__)
            return Imported(value.__name__)
        if isinstance(value, FunctionType | type) and self._is_the_courses(value):
            return None
        names = [
            name for name in (getattr(value, "__name__", None), called) if isinstance(name, str) and name
        ]
        api = sys.modules[AUTHORING_API]
        if own := next((name for name in names if name in api.__all__ and getattr(api, name) is value), None):
            return Imported(AUTHORING_API, own)
        found = [
            Imported(path, name)
            for path, module in list(sys.modules.items())
            if path.partition(".")[0] in self._importable and "._" not in f".{path}"
            for name in names
            if getattr(module, "__dict__", {}).get(name) is value
        ]
        home = str(getattr(value, "__module__", "")).partition(".")[0]
        if not found and isinstance(value, FunctionType | type) and home not in self._importable:
            self._require_library(home)
        # Many modules import a name from the one that it belongs to.
        return min(
            found,
            key=lambda one: (one.module.partition(".")[0] != home, len(one.module), one.module),
            default=None,
        )

    def _is_the_courses(self, value: FunctionType | type) -> bool:
        package = str(value.__module__).partition(".")[0]
        file = getattr(sys.modules.get(value.__module__), "__file__", None)
        if file is None:
            return package not in self._importable
        return is_own(Path(file).resolve()) or (package in self._packages and package not in self._importable)

    def _require_library(self, module: str) -> None:
        if module.partition(".")[0] not in self._importable and module != AUTHORING_API:
            raise CannotStore(
                f"its code uses the module {module}, which a kit would not have. If that is a library, add it to "
                "the course's `libraries`. If it is your own, import the functions that you need from it by name"
            )

    def code(self, function: Any) -> Code:
        """A function or a class of the course, by its source."""
        name = getattr(function, "__name__", type(function).__name__)
        if id(function) in self._solutions:
            raise CannotStore(
                f"a probe, checker or argument uses the solution {name}, which students would then get. "
                f"In a probe, write work.{name}; in a checker, add a parameter `expected`"
            )
        if not isinstance(function, FunctionType | type):
            raise CannotStore(
                f"{name} cannot be stored, as it is no plain function. Wrap its use in a def or a lambda"
            )
        if any(function is other for other in self._under_way):
            raise CannotStore(
                f"{name} and {self._under_way[-1].__name__} call each other. Define one inside the other"
            )
        self._under_way.append(function)
        try:
            return self._code(function)
        finally:
            self._under_way.pop()

    def _code(self, function: FunctionType | type) -> Code:
        if isinstance(function, type):
            source, name = _class_source(function), function.__name__
            scope = vars(sys.modules[function.__module__])
            for method in vars(function).values():
                scope = {**scope, **_closure(method)} if isinstance(method, FunctionType) else scope
        else:
            source, name, defaults = _function_source(function)
            scope = {**function.__globals__, **_closure(function), **defaults}
        reads, modules = _needs(source)
        for module in modules:
            self._require_library(module)
        used = [one for one in reads if one in scope and one != name and not one.startswith("__")]
        return Code(source, name, {one: self.value(scope[one], one) for one in used})


def _closure(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


@functools.lru_cache(maxsize=256)
def _needs(source: str) -> tuple[list[str], set[str]]:
    """The global names that the source reads, and the modules that it imports."""
    code = compile(source, "<course>", "exec", dont_inherit=True)
    steps = [step for one in (code, *code_within(code)) for step in dis.get_instructions(one)]
    reads = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return sorted(reads), {step.argval for step in steps if step.opname == "IMPORT_NAME"}


def _class_source(kind: type) -> str:
    try:
        return _without_annotations(ast.parse(textwrap.dedent(inspect.getsource(kind))))
    except (OSError, TypeError):
        raise CannotStore(f"the source of {kind.__name__} cannot be found") from None


def _function_source(function: FunctionType) -> tuple[str, str, dict[str, Any]]:
    """Also its name, which a lambda lacks, and its defaults that are not constants, by parameter."""
    node = copy.deepcopy(_definition_of(function))
    signature, defaults = node.args, {}
    values = inspect.signature(function, follow_wrapped=False).parameters

    def by_name(parameter: ast.arg, default: Any) -> Any:
        if default is None or isinstance(default, ast.Constant):
            return default
        defaults[parameter.arg] = values[parameter.arg].default
        return ast.Name(parameter.arg, ast.Load())

    positional = [*signature.posonlyargs, *signature.args]
    signature.defaults = list(
        map(by_name, positional[len(positional) - len(signature.defaults) :], signature.defaults)
    )
    signature.kw_defaults = list(map(by_name, signature.kwonlyargs, signature.kw_defaults))
    if isinstance(node, ast.FunctionDef):
        node.decorator_list = []
    return _without_annotations(node), getattr(node, "name", ""), defaults


def _without_annotations(tree: ast.AST) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(tree)


def _definition_of(function: FunctionType) -> FunctionNode:
    code = function.__code__
    found = [node for node in definitions_of(code, file_text(function)) if isinstance(node, FunctionNode)]
    if not found:
        raise CannotStore(
            f"the source of {code.co_name} cannot be found. Write it in one of the course's files"
        )
    spans = [((line, start), (last, end)) for line, last, start, end in code.co_positions() if line and end]

    def fit(node: FunctionNode) -> tuple[int, int, int]:
        """Of several lambdas on a line, it is the innermost whose body holds its instructions."""
        body = node.body if isinstance(node, ast.Lambda) else node
        first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(first <= start and end <= last for start, end in spans), *first

    return max(found, key=fit)
