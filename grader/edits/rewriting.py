"""Writes an edited tree back into its source, so that a diff shows only what was edited."""

import ast
import difflib
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple


class Hunk(NamedTuple):
    """`lines[start:end]` of a source give way to `new`."""

    start: int
    end: int
    new: list[str]


class _Splice(NamedTuple):
    """Lines count from 1, and columns are in bytes, as in the tree."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str


def patched(lines: Sequence[str], changes: Iterable[Hunk]) -> list[str]:
    """The hunks must not overlap."""
    result = list(lines)
    for start, end, new in sorted(changes, reverse=True):
        result[start:end] = new
    return result


def hunks(lines: Sequence[str], old: ast.FunctionDef, new: ast.FunctionDef) -> list[Hunk]:
    """What turns `old`, which was parsed from these lines, into `new`. Lines are without their endings."""
    first, last = min([old.lineno, *(one.lineno for one in old.decorator_list)]) - 1, old.end_lineno or 0
    before = list(lines[first:last])
    for bracket in (False, True):
        after = _spliced(lines[:last], _splices(old, new, lines, bracket))[first:]
        if _reads_as(after, new):
            break
    else:
        after = textwrap.indent(ast.unparse(new), _margin(lines, old)).split("\n")
    return [
        Hunk(first + start, first + end, after[new_start:new_end])
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]


def _reads_as(lines: list[str], function: ast.FunctionDef) -> bool:
    opening = ["if True:"] if lines[0][:1].isspace() else []
    try:
        parsed: Any = ast.parse("\n".join(opening + lines)).body
    except SyntaxError:
        return False
    return list(map(ast.unparse, parsed[0].body if opening else parsed)) == [ast.unparse(function)]


def _margin(lines: Sequence[str], node: ast.stmt) -> str:
    line = lines[node.lineno - 1]
    return line[: len(line) - len(line.lstrip())]


def _spliced(lines: Sequence[str], splices: Iterable[_Splice]) -> list[str]:
    rows = [line.encode() for line in [*lines, ""]]
    for (first, start), (last, end), text in sorted(splices, reverse=True):
        rows[first - 1 : last] = (rows[first - 1][:start] + text.encode() + rows[last - 1][end:]).split(b"\n")
    return [row.decode() for row in rows[:-1]]


def _splices(old: Any, new: Any, lines: Sequence[str], bracket: bool) -> list[_Splice]:
    """The smallest pieces of text to replace. `bracket` puts each new expression in brackets."""
    if old is new:
        return []
    if (inner := _in_fields(old, new, lines, bracket)) is not None:
        return inner
    text = ast.unparse(new)
    if isinstance(old, ast.stmt):
        text = text.replace("\n", f"\n{_margin(lines, old)}")
    elif bracket and isinstance(new, (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp)):
        text = f"({text})"
    return [_Splice((old.lineno, old.col_offset), (old.end_lineno, old.end_col_offset), text)]


def _in_fields(old: Any, new: Any, lines: Sequence[str], bracket: bool) -> list[_Splice] | None:
    """None if the node must be written anew as a whole."""
    if type(old) is not type(new):
        return None
    found = []
    for field, before in ast.iter_fields(old):
        after: Any = getattr(new, field, None)
        if before is after or (isinstance(before, ast.expr_context) and type(before) is type(after)):
            continue
        if isinstance(before, list) and before and isinstance(before[0], ast.stmt):
            if not after and field == "orelse":
                end = (old.end_lineno + 1, 0)
                found.append(_Splice((old.body[-1].end_lineno + 1, 0), end, ""))
            else:
                found += _in_block(before, after, lines, bracket)
            continue
        olds, news = (before, after) if isinstance(before, list) else ([before], [after])
        if len(olds) != len(news):
            return None
        for one, other in zip(olds, news, strict=True):
            if one is other:
                continue
            if not isinstance(one, ast.AST) or not isinstance(other, ast.AST) or not one._fields:
                return None
            if hasattr(one, "lineno"):
                found += _splices(one, other, lines, bracket)
            elif (inner := _in_fields(one, other, lines, bracket)) is None:
                return None
            else:
                found += inner
    return found


def _in_block(old: list[Any], new: list[Any], lines: Sequence[str], bracket: bool) -> Iterator[_Splice]:
    def keys(block: list[Any]) -> list[object]:
        return [(type(node), node.lineno, node.col_offset) for node in block]

    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(
        None, keys(old), keys(new)
    ).get_opcodes():
        if kind == "equal":
            for one, other in zip(old[start:end], new[new_start:new_end], strict=True):
                yield from _splices(one, other, lines, bracket)
            continue
        margin = _margin(lines, old[0])
        text = "".join(textwrap.indent(f"{ast.unparse(node)}\n", margin) for node in new[new_start:new_end])
        after = old[end - 1].end_lineno + 1 if end else old[0].lineno
        yield _Splice((old[start].lineno if start < end else after, 0), (after, 0), text)
