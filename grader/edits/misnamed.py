"""Wider edits for a line that has raised an exception: some attribute in it may be another one altogether."""

import ast
import difflib
from collections.abc import Iterator

from grader.edits import arrays, expressions
from grader.edits.edit import COMMON, FAR_FETCHED, LIKELY, POSSIBLE, Replacement, altered
from grader.edits.scope import Scope, method

_GROUPED = (name for group in (*arrays.CONFUSED, *expressions.CONFUSED) for name in group)
_OTHERS = """T shape size ndim copy astype reshape ravel flatten transpose tolist to_numpy diag diagonal trace eye
    full arange linspace where clip isnan nonzero bincount fill_diagonal linalg random svd inv solve det pow add
    sub mul div groupby agg fillna loc iloc Series DataFrame fit transform fit_transform predict split join
    replace insert get reverse"""
EVERYDAY = tuple(dict.fromkeys([*_GROUPED, *sorted(arrays.ALONG_AN_AXIS), *_OTHERS.split()]))
"""The functions and attributes that coursework mostly uses."""


def changes(node: ast.expr, field: str, scope: Scope) -> Iterator[Replacement]:
    """The edits to an attribute on the line that raised."""
    crash = scope.crash
    if not crash or not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return
    if not node.lineno <= crash.line <= (node.end_lineno or node.lineno):
        return
    if node.attr == crash.missing:
        near = difflib.get_close_matches(node.attr, crash.present, n=3)
        yield from (Replacement("name", LIKELY, altered(node, attr=one)) for one in near)
        usual = [one for one in EVERYDAY if one in crash.present and one not in near]
        yield from (Replacement("name", POSSIBLE, altered(node, attr=one)) for one in usual)
    elif field != "func":
        yield Replacement("brackets", COMMON, method(node.value, node.attr))
    if scope.arrays and not crash.missing:
        others = (one for one in EVERYDAY if one != node.attr)
        yield from (
            Replacement("function", FAR_FETCHED, altered(node, attr=one), node.attr) for one in others
        )
