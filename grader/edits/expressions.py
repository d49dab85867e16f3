"""Edits to an expression of plain Python."""

import ast
import builtins
import difflib
from collections.abc import Iterator
from itertools import combinations

from grader.edits.edit import COMMON, LIKELY, POSSIBLE, RARE, SURE, Replacement, Slip, altered
from grader.edits.scope import Scope, call, called_name, is_empty, method, name, number

COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    ast.LtE: (ast.Lt, ast.GtE, ast.Eq, ast.Gt),
    ast.Gt: (ast.GtE, ast.Lt, ast.NotEq, ast.LtE, ast.Eq),
    ast.GtE: (ast.Gt, ast.LtE, ast.Eq, ast.Lt, ast.NotEq),
    ast.Eq: (ast.NotEq, ast.GtE, ast.LtE, ast.Gt, ast.Lt, ast.In),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt, ast.NotIn),
    ast.In: (ast.Eq, ast.NotIn),
    ast.NotIn: (ast.In, ast.NotEq),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
}
OPERATORS: dict[type[ast.operator], tuple[type[ast.operator], ...]] = {
    ast.Add: (ast.Sub, ast.Mult, ast.Div),
    ast.Sub: (ast.Add, ast.Div, ast.Mult),
    ast.Mult: (ast.Div, ast.Pow, ast.Add, ast.Sub),
    ast.Div: (ast.FloorDiv, ast.Mult, ast.Sub, ast.Add),
    ast.FloorDiv: (ast.Div, ast.Mod, ast.Mult),
    ast.Mod: (ast.FloorDiv, ast.Div),
    ast.Pow: (ast.Mult,),
    ast.BitXor: (ast.Pow, ast.BitOr, ast.BitAnd),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
"""What may have been meant by each, the likeliest first."""
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Pow)

CONFUSED = (
    ("min", "max"),
    ("any", "all"),
    ("append", "extend"),
    ("pop", "remove"),
    ("index", "count"),
    ("list", "tuple", "set", "sorted"),
    ("sorted", "reversed"),
    ("sum", "len"),
    ("int", "round", "float"),
    ("floor", "ceil", "round"),
    ("log", "log2", "log10", "exp"),
    ("sin", "cos", "tan"),
    ("keys", "values", "items"),
    ("lower", "upper"),
    ("strip", "lstrip", "rstrip"),
    ("startswith", "endswith"),
)
"""Functions and methods that are taken for each other."""


def changes(node: ast.expr, parent: ast.AST, field: str, scope: Scope) -> Iterator[Replacement]:
    """The edits to this node, which `parent` holds in its `field`."""
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        if isinstance(node, ast.Name) and isinstance(parent, (ast.Assign, ast.AugAssign, ast.Tuple)):
            others = [
                one for one in (*scope.unknown, *scope.variables(node.end_lineno or 0)) if one != node.id
            ]
            others += [one for one in scope.first_bound if one not in (*others, node.id, "self")]
            rank = RARE if node.id in scope.read else COMMON
            yield from (Replacement("variable", rank, altered(node, id=other)) for other in others)
        elif isinstance(node, ast.Tuple):
            yield from _reordered(node, "elts")
        return
    match node:
        case ast.Compare():
            yield from _comparison(node)
        case ast.BinOp():
            yield from _arithmetic(node)
        case ast.BoolOp(operator, values):
            other = ast.Or() if isinstance(operator, ast.And) else ast.And()
            yield Replacement("condition", LIKELY, altered(node, op=other))
            yield Replacement("condition", POSSIBLE, altered(node, values=values[::-1]))
            for index in range(len(values)):
                rest = [*values[:index], *values[index + 1 :]]
                yield Replacement("condition", COMMON, altered(node, values=rest) if rest[1:] else rest[0])
        case ast.UnaryOp(operator, operand):
            yield Replacement("condition" if isinstance(operator, ast.Not) else "operator", COMMON, operand)
            if isinstance(operator, ast.USub) and isinstance(operand, ast.Constant):
                values_meant = [other for other in (0, 1, 2) if other != operand.value]
                yield from (
                    Replacement(_role(parent, field) or "constant", POSSIBLE, number(one))
                    for one in values_meant
                )
        case ast.Constant():
            yield from _constant(node, _role(parent, field) or "constant", scope)
        case ast.Name() if field != "func":
            yield from _variable(node, parent, scope)
        case ast.Attribute(ast.Name("self"), attribute):
            others = [one for one in scope.attributes if one != attribute]
            yield from (Replacement("variable", COMMON, altered(node, attr=other)) for other in others)
        case ast.Call():
            yield from _call(node, scope)
        case ast.Subscript(value, index):
            yield Replacement("index", POSSIBLE, value)
            if isinstance(value, ast.Name) and isinstance(index, ast.Name):
                yield Replacement("index", POSSIBLE, index)
            if isinstance(value, ast.Attribute) and not isinstance(index, (ast.Slice, ast.Tuple)):
                yield Replacement("brackets", RARE, ast.Call(value, [index], []))
        case ast.Slice(lower, upper):
            yield Replacement("bound", POSSIBLE, altered(node, lower=upper, upper=lower))
            if lower is None:
                yield Replacement("bound", RARE, altered(node, lower=number(1)))
            for end in ("lower", "upper", "step"):
                if getattr(node, end):
                    yield Replacement("bound", COMMON, altered(node, **{end: None}))
        case ast.List() | ast.Tuple() if field != "slice":
            yield from _display(node)
        case ast.IfExp(_, body, otherwise):
            yield Replacement("condition", COMMON, altered(node, body=otherwise, orelse=body))
    yield from _by_place(node, parent, field, scope)


def misspellings(scope: Scope) -> Iterator[Replacement]:
    """A name that is defined nowhere is mended wherever it stands, as one edit."""
    lines: dict[str, int] = {}
    for node in (node for statement in scope.function.body for node in ast.walk(statement)):
        if isinstance(node, ast.Name) and scope.is_unknown(node.id):
            lines[node.id] = min(node.lineno, lines.get(node.id, node.lineno))
    for unknown, line in lines.items():
        known = [*scope.first_bound, *(scope.outer or ()), *dir(builtins)]
        near = difflib.get_close_matches(unknown, known, n=2)
        for meant in dict.fromkeys([*near, *scope.first_bound]):
            rank = SURE if meant in near[:1] else LIKELY
            yield Replacement("name", rank, _renamed(scope.function, unknown, meant), line=line)
        for empty in (ast.List([], ast.Load()), number(0)):
            body = [ast.Assign([ast.Name(unknown, ast.Store())], empty), *scope.function.body]
            yield Replacement("name", COMMON, altered(scope.function, body=body), line=line)


def _renamed(node: ast.AST, old: str, new: str) -> ast.AST:
    if isinstance(node, ast.Name) and node.id == old:
        keywords = {"True": True, "False": False, "None": None}
        return ast.copy_location(ast.Constant(keywords[new]) if new in keywords else name(new), node)
    fields: dict[str, object] = {}
    for field, held in ast.iter_fields(node):
        before = held if isinstance(held, list) else [held]
        after = [_renamed(one, old, new) if isinstance(one, ast.AST) else one for one in before]
        if after != before:
            fields[field] = after if isinstance(held, list) else after[0]
    return altered(node, **fields) if fields else node


def _role(parent: ast.AST, field: str) -> Slip | None:
    """What a whole number is for, where its place tells."""
    if isinstance(parent, ast.Slice):
        return "bound"
    if isinstance(parent, ast.Call) and field == "args" and called_name(parent) in ("range", "arange"):
        return "bound"
    return "index" if field == "slice" else None


def _by_place(node: ast.expr, parent: ast.AST, field: str, scope: Scope) -> Iterator[Replacement]:
    role, is_result = _role(parent, field), isinstance(parent, ast.Return)
    if isinstance(node, (ast.Name, ast.Call, ast.BinOp, ast.Subscript, ast.Attribute)):
        is_divisor = field == "right" and isinstance(getattr(parent, "op", None), (ast.Div, ast.FloorDiv))
        is_length = isinstance(node, ast.Call) and called_name(node) == "len"
        if role or is_result or is_divisor or is_length or isinstance(parent, ast.Compare):
            slip: Slip = role or ("returned" if is_result else "term")
            rank = RARE if isinstance(parent, ast.Compare) and not is_length else COMMON
            yield from (
                Replacement(slip, rank, ast.BinOp(node, sign, number(1))) for sign in (ast.Sub(), ast.Add())
            )
    if field in ("test", "ifs") and not isinstance(node, (ast.Compare, ast.UnaryOp, ast.Constant)):
        yield Replacement("condition", COMMON, ast.UnaryOp(ast.Not(), node))
    if field == "iter":
        yield Replacement("copy", POSSIBLE, call("list", node))
        yield Replacement("order", POSSIBLE, call("reversed", call("list", node)))
        if not (isinstance(node, ast.Call) and called_name(node) == "range"):
            yield Replacement("loop", POSSIBLE, call("range", call("len", node)))
            yield Replacement("loop", POSSIBLE, call("range", node))
            yield Replacement("loop", RARE, call("enumerate", node))
    if field == "value" and isinstance(parent, (ast.Return, ast.Assign)):
        if not isinstance(node, (ast.Constant, ast.Compare, ast.BoolOp, ast.List)):
            yield Replacement("type", COMMON if is_result else POSSIBLE, call("list", node))
            yield from (Replacement("type", RARE, call(kind, node)) for kind in ("tuple", "int") if is_result)
        if isinstance(node, (ast.Subscript, ast.Constant)) and not is_result and not scope.arrays:
            yield Replacement("type", RARE, ast.List([], ast.Load()))
        if is_result and isinstance(node, ast.Name):
            yield Replacement("returned", POSSIBLE, ast.Compare(node, [ast.Eq()], [number(1)]))
            yield Replacement("returned", RARE, ast.Compare(node, [ast.Gt()], [number(0)]))
            yield Replacement("returned", RARE, call("len", node))
        if is_result and isinstance(node, (ast.Name, ast.Call)):
            yield Replacement("order", RARE, reverse(node))


def reverse(node: ast.expr) -> ast.expr:
    return ast.Subscript(node, ast.Slice(None, None, number(-1)), ast.Load())


def _comparison(node: ast.Compare) -> Iterator[Replacement]:
    for index, operator in enumerate(node.ops):
        for order, other in enumerate(COMPARISONS[type(operator)]):
            operators = [*node.ops[:index], other(), *node.ops[index + 1 :]]
            yield Replacement("comparison", min((order + 1) // 2, POSSIBLE), altered(node, ops=operators))
    match node:
        case ast.Compare(
            left, [ast.Eq() | ast.Is()], [ast.List([]) | ast.Tuple([]) | ast.Constant(None | "")]
        ):
            yield Replacement("empty-case", LIKELY, is_empty(left))
        case ast.Compare(left, [ast.NotEq()], [ast.List([]) | ast.Tuple([])]):
            yield Replacement("empty-case", LIKELY, ast.UnaryOp(ast.Not(), is_empty(left)))
        case ast.Compare(left, [first, ast.Eq()], [right, ast.Constant(bool(wanted))]):
            # `x in seen == True` is a chain of two comparisons.
            inner = ast.Compare(left, [first], [right])
            yield Replacement("comparison", SURE, inner if wanted else ast.UnaryOp(ast.Not(), inner))
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            yield Replacement("order", RARE, altered(node, left=right, comparators=[left]))


def other_operators(node: ast.BinOp | ast.AugAssign) -> Iterator[Replacement]:
    usual = OPERATORS.get(type(node.op), ())
    for order, other in enumerate(usual):
        yield Replacement("operator", min(order + 1, POSSIBLE), altered(node, op=other()))
    for other in ARITHMETIC:
        if other not in (*usual, type(node.op)):
            yield Replacement("operator", RARE, altered(node, op=other()))


def _arithmetic(node: ast.BinOp) -> Iterator[Replacement]:
    left, right = node.left, node.right
    yield from other_operators(node)
    yield Replacement("term", COMMON if isinstance(right, ast.Constant) else POSSIBLE, left)
    yield Replacement("term", POSSIBLE, right)
    if not isinstance(node.op, ast.Mult):
        rank = RARE if isinstance(node.op, ast.Add) else COMMON
        yield Replacement("order", rank, altered(node, left=right, right=left))
    if isinstance(left, ast.BinOp):
        yield Replacement(
            "brackets", POSSIBLE, ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right))
        )
    if isinstance(right, ast.BinOp):
        yield Replacement(
            "brackets", POSSIBLE, ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right)
        )
    if isinstance(node.op, ast.Add):
        yield from (Replacement("type", POSSIBLE, altered(node, right=one)) for one in as_one_item(right))


def as_one_item(node: ast.expr) -> list[ast.expr]:
    """`[item]` and `(item,)`, for an item that is added to a sequence."""
    if not isinstance(node, (ast.Name, ast.Subscript)):
        return []
    return [ast.List([node], ast.Load()), ast.Tuple([node], ast.Load())]


def _constant(node: ast.Constant, slip: Slip, scope: Scope) -> Iterator[Replacement]:
    match node.value:
        case bool(value):
            yield Replacement("constant", LIKELY, ast.Constant(not value))
        case int(value):
            yield from (Replacement(slip, COMMON, number(other)) for other in (value - 1, value + 1))
            others = [other for other in (0, 1, 2, -1) if abs(other - value) > 1]
            yield from (Replacement(slip, POSSIBLE, number(other)) for other in others)
        case float(value):
            near = (value + 1, value - 1, value * 2, value / 2, value * 10, value / 10, 0.0, 1.0)
            yield from (
                Replacement(slip, POSSIBLE, number(one)) for one in dict.fromkeys(near) if one != value
            )
        case str(value):
            yield from (
                Replacement(slip, POSSIBLE, ast.Constant(one)) for one in scope.strings if one != value
            )


def _variable(node: ast.Name, parent: ast.AST, scope: Scope) -> Iterator[Replacement]:
    if node.id in scope.first_bound:
        rank = COMMON if isinstance(parent, ast.Return) else POSSIBLE
    elif hasattr(builtins, node.id) or (not isinstance(parent, ast.Attribute) and scope.outer is not None):
        rank = POSSIBLE  # `list` for `lst`, or a global for the parameter.
    else:
        return
    for other in scope.variables(node.lineno):
        if other != node.id and node.id != "self":
            yield Replacement("variable", rank if other in scope.read else LIKELY, name(other))


def confusions(node: ast.Call, groups: tuple[tuple[str, ...], ...]) -> Iterator[Replacement]:
    own = called_name(node)
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    for other in dict.fromkeys(one for group in groups if own in group for one in group if one != own):
        yield Replacement("function", COMMON, altered(node, func=altered(node.func, **{field: other})), own)


def _call(node: ast.Call, scope: Scope) -> Iterator[Replacement]:
    own = called_name(node)
    yield from confusions(node, CONFUSED)
    if isinstance(node.func, ast.Name) and own in scope.peers:
        others = [one for one in scope.peers if one not in (own, scope.function.name)]
        yield from (Replacement("function", POSSIBLE, altered(node, func=name(one)), own) for one in others)
    if node.args and not isinstance(node.args[0], ast.Starred):
        yield Replacement("function", POSSIBLE, node.args[0], own)
    if isinstance(node.func, ast.Attribute) and not node.args:
        yield Replacement("function", POSSIBLE, node.func.value, own)
    yield from (change._replace(subject=own) for change in _reordered(node, "args"))
    for keyword in node.keywords:
        kept = [one for one in node.keywords if one is not keyword]
        yield Replacement("argument", POSSIBLE, altered(node, keywords=kept), own)
    if own == "set" and len(node.args) == 1:
        yield Replacement("order", POSSIBLE, method(name("dict"), "fromkeys", *node.args), own)
    if own == "range" and len(node.args) == 1:
        yield Replacement("bound", COMMON, altered(node, args=[number(1), *node.args]))
    elif len(node.args) > 1:
        yield Replacement("argument", RARE, altered(node, args=node.args[:-1]), own)
    if own in ("sort", "sorted") and all(keyword.arg != "reverse" for keyword in node.keywords):
        keywords = [*node.keywords, ast.keyword("reverse", ast.Constant(True))]
        yield Replacement("order", COMMON, altered(node, keywords=keywords), own)


def _reordered(node: ast.expr, field: str) -> Iterator[Replacement]:
    items = getattr(node, field)
    for first, second in combinations(range(min(len(items), 5)), 2):
        swapped = list(items)
        swapped[first], swapped[second] = items[second], items[first]
        yield Replacement("order", POSSIBLE, altered(node, **{field: swapped}))


def _display(node: ast.List | ast.Tuple) -> Iterator[Replacement]:
    other = ast.List if isinstance(node, ast.Tuple) else ast.Tuple
    yield Replacement("type", POSSIBLE, other(node.elts, ast.Load()))
    yield from _reordered(node, "elts")
    if len(node.elts) == 1:
        yield Replacement("empty-case", POSSIBLE, altered(node, elts=[]))
        yield Replacement("type", RARE, node.elts[0])
