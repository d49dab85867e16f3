"""Measures the work that code does in steps, which unlike seconds are the same on every machine."""

import ast
import math
from typing import Any

import numpy as np

from grader.edits.edit import altered

NUMBERS_PER_STEP = 8


class OutOfSteps(BaseException):
    """No `except Exception` in the counted code can hold it up."""


class Tally:
    """A statement or a round of a comprehension is a step, and so are a few entries of each value that is made."""

    def __init__(self) -> None:
        self.steps, self.limit = 0, math.inf
        self.reached: set[tuple[str, int]] = set()
        """The statements that have run, by file and line."""
        self.hooks = {
            "_step_": self._step,
            "_weigh_": self._weigh,
            "_power_": self._power,
            "_clear_": self._clear,
        }
        """The names that counted code needs."""

    def _step(self, place: tuple[str, int]) -> bool:
        self.reached.add(place)
        self.steps += 1
        if self.steps > self.limit:
            raise OutOfSteps
        return True

    def _weigh(self, value: Any) -> Any:
        kind = type(value)
        if kind is np.ndarray:
            self._spend(value.size)
        elif kind is int:
            self._spend(value.bit_length() // 64)
        elif kind in (list, tuple, str, set, dict, bytes):
            self._spend(len(value))
        return value

    def _power(self, base: Any, exponent: Any) -> Any:
        """One power of whole numbers can take hours, so it is paid for first."""
        if type(base) is int and type(exponent) is int and abs(base) > 1:
            self._spend(base.bit_length() * max(exponent, 0) // 64)
        return self._weigh(base**exponent)

    def _clear(self, value: Any) -> Any:
        """What `np.empty` happens to hold must not decide whether a mutant is caught."""
        if type(self._weigh(value)) is np.ndarray:
            value.fill(0)
        return value

    def _spend(self, numbers: int) -> None:
        self.steps += 1 + numbers // NUMBERS_PER_STEP
        if self.steps > self.limit:
            raise OutOfSteps


class Counted:
    """Gives trees of one file that report to a `Tally`. What they share is rewritten once."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._done: dict[ast.AST, ast.AST] = {}

    def __call__(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or isinstance(node, (ast.Name, ast.Constant, ast.pattern)):
            return node
        if node not in self._done:
            self._done[node] = self._rewritten(node) if node._fields else node
        return self._done[node]

    def _rewritten(self, node: ast.AST) -> ast.AST:
        fields = {
            field: self._list(held, node) if isinstance(held, list) else self(held)
            for field, held in ast.iter_fields(node)
        }
        new = altered(node, **fields)
        match new:
            case ast.BinOp(left, ast.Pow(), right):
                return _hook("_power_", new, left, right)
            case ast.Call(ast.Attribute(_, "empty" | "empty_like") | ast.Name("empty" | "empty_like")):
                return _hook("_clear_", new, new)
            case ast.Call() | ast.BinOp():
                return _hook("_weigh_", new, new)
            case ast.Lambda(_, body):
                return altered(new, body=_hook("_weigh_", body, body))
            case ast.comprehension(target, _, conditions):
                return altered(new, ifs=[self._step(target), *conditions])
        return new

    def _list(self, nodes: list[Any], parent: ast.AST) -> list[Any]:
        if not nodes or not isinstance(nodes[0], ast.stmt) or isinstance(parent, ast.ClassDef):
            return list(map(self, nodes))
        block: list[ast.stmt] = []
        for node in nodes:
            block += [ast.copy_location(ast.Expr(self._step(node)), node), self(node)]
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                grown = _hook("_weigh_", node, altered(node.target, ctx=ast.Load()))
                block.append(ast.copy_location(ast.Expr(grown), node))
        return block

    def _step(self, node: ast.stmt | ast.expr) -> ast.expr:
        place: Any = (self._file, node.lineno)
        return _hook("_step_", node, ast.copy_location(ast.Constant(place), node))


def _hook(name: str, at: ast.AST, *arguments: ast.expr) -> ast.expr:
    function = ast.copy_location(ast.Name(name, ast.Load()), at)
    return ast.copy_location(ast.Call(function, list(arguments), []), at)
