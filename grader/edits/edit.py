"""What an edit is, and how it is applied."""

import ast
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

Slip = Literal[
    "argument",
    "axis",
    "bound",
    "brackets",
    "comparison",
    "condition",
    "constant",
    "copy",
    "ddof",
    "empty-case",
    "extra-statement",
    "function",
    "indentation",
    "index",
    "keepdims",
    "loop",
    "missing-return",
    "missing-step",
    "name",
    "operator",
    "order",
    "product",
    "result-of-call",
    "returned",
    "statement-order",
    "term",
    "transpose",
    "type",
    "unused-value",
    "variable",
]
"""The kind of slip that an edit mends."""

SURE, LIKELY, COMMON, POSSIBLE, RARE, FAR_FETCHED = range(-1, 5)
"""Ranks. A `SURE` edit mends what is wrong wherever it stands, such as `items = items.append(x)`."""

Path = tuple[tuple[str, int | None], ...]
"""From a function down to one of its nodes: each field, with the index if the field is a list."""

Node = TypeVar("Node", bound=ast.AST)
_LOCATION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


class Replacement(NamedTuple):
    """What a rule offers in place of a node."""

    slip: Slip
    rank: int
    new: ast.AST | Sequence[ast.stmt]
    subject: str = ""
    line: int | None = None
    """If it is not the node's own."""
    span: int = 1
    """This and the other fields are as in `Edit`."""


class Edit(NamedTuple):
    """A `Replacement` with its place in the function."""

    slip: Slip
    rank: int
    """Lower for the slips that people make more often."""
    line: int
    subject: str
    """The name of the function whose call is changed, or the empty string."""
    path: Path
    new: ast.AST | Sequence[ast.stmt]
    span: int
    """How many statements `new` replaces, if it is a sequence of them."""


def altered(node: Node, **fields: Any) -> Node:
    """A shallow copy with other values in some fields."""
    copy = type(node).__new__(type(node))
    vars(copy).update(vars(node), **fields)
    return copy


def applied(function: Node, edit: Edit) -> Node:
    """A tree that is ready to compile. It shares all that is unchanged with `function`, which stays as it is."""

    def rebuilt(node: Any, path: Path) -> Any:
        if not path:
            return _located(edit.new, node)
        (field, index), rest = path[0], path[1:]
        held = getattr(node, field)
        if index is None:
            return altered(node, **{field: rebuilt(held, rest)})
        if rest or isinstance(edit.new, ast.AST):
            return altered(node, **{field: [*held[:index], rebuilt(held[index], rest), *held[index + 1 :]]})
        block = [*held[:index], *_located(edit.new, held[index]), *held[index + edit.span :]]
        if not block and field != "orelse":
            block = [_located(ast.Pass(), held[index])]
        return altered(node, **{field: block})

    edited: Node = rebuilt(function, edit.path)
    return edited


def _located(new: Any, old: ast.AST) -> Any:
    """Gives the nodes that a rule has made the place of the one that they replace."""
    for node in [new] if isinstance(new, ast.AST) else new:
        if node._attributes and not hasattr(node, "lineno"):
            vars(node).update({name: getattr(old, name) for name in _LOCATION})
        _located(ast.iter_child_nodes(node), node if node._attributes else old)
    return new
