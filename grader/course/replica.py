"""Copies a solution, with all of the course's code that it uses, from its source.

The copy counts its steps, and can be edited or listened to. Nothing that it does reaches the course's modules.
"""

import __future__

import ast
import copy
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from grader.course.counting import Counted, Tally
from grader.course.reach import closure_of, functions_of, is_the_courses, package_of, variables_in
from grader.course.syntax import definitions_in, file_text, first_line

Tree = ast.FunctionDef | ast.ClassDef
Names = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Definition:
    """A `def` or a `class`, as its file has it."""

    tree: Tree
    file: str
    lines: list[str]
    names: list[str]
    """Every name that it reads, and every attribute."""
    imports: set[str]
    counted: Counted
    code: CodeType

    def compiled(self, tree: Tree) -> CodeType:
        """An edited `tree`, ready to run in its place."""
        return _compiled(self.counted(tree), self.file)


def _compiled(tree: Tree, file: str) -> CodeType:
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(ast.Module([tree], []), file, "exec", flags, dont_inherit=True)
    return code


def _written_function(solution: Any) -> FunctionType | None:
    """The function itself, or a method of the class that no decorator has generated."""
    own = (one for one in functions_of(solution) if one.__module__ == solution.__module__)
    return next((one for one in own if one.__code__.co_filename != "<string>"), None)


def definition_of(solution: Any) -> Definition | None:
    """None for a lambda, and for whatever has no source or cannot stand outside the function around it."""
    own = _written_function(solution)
    if own is None:
        return None
    code = own.__code__
    name = solution.__name__ if inspect.isclass(solution) else code.co_name
    return _definition(code.co_filename, file_text(own), name, code.co_firstlineno)


@lru_cache(maxsize=512)
def _definition(file: str, text: str, name: str, line: int) -> Definition | None:
    for tree in reversed(definitions_in(text)):
        if (
            isinstance(tree, Tree)
            and tree.name == name
            and first_line(tree) <= line <= (tree.end_lineno or 0)
        ):
            break
    else:
        return None
    nodes, counted = list(ast.walk(tree)), Counted(file)
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    names += [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    imports = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imports += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    try:
        code = _compiled(counted(tree), file)
    except SyntaxError:
        return None
    packages = {module.partition(".")[0] for module in imports}
    return Definition(tree, file, text.split("\n"), list(dict.fromkeys(names)), packages, counted, code)


class Replica:
    """One copy of the course's code, made as far as `copy_of` is asked for it."""

    def __init__(
        self,
        solution: Any,
        tally: Tally,
        edited: Mapping[Definition, CodeType] | None = None,
        wrapped: Callable[[Any, Any], Any] = lambda original, copied: copied,
    ) -> None:
        """`solution` is any of the course's. `wrapped` gives what is to stand for each function or class."""
        self._solution, self._tally, self._edited, self._wrapped = solution, tally, edited or {}, wrapped
        self._modules: dict[int, Names] = {}
        self._copies: dict[int, Any] = {}
        self._awaited: dict[int, list[tuple[Names, str]]] = {}
        self.packages: set[str] = set()
        """Those outside the course that the copied code uses."""
        self.names: set[str] = set()
        """All that the copied code reads, attributes too."""

    def copy_of(self, solution: Any) -> Any:
        """A function or a class. One with no `Definition` stays as it is."""
        names: Names = {}
        self._bring(solution, names, "copy", [])
        return names["copy"]

    def _bring(self, value: Any, names: Names, name: str, attributes: list[str]) -> None:
        if not is_the_courses(value, self._solution):
            self.packages.add(package_of(value))
            # A cache that one mutant has filled must not answer for the next.
            names[name] = copy.copy(value) if isinstance(value, (list, dict, set, np.ndarray)) else value
        elif isinstance(value, ModuleType):
            module: SimpleNamespace = names.setdefault(name, SimpleNamespace())
            for attribute in filter(vars(value).__contains__, attributes):
                inner = [other for other in attributes if other != attribute]
                self._bring(vars(value)[attribute], vars(module), attribute, inner)
        elif id(value) in self._copies:
            names[name] = self._copies[id(value)]
        elif id(value) in self._awaited:  # It is recursive.
            self._awaited[id(value)].append((names, name))
        else:
            self._awaited[id(value)] = [(names, name)]
            self._copies[id(value)] = made = self._wrapped(value, self._defined(value))
            for home, known_as in self._awaited.pop(id(value)):
                home[known_as] = made

    def _defined(self, original: Any) -> Any:
        definition, written = definition_of(original), _written_function(original)
        if definition is None or written is None:
            return original
        module, closure = written.__globals__, closure_of(original)
        fresh = {"__name__": module["__name__"], **self._tally.hooks}
        names = fresh if closure else self._modules.setdefault(id(module), fresh)
        self.packages |= definition.imports
        self.names.update(definition.names)
        for name in filter(variables_in(definition.code).__contains__, definition.names):
            if name in closure or name in module:
                value = closure[name] if name in closure else module[name]
                if name not in names or isinstance(value, ModuleType):
                    self._bring(value, names, name, definition.names)
        defined: Names = {}
        exec(self._edited.get(definition, definition.code), names, defined)
        return defined[definition.tree.name]

    @property
    def libraries(self) -> set[str]:
        """The packages whose work no step counts. NumPy's shows in the sizes of its results."""
        return self.packages - {"numpy", "grader", package_of(self._solution), *sys.stdlib_module_names}
