"""Splits a student's source into top-level statements, setting aside those that do not parse."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from grader.intake import magics
from grader.intake.scan import CELL_MARKER, bound_names, is_cells
from grader.sandbox.child.usage import DEFINITIONS, STAR, Dependencies, bound_by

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
    names: frozenset[str]
    """All that it seems meant to bind."""


Statement = ast.stmt | Unparsed


class Cell(NamedTuple):
    number: int | None
    """As Jupyter counts it, among text cells too. A module is one cell with no number."""
    statements: list[Statement]


def cells(source: str, filename: str) -> list[Cell]:
    """Each cell is parsed alone, so that a bracket or a quote left open in one costs no other."""
    lines = source.split("\n")
    if not is_cells(source):
        return [Cell(None, _split(lines, 0, filename))]
    starts = [at for at, line in enumerate(lines) if re.fullmatch(rf"{CELL_MARKER}\d{{1,9}}", line)]
    return [
        Cell(int(lines[start].removeprefix(CELL_MARKER)), _split(lines[:end], start, filename))
        for start, end in pairwise([*starts, len(lines)])
    ]


def _split(lines: list[str], start: int, filename: str) -> list[Statement]:
    found: list[Statement] = []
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
        text = "\n".join(lines[first:start])
        named = NAMES_FUNCTION.search(text)
        alone = _parse(lines, first, start, filename)
        error = alone if isinstance(alone, SyntaxError) else rest
        found.append(
            Unparsed(first + 1, error, named and (named[1] or named[2]), frozenset(bound_names(text)))
        )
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


def steps(statements: list[Statement], filename: str, module_name: str, is_main: bool) -> Iterator[Statement]:
    """The smallest pieces that can fail alone: `import absent, numpy` still brings NumPy."""
    for statement in statements:
        match statement:
            case ast.Import(aliases):
                yield from (ast.copy_location(ast.Import([alias]), alias) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                for alias in aliases:
                    # Outside a running IPython its `get_ipython` gives None, so ours stays.
                    if (alias.name, alias.asname) != ("get_ipython", None):
                        yield ast.copy_location(ast.ImportFrom(module, [alias], level), statement)
            case ast.If(_, body) if is_main and is_main_guard(statement):
                yield from steps([*body], filename, module_name, is_main)
            case ast.Expr(
                ast.Call(
                    ast.Attribute(_, "run_cell_magic"),
                    [ast.Constant(str(magic)), ast.Constant(str(line)), ast.Constant(str(body))],
                )
            ) if magic in magics.PYTHON_CELLS or magics.writes(magic, line, f"{module_name}.py"):
                yield from steps(
                    _exported_cell(body, statement.lineno, filename), filename, module_name, is_main
                )
            case _:
                yield statement


def _exported_cell(body: str, line: int, filename: str) -> list[Statement]:
    """Jupyter's export holds a `%%time` cell as a string on one line. Columns keep its statements apart."""
    body = re.sub(r"(?m)^([ \t]*+)(?:%%?[a-z]|![^=]).*", r"\1pass", body)
    found = _split(body.split("\n"), 0, filename)
    for statement in found:
        if isinstance(statement, Unparsed):
            statement.error.lineno = line
            continue
        for node in ast.walk(statement):
            if column := getattr(node, "lineno", None):
                vars(node).update(lineno=line, end_lineno=line, col_offset=column, end_col_offset=column)
    return found


def is_main_guard(statement: Statement) -> bool:
    match statement:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            return {ast.unparse(left), ast.unparse(right)} == {"__name__", "'__main__'"}
    return False


def essential(statements: list[Statement], exercises: Collection[str]) -> set[Statement]:
    """Definitions, imports, and the assignments that those or the exercises depend on."""
    parsed = [statement for statement in statements if not isinstance(statement, Unparsed)]
    defined = {statement.name for statement in parsed if isinstance(statement, DEFINITIONS)}
    needed = Dependencies(parsed).needed_by({*defined, *exercises}) - defined
    defining = (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Lambda)
    return {
        statement
        for statement in statements
        if isinstance(statement, Unparsed)
        or any(isinstance(node, defining) for node in ast.walk(statement))
        or (
            isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Expr))
            and bound_by(statement) & {STAR, *needed}
        )
    }


def needed_from_guard(
    statements: list[Statement], exercises: Collection[str], present: Collection[str]
) -> list[Statement]:
    """What lies under `if __name__ == "__main__"` and binds a name that an exercise would otherwise lack."""
    guarded = [
        one
        for guard in statements
        if isinstance(guard, ast.If) and is_main_guard(guard)
        for one in guard.body
    ]
    offers = {one: names for one in guarded if (names := bound_by(one).difference(present))}
    if not offers:
        return []
    outside = [one for one in statements if not isinstance(one, Unparsed) and not is_main_guard(one)]
    needed = Dependencies([*outside, *offers]).needed_by(exercises)
    if any(name not in present and not hasattr(builtins, name) for name in needed):
        needed.add(STAR)
    return [one for one, names in offers.items() if names & needed]
