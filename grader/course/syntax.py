"""The syntax trees of a course's files. Each file is parsed once, so no reader may change a tree."""

import ast
import linecache
from functools import lru_cache
from types import CodeType, FunctionType

Defining = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef


def file_text(function: FunctionType) -> str:
    """Of the file that defines it. It is empty if there is none, as for a method that a dataclass generates."""
    return "".join(linecache.getlines(function.__code__.co_filename, function.__globals__))


@lru_cache(maxsize=256)
def statements_in(text: str) -> list[ast.stmt]:
    """Those at the top level. There are none if the text is no Python."""
    try:
        return ast.parse(text).body
    except SyntaxError:
        return []


@lru_cache(maxsize=256)
def definitions_in(text: str) -> list[Defining]:
    """Every function and class, each before those inside it."""
    nodes = (node for statement in statements_in(text) for node in ast.walk(statement))
    return [node for node in nodes if isinstance(node, Defining)]


def first_line(node: ast.stmt | ast.expr) -> int:
    """Where it starts, with its decorators."""
    return min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))


def definitions_of(code: CodeType, text: str) -> list[Defining]:
    """Those that `code` may have been compiled from: one, unless several lambdas start on its line."""
    return [
        node
        for node in definitions_in(text)
        if getattr(node, "name", "<lambda>") == code.co_name and first_line(node) == code.co_firstlineno
    ]
