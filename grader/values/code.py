"""A course's code as data: functions that are arguments, probes and checks.

These are stored in a suite and sent to a child, and never accepted from one. They do nothing until `fresh`
brings them to life, so decoding runs no code.
"""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, NoneType
from typing import Any

import numpy as np

from grader.values import libraries
from grader.values.kinds import Column, Labelled, Plain, Sparse, Tensor, Time

COURSE_CODE = "<course>"
_SCALARS = frozenset({int, float, str, bool, NoneType})
SOURCE_NAME = "__course_source__"
"""The global by which a function that was made from a `Code` is known again."""


@dataclass(frozen=True)
class Imported:
    """A library's module, or something that it holds, such as `numpy.sin`."""

    module: str
    name: str = ""

    def load(self) -> Any:
        module = importlib.import_module(self.module)
        return getattr(module, self.name) if self.name else module


@dataclass(frozen=True, eq=False)
class Code:
    """Python text that defines `name`, or with no name an expression, and the values of the names that it reads."""

    source: str
    name: str = ""
    uses: dict[str, Plain] = field(default_factory=dict)

    def load(self, file: str = COURSE_CODE) -> Any:
        """Runs the text. `file` is what tracebacks call it."""
        names = {"__name__": "course_code", SOURCE_NAME: self.source, **fresh(self.uses)}
        value = eval(_compiled(self.source, file, "exec" if self.name else "eval"), names)
        return names[self.name] if self.name else value


@dataclass(frozen=True, eq=False)
class Made:
    """An argument that is made by a call, such as a `range` or an array of strings."""

    maker: Imported
    arguments: list[Plain]
    keywords: dict[str, Plain] = field(default_factory=dict)

    def load(self) -> Any:
        return self.maker.load()(*fresh(self.arguments), **fresh(self.keywords))


@lru_cache(maxsize=512)
def _compiled(source: str, file: str, mode: str) -> CodeType:
    code: CodeType = compile(source, file, mode, dont_inherit=True)
    return code


def code_within(code: CodeType) -> Iterator[CodeType]:
    """That of the functions, classes and comprehensions which `code` defines, at any depth."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from code_within(constant)


def fresh(value: Plain) -> Any:
    """A new object, of the type that the stored value had when it was declared."""
    kind = type(value)
    if kind is np.ndarray:
        return value.copy()
    if kind in _SCALARS:
        return value
    if kind in (list, tuple, set, frozenset):
        return kind(value if _SCALARS.issuperset(map(type, value)) else map(fresh, value))
    if kind is dict:
        return {fresh(key): fresh(item) for key, item in value.items()} if value else {}
    if kind in (Code, Imported, Made):
        return value.load()
    if kind is Column:
        return libraries.make_column(value, *fresh([value.name, value.entries, value.categories]))
    if kind is Labelled:
        return libraries.make_labelled(*fresh([value.index, value.header, value.columns]))
    return _MAKERS[kind](value) if kind in _MAKERS else value


_MAKERS: dict[type, Any] = {
    Time: libraries.make_time,
    Tensor: libraries.make_tensor,
    Sparse: libraries.make_sparse,
}
