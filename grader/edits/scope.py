"""What the rules need to know of the function around a node."""

import ast
import builtins
from collections.abc import Collection
from typing import NamedTuple


class Crash(NamedTuple):
    """Where an exception was raised, or a function ended with no result."""

    line: int
    missing: str = ""
    """The attribute, if one was not there."""
    present: Collection[str] = ()
    """The attributes that were."""


def name(text: str) -> ast.Name:
    return ast.Name(text, ast.Load())


def call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(name(function), list(arguments), [])


def method(owner: ast.expr, attribute: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(owner, attribute, ast.Load()), list(arguments), [])


def number(value: float) -> ast.expr:
    """As the parser would give it, to which a minus sign is an operator."""
    return ast.UnaryOp(ast.USub(), ast.Constant(-value)) if value < 0 else ast.Constant(value)


def is_empty(sequence: ast.expr) -> ast.expr:
    return ast.Compare(call("len", sequence), [ast.Eq()], [number(0)])


def called_name(node: ast.Call) -> str:
    """`mean` for `mean(x)`, `np.mean(x)` and `x.mean()`."""
    return getattr(node.func, "attr", None) or getattr(node.func, "id", "")


class Scope:
    def __init__(
        self,
        function: ast.FunctionDef,
        outer: Collection[str] | None,
        peers: Collection[str],
        arrays: bool,
        crash: Crash | None,
    ) -> None:
        self.crash = crash
        self.function, self.outer, self.peers, self.arrays = function, outer, peers, arrays
        nodes = list(ast.walk(function))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        self.parameters = [one.arg for one in ast.walk(function.args) if isinstance(one, ast.arg)]
        self.first_bound = {node.arg: 0 for node in nodes if isinstance(node, ast.arg)}
        """Each variable, with the first line that binds it."""
        for node in sorted(names, key=lambda node: node.lineno):
            if isinstance(node.ctx, ast.Store):
                self.first_bound.setdefault(node.id, node.lineno)
        self.read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
        self.strings = list(
            dict.fromkeys(
                node.value
                for node in nodes
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 30
            )
        )
        self.attributes = sorted(
            {
                node.attr
                for node in nodes
                if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self"
            }
        )
        self._defined = {node.name for node in nodes if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
        self._defined |= {
            (node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)
        }
        self._defined |= {node.name for node in nodes if isinstance(node, ast.ExceptHandler) and node.name}
        self.unknown = sorted(filter(self.is_unknown, self.read))

    def variables(self, line: int) -> list[str]:
        """Those that are bound by this line, the latest first."""
        return [one for one, first in reversed(self.first_bound.items()) if first <= line and one != "self"]

    def is_unknown(self, text: str) -> bool:
        if self.outer is None or text in self.first_bound or text in self._defined:
            return False
        return text not in self.outer and not hasattr(builtins, text)
