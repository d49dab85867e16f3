"""Runs a notebook's test among a student's names, in the sandbox's child or in the student's own kernel.

A test's comparisons with constants were taken out when it was built. In their place it calls `SEE` with the
student's side, and the judge compares.
"""

import ast
import builtins
import contextlib
import io
import re
import traceback
from collections import deque
from collections.abc import Callable, Set
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.values.code import fresh
from grader.values.kinds import Plain
from grader.values.plain import to_plain
from grader.values.probes import PROBE_FILE

SEE, PRINTED, _BEGIN, _KEEP = "_see_", "_printed_", "_begin_", "_keep_"
ROOM_FOR_A_VALUE = 1 << 18
_ROOM_TO_SHOW, _MOST_SHOWN = 500, 4
_NAMES_A_CHECK = re.compile(r"assert|check|test|^(?:eq|ok)_$", re.IGNORECASE)
_ARRAY, _SET, _SEQUENCE = "_array_", "_set_", "_sequence_"
_REMAKERS: dict[str, Callable[[Any], Any]] = {
    _ARRAY: partial(np.array, dtype=object),
    _SET: set,
    _SEQUENCE: deque,
}


def run_test(statements: str, names: dict[str, Any], shares_names: bool) -> dict[str, Plain]:
    """What the test saw, and the assertion of its own that failed. Any other exception passes through."""
    seen: list[list[Plain]] = []
    check = _LastCheck()
    printed = io.StringIO()

    def see(*values: Any) -> None:
        seen.append(list(map(_sent, values)))

    scope = names if shares_names else dict(names)
    helpers = {SEE: see, PRINTED: printed.getvalue, _BEGIN: check.begin, _KEEP: check.keep}
    scope.update(helpers)
    try:
        with contextlib.redirect_stdout(printed) if PRINTED in statements else contextlib.nullcontext():
            exec(_compiled(statements, scope, shares_names), scope)
    except AssertionError as error:
        if _is_the_students(error):
            raise
        return {"seen": seen, "failed": [line_of_test(error), str(error)[:1000], check.values_for(error)]}
    finally:
        for name in helpers:
            scope.pop(name, None)
    return {"seen": seen}


class _LastCheck:
    """The values that the parts of the latest check have had, so that feedback can show them."""

    def __init__(self) -> None:
        self._lines = range(0)
        self._values: dict[str, Any] = {}

    def begin(self, first_line: int, last_line: int) -> None:
        self._lines, self._values = range(first_line, last_line + 1), {}

    def keep(self, code: str, value: Any, is_compared: bool) -> Any:
        self._values[code] = value
        if is_compared and _equals_anything(value):
            raise AssertionError
        return value

    def values_for(self, error: AssertionError) -> dict[str, Plain]:
        """Empty unless it is this check that has failed."""
        frames = traceback.walk_tb(error.__traceback__)
        if not any(frame.f_code.co_filename == PROBE_FILE and line in self._lines for frame, line in frames):
            return {}
        shown = [code for code, value in self._values.items() if not isinstance(value, (type, FunctionType))]
        return {code: to_plain(self._values[code], _ROOM_TO_SHOW) for code in shown[-_MOST_SHOWN:]}


def _sent(value: Any) -> Plain:
    """Much that is no list is one as plain data, but compares otherwise. That is sent as a dict of its kind."""
    plain = to_plain(value, ROOM_FOR_A_VALUE)
    if type(plain) is not list or isinstance(value, list):
        return plain
    return {_ARRAY if hasattr(value, "dtype") else _SET if isinstance(value, Set) else _SEQUENCE: plain}


def unwrapped(sent: Plain) -> Plain:
    """A seen value as it is shown."""
    is_wrapped = type(sent) is dict and len(sent) == 1 and not sent.keys().isdisjoint(_REMAKERS)
    return next(iter(sent.values())) if is_wrapped else sent


def comparable(sent: Plain) -> Any:
    """An object that compares as the one that was seen."""
    plain = unwrapped(sent)
    return fresh(plain) if plain is sent else _REMAKERS[next(iter(sent))](fresh(plain))


def line_of_test(error: BaseException) -> int:
    """The line of the test that was running, or 0. A function that it calls may be from another test."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_code.co_filename == PROBE_FILE), 0)


def _is_the_students(error: AssertionError) -> bool:
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(
        frame.f_globals.get("__name__") == "__main__" and frame.f_code.co_filename != PROBE_FILE
        for frame in frames
    )


def _equals_anything(value: Any) -> bool:
    if type(value).__module__.partition(".")[0] in ("builtins", "numpy", "pandas"):
        return False
    try:
        return (value == object()) is True
    except Exception:
        return False


def _compiled(statements: str, scope: dict[str, Any], shares_names: bool) -> CodeType:
    """With each check keeping the values of its parts."""
    tree = _KeepingValues(scope, in_functions=not shares_names).visit(ast.parse(statements))
    return compile(ast.fix_missing_locations(tree), PROBE_FILE, "exec", dont_inherit=True)


class _KeepingValues(ast.NodeTransformer):
    """A check is an `assert`, an `if` that raises, or a call such as `assert_equal(a, b)`."""

    def __init__(self, scope: dict[str, Any], in_functions: bool) -> None:
        """A function that stays among the student's names may be called when no test runs, and so keeps nothing."""
        self._scope, self._in_functions = scope, in_functions

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Assert(ast.Name() | ast.Attribute() | ast.Subscript() as test):
                node.test = self._kept(test)
            case ast.Assert(test) | ast.If(test, [ast.Raise()], []):
                self._keep_parts(
                    test, is_compared=isinstance(node, ast.Assert) and isinstance(test, ast.Compare)
                )
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name)) as call) if _NAMES_A_CHECK.search(
                name
            ):
                self._keep_parts(call)
            case ast.FunctionDef() if self._in_functions:
                return self.generic_visit(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.expr():
                return node
            case _:
                return self.generic_visit(node)
        begin = _call(_BEGIN, ast.Constant(node.lineno), ast.Constant(node.end_lineno))
        return [ast.copy_location(ast.Expr(begin), node), node]

    def _keep_parts(self, node: ast.expr, is_compared: bool = False) -> None:
        match node:
            case ast.Compare(left, _, rights):
                node.left, *node.comparators = (self._kept(side, is_compared) for side in (left, *rights))
            case ast.BoolOp(_, parts):
                node.values = list(map(self._kept, parts))
            case ast.BinOp(left, _, right):
                node.left, node.right = self._kept(left), self._kept(right)
            case ast.UnaryOp(_, operand):
                node.operand = self._kept(operand)
            case ast.GeneratorExp(item) | ast.ListComp(item):
                node.elt = self._kept(item)
            case ast.Call(function, arguments):
                node.args = list(map(self._kept, arguments))
                if isinstance(function, ast.Attribute):  # As in `(a == b).all()`.
                    self._keep_parts(function.value)

    def _kept(self, node: ast.expr, is_compared: bool = False) -> ast.expr:
        is_value = is_compared or isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call))
        is_own = not isinstance(node, ast.Constant) if is_compared else self._reads_a_variable(node)
        code = ast.unparse(node) if is_value and is_own else ""
        self._keep_parts(node)
        if not code:
            return node
        return ast.copy_location(_call(_KEEP, ast.Constant(code), node, ast.Constant(is_compared)), node)

    def _reads_a_variable(self, node: ast.expr) -> bool:
        """`np.ones(3)` reads none, and tells the student nothing."""
        names = {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}
        return any(
            not isinstance(self._scope[name], ModuleType)
            if name in self._scope
            else not hasattr(builtins, name)
            for name in names
        )


def _call(helper: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(helper, ast.Load()), list(arguments), [])
