"""Runs a notebook's test among a student's names, in the sandbox's child or in the student's own kernel.

A test's comparisons with constants were taken out when it was built. In their place it calls `SEE` with the
student's side, and the judge compares.
"""

import ast
import contextlib
import io
import traceback
from collections import deque
from collections.abc import Callable, Set
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from grader.values.code import fresh
from grader.values.kinds import Plain
from grader.values.plain import to_plain
from grader.values.probes import PROBE_FILE

SEE, PRINTED, _KEEP = "_see_", "_printed_", "_keep_"
ROOM_FOR_A_VALUE = 1 << 18
_ROOM_TO_SHOW = 1000
_ARRAY, _SET, _SEQUENCE = "_array_", "_set_", "_sequence_"
_REMAKERS: dict[str, Callable[[Any], Any]] = {
    _ARRAY: partial(np.array, dtype=object),
    _SET: set,
    _SEQUENCE: deque,
}


def run_test(statements: str, names: dict[str, Any], shares_names: bool) -> dict[str, Plain]:
    """What the test saw, and the assertion of its own that failed. Any other exception passes through."""
    seen: list[list[Plain]] = []
    kept: dict[str, Any] = {}
    printed = io.StringIO()

    def see(*values: Any) -> None:
        seen.append(list(map(_sent, values)))

    def keep(code: str, value: Any) -> Any:
        kept[code] = value
        if _equals_anything(value):
            raise AssertionError
        return value

    scope = names if shares_names else dict(names)
    helpers = {SEE: see, PRINTED: printed.getvalue, _KEEP: keep}
    scope.update(helpers)
    try:
        with contextlib.redirect_stdout(printed) if PRINTED in statements else contextlib.nullcontext():
            exec(_compiled(statements), scope)
    except AssertionError as error:
        if _is_the_students(error):
            raise
        line = line_of_test(error)
        code = "".join(statements.splitlines()[line - 1 : line])
        sides = {side: to_plain(value, _ROOM_TO_SHOW) for side, value in kept.items() if side in code}
        return {"seen": seen, "failed": [line, str(error)[:1000], sides]}
    finally:
        for name in helpers:
            scope.pop(name, None)
    return {"seen": seen}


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


def _compiled(statements: str) -> CodeType:
    """Each `assert a == b` keeps its two sides, so that feedback can show them."""
    tree = ast.parse(statements)
    waiting: list[ast.AST] = [tree]
    for node in waiting:
        if isinstance(node, ast.Assert) and isinstance(test := node.test, ast.Compare):
            test.left, *test.comparators = map(_kept, [test.left, *test.comparators])
        elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr)):
            waiting += ast.iter_child_nodes(node)
    return compile(ast.fix_missing_locations(tree), PROBE_FILE, "exec", dont_inherit=True)


def _kept(side: ast.expr) -> ast.expr:
    if isinstance(side, ast.Constant):
        return side
    call = ast.Call(ast.Name(_KEEP, ast.Load()), [ast.Constant(ast.unparse(side)), side], [])
    return ast.copy_location(call, side)
