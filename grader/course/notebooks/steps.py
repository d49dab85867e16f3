"""A test as steps. Each is tried on the instructor's solution, and then settles what the child and the judge do."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

import numpy as np

from grader.course.notebooks.master import SourceTest, Unreadable, as_python
from grader.course.notebooks.scope import MasterScope, names_read
from grader.course.notebooks.splitting import SplitCheck, as_assertion, conjuncts, is_condition, split
from grader.suite.comparators.expectations import Expectation, Expectations, digest_of, prints_as, tidy
from grader.values import Plain, count, printable
from grader.values.cell_tests import PRINTED, ROOM_FOR_A_VALUE, SEE

AUTOTEST = re.compile(r"^([ \t]*)#.*?(HASHED)?[ \t]*AUTOTEST(.*)", re.MULTILINE)
Templates: TypeAlias = Mapping[str, Sequence[tuple[str, str]]]
"""AUTOTEST's expressions with their advice, by the full name of a type or "default"."""

_LARGEST_JUDGED = ROOM_FOR_A_VALUE // 16
"""A right answer may be larger than the solution's, as a sample may."""
_SNIPPET = re.compile(r"\{\{\s*snippet\s*\}\}")


class Failed(Exception):
    """The solution fails its own test. The text says how."""


class Stale(Failed):
    """The solution no longer gives what the notebook has saved."""


@dataclass
class Settled:
    """A test in its final form: the `lines` that the child runs, and the `checks` that the judge makes."""

    lines: list[str] = field(default_factory=list)
    checks: list[Expectation] = field(default_factory=list)
    credit_out_of: float = 0

    def judge(self, check: Expectation) -> None:
        """Has the child send what the check observes, and the judge do the rest."""
        self.lines.append(f"{SEE}({', '.join(check.observed)})")
        self.checks.append(check)


class StepOfTest(Protocol):
    def trial(self) -> str:
        """Its statement for the solution's run."""

    def settle(self, seen: Iterator[list[Plain]], test: Settled) -> None:
        """Takes what its trial saw, and adds its final form to `test`."""


@dataclass
class ChildStatement:
    """Runs in the child as it stands."""

    code: str

    def trial(self) -> str:
        return self.code

    def settle(self, seen: Iterator[list[Plain]], test: Settled) -> None:
        test.lines.append(self.code)


@dataclass
class Comparison:
    """Goes to the judge if that comes to the same verdict on the solution, which it cannot on a class or a model."""

    assertion: ast.Assert
    parts: SplitCheck
    scope: MasterScope

    def trial(self) -> str:
        names = ", ".join(f"_{place}" for place in range(len(self.parts.observed)))
        both = f"lambda {names}: ({names}, bool({self.parts.verdict}))"
        return f"{SEE}(*({both})({', '.join(self.parts.observed)}))"

    def settle(self, seen: Iterator[list[Plain]], test: Settled) -> None:
        *values, holds = next(seen)
        parts, advice = self.parts, getattr(self.assertion.msg, "value", "")
        if not holds:
            raise Failed(f"`{printable(ast.unparse(self.assertion.test))}` does not hold")
        judge = Expectations(imports=self.scope.imports_in(parts.verdict))
        check = Expectation(
            observed=tuple(parts.observed),
            verdict=parts.verdict,
            text=ast.unparse(self.assertion.test),
            expected=parts.expected,
            advice=advice if isinstance(advice, str) else "",
            shapes=tuple(filter(None, (_shape_of(constant, judge) for constant in parts.constants))),
        )
        if count(values) <= _LARGEST_JUDGED and judge.holds(check, values):
            test.judge(check)
        else:
            test.lines.append(ast.unparse(self.assertion))


def _shape_of(constant: str, judge: Expectations) -> tuple[int, ...]:
    try:
        return np.asarray(judge.evaluate(constant)).shape
    except Exception:  # It is ragged. If it cannot be worked out at all, the judge's verdict will fail too.
        return ()


@dataclass
class SavedOutput:
    """An expression that must show as the master has saved it."""

    code: str
    saved: str
    is_print: bool = False

    def trial(self) -> str:
        return f"{SEE}(*(lambda _0: (_0, {'_0' if self.is_print else 'repr(_0)'}))({self.code}))"

    def settle(self, seen: Iterator[list[Plain]], test: Settled) -> None:
        (value, shown), saved = next(seen), tidy(self.saved)
        if not self.is_print and _prints_as_literal(value, saved):
            observed, verdict, expected = self.code, f"_prints_as(_0, {saved})", saved
        elif isinstance(shown, str) and tidy(shown).split() == saved.split():
            observed = self.code if self.is_print else f"repr({self.code})"
            verdict, expected = f"_tidy(_0).split() == {saved.split()!r}", repr(saved)
        else:
            now = printable(tidy(str(shown)))
            raise Stale(f"the notebook has saved `{printable(saved)}`, and the solution now gives `{now}`")
        test.judge(Expectation(observed=(observed,), verdict=verdict, text=self.code, expected=expected))


def _prints_as_literal(value: Plain, text: str) -> bool:
    try:
        literal = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return False
    return prints_as(value, literal)


@dataclass
class AutoTest:
    """An expression that must print as the solution's does, in the ways that the templates for its type list."""

    snippet: str
    is_hashed: bool
    templates: Templates

    def _tests(self, kind: str) -> list[tuple[str, str]]:
        def filled(template: str, snippet: str) -> str:
            return _SNIPPET.sub(lambda _: snippet, template)

        return [
            (
                ast.unparse(ast.parse(f"str({filled(code, f'({self.snippet})')})")),
                filled(advice, self.snippet),
            )
            for code, advice in self.templates.get(kind, self.templates["default"])
        ]

    def trial(self) -> str:
        ways = ", ".join(
            f"{kind!r}: lambda: [{', '.join(c for c, _ in self._tests(kind))}]" for kind in self.templates
        )
        # pandas 2 and 3 differ in the module that they give for a DataFrame.
        name = "f'{_0.__module__}.{_0.__name__}'.removeprefix('builtins.').replace('core.frame.', '')"
        kind = f"(lambda _0: {name})(type({self.snippet}))"
        return f"{SEE}(*(lambda _0, _1: (_0, _1.get(_0, _1['default'])()))({kind}, {{{ways}}}))"

    def settle(self, seen: Iterator[list[Plain]], test: Settled) -> None:
        kind, texts = next(seen)
        if not isinstance(texts, list):
            raise Failed(f"`{printable(self.snippet)}` is too large for AUTOTEST")
        for (code, advice), text in zip(self._tests(kind), texts, strict=True):
            if re.search(r" at 0x[0-9a-f]{6}", text):
                raise Failed(f"`{printable(self.snippet)}` prints with its address, which no two runs share")
            check = Expectation(
                observed=(code,), verdict=f"_digest(_0) == {digest_of(text)!r}", advice=advice
            )
            shown = {"verdict": f"_tidy(_0) == {tidy(text)!r}", "text": code, "expected": repr(tidy(text))}
            test.judge(check if self.is_hashed else check.model_copy(update=shown))


@dataclass
class LastValue:
    """nbgrader takes a number at the end of a test for its points. Here that holds if the solution's is all of them."""

    code: str
    points: float

    def trial(self) -> str:
        return f"{SEE}({self.code})"

    def settle(self, seen: Iterator[list[Plain]], test: Settled) -> None:
        [value] = next(seen)
        is_credit = type(value) in (int, float) and value == self.points > 0
        test.lines.append(self.trial() if is_credit else self.code)
        test.credit_out_of = self.points * is_credit


def parsed(test: SourceTest) -> list[ast.stmt]:
    """With a call of `AUTOTEST(snippet, is_hashed)` for each of those comments' expressions."""

    def as_calls(line: re.Match[str]) -> str:
        if line[1]:
            raise Unreadable("AUTOTEST must stand at the start of its line")
        snippets = filter(None, map(str.strip, line[3].split(";")))
        return "; ".join(f"AUTOTEST({snippet}, {bool(line[2])})" for snippet in snippets)

    body = ast.parse(as_python(AUTOTEST.sub(as_calls, test.code))).body
    return [statement for statement in body if not _is_docstring(statement)]


def _is_docstring(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def steps_of(
    test: SourceTest, points: float, scope: MasterScope, templates: Templates, is_doctest: bool
) -> list[StepOfTest]:
    """A step for each statement. A last expression may be a condition, a saved output, or points to give."""
    statements = _with_constants_in_place(parsed(test), scope, keeps_names=not test.hidden)
    ending: list[StepOfTest] = []
    saved = tidy(test.saved_value)
    match statements[-1:]:
        case [ast.Expr(last)] if is_doctest and saved in ("True", "") and is_condition(last, scope):
            statements[-1] = statements[-1] if as_assertion(statements[-1], scope) else ast.Assert(last, None)
        case [ast.Expr(last)] if saved:
            ending.append(SavedOutput(ast.unparse(statements.pop()), saved))
        case [ast.Expr(last) as one] if test.may_give_credit and not as_assertion(one, scope):
            shows_nothing = ast.unparse(last).startswith(
                ("AUTOTEST(", "print(")
            ) or test.code.rstrip().endswith(";")
            if not shows_nothing:
                ending.append(LastValue(ast.unparse(statements.pop()), points))
    if test.saved_print.strip():
        ending.append(SavedOutput(f"{PRINTED}()", test.saved_print, is_print=True))
    return [*(step for statement in statements for step in _steps(statement, scope, templates)), *ending]


def _steps(statement: ast.stmt, scope: MasterScope, templates: Templates) -> Iterator[StepOfTest]:
    match statement:
        case ast.Expr(ast.Call(ast.Name("AUTOTEST"), [snippet, ast.Constant(bool(is_hashed))])):
            yield AutoTest(ast.unparse(snippet), is_hashed, templates)
            return
    assertion = as_assertion(statement, scope)
    tests = [(one, split(one, scope)) for one in conjuncts(assertion.test, scope)] if assertion else []
    if assertion is None or (assertion is not statement and not any(parts for _, parts in tests)):
        yield ChildStatement(ast.unparse(statement))
        return
    for test, parts in tests:
        one = ast.Assert(test, assertion.msg)
        yield Comparison(one, parts, scope) if parts else ChildStatement(ast.unparse(one))


def _with_constants_in_place(
    statements: list[ast.stmt], scope: MasterScope, keeps_names: bool
) -> list[ast.stmt]:
    """After `expected = [1, 2]`, a check that names `expected` has the list itself, so that the judge can hold it."""
    constants: dict[str, ast.expr] = {}
    assignments: dict[str, ast.stmt] = {}
    result, replaced = [], Counter[str]()

    class Replacing(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            replaced[node.id] += node.id in constants
            return constants.get(node.id, node)

    for statement in statements:
        inside = list(ast.walk(statement))
        for name in (
            one.id for one in inside if isinstance(one, ast.Name) and not isinstance(one.ctx, ast.Load)
        ):
            constants.pop(name, None)
        match statement:
            case ast.Assign([ast.Name(name)], value) if scope.is_constant(value):
                constants[name], assignments[name] = value, statement
            case _:
                # The student's code may change a list or an array that it is given.
                is_check = isinstance(statement, (ast.Assert, ast.Expr))
                calls = [one for one in inside if isinstance(one, ast.Call) and not _is_known(one, scope)]
                for name in (n for node in (calls if is_check else [statement]) for n in names_read(node)):
                    if not isinstance(constants.get(name), ast.Constant):
                        constants.pop(name, None)
                if is_check and not any(isinstance(one, ast.Lambda) for one in inside):
                    statement = Replacing().visit(statement)
        result.append(statement)
    unread = [one for name, one in assignments.items() if replaced[name] == scope.mentions[name] > 0]
    return [one for one in result if keeps_names or one not in unread]


def _is_known(call: ast.Call, scope: MasterScope) -> bool:
    """Whether it leaves its arguments as they are."""
    is_reducing = isinstance(call.func, ast.Attribute) and call.func.attr in ("all", "any")
    return is_reducing or scope.full_name(call.func).startswith("nose.") or scope.is_constant(call.func)
