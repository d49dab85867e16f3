"""Splits a student's source into top-level statements, setting aside those that do not parse."""

import ast
import re
from typing import NamedTuple

# A line in column 0 that is no comment and does not go on with the statement above it.
STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
STARTS_DEFINITION = re.compile(r"(?:def|async def|class|import|from)\s|try:|@|\w+ *=[^=]|# %%")
NAMES_FUNCTION = re.compile(r"(?:^|\A\s+)def +(\w+)|^(\w+) *\(.*\) *:\s*$", re.MULTILINE)
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


class Unparsed(NamedTuple):
    lineno: int
    error: SyntaxError
    function: str | None
    """The function that it was meant to define."""


def split(source: str, filename: str) -> list[ast.stmt | Unparsed]:
    lines = source.split("\n")
    found: list[ast.stmt | Unparsed] = []
    start = 0
    while isinstance(rest := _parse(lines, start, len(lines), filename), SyntaxError):
        # The broken statement begins at the last boundary before which everything parses.
        reported = min(max(rest.lineno or 0, start + 1), len(lines))
        # A `def` that has slipped off its column is no fault of the function above it.
        slipped = isinstance(rest, IndentationError) and lines[reported - 1].lstrip().startswith("def ")
        for first in range(reported - 1, start - 1, -1):
            if first == start or (slipped and first == reported - 1) or STARTS_STATEMENT.match(lines[first]):
                before = _parse(lines, start, first, filename)
                if not isinstance(before, SyntaxError):
                    found += before
                    break
        start = _end_of_block(lines, first)
        named = NAMES_FUNCTION.search("\n".join(lines[first:start]))
        alone = _parse(lines, first, start, filename)
        error = alone if isinstance(alone, SyntaxError) else rest
        found.append(Unparsed(first + 1, error, named and (named[1] or named[2])))
    return found + rest


def _parse(lines: list[str], start: int, end: int, filename: str) -> list[ast.stmt] | SyntaxError:
    try:
        return ast.parse("\n" * start + "\n".join(lines[start:end]), filename).body
    except PARSE_ERRORS as error:
        if isinstance(error, SyntaxError) and error.lineno:
            return error
        line = next((n for n in range(start, end) if "\0" in lines[n]), start) + 1
        return SyntaxError(str(error), (filename, line, 1, ""))


def _end_of_block(lines: list[str], first: int) -> int:
    while first + 1 < len(lines) and lines[first].startswith("@"):
        first += 1
    following = range(first + 1, len(lines))
    return next((n for n in following if STARTS_DEFINITION.match(lines[n])), len(lines))


def definitions_only(statements: list[ast.stmt | Unparsed]) -> list[ast.stmt | Unparsed]:
    """Definitions, imports, and assignments to names that a function reads without binding them."""
    free: set[str] = set()
    for statement in statements:
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            free |= _names(statement, ast.Load) - _names(statement, ast.Store)
    defining = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Lambda)
    return [
        statement
        for statement in statements
        if isinstance(statement, Unparsed)
        or any(isinstance(node, defining) for node in ast.walk(statement))
        or (isinstance(statement, (ast.Assign, ast.AnnAssign)) and _names(statement, ast.Store) & free)
    ]


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    nodes = list(ast.walk(tree))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg) and use is ast.Store}
    return parameters | {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)
    }
