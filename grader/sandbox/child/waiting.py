"""Finds an answer that a student wrote below its test, so that the test can wait for it.

A test waits only if what it reads is unanswered where it stands. So scratch work below a test costs nothing.
"""

import ast
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from grader.intake.scan import is_stub
from grader.sandbox.child.placing import Text
from grader.sandbox.child.statements import Statement, Unparsed
from grader.sandbox.child.usage import DEFINITIONS, bound_by, read_by


@dataclass(eq=False)
class StudentsCell:
    """A code cell of a hand-in, and what aligning it with the instructor's notebook has shown."""

    line: int
    text: Text
    statements: list[Statement]
    tests: list[str] = field(default_factory=list)
    """The exercises to test after it."""
    guesses: list[str] = field(default_factory=list)
    """Those whose own cell is gone. They wait from here until the names that they read have values."""
    again: "list[StudentsCell]" = field(default_factory=list)
    """Given cells above it that have run without the answer in this one. They run again after it."""
    ends_question: bool = False
    """Tests have run after it, its own or those that waited for it."""
    is_added: bool = False
    """It stands for none of the cells that were handed out."""
    has_given_text: bool = False
    """Apart from stubs, it has just the lines of a cell that was handed out."""

    @cached_property
    def stubs(self) -> list[Statement]:
        """The statements that only hold the place of an answer."""
        if self.has_given_text and any(isinstance(one, Unparsed) for one in self.statements):
            return list(self.statements)  # nbgrader's stub may not parse where a marker is indented wrongly.
        blanks = filter(_has_a_blank, self.statements)
        return [one for one in blanks if self.has_given_text or is_empty(one)]

    @cached_property
    def reads(self) -> set[str]:
        return {name for one in self.statements if not isinstance(one, Unparsed) for name in read_by(one)}

    @property
    def has_work(self) -> bool:
        return not self.has_given_text and len(self.stubs) < len(self.statements)

    @cached_property
    def binds(self) -> dict[str, bool]:
        """Each name that it binds, and whether more than a stub does so."""
        answered = {name: True for one in self.statements if one not in self.stubs for name in bound(one)}
        return {name: False for one in self.stubs for name in bound(one)} | answered

    def changes(self, name: str) -> bool:
        """Whether it answers to the name, also in place, as `items.sort()` does."""
        for statement in self.statements:
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)))) if owner == name:
                    return True
        return self.binds.get(name, False)


def bound(statement: Statement) -> set[str]:
    """The names that it binds, or was meant to if it does not parse."""
    return set(statement.names) if isinstance(statement, Unparsed) else bound_by(statement)


def unanswered(above: Sequence[StudentsCell], names: Collection[str], present: Collection[str]) -> set[str]:
    """Those of the `names` that a stub was the last to bind, or that nothing has. `present` have a value."""
    found = set()
    for name in names:
        last = next((cell for cell in reversed(above) if name in cell.binds), None)
        if (last and not last.binds[name]) or (not last and name not in present):
            found.add(name)
    return found


def untouched_question(above: Sequence[StudentsCell]) -> Sequence[StudentsCell]:
    """The cells from the last stub on, if the question that ends with these has nothing of the student's."""
    stub = next((at for at in reversed(range(len(above))) if above[at].stubs), None)
    if stub is None:
        return []
    before = takewhile(lambda cell: not cell.ends_question, reversed(above[:stub]))
    return [] if any(cell.has_work for cell in (*before, *above[stub:])) else above[stub:]


def without_harmful_stubs(notebook: Sequence[StudentsCell], at: int) -> list[Statement]:
    """The cell's statements, but for a stub such as `table = ...` above an added `table = table.dropna()`."""

    def is_built_on(name: str) -> bool:
        answer = notebook[first_answer(notebook, at, name)]
        first_use = next((one for one in answer.statements if name in bound(one) or _reads(one, name)), None)
        return answer is not notebook[at] and answer.is_added and _reads(first_use, name)

    cell = notebook[at]
    harmful = [one for one in cell.stubs if isinstance(one, ast.Assign) and any(map(is_built_on, bound(one)))]
    return [one for one in cell.statements if one not in harmful]


def _reads(statement: Statement | None, name: str) -> bool:
    return isinstance(statement, ast.stmt) and name in read_by(statement)


def added_answer(notebook: Sequence[StudentsCell], test: int, names: Collection[str]) -> int:
    """Among the cells that were added just below the test, the last that changes one of the names. Else `test`."""
    found = test
    for at in range(test + 1, len(notebook)):
        cell = notebook[at]
        if cell.statements and not cell.is_added:
            break
        if any(map(cell.changes, names)):
            found = at
    return found


def first_answer(notebook: Sequence[StudentsCell], test: int, name: str) -> int:
    """The first cell below the test that binds the name by more than a stub. Else `test`."""
    return next((at for at in range(test + 1, len(notebook)) if notebook[at].binds.get(name)), test)


def _has_a_blank(statement: Statement) -> bool:
    for node in () if isinstance(statement, Unparsed) else ast.walk(statement):
        match node:
            case ast.Expr(value) | ast.Assign(_, value) | ast.Return(value) if _is_dots(value):
                return True
            case ast.Call(_, arguments) if any(map(_is_dots, arguments)):
                return True
            case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
                return True
            case ast.FunctionDef(body=[*_, ast.Pass()]) if is_empty(node):
                return True
    return False


def is_empty(statement: Statement) -> bool:
    """Whether it is `...`, `name = ...`, a `raise`, or a definition that holds no more than that."""
    if isinstance(statement, DEFINITIONS):
        return is_stub(ast.unparse(statement))
    return isinstance(statement, ast.Raise) or _is_dots(getattr(statement, "value", None))


def _is_dots(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...
