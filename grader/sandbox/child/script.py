"""Imports a student's modules one statement at a time, so that a fault costs only that statement."""

import __future__

import ast
import importlib.machinery
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

from grader.intake.scan import imports_notebooks, is_cells, is_stub
from grader.sandbox.child import home_paths, jupyter
from grader.sandbox.child.endless.loops import Loops
from grader.sandbox.child.jupyter import Names
from grader.sandbox.child.setbacks import Fault, Kind, Setbacks
from grader.sandbox.child.statements import (
    Cell,
    Statement,
    Unparsed,
    cells,
    essential,
    needed_from_guard,
    steps,
)
from grader.sandbox.child.usage import STAR, bound_by
from grader.values import printable

# An annotation that names a missing import must not cost the function.
FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class Undefined(Exception):
    """Raised by the stand-in for a function whose definition failed."""

    def __init__(self, name: str, fault: Fault) -> None:
        self.name, self.fault = name, fault


class Script:
    def __init__(
        self,
        exercises: Collection[str],
        skipped: Collection[tuple[str, int, int]],
        lean: bool,
        announce: Callable[[str, int, int, bool], None],
        variables: Collection[str] = (),
    ) -> None:
        """`announce` hears of each statement that could hang, so that the judge can have it skipped."""
        self.folder = f"{Path.cwd()}{os.sep}"
        self.exercises, self.skipped, self.lean, self.announce = exercises, skipped, lean, announce
        self._variables = variables
        self.setbacks, self.loops = Setbacks(), Loops()
        self.stubs: list[Any] = []
        self.error: type[BaseException] | None = None
        """What the last statement that failed has raised."""
        self._stand_ins: list[Any] = []
        self._name = ""
        self._running: list[str] = []

    def load(self, entry: str, name: str) -> ModuleType:
        """A notebook runs as `__main__`. A module is imported, with what its exercises need of its main guard."""
        file = self.folder + entry
        source = source_of(file)
        module = sys.modules[name] = ModuleType("__main__" if is_cells(source) else name)
        sys.modules[module.__name__], module.__file__ = module, file
        self.prepare(source, name)
        self.run_file(file, vars(module))
        self.announce = lambda *_: None
        return module

    def prepare(self, source: str, name: str) -> None:
        """Sets up imports and magics for a hand-in whose module or notebook has this source."""
        self._name = name
        has_importer = imports_notebooks(source)
        if has_importer:
            jupyter.supply_notebook_importers(self.folder)
        self._import_siblings_alike([".py", ".ipynb"] if has_importer else [".py"])
        jupyter.Shell(self.folder, self.run_file, self._leave_out).install()

    def _import_siblings_alike(self, suffixes: list[str]) -> None:
        script = self

        class Loader(importlib.machinery.SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                script.run_file(self.path, vars(module))

        def finder(path: str) -> importlib.machinery.FileFinder:
            if not f"{path}{os.sep}".startswith(self.folder):
                raise ImportError
            return importlib.machinery.FileFinder(path, (Loader, suffixes))

        sys.path_hooks.insert(0, finder)
        sys.path.insert(0, self.folder)

    def _parse(self, source: str, file: str) -> list[Cell]:
        parsed = cells(source, file)
        if home_paths.may_have_any(source, self.folder):
            statements = (one for cell in parsed for one in cell.statements if not isinstance(one, Unparsed))
            home_paths.redirect(statements, self.folder)
        return parsed

    def run_file(self, file: str, names: Names) -> None:
        if file in self._running:  # It runs or imports itself.
            return
        self._running.append(file)
        is_main = names.get("__name__") == "__main__"
        statements = [
            step
            for cell in self._parse(source_of(file), file)
            for step in steps(cell.statements, file, self._name, is_main)
        ]
        work: Names = {}
        self._run_all(self._lean(statements, file) if self.lean else statements, file, names, work)
        if not is_main:
            present = {name for name, value in names.items() if not _is_among(value, [..., *self.stubs])}
            guarded = needed_from_guard(statements, self.exercises, present)
            self._run_all(steps(guarded, file, self._name, is_main), file, names, work)
        # Script code such as `covariance = covariance(z)` must not cost the function, unless the value is the answer.
        lost = [name for name in work if not callable(names.get(name)) and name not in self._variables]
        names.update({name: work[name] for name in lost})
        self._running.pop()

    def _lean(self, statements: list[Statement], file: str) -> list[Statement]:
        """Once top-level code has used up its allowance. What was stopped stays, to be skipped and named."""
        needed = essential(statements, self.exercises)
        stopped = {line for path, line, _ in self.skipped if path == self._relative(file)}
        kept = [one for one in statements if one in needed or one.lineno in stopped]
        self.setbacks.dropped += len(statements) - len(kept)
        return kept

    def _run_all(self, statements: Iterable[Statement], file: str, names: Names, work: Names) -> None:
        """`work` follows the latest function or class of each name that the student has defined."""
        for statement in statements:
            if isinstance(statement, Unparsed):
                fault = (*self.describe(statement.error)[:4], statement.function or "")
                if statement.function:
                    self._undefined(fault, names, work)
                else:
                    self.setbacks.add("failed", fault, statement.names - names.keys())
            elif (name := _placeholder(statement)) in self.exercises and names.get(name, ...) is not ...:
                self.setbacks.add("passed_over", ("", "", self._relative(file), statement.lineno, name))
            elif self._run(statement, file, names, work):
                self._keep_work(statement, file, names, work)

    def _run(self, statement: ast.stmt, file: str, names: Names, work: Names) -> bool:
        place = (self._relative(file), statement.lineno, statement.col_offset)
        if place in self.skipped:
            self.setbacks.add("stopped", ("", "", *place[:2], ""), bound_by(statement))
            return False
        if _may_hang(statement):
            self.announce(*place, isinstance(statement, (ast.Import, ast.ImportFrom)))
        try:
            self._execute(statement if names.get("__package__") else _absolute(statement), file, names)
        except MemoryError:
            raise
        except BaseException as error:
            self.error = type(error)
            function = statement.name if isinstance(statement, ast.FunctionDef) else ""
            kind, text, *own_place, _ = self.describe(error)
            fault = (kind, text, *(own_place if isinstance(error, SyntaxError) else place[:2]), function)
            missed = error.name if isinstance(error, (NameError, Undefined)) else None
            if function:
                if missed:  # Such as a decorator whose import failed.
                    self.setbacks.needed_by(function, [missed])
                self._undefined(fault, names, work)  # type: ignore[arg-type]
            else:
                why: Kind = "told_elsewhere" if isinstance(error, NotImplementedError) else "failed"
                self.setbacks.failed(statement, fault, why, missed)  # type: ignore[arg-type]
            return False
        self.setbacks.succeeded(statement)
        return True

    def _execute(self, statement: ast.stmt, file: str, names: Names) -> None:
        code = compile(ast.Module([statement], []), file, "exec", FLAGS, dont_inherit=True)
        self.loops.add(code, statement)
        result = eval(code, names)
        if code.co_flags & inspect.CO_COROUTINE:  # A cell may say `await`.
            import asyncio

            asyncio.run(result)

    def _keep_work(self, statement: ast.stmt, file: str, names: Names, work: Names) -> None:
        """An untouched stub never replaces work, whether it stands below it or comes in by an import."""
        touched = set(self.exercises)
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            touched = {statement.name}
            if not isinstance(statement.body[-1], ast.Return) and is_stub(ast.unparse(statement)):
                if isinstance(statement, ast.FunctionDef) or statement.name in work:
                    self.stubs.append(names.get(statement.name))
            else:
                work[statement.name] = names.get(statement.name)
        for name in touched:
            value = names.get(name)
            if value is work.get(name) or not callable(value):
                continue
            if not _is_among(value, self.stubs):
                # What `from numpy import *` brings is nobody's work.
                if self._is_own(value) or (STAR not in bound_by(statement) and name in bound_by(statement)):
                    work[name] = value
            elif name in work and not _is_among(work[name], self.stubs):
                names[name] = work[name]
                self.setbacks.add("passed_over", ("", "", self._relative(file), statement.lineno, name))
            else:
                work[name] = value

    def _undefined(self, fault: Fault, names: Names, work: Names) -> None:
        """As in Jupyter, a definition that fails leaves an earlier one standing."""
        function = fault[4]
        if function in work and not _is_among(work[function], self.stubs + self._stand_ins):
            self.setbacks.add("failed", fault)
            return
        self.setbacks.add("told_elsewhere" if function in self.exercises else "failed", fault, [function])

        def stand_in(*_: object, **__: object) -> None:
            raise Undefined(function, fault)

        names[function] = work[function] = stand_in
        self._stand_ins.append(stand_in)

    def _leave_out(self, command: str, caller: FrameType) -> None:
        file = self._relative(caller.f_code.co_filename)
        self.setbacks.add("left_out", ("", printable(command, 100), file, caller.f_lineno, ""))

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

    def _is_own(self, value: object) -> bool:
        return isinstance(value, FunctionType) and value.__code__.co_filename.startswith(self.folder)

    def own_functions(self, module: ModuleType) -> list[str]:
        return [name for name, value in vars(module).items() if self._is_own(value)]


def source_of(file: str) -> str:
    return importlib.util.decode_source(Path(file).read_bytes())


def _placeholder(statement: ast.stmt) -> str:
    """The name in a starter's `name = ...`, or else the empty string."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is ...:
            return name
    return ""


def _is_among(value: object, others: list[Any]) -> bool:
    """By identity, since a student's object may equal everything."""
    return any(value is other for other in others)


def _absolute(statement: ast.stmt) -> ast.stmt:
    """A module is graded outside its package, where `from .helpers import gram` means the file beside it."""
    if not isinstance(statement, ast.ImportFrom) or not statement.level:
        return statement
    plain = (
        ast.ImportFrom(statement.module, statement.names, 0)
        if statement.module
        else ast.Import(statement.names)
    )
    return ast.copy_location(plain, statement)


def _may_hang(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        return bool(statement.decorator_list or statement.args.defaults or statement.args.kw_defaults)
    return not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
