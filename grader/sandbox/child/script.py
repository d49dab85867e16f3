"""Imports a student's modules one statement at a time, so that a fault costs only that statement."""

import __future__

import ast
import importlib.machinery
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.intake.scan import is_stub
from grader.sandbox import limits
from grader.sandbox.child.statements import Unparsed, definitions_only, split
from grader.values import printable

Fault = tuple[str, str, str, int, str]
"""An exception's type and text, and the student's own file, line and function."""

# An annotation that names a missing import must not cost the function.
FLAGS = __future__.annotations.compiler_flag


class Undefined(Exception):
    """Raised by the stand-in for a function whose definition failed."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Script:
    def __init__(
        self,
        skipped: Collection[tuple[str, int, int]],
        lean: bool,
        announce: Callable[[str, int, int, bool], None],
    ) -> None:
        """`announce` hears of each statement that could hang, so that the judge can have it skipped."""
        self.folder = f"{Path.cwd()}{os.sep}"
        self.skipped, self.lean, self.announce = skipped, lean, announce
        self.faults: list[Fault] = []
        self.stubs: list[Any] = []

    def load(self, entry: str, name: str) -> ModuleType:
        self._import_siblings_alike()
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = self.folder + entry
        self.execute(module)
        self.announce = lambda *_: None
        return module

    def _import_siblings_alike(self) -> None:
        script = self

        class Loader(importlib.machinery.SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                script.execute(module)

        def finder(path: str) -> importlib.machinery.FileFinder:
            if not f"{path}{os.sep}".startswith(self.folder):
                raise ImportError
            return importlib.machinery.FileFinder(path, (Loader, [".py"]))

        sys.path_hooks.insert(0, finder)
        sys.path.insert(0, self.folder)

    def execute(self, module: ModuleType) -> None:
        file, names = str(module.__file__), vars(module)
        lines = importlib.util.decode_source(Path(file).read_bytes()).split("\n")
        statements = split("\n".join(lines), file)
        functions = {}
        for statement in _one_import_each(definitions_only(statements) if self.lean else statements):
            if isinstance(statement, Unparsed):
                self._note(statement.error, statement.function, names)
                continue
            name = statement.name if isinstance(statement, ast.FunctionDef) else None
            place = (self._relative(file), statement.lineno, statement.col_offset)
            if place in self.skipped:
                continue
            if _may_hang(statement):
                self.announce(*place, isinstance(statement, (ast.Import, ast.ImportFrom)))
            try:
                exec(compile(ast.Module([statement], []), file, "exec", FLAGS, dont_inherit=True), names)
            except MemoryError:
                raise
            except BaseException as error:
                self._note(error, name, names, statement.lineno)
            else:
                if isinstance(statement, ast.FunctionDef):
                    functions[statement.name] = names.get(statement.name)
                    if is_stub("\n".join(lines[statement.lineno - 1 : statement.end_lineno])):
                        self.stubs.append(functions[statement.name])
        # Script code such as `covariance = covariance(z)` must not cost the function.
        names.update(
            {name: function for name, function in functions.items() if not callable(names.get(name))}
        )

    def _note(self, error: BaseException, function: str | None, names: dict[str, Any], line: int = 0) -> None:
        kind, text, file, own_line, _ = self.describe(error)
        if line and not isinstance(error, SyntaxError):
            file, own_line = self._relative(str(names.get("__file__"))), line
        fault = (kind, text, file, own_line, function or "")
        if len(self.faults) < limits.NOTES:
            self.faults.append(fault)

        def stand_in(*_: object, **__: object) -> None:
            raise Undefined(fault)

        if function:
            names[function] = stand_in

    def describe(self, error: BaseException) -> Fault:
        if isinstance(error, Undefined):
            return error.fault
        file, line, function = "", 0, ""
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename.startswith(self.folder):
                file, line, function = frame.f_code.co_filename, number, frame.f_code.co_qualname
        try:
            text = str(error)
        except BaseException:
            text = ""
        if isinstance(error, SyntaxError) and str(error.filename).startswith(self.folder):
            file, line, text = str(error.filename), error.lineno or 0, str(error.msg)
        text = printable(text[:1000].replace(self.folder, ""))
        return printable(type(error).__name__), text, self._relative(file), line or 0, function.split(".")[0]

    def _relative(self, file: str) -> str:
        return file.removeprefix(self.folder).replace(os.sep, "/")

    def own_functions(self, module: ModuleType) -> list[str]:
        return [
            name
            for name, value in vars(module).items()
            if isinstance(value, FunctionType) and value.__code__.co_filename.startswith(self.folder)
        ]


def _one_import_each(statements: list[ast.stmt | Unparsed]) -> Iterator[ast.stmt | Unparsed]:
    """`import absent, numpy` still brings NumPy."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), alias) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                yield ast.copy_location(ast.ImportFrom(statement.module, [alias], statement.level), statement)
        else:
            yield statement


def _may_hang(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        return bool(statement.decorator_list or statement.args.defaults or statement.args.kw_defaults)
    return not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
