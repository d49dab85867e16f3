"""Edits that mend the slips of NumPy and pandas."""

import ast
from collections.abc import Iterator

from grader.edits.edit import COMMON, LIKELY, POSSIBLE, RARE, Replacement, Slip, altered
from grader.edits.expressions import confusions, reverse
from grader.edits.scope import Scope, call, called_name, method, number

REDUCTIONS = frozenset(
    """sum mean median std var min max amin amax prod norm any all argmin argmax count_nonzero average ptp
    nansum nanmean nanstd nanvar nanmin nanmax quantile percentile logsumexp""".split()  # noqa: SIM905
)
ALONG_AN_AXIS = REDUCTIONS | frozenset(
    """sort argsort cumsum cumprod diff concatenate stack flip roll repeat take delete append unique
    concat drop dropna apply rank idxmin idxmax count""".split()  # noqa: SIM905
)
CONFUSED = (
    ("sum", "mean", "median"),
    ("sum", "cumsum", "prod"),
    ("mean", "max", "min"),
    ("std", "var", "mean"),
    ("argmin", "argmax"),
    ("argmin", "min", "idxmin"),
    ("argmax", "max", "idxmax"),
    ("idxmin", "idxmax"),
    ("minimum", "maximum"),
    ("sort", "argsort"),
    ("zeros", "ones", "empty"),
    ("zeros_like", "ones_like"),
    ("sqrt", "square", "abs"),
    ("dot", "outer", "multiply"),
    ("vstack", "hstack", "column_stack"),
    ("triu", "tril"),
    ("triu_indices", "tril_indices"),
    ("cov", "corrcoef"),
    ("eig", "eigh"),
    ("asarray", "array"),
    ("head", "tail"),
    ("count", "size", "nunique", "sum"),
    ("isna", "notna"),
    ("nlargest", "nsmallest"),
    ("sort_values", "sort_index"),
)
CONFUSED_ATTRIBUTES = {"loc": "iloc", "iloc": "loc", "index": "columns", "columns": "index", "real": "imag"}
OPTIONS: dict[str, tuple[tuple[str, str | int], ...]] = {
    "cov": (("rowvar", False), ("bias", True)),
    "corrcoef": (("rowvar", False),),
    "argsort": (("kind", "stable"),),
    "svd": (("full_matrices", False),),
    "sort_values": (("ascending", False),),
    "value_counts": (("normalize", True),),
    "reset_index": (("drop", True),),
    "merge": (("how", "left"), ("how", "outer")),
    "searchsorted": (("side", "right"), ("side", "left")),
    "triu_indices": (("k", 1),),
    "triu": (("k", 1),),
    "norm": (("ord", 1),),
    "array": (("dtype", "float"),),
    "zeros_like": (("dtype", "float"),),
}
"""Keywords whose default is often not what is wanted."""

_COMPUTED = (ast.Name, ast.Call, ast.BinOp, ast.Subscript, ast.Attribute)


def changes(node: ast.expr, parent: ast.AST, field: str, scope: Scope) -> Iterator[Replacement]:
    """The edits to this node, which `parent` holds in its `field`."""
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        return
    match node:
        case ast.Call():
            yield from _call(node)
        case ast.BinOp(left, ast.Mult(), right) if ast.Constant not in (type(left), type(right)):
            yield Replacement("product", LIKELY, altered(node, op=ast.MatMult()))
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Pow(), right):
            if ast.Constant not in (type(left), type(right)):
                yield Replacement("operator", RARE, altered(node, op=ast.MatMult()))
        case ast.BinOp(_, ast.MatMult()):
            yield Replacement("product", COMMON, altered(node, op=ast.Mult()))
        case ast.Attribute(value, "T"):
            yield Replacement("transpose", LIKELY, value)
        case ast.Attribute(value, "size"):
            yield Replacement("axis", COMMON, call("len", value))
        case ast.Attribute(_, attribute) if attribute in CONFUSED_ATTRIBUTES:
            yield Replacement("index", COMMON, altered(node, attr=CONFUSED_ATTRIBUTES[attribute]))
        case ast.Subscript(ast.Attribute(_, "shape"), ast.Constant(0 | 1 as axis)):
            yield Replacement("axis", LIKELY, altered(node, slice=number(0 if axis else 1)), "shape")
        case ast.Subscript(_, ast.Tuple([first, second, *rest]) as index):
            yield Replacement(
                "axis", COMMON, altered(node, slice=altered(index, elts=[second, first, *rest]))
            )
            if isinstance(first, ast.Slice):
                yield Replacement("axis", POSSIBLE, altered(node, slice=second))
        case ast.Subscript(_, index):
            yield Replacement(
                "axis", POSSIBLE, altered(node, slice=ast.Tuple([ast.Slice(), index], ast.Load()))
            )
    if isinstance(node, _COMPUTED) and field != "func":
        yield from _missing(node, parent, field, scope)


def _missing(node: ast.expr, parent: ast.AST, field: str, scope: Scope) -> Iterator[Replacement]:
    """What may have been left out around a value."""
    if isinstance(node, ast.Name) and node.id not in scope.first_bound:
        return
    is_whole = field == "value" and isinstance(parent, (ast.Return, ast.Assign, ast.AugAssign))
    is_operand = isinstance(parent, ast.BinOp)
    is_argument = field == "args"
    is_factor = isinstance(getattr(parent, "op", None), ast.MatMult) or (
        isinstance(parent, ast.Call) and is_argument and called_name(parent) in ("dot", "matmul", "cov")
    )
    if not (is_whole or is_operand or is_argument or isinstance(parent, ast.Tuple)):
        return
    if getattr(node, "attr", None) != "T":
        yield Replacement("transpose", LIKELY if is_factor else RARE, ast.Attribute(node, "T", ast.Load()))
    if is_operand and not is_factor:
        column = ast.Tuple([ast.Slice(), ast.Constant(None)], ast.Load())
        yield Replacement("keepdims", RARE, ast.Subscript(node, column, ast.Load()))
    if is_whole and isinstance(node, (ast.Name, ast.Subscript, ast.Attribute)):
        yield Replacement("copy", COMMON, method(node, "copy"))
    if is_factor:
        return
    rank = POSSIBLE if is_whole else RARE
    yield Replacement("missing-step", rank, call("abs", node))
    yield Replacement("operator", rank, ast.UnaryOp(ast.USub(), node))
    yield from (
        Replacement("missing-step", rank, ast.BinOp(node, ast.Pow(), number(power))) for power in (0.5, 2)
    )
    if is_whole:
        yield from (Replacement("missing-step", RARE, method(node, total)) for total in ("sum", "mean"))
        yield from (
            Replacement("term", RARE, ast.BinOp(node, by, number(2))) for by in (ast.Mult(), ast.Div())
        )


def _call(node: ast.Call) -> Iterator[Replacement]:
    own = called_name(node)
    given = {keyword.arg: keyword.value for keyword in node.keywords}

    def setting(slip: Slip, rank: int, **values: str | int | None) -> Iterator[Replacement]:
        """None leaves a keyword out."""
        made = {
            key: number(value) if type(value) is int else ast.Constant(value)
            for key, value in values.items()
            if value is not None
        }
        if any(_text(made.get(key)) != _text(given.get(key)) for key in values):
            kept = [keyword for keyword in node.keywords if keyword.arg not in values]
            added = [ast.keyword(key, value) for key, value in made.items()]
            yield Replacement(slip, rank, altered(node, keywords=kept + added), own)

    if isinstance(node.func, ast.Attribute):
        yield from confusions(node, CONFUSED)
    if own in ALONG_AN_AXIS and not hasattr(node.func, "id"):
        for axis in (0, 1, None):
            yield from setting("axis", LIKELY, axis=axis)
        yield from setting("axis", POSSIBLE, axis=-1)
        if own in REDUCTIONS:
            yield from setting("keepdims", LIKELY, keepdims=None if "keepdims" in given else True)
            if "keepdims" not in given:
                yield from setting("axis", POSSIBLE, axis=1, keepdims=True)
    if own in ("std", "var", "cov", "nanstd", "nanvar"):
        for ddof in (0, 1):
            yield from setting("ddof", LIKELY, ddof=ddof)
    for key, value in OPTIONS.get(own, ()):
        yield from setting("argument", COMMON, **{key: value})
    if own in ("sort", "argsort"):
        yield Replacement("order", COMMON, reverse(node), own)
    if own == "len" and len(node.args) == 1:
        shape = ast.Attribute(node.args[0], "shape", ast.Load())
        yield Replacement("axis", POSSIBLE, ast.Subscript(shape, number(1), ast.Load()), own)


def _text(node: ast.expr | None) -> str | None:
    return ast.unparse(node) if node else None
