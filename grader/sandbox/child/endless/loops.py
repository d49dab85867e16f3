"""Finds the loops with no set end that a frame of the student's code is in."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FrameType
from typing import NamedTuple

from grader.values.code import code_within

_ENDLESS_ITERATORS = {"count", "cycle", "repeat", "iter"}
_GROWING_METHODS = {"append", "extend", "insert"}
CLOCK_TEXTS = ("now", "today")
"""NumPy reads the clock when it is given one of these."""
_EXITS = (ast.Break, ast.Return, ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.Await)
_CATCHING = (ast.Try, ast.TryStar, ast.With, ast.AsyncWith)
_LOOPING = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class Loop:
    file: str
    tree: ast.While | ast.For
    statement: ast.stmt
    """The top-level statement that holds it."""

    @property
    def lines(self) -> range:
        return range(self.tree.lineno, (self.tree.body[-1].end_lineno or 0) + 1)

    @property
    def is_idle(self) -> bool:
        """`while True: pass` can be a single jump to itself, which no tracer hears of."""
        match self.tree.body:
            case [ast.Pass() | ast.Continue() | ast.Expr(ast.Constant())]:
                return self.goes_on_for_ever and self.has_visible_state
        return False

    @cached_property
    def has_visible_state(self) -> bool:
        """Whether only named values decide what follows its first line.

        A `for` keeps its iterator out of sight. So does a comprehension, which Python 3.12 runs in the same frame,
        and a generator in `all(...)`, which 3.14 does.
        """
        if not isinstance(self.tree, ast.While):
            return False
        first_lines = range(self.tree.lineno, (self.tree.test.end_lineno or 0) + 1)
        loops = (node for node in ast.walk(self.statement) if isinstance(node, _LOOPING))
        has_import = any(isinstance(node, (ast.Import, ast.ImportFrom)) for node in ast.walk(self.tree))
        return [one for one in loops if one.lineno in first_lines] == [self.tree] and not has_import

    @cached_property
    def has_exit_inside(self) -> bool:
        return any(isinstance(node, _EXITS) for node in ast.walk(self.tree))

    @property
    def goes_on_for_ever(self) -> bool:
        """Whether its first line can never end it."""
        match self.tree:
            case ast.While(ast.Constant(value)):
                return bool(value)
            case ast.For(_, ast.Call(ast.Attribute(ast.Name("itertools"), "count" | "cycle"))):
                return True
        return False

    def distance_to_end(self, frame: FrameType) -> int | None:
        """Where its test compares two whole numbers, as `i != 5` does: how far apart they are."""
        match self.tree:
            case ast.While(ast.Compare(left, [_], [right])):
                one, other = _value_of(left, frame), _value_of(right, frame)
                if type(one) is int and type(other) is int:
                    return abs(one - other)
        return None

    @cached_property
    def names(self) -> list[str]:
        """The names, attributes and texts that it uses."""
        nodes = list(ast.walk(self.tree))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        names |= {
            node.value for node in nodes if isinstance(node, ast.Constant) and node.value in CLOCK_TEXTS
        }
        return sorted(names | {node.attr for node in nodes if isinstance(node, ast.Attribute)})

    @cached_property
    def only_added_to(self) -> set[str]:
        """The names that it never reads, but to add to them or print them: a count of rounds, or a list of results."""
        nodes = list(ast.walk(self.tree))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        added_to, printed = set(map(_added_to, nodes)), {one for node in nodes for one in _printed(node)}
        read = {one.id for one in names if one not in added_to and one not in printed}
        return {one.id for one in names if one in added_to} - read


def _value_of(node: ast.expr, frame: FrameType) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return frame.f_locals.get(name, frame.f_globals.get(name))
    return None


def _added_to(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.AugAssign(ast.Name() as name, ast.Add()):
            return name
        case ast.Call(ast.Attribute(ast.Name() as name, method)) if method in _GROWING_METHODS:
            return name
    return None


def _printed(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Call(ast.Name("print"), arguments):
            for argument in arguments:
                parts = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
                yield from (part.value if isinstance(part, ast.FormattedValue) else part for part in parts)


def _has_no_set_end(loop: ast.While | ast.For) -> bool:
    match loop:
        case ast.For(_, ast.Call(ast.Name(name) | ast.Attribute(_, name))):
            return name in _ENDLESS_ITERATORS
        case ast.For(_, ast.Name(name)):
            return any(getattr(_added_to(node), "id", None) == name for node in ast.walk(loop))
    return isinstance(loop, ast.While)


def _line_of(frame: FrameType) -> int:
    """A signal is handled at a jump back, which may have no line of its own. Then it is the last line before."""
    earlier = [line for start, _, line in frame.f_code.co_lines() if line and start <= frame.f_lasti]
    return earlier[-1] if earlier else 0


class _Statement(NamedTuple):
    """What is known of the top-level statement that some code belongs to."""

    code: CodeType | None = None
    """Kept, so that its id is not used again."""
    loops: Sequence[Loop] = ()
    catches: bool = False
    """Whether it may go on after an exception, which is then one more way out of a loop."""


class Loops:
    """Knows the statements as they ran, which a file's text may not: a notebook's locked cells are put back."""

    def __init__(self) -> None:
        self._unread: list[tuple[CodeType, ast.stmt]] = []
        self._by_code: dict[int, _Statement] = {}

    def add(self, code: CodeType, statement: ast.stmt) -> None:
        """Most hand-ins end before any loop is looked at, so the statement is read only then."""
        self._unread.append((code, statement))

    def around(self, frame: FrameType) -> list[Loop]:
        loops = self._statement(frame).loops
        line = _line_of(frame) if loops else 0
        return [loop for loop in loops if line in loop.lines]

    def catches(self, frame: FrameType) -> bool:
        return self._statement(frame).catches

    def _statement(self, frame: FrameType) -> _Statement:
        while self._unread:
            self._read(*self._unread.pop())
        return self._by_code.get(id(frame.f_code), _Statement())

    def _read(self, code: CodeType, statement: ast.stmt) -> None:
        nodes = list(ast.walk(statement))
        trees = (node for node in nodes if isinstance(node, (ast.While, ast.For)))
        loops = [Loop(code.co_filename, tree, statement) for tree in trees if _has_no_set_end(tree)]
        catches = any(isinstance(node, _CATCHING) for node in nodes)
        # A lambda or a comprehension may stand on a loop's line, but holds no statement.
        functions = [inner for inner in code_within(code) if not inner.co_name.startswith("<")]
        self._by_code |= {id(one): _Statement(one, loops, catches) for one in (code, *functions)}
