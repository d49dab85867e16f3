"""What a piece of a course's source mentions, and so may depend on. Every list errs on the side of too much."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from grader.course.reach import names_in
from grader.course.syntax import definitions_in, definitions_of, first_line, statements_in


class Mentions(NamedTuple):
    source: str
    variables: set[str]
    """What it may read from its own module."""
    words: set[str]
    """Its variables and its attributes."""
    handed_on: set[str]
    """The words that stand somewhere without a dot after them. Of a module used so, anything may be read."""
    imports: set[str]
    """Top-level packages. A relative import is the empty string."""
    texts: set[str]
    """Its string constants."""


@lru_cache(maxsize=4096)
def in_function(code: CodeType, text: str) -> Mentions:
    """`text` is that of its file."""
    nodes, compiled = definitions_of(code, text), set(names_in(code))
    found = _mentions(nodes, text)
    # Decorators and defaults run outside the function, so its bytecode does not name what they read.
    outside = [part for node in nodes for part in _header(node)]
    not_local = compiled | _mentions(outside, text).variables
    # These are all the names of a function with no source, and the `__private` ones that Python renames.
    unwritten = compiled - found.words
    # A formula or a query, as in pandas, reads variables by the names in a string.
    quoted = {word for one in found.texts if "@" in one or "~" in one for word in re.findall(r"\w+", one)}
    return found._replace(
        variables=(found.variables & not_local) | unwritten | quoted,
        words=found.words | unwritten,
        handed_on=found.handed_on | unwritten,
    )


def in_class(name: str, text: str) -> Mentions:
    """With its methods."""
    classes = [node for node in definitions_in(text) if isinstance(node, ast.ClassDef) and node.name == name]
    return _mentions(classes, text)


def in_effects(text: str) -> Mentions:
    """Of the top-level statements that do more than give values to names, such as `getcontext().prec = 50`."""
    return _mentions([one for one in statements_in(text) if _has_effect(one)], text)


def _has_effect(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Expr(ast.Constant()):
            return False
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return False
        case ast.Expr() | ast.Attribute() | ast.Subscript():
            return True
        case ast.Assign(targets) | ast.Delete(targets) | ast.Tuple(targets) | ast.List(targets):
            return any(map(_has_effect, targets))
        case ast.AugAssign(target) | ast.AnnAssign(target):
            return _has_effect(target)
    return any(_has_effect(inner) for inner in ast.iter_child_nodes(node) if not isinstance(inner, ast.expr))


def _header(node: ast.AST) -> Iterator[ast.expr]:
    yield from getattr(node, "decorator_list", ())
    if signature := getattr(node, "args", None):
        yield from filter(None, [*signature.defaults, *signature.kw_defaults])


def _mentions(nodes: Sequence[ast.stmt | ast.expr], text: str) -> Mentions:
    found = Mentions(_lines_of(nodes, text), set(), set(), set(), set(), set())
    before_a_dot: set[ast.AST] = set()
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        match node:
            case ast.Name(word) | ast.Attribute(_, word):
                found.words.add(word)
                if node not in before_a_dot:
                    found.handed_on.add(word)
                if isinstance(node, ast.Attribute):
                    before_a_dot.add(node.value)
                else:
                    found.variables.add(word)
            case ast.Import(aliases):
                found.imports.update(alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                found.imports.add("" if level else str(module).partition(".")[0])
                found.words.update(alias.name for alias in aliases)
            case ast.Constant(str(constant)):
                found.texts.add(constant)
    return found


def _lines_of(nodes: Iterable[ast.stmt | ast.expr], text: str) -> str:
    return "\n".join(
        line for node in nodes for line in text.split("\n")[first_line(node) - 1 : node.end_lineno]
    )
