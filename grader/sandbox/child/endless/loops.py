"""Finds the loops with no set end that a frame of the student's code is in."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FrameType

_ENDLESS_ITERATORS = {"count", "cycle", "repeat", "iter"}
_GROWING_METHODS = {"append", "extend", "insert"}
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
        match self.tree:
            case ast.While(ast.Constant(value), [ast.Pass() | ast.Continue() | ast.Expr(ast.Constant())]):
                return bool(value)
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
    def names(self) -> list[str]:
        """The names and attributes that it uses."""
        nodes = list(ast.walk(self.tree))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        return sorted(names | {node.attr for node in nodes if isinstance(node, ast.Attribute)})

    @cached_property
    def only_added_to(self) -> set[str]:
        """The names that it never reads, but for adding to them: a count of rounds, or a list of results."""
        names = [node for node in ast.walk(self.tree) if isinstance(node, ast.Name)]
        added_to = set(map(_added_to, ast.walk(self.tree)))
        return {one.id for one in names} - {one.id for one in names if one not in added_to}


def _added_to(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.AugAssign(ast.Name() as name, ast.Add()):
            return name
        case ast.Call(ast.Attribute(ast.Name() as name, method)) if method in _GROWING_METHODS:
            return name
    return None


def _has_no_set_end(loop: ast.While | ast.For) -> bool:
    match loop:
        case ast.For(_, ast.Call(ast.Name(name) | ast.Attribute(_, name))):
            return name in _ENDLESS_ITERATORS
        case ast.For(_, ast.Name(name)):
            return any(getattr(_added_to(node), "id", None) == name for node in ast.walk(loop))
    return isinstance(loop, ast.While)


def code_within(code: CodeType) -> Iterator[CodeType]:
    """That of the functions, classes and comprehensions which `code` defines, at any depth."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from code_within(constant)


def _line_of(frame: FrameType) -> int:
    """A signal is handled at a jump back, which may have no line of its own. Then it is the last line before."""
    earlier = [line for start, _, line in frame.f_code.co_lines() if line and start <= frame.f_lasti]
    return earlier[-1] if earlier else 0


class Loops:
    """Knows the statements as they ran, which a file's text may not: a notebook's locked cells are put back."""

    def __init__(self) -> None:
        self._unread: list[tuple[CodeType, ast.stmt]] = []
        self._by_code: dict[int, tuple[CodeType, list[Loop]]] = {}

    def add(self, code: CodeType, statement: ast.stmt) -> None:
        """Most hand-ins end before any loop is looked at, so the statement is read only then."""
        self._unread.append((code, statement))

    def around(self, frame: FrameType) -> list[Loop]:
        while self._unread:
            self._read(*self._unread.pop())
        _, loops = self._by_code.get(id(frame.f_code), (None, []))
        line = _line_of(frame) if loops else 0
        return [loop for loop in loops if line in loop.lines]

    def _read(self, code: CodeType, statement: ast.stmt) -> None:
        trees = (node for node in ast.walk(statement) if isinstance(node, (ast.While, ast.For)))
        loops = [Loop(code.co_filename, tree, statement) for tree in trees if _has_no_set_end(tree)]
        # A lambda or a comprehension may stand on a loop's line, but holds no statement.
        functions = [inner for inner in code_within(code) if not inner.co_name.startswith("<")]
        self._by_code |= {id(one): (one, loops) for one in (code, *functions)}
