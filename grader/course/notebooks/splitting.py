"""Splits a check into the student's side, which the child works out, and the rest, which stays in the judge."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.course.notebooks.scope import MasterScope

# The judge runs these on what a child has sent, so none may take more than time in step with its size.
_COMPARERS = re.compile(
    r"numpy\.(?:isclose|allclose|array_equal|array_equiv|equal)|c?math\.isclose"
    r"|(?:numpy|pandas)\.testing\.assert_\w*(?:equal|close|less)"
)
_REDUCERS = re.compile(
    r"bool|(?:numpy\.)?(?:all|any|abs|absolute|sum|max|mean|round)|math\.fabs|numpy\.linalg\.norm"
)
_REDUCING_METHODS = ("all", "any", "abs", "sum", "max", "mean")
_ORDERS = (ast.Eq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_UNITTEST = {
    "equal": "{} == {}", "equals": "{} == {}", "eq": "{} == {}", "listequal": "{} == {}", "dictequal": "{} == {}",
    "tupleequal": "{} == {}", "setequal": "{} == {}", "true": "{}", "ok": "{}", "false": "not {}", "in": "{} in {}",
    "less": "{} < {}", "lessequal": "{} <= {}", "greater": "{} > {}", "greaterequal": "{} >= {}",
}  # fmt: skip


@dataclass
class SplitCheck:
    observed: list[str]
    verdict: str
    """An expression in `_0`, `_1` and so on, which stand for what is observed."""
    expected: str
    constants: list[str]


def as_assertion(statement: ast.stmt, scope: MasterScope) -> ast.Assert | None:
    """An `assert` that says the same as `if …: raise`, or as one of nose's, unittest's, NumPy's or pandas'."""
    if isinstance(statement, ast.Assert):
        return statement
    match statement:
        case ast.If(condition, [ast.Raise(ast.Call(_, reasons))], []):
            return ast.Assert(_negated(condition), next(iter(reasons), None))
    if not (isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call)):
        return None
    full = scope.full_name(call.func)
    if ".testing." in full and _COMPARERS.fullmatch(full):
        return ast.Assert(ast.Compare(call, [ast.Is()], [ast.Constant(None)]), None)
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    is_peers = full.startswith("nose.") or (not full and re.fullmatch(r"assert[A-Z]\w+", name))
    kind = name.removeprefix("assert").replace("_", "").lower()
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    if not is_peers or None in options or any(isinstance(one, ast.Starred) for one in call.args):
        return None
    if kind in ("almostequal", "almostequals") and len(call.args) > 1:
        options |= dict(zip(("places", "msg", "delta"), call.args[2:], strict=False))
        delta, places = options.get("delta"), options.get("places", ast.Constant(7))
        form = "abs({} - {}) <= {}" if delta else "round(abs({} - {}), {}) == 0"
        return ast.Assert(_filled(form, [*call.args[:2], delta or places]), options.get("msg"))
    if kind not in _UNITTEST or len(call.args) < (sides := _UNITTEST[kind].count("{}")):
        return None
    return ast.Assert(_filled(_UNITTEST[kind], call.args), next(iter(call.args[sides:]), options.get("msg")))


def _negated(condition: ast.expr) -> ast.expr:
    match condition:
        case ast.UnaryOp(ast.Not(), inner):
            return inner
        case ast.Compare(left, [ast.NotEq()], rights):
            return ast.Compare(left, [ast.Eq()], rights)
    return ast.UnaryOp(ast.Not(), condition)


def _filled(form: str, sides: list[ast.expr]) -> ast.expr:
    return ast.parse(form.format(*(f"({ast.unparse(side)})" for side in sides)), mode="eval").body


def conjuncts(test: ast.expr, scope: MasterScope) -> Iterator[ast.expr]:
    """The parts of `bool(a and b)`, each of which must hold."""
    match test:
        case ast.Call(function, [inner], []) if scope.full_name(function) == "bool":
            yield from conjuncts(inner, scope)
        case ast.BoolOp(ast.And(), parts):
            for part in parts:
                yield from conjuncts(part, scope)
        case _:
            yield test


def is_condition(node: ast.expr, scope: MasterScope) -> bool:
    """Whether its form shows that it is a check, and no value to be compared with a saved one."""
    match node:
        case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Attribute(_, "all" | "any" | "equals")):
            return True
        case ast.BoolOp(_, parts):
            return all(is_condition(part, scope) for part in parts)
        case ast.Call(function):
            full = scope.full_name(function)
            return full in ("bool", "all", "any", "isinstance", "callable") or bool(
                _COMPARERS.fullmatch(full)
            )
    return False


def split(test: ast.expr, scope: MasterScope) -> SplitCheck | None:
    """None if it compares nothing of the student's with a constant."""
    splitter = _Splitter(scope)
    if not splitter.holds_constant(test):
        return None
    verdict = splitter.lift(copy.deepcopy(test))
    # A later part of an `or` may be one that only works if the first is false.
    has_or = any(isinstance(node, ast.BoolOp) for node in ast.walk(verdict))
    if not splitter.observed or (has_or and not all(map(str.isidentifier, splitter.observed[1:]))):
        return None
    return SplitCheck(splitter.observed, ast.unparse(verdict), _expected(verdict, scope), splitter.constants)


class _Splitter:
    def __init__(self, scope: MasterScope) -> None:
        self._scope = scope
        self.observed: list[str] = []
        self.constants: list[str] = []
        self._alternatives = 0

    def _operands(self, node: ast.expr) -> tuple[list[ast.expr], bool]:
        """Of an operation that the judge may do, and whether it sets them against each other."""
        is_constant = self._scope.is_constant
        match node:
            case ast.Compare(left, [ast.Is()], [ast.Constant(None)]) if isinstance(left, ast.Call):
                return [left] * (".testing." in self._scope.full_name(left.func)), False
            case ast.Compare(left, [ast.In()], [right]) if is_constant(right):
                return [left, right], True
            case ast.Compare(left, orders, rights) if all(isinstance(order, _ORDERS) for order in orders):
                return [left, *rights], True
            case ast.BinOp(left, ast.Sub() | ast.Div() as operator, right):
                return [left, right], isinstance(operator, ast.Sub)
            case ast.BoolOp(_, parts):
                return parts, False
            case ast.UnaryOp(ast.Not(), operand):
                return [operand], False
            case ast.Call(function, arguments, keywords) if all(is_constant(one.value) for one in keywords):
                full = self._scope.full_name(function)
                if any(isinstance(argument, ast.Starred) for argument in arguments):
                    return [], False
                if _COMPARERS.fullmatch(full) and all(map(is_constant, arguments[2:])):
                    return arguments[:2], True
                if _REDUCERS.fullmatch(full) and all(map(is_constant, arguments[1:])):
                    return arguments[:1], False
                if isinstance(function, ast.Attribute) and not full:
                    if function.attr in _REDUCING_METHODS and not arguments:
                        return [function.value], False
                    if function.attr == "equals" and len(arguments) == 1:
                        return [function.value, *arguments], True
        return [], False

    def holds_constant(self, node: ast.expr) -> bool:
        operands, compares = self._operands(node)
        own = [one for one in operands if not self._scope.is_constant(one)]
        return bool(own) and ((compares and len(own) < len(operands)) or any(map(self.holds_constant, own)))

    def lift(self, node: ast.expr) -> ast.expr:
        """With a name in place of each largest part that the child is to work out."""
        code = ast.unparse(node)
        if self._scope.is_constant(node):
            self.constants.append(code)
            return node
        if not self.holds_constant(node):
            if code not in self.observed or not self._alternatives:
                self.observed.append(code)
            return ast.Name(f"_{len(self.observed) - 1 - self.observed[::-1].index(code)}", ast.Load())
        self._alternatives += isinstance(node, ast.BoolOp)
        lifted = {operand: self.lift(operand) for operand in self._operands(node)[0]}
        result: ast.expr = _Replacing(lifted).generic_visit(node)  # type: ignore[assignment]
        return result


class _Replacing(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.expr, ast.expr]) -> None:
        self._replacements = replacements

    def visit(self, node: ast.AST) -> ast.AST:
        return self._replacements.get(node) or self.generic_visit(node)  # type: ignore[call-overload]


def _expected(verdict: ast.expr, scope: MasterScope) -> str:
    """The constant, if the verdict only asks that `_0` be equal or close to it."""
    match verdict:
        case ast.Compare(
            ast.Call(_, [ast.Call(_, [ast.BinOp(left, ast.Sub(), right)]), _]), [ast.Eq()], [ast.Constant(0)]
        ):
            sides = [left, right]
        case ast.Compare(
            ast.Call(_, [ast.BinOp(left, ast.Sub(), right)]) as size, [ast.Lt() | ast.LtE()], [_]
        ) if "abs" in ast.unparse(size.func):
            sides = [left, right]
        case ast.Compare(left, [ast.Eq()], [right]):
            sides = [left, right]
        case ast.Compare(inner, [ast.Is()]) | ast.Call(ast.Attribute(inner, "all"), []):
            return _expected(inner, scope)
        case ast.Call(function, [inner]) if scope.full_name(function) in ("all", "numpy.all"):
            return _expected(inner, scope)
        case ast.Call(function, [left, right, *_]) if re.search("close|equal", scope.full_name(function)):
            sides = [left, right]
        case _:
            return ""
    others = [side for side in sides if ast.unparse(side) != "_0"]
    is_plain = len(others) == 1 and scope.is_constant(others[0]) and "approx" not in ast.unparse(others[0])
    return ast.unparse(others[0]) if is_plain else ""
