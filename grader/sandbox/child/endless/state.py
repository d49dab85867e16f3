"""All that can decide how a loop goes on, as bytes. If a round starts with the same bytes twice, it never ends.

Whatever could depend on chance, the clock, a file or a library's own state has no such bytes.
"""

import builtins
import dis
import inspect
import io
import pickle
import sys
from collections.abc import Collection, Mapping
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.child.endless.loops import CLOCK_TEXTS, Loop
from grader.values.code import code_within

MOST_BYTES = 500_000
_STATELESS = {
    *("builtins", "copyreg", "copy", "collections", "_collections", "itertools", "operator", "_operator"),
    *("math", "cmath", "bisect", "_bisect", "heapq", "_heapq", "numpy"),
}
_UNPREDICTABLE = {
    *("random", "default_rng", "datetime64", *CLOCK_TEXTS, "open", "input", "id", "hash"),
    *("load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap"),
    *("eval", "exec", "getattr", "globals", "locals", "vars", "__import__"),
}
_MADE_IN_PYTHON = 1 << 9
"""Py_TPFLAGS_HEAPTYPE, in a class's `__flags__`."""


class Unknowable(Exception):
    """The loop depends on something that cannot be compared."""


class TooLarge(Unknowable):
    pass


def state_of(frame: FrameType, loop: Loop, folder: str) -> bytes:
    """The values that `loop` uses in `frame`, and all that they lead to. The student's files are in `folder`."""
    values, written = _values(loop.names, frame.f_globals | dict(frame.f_locals)), _Bounded()
    for name in loop.only_added_to:
        if type(values.get(name)) in (int, float, str, tuple, list):  # Adding to these decides nothing.
            del values[name]
    try:
        _Writer(written, folder).dump(values)
    except Unknowable:
        raise
    except Exception as error:  # Such as a generator, or a `__reduce__` of the student's.
        raise Unknowable from error
    return written.getvalue()


def let_go_of_locals(frame: FrameType) -> None:
    """Before Python 3.13, reading a function's locals leaves a copy of them, which keeps old arrays alive."""
    if sys.version_info < (3, 13) and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
        frame.f_locals.clear()


def _values(names: Collection[str], scope: Mapping[str, Any]) -> dict[str, Any]:
    if any(name in _UNPREDICTABLE and name not in scope for name in names):
        raise Unknowable
    values = {name: scope[name] for name in names if name in scope}
    # Even a library's module can be given a variable.
    for module in (builtins, *(one for one in values.values() if type(one) is ModuleType)):
        held = ((name, vars(module)[name]) for name in names if name in vars(module))
        values |= {f"{module.__name__}.{name}": one for name, one in held if not callable(one)}
    return values


def _is_stateless(module: object) -> bool:
    parts = str(module).split(".")
    return parts[0] in _STATELESS and "random" not in parts


def _imports(function: FunctionType) -> list[str]:
    codes = (function.__code__, *code_within(function.__code__))
    return [one.argval for code in codes for one in dis.get_instructions(code) if one.opname == "IMPORT_NAME"]


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MOST_BYTES:
            raise TooLarge
        return super().write(data)


class _Writer(pickle.Pickler):
    """Pickle names a function or a class. This writes what it holds, and nothing ever loads the result."""

    def __init__(self, file: io.BytesIO, folder: str) -> None:
        super().__init__(file, protocol=4)
        self._folder = folder

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            if value.nbytes > MOST_BYTES:  # Pickle would copy it first.
                raise TooLarge
        elif isinstance(value, FunctionType) and value.__code__.co_filename.startswith(self._folder):
            return dict, (), self._held_by(value)
        elif isinstance(value, ModuleType):
            if not _is_stateless(value.__name__):
                raise Unknowable
            return dict, (), value.__name__
        elif callable(value) and getattr(value, "__name__", "") in _UNPREDICTABLE - {"getattr"}:
            raise Unknowable  # Under another name. Pickle itself uses `getattr`, for methods.
        elif callable(value) and not _is_stateless(getattr(value, "__module__", None) or "builtins"):
            return self._own(value)
        return NotImplemented

    def _own(self, value: Any) -> Any:
        """A class or a method, in which any function that is not the student's will be refused."""
        if inspect.ismethod(value):
            return dict, (), (value.__self__, value.__func__)
        if not isinstance(value, type) or not value.__flags__ & _MADE_IN_PYTHON:
            raise Unknowable
        members = {name: one for name, one in vars(value).items() if name not in ("__dict__", "__weakref__")}
        return dict, (), (members, value.__bases__)

    def _held_by(self, function: FunctionType) -> object:
        if not all(map(_is_stateless, _imports(function))):
            raise Unknowable
        code = function.__code__
        names = [name for one in (code, *code_within(code)) for name in one.co_names]
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        defaults = function.__defaults__, function.__kwdefaults__
        return id(code), _values(names, function.__globals__), closure, defaults, vars(function)
