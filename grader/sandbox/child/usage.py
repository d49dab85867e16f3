"""Which names a top-level statement binds and reads, and so which statements an exercise depends on."""

import ast
from collections.abc import Collection, Iterable, Iterator

STAR = "*"
"""Stands for the unknown names that `from helpers import *` or `%run helpers.py` brings."""
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def bound_by(statement: ast.AST) -> set[str]:
    """The module's names that it binds or assigns into."""
    found = set()
    for node in _in_scope(statement):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                found.add(name)
            case ast.alias(name, alias):
                found.add(alias or name.partition(".")[0])
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                found.add(name)
            case ast.Call(ast.Attribute(_, "run_line_magic"), [ast.Constant("run" | "load" | "pylab"), *_]):
                found.add(STAR)
            case ast.Call(ast.Name("exec")):
                found.add(STAR)
    return found


def _in_scope(statement: ast.AST) -> Iterator[ast.AST]:
    waiting = [statement]
    for node in waiting:
        yield node
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def read_by(statement: ast.AST) -> set[str]:
    """The module's names that it reads, now or when a function of it is called."""
    found = set()
    for node in _in_scope(statement):
        if isinstance(node, _SCOPES):
            inside = list(ast.walk(node))
            names = [one for one in inside if isinstance(one, ast.Name)]
            local = {one.arg for one in inside if isinstance(one, ast.arg)}
            local |= {one.id for one in names if isinstance(one.ctx, ast.Store)}
            local -= {name for one in inside if isinstance(one, ast.Global) for name in one.names}
            found |= {one.id for one in names} - local
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            found.add(node.id)
    return found


class Dependencies:
    """Over the statements of all of a hand-in's modules, whose names are not told apart."""

    def __init__(self, statements: Iterable[ast.stmt]) -> None:
        self._binders: dict[str, list[ast.stmt]] = {}
        self._reads: dict[str, set[str]] = {}
        for statement in statements:
            for name in bound_by(statement):
                self._binders.setdefault(name, []).append(statement)

    def needed_by(self, names: Collection[str]) -> set[str]:
        """These names, and all that their definitions read, directly or not."""
        found, waiting = set(names), list(names)
        for name in waiting:
            new = self._read_for(name) - found
            found |= new
            waiting += new
        return found

    def is_bound(self, name: str) -> bool:
        return name in self._binders

    def _read_for(self, name: str) -> set[str]:
        if name not in self._reads:
            reads = self._reads[name] = set()
            for statement in self._binders.get(name, ()):
                reads |= read_by(statement)
                for node in ast.walk(statement):  # `helpers.gram`, and `from helpers import gram as g`
                    other = node.attr if isinstance(node, ast.Attribute) else getattr(node, "name", None)
                    if any(isinstance(one, DEFINITIONS) for one in self._binders.get(other or "", ())):
                        reads.add(str(other))
        return self._reads[name]
