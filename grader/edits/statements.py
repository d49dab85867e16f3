"""Edits to statements: what is returned, what is indented, and what is missing or too much."""

import ast
from collections.abc import Iterator

from grader.edits.edit import COMMON, LIKELY, POSSIBLE, RARE, SURE, Replacement, altered
from grader.edits.expressions import as_one_item, other_operators
from grader.edits.scope import Scope, call, called_name, is_empty, method, name, number

LOOPS = (ast.For, ast.While)
IN_PLACE = ("append", "extend", "insert", "remove", "sort", "reverse", "add", "update", "shuffle")
"""Methods that return None."""


def only_speaks(node: ast.AST) -> bool:
    """A docstring, a `print` or the message of a `raise`, in which no edit changes a result."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Raise():
            return True
    return False


def changes(block: list[ast.stmt], index: int, parent: ast.AST, scope: Scope) -> Iterator[Replacement]:
    """The edits to `block[index]`, of which some take in the statement after it."""
    node, following = block[index], block[index + 1 :]
    match node:
        case ast.Return():
            yield from _return(node, parent, scope)
        case ast.Assign() | ast.AugAssign():
            yield from _assignment(node, scope)
        case ast.Expr(value) if not isinstance(value, (ast.Constant, ast.Yield, ast.YieldFrom)):
            yield from _unused(value)
        case ast.Break():
            yield Replacement("loop", COMMON, ast.Continue())
        case ast.Continue():
            yield Replacement("loop", COMMON, ast.Break())
        case ast.If(test, body, otherwise):
            if otherwise:
                yield Replacement(
                    "condition", POSSIBLE, [altered(node, orelse=[]), *otherwise], line=_else_line(node)
                )
            else:
                yield Replacement("condition", POSSIBLE, body)
                yield Replacement("loop", RARE, ast.While(test, body, []))
            if isinstance(parent, LOOPS) and not _leaves(body[-1]):
                yield Replacement("loop", POSSIBLE, altered(node, body=[*body, ast.Break()]))
    if not only_speaks(node) and not isinstance(node, (ast.Pass, ast.FunctionDef, *LOOPS)):
        yield Replacement("extra-statement", POSSIBLE, [])
    if (
        isinstance(node, ast.For)
        and not node.orelse
        and any(type(one) is ast.Break for one in ast.walk(node))
    ):
        # A search that finds nothing.
        yield from (
            Replacement("loop", POSSIBLE, altered(node, orelse=[ast.Return(one)])) for one in _defaults(scope)
        )
    if isinstance(node, (ast.If, *LOOPS)):
        yield from _indentation(node, following)
    if following and not only_speaks(node) and not only_speaks(following[0]) and not _leaves(following[0]):
        yield Replacement("statement-order", RARE, [following[0], node], span=2)
    if parent is scope.function:
        yield from _at_the_ends(block, index, scope)


def _leaves(node: ast.stmt) -> bool:
    return isinstance(node, (ast.Return, ast.Raise, ast.Break, ast.Continue))


def _else_line(node: ast.If) -> int:
    first = node.orelse[0]
    return first.lineno if isinstance(first, ast.If) else max(first.lineno - 1, node.lineno)


def _defaults(scope: Scope) -> list[ast.expr]:
    """What a function often returns when it has found nothing."""
    lengths = [call("len", name(one)) for one in scope.parameters if one != "self"]
    return [number(0), ast.Constant(False), ast.Constant(True), ast.List([], ast.Load()), *lengths]


def _return(node: ast.Return, parent: ast.AST, scope: Scope) -> Iterator[Replacement]:
    value = node.value
    others = _defaults(scope)
    if not isinstance(value, ast.Name) or value.id not in scope.first_bound:
        others += map(name, scope.variables(node.lineno))
    is_blank = value is None or (isinstance(value, ast.Constant) and value.value is None)
    written = value and ast.dump(value)
    for other in others:
        if ast.dump(other) != written:
            yield Replacement("returned", COMMON if is_blank else POSSIBLE, altered(node, value=other))
    match value:
        case ast.Call(ast.Attribute(owner, attribute)) if attribute in IN_PLACE:
            yield Replacement(
                "result-of-call", LIKELY, [ast.Expr(value), altered(node, value=owner)], attribute
            )
        case ast.Call() | ast.Compare() if parent is not scope.function:
            yield Replacement("loop", POSSIBLE, ast.If(value, [ast.Return(ast.Constant(True))], []))


def _assignment(node: ast.Assign | ast.AugAssign, scope: Scope) -> Iterator[Replacement]:
    value = node.value
    if isinstance(node, ast.AugAssign):
        yield from other_operators(node)
        yield Replacement("operator", POSSIBLE, ast.Assign([node.target], value))
        if isinstance(node.op, ast.Add):
            yield from (Replacement("type", COMMON, altered(node, value=one)) for one in as_one_item(value))
        if scope.arrays and isinstance(node.target, ast.Name):
            anew = ast.BinOp(name(node.target.id), node.op, value)
            yield Replacement("copy", COMMON, ast.Assign([node.target], anew))
    elif isinstance(target := node.targets[0], (ast.Subscript, ast.Attribute)) or (
        isinstance(target, ast.Name) and scope.first_bound.get(target.id, 0) < node.lineno
    ):
        yield Replacement("operator", COMMON, ast.AugAssign(target, ast.Add(), value))
        for sign in (ast.Sub(), ast.Mult(), ast.Div()):
            yield Replacement("operator", RARE, ast.AugAssign(target, sign, value))
        if isinstance(value, (ast.Call, ast.Compare)) and isinstance(target, ast.Name):
            either = ast.BoolOp(ast.Or(), [name(target.id), value])
            yield Replacement("loop", POSSIBLE, altered(node, value=either))
    if isinstance(value, ast.Call) and called_name(value) in IN_PLACE:
        rank = (
            SURE if called_name(value) in ("append", "extend", "remove") and len(value.args) == 1 else LIKELY
        )
        yield Replacement("result-of-call", rank, ast.Expr(value), called_name(value))


def _unused(value: ast.expr) -> Iterator[Replacement]:
    """A value that is worked out, and then dropped or only printed."""
    match value:
        case ast.Call(ast.Name("print"), [*_, last]):
            yield Replacement("missing-return", COMMON, ast.Return(last))
            return
        case ast.Call() if called_name(value) in IN_PLACE:
            return
        case ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [right]):
            yield Replacement("operator", LIKELY, ast.Assign([altered(target, ctx=ast.Store())], right))
        case ast.Attribute(owner, attribute):
            yield Replacement("brackets", LIKELY, ast.Expr(method(owner, attribute)))
    yield Replacement("missing-return", LIKELY, ast.Return(value))
    operands: list[ast.expr | None] = [getattr(value, "left", None)]
    if isinstance(value, ast.Call):
        operands = [getattr(value.func, "value", None), *value.args[:1]]
    for operand in operands:
        if isinstance(operand, ast.Name):
            kept = ast.Assign([ast.Name(operand.id, ast.Store())], value)
            if isinstance(value, ast.Call):
                yield Replacement("result-of-call", LIKELY, kept, called_name(value))
            else:
                yield Replacement("unused-value", LIKELY, kept)


def _indentation(node: ast.If | ast.For | ast.While, following: list[ast.stmt]) -> Iterator[Replacement]:
    field = "orelse" if node.orelse else "body"
    inner: list[ast.stmt] = getattr(node, field)
    for cut in range(len(inner) - 1, 0, -1)[:3]:
        rank = LIKELY if isinstance(inner[cut], ast.Return) else COMMON
        moved = [altered(node, **{field: inner[:cut]}), *inner[cut:]]
        yield Replacement("indentation", rank, moved, line=inner[cut].lineno)
    if following and not only_speaks(following[0]):
        taken = altered(node, **{field: [*inner, following[0]]})
        yield Replacement("indentation", POSSIBLE, [taken], line=following[0].lineno, span=2)
    if not isinstance(node, LOOPS):
        return
    first, last = node.body[0], node.body[-1]
    if following and not node.orelse and any(isinstance(one, ast.Break) for one in ast.walk(node)):
        # What follows a search is meant only for when it has found nothing.
        yield Replacement(
            "loop", POSSIBLE, [altered(node, orelse=following[:1])], line=following[0].lineno, span=2
        )
    if node.body[1:] and isinstance(first, (ast.Assign, ast.If)):
        yield Replacement(
            "indentation", COMMON, [first, altered(node, body=node.body[1:])], line=first.lineno
        )
    if isinstance(last, ast.If) and last.orelse:
        # The `else` that gives up in the first round belongs after the loop.
        kept, final = _without_else(last)
        moved = [altered(node, body=[*node.body[:-1], kept]), *final]
        yield Replacement("indentation", LIKELY if _leaves(final[-1]) else RARE, moved, line=final[0].lineno)


def _without_else(node: ast.If) -> tuple[ast.If, list[ast.stmt]]:
    match node.orelse:
        case [ast.If(orelse=[_, *_]) as chained]:
            kept, final = _without_else(chained)
            return altered(node, orelse=[kept]), final
    return altered(node, orelse=[]), node.orelse


def _at_the_ends(body: list[ast.stmt], index: int, scope: Scope) -> Iterator[Replacement]:
    node = body[index]
    working = [one for one in body if not only_speaks(one) and not isinstance(one, ast.Pass)]
    if working and node is working[-1] and not _leaves(node):
        line = node.end_lineno or node.lineno
        for value in [*map(name, scope.variables(line)), *_defaults(scope)]:
            yield Replacement("missing-return", LIKELY, [node, ast.Return(value)], line=line)
    if working and node is working[0]:
        for parameter in (one for one in scope.parameters if one != "self"):
            for value in [*_defaults(scope)[:4], name(parameter)]:
                guard = ast.If(is_empty(name(parameter)), [ast.Return(value)], [])
                yield Replacement("empty-case", POSSIBLE, [guard, node])
            own = method(name(parameter), "copy") if scope.arrays else call("list", name(parameter))
            yield Replacement("copy", RARE, [ast.Assign([ast.Name(parameter, ast.Store())], own), node])
