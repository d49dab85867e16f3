"""The student's functions and methods, as syntax trees whose edited code can be swapped in while they live."""

import ast
import gc
import importlib.util
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from grader.edits import Crash, Edit, edits_of
from grader.edits.edit import altered
from grader.sandbox.child.script import FLAGS
from grader.sandbox.child.statements import cells
from grader.values.code import code_within

ARRAY_LIBRARIES = ("numpy", "pandas", "scipy", "torch")


@dataclass(eq=False)
class Function:
    code: CodeType
    tree: ast.FunctionDef
    owner: ast.ClassDef | None
    lines: list[str]
    """Of its whole file."""
    living: list[FunctionType]

    @property
    def name(self) -> str:
        """Its own, or its class's."""
        return (self.owner or self.tree).name

    @cached_property
    def uses_arrays(self) -> bool:
        names = self.living[0].__globals__
        used = (names.get(name) for name in self.code.co_names)
        origins = (
            one.__name__ if isinstance(one, ModuleType) else getattr(one, "__module__", "") for one in used
        )
        return any(str(origin).startswith(ARRAY_LIBRARIES) for origin in (*origins, *self.code.co_names))

    def edits(self, tree: ast.FunctionDef, has_arrays: bool, crash: Crash | None) -> list[Edit]:
        """Of `tree`, which is this function as it stands after earlier edits."""
        names = self.living[0].__globals__
        peers = [
            name
            for name, value in names.items()
            if type(value) is FunctionType and value.__code__.co_filename == self.code.co_filename
        ]
        outer = [name for name in names if not name.startswith("__")]
        return edits_of(tree, outer=outer, peers=peers, arrays=has_arrays or self.uses_arrays, crash=crash)

    def compiled(self, tree: ast.FunctionDef) -> CodeType | None:
        """None if the edit does not compile."""
        # A method needs its class around it, for `super()` and for private names.
        whole = altered(self.owner, body=[tree]) if self.owner else tree
        try:
            code = compile(ast.Module([whole], []), self.code.co_filename, "exec", FLAGS, dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            return None
        own = next((one for one in code_within(code) if one.co_qualname == self.code.co_qualname), None)
        return own if own and own.co_freevars == self.code.co_freevars else None

    def install(self, code: CodeType) -> None:
        for function in self.living:
            function.__code__ = code


class Functions:
    """Finds the `Function` of code that has run."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[list[str], list[ast.stmt]]] = {}
        self._known: dict[tuple[str, str, int], Function | None] = {}

    def of(self, code: CodeType) -> Function | None:
        """None for code inside another function, which is edited as a part of that."""
        key = (code.co_filename, code.co_qualname, code.co_firstlineno)
        if key not in self._known:
            self._known[key] = self._find(code) if "<" not in code.co_qualname else None
        return self._known[key]

    def _find(self, code: CodeType) -> Function | None:
        lines, statements = self._parsed(code.co_filename)
        for tree, owner in _definitions(statements, None):
            first = min([tree.lineno, *(one.lineno for one in tree.decorator_list)])
            if (tree.name, first) == (code.co_name, code.co_firstlineno):
                living = [one for one in gc.get_referrers(code) if type(one) is FunctionType]
                return Function(code, tree, owner, lines, living) if living else None
        return None

    def loop_around(self, file: str, lines: Iterable[int]) -> int | None:
        """The first line of the innermost loop that holds all these lines."""
        first, last = min(lines), max(lines)
        loops = (
            node
            for statement in self._parsed(file)[1]
            for node in ast.walk(statement)
            if isinstance(node, (ast.For, ast.While))
        )
        return max(
            (one.lineno for one in loops if one.lineno <= first <= last <= (one.end_lineno or 0)),
            default=None,
        )

    def _parsed(self, file: str) -> tuple[list[str], list[ast.stmt]]:
        if file not in self._files:
            source = importlib.util.decode_source(Path(file).read_bytes()) if Path(file).is_file() else ""
            statements = [one for cell in cells(source, file) for one in cell.statements]
            self._files[file] = source.split("\n"), [one for one in statements if isinstance(one, ast.stmt)]
        return self._files[file]


def _definitions(
    nodes: Iterable[ast.AST], owner: ast.ClassDef | None
) -> Iterator[tuple[ast.FunctionDef, ast.ClassDef | None]]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            yield node, owner
        elif not isinstance(node, ast.expr):
            yield from _definitions(
                ast.iter_child_nodes(node), node if isinstance(node, ast.ClassDef) else owner
            )
