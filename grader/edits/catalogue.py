"""Walks a function, and gathers what the rules offer for each of its nodes."""

import ast
from collections.abc import Collection, Iterator

from grader.edits import arrays as array_rules
from grader.edits import expressions, misnamed, statements
from grader.edits.edit import Edit, Path, Replacement
from grader.edits.scope import Crash, Scope

_NEVER_EDITED = {"annotation", "returns", "decorator_list", "ctx", "op", "ops", "pattern", "type_params"}


def edits_of(
    function: ast.FunctionDef,
    *,
    outer: Collection[str] | None = None,
    peers: Collection[str] = (),
    arrays: bool = True,
    crash: Crash | None = None,
) -> list[Edit]:
    """Every small edit to the function's body, the likeliest slips first, and always in the same order.

    `outer` has the module's names: given those, a name that is defined nowhere is taken for a misspelling.
    `peers` are the module's own functions, of which one may be called in place of another.
    `arrays` adds the edits that make sense only with NumPy or pandas.
    With a `crash`, its line gets more edits, and they come sooner.
    An edit may give code that does not compile, such as a `break` outside its loop.
    """
    scope = Scope(function, outer, peers, arrays, crash)
    found = [_edit(change, function, ()) for change in expressions.misspellings(scope)]
    found += _within(function, (), scope)
    if crash:
        found.sort(key=lambda edit: edit.line != crash.line)
        found = [edit._replace(rank=edit.rank - (edit.line == crash.line)) for edit in found]
    return sorted(found, key=lambda edit: edit.rank)


def _edit(change: Replacement, node: ast.stmt | ast.expr, path: Path) -> Edit:
    line = change.line or node.lineno
    return Edit(change.slip, change.rank, line, change.subject, path, change.new, change.span)


def _within(parent: ast.AST, path: Path, scope: Scope) -> Iterator[Edit]:
    for field, held in ast.iter_fields(parent):
        if field in _NEVER_EDITED or (field == "args" and parent is scope.function):
            continue
        for index, node in enumerate(held) if isinstance(held, list) else [(None, held)]:
            if not isinstance(node, ast.AST) or _is_inert(node):
                continue
            here = (*path, (field, index))
            if isinstance(node, ast.stmt) and index is not None:
                changes = statements.changes(held, index, parent, scope)
                yield from (_edit(change, node, here) for change in changes)
            elif isinstance(node, ast.expr):
                changes = expressions.changes(node, parent, field, scope)
                yield from (_edit(change, node, here) for change in changes)
                yield from (_edit(change, node, here) for change in misnamed.changes(node, field, scope))
                if scope.arrays:
                    changes = array_rules.changes(node, parent, field, scope)
                    yield from (_edit(change, node, here) for change in changes)
            if not statements.only_speaks(node):
                yield from _within(node, here, scope)


def _is_inert(node: ast.AST) -> bool:
    return isinstance(node, (ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.JoinedStr))
