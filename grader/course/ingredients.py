"""A digest of some of a course's live objects, with all the code and all the values that they lead to.

It does not depend on where in a file the code stands, so an edit elsewhere leaves it as it was.
"""

import copyreg
import hashlib
import importlib.util
import linecache
import marshal
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import (
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

import numpy as np

from grader.course import mentions
from grader.course.mentions import Mentions
from grader.course.reach import package_of
from grader.course.sources import is_own, is_within
from grader.course.syntax import file_text
from grader.values import Probe

MOST_OBJECTS, MOST_BYTES = 100_000, 64 << 20
"""Beyond these, building an exercise again is likely to take less time than its digest."""

REFLECTION = {
    *("eval", "exec", "globals", "query", "__import__", "importlib", "pkgutil", "runpy", "inspect", "modules"),
    *("__globals__", "f_globals", "__subclasses__", "pickle", "joblib", "environ", "getenv"),
}  # fmt: skip
"""With these, code can reach what it does not name."""

_SCALARS = {type(None), bool, int, float, complex, str, bytes, type(...)}
_BOOKKEEPING = (
    *("__pydantic_", "_abc_impl", "__slotnames__", "__firstlineno__", "__doc__", "__signature__"),
    *("__annotate_func__", "__annotations_cache__"),
)
"""What Python and pydantic keep in a class. It follows from the source, and some is filled in on first use."""


class Untraceable(Exception):
    """There is no telling what the value depends on."""


class CourseFiles:
    """Tells the course's modules from libraries, of which a name and a version say all."""

    def __init__(self, sources: Sequence[Path]) -> None:
        self._sources = sources
        self.has_file = cache(self._has_file)

    def _has_file(self, file: str) -> bool:
        path = Path(file).resolve()
        return is_own(path) or is_within(path, self._sources)

    def has_module(self, module: ModuleType | None) -> bool:
        """One that is not loaded is taken to be the course's."""
        if module is None:
            return True
        names = vars(module)
        places = [names["__file__"]] if names.get("__file__") else names.get("__path__", ())
        return any(map(self.has_file, places)) or not (places or names.get("__spec__"))

    def has_package(self, name: str) -> bool:
        """It need not be loaded."""
        if name in sys.modules:
            return self.has_module(sys.modules[name])
        spec = importlib.util.find_spec(name) if name else None
        return spec is None or spec.origin is None or (spec.has_location and self.has_file(spec.origin))


class Ingredients:
    """All that `add` has been given so far."""

    def __init__(self, files: CourseFiles) -> None:
        self._files, self._hashed = files, hashlib.sha256()
        self._objects = self._bytes = 0
        self.met: dict[int, tuple[int, Any]] = {}
        """By id, each object with its place in the order of meeting. Holding it keeps its id from being reused."""
        self.words: set[str] = set()
        """The names and the strings in the code that has been met."""

    def digest(self) -> bytes:
        return self._hashed.digest()

    def add(self, value: Any) -> None:
        """Raises Untraceable, or whatever an object raises that cannot be pickled."""
        kind = type(value)
        self._objects += 1
        self._require_small()
        if kind in _SCALARS:
            self._write(value)
        elif kind is tuple:
            self._add_items("tuple", value)
        elif id(value) in self.met:
            self._write(("met before", self.met[id(value)][0]))
        else:
            self.met[id(value)] = len(self.met), value
            self._add_items(kind.__qualname__, list(self._parts(value)))

    def _write(self, value: Any) -> None:
        written = marshal.dumps(value, 2)  # Later versions also tell which equal values are one object.
        self._bytes += len(written)
        self._hashed.update(written)

    def _require_small(self, coming: int = 0) -> None:
        if self._objects > MOST_OBJECTS or self._bytes + coming > MOST_BYTES:
            raise Untraceable

    def _add_items(self, kind: str, items: Sequence[Any]) -> None:
        self._write((kind, len(items)))
        if _SCALARS.issuperset(map(type, items)):
            self._write(tuple(items))
        else:
            for item in items:
                self.add(item)

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if package_of(value) == "hypothesis":
            raise Untraceable  # It draws constants from the source of every module of the course.
        if kind is list:
            return value
        if kind in (dict, MappingProxyType):
            return [tuple(value), tuple(value.values())]
        if kind in (set, frozenset):
            # The order of strings differs from run to run. That of other items is the course's doing.
            return sorted(value) if all(type(item) is str for item in value) else value
        if isinstance(value, ModuleType):
            return self._module_parts(value)
        if isinstance(value, type):
            return self._class_parts(value)
        if reader := _READERS.get(kind):
            return reader(value)
        return self._function_parts(value) if kind is FunctionType else self._object_parts(value)

    def _module_parts(self, module: ModuleType) -> Iterator[Any]:
        yield module.__name__
        if self._files.has_module(module):
            yield {name: value for name, value in vars(module).items() if not name.startswith("__")}

    def _class_parts(self, kind: type) -> Iterator[Any]:
        yield kind.__module__, kind.__qualname__
        module = sys.modules.get(kind.__module__)
        if self._files.has_module(module):
            yield from self._mentioned(mentions.in_class(kind.__name__, _text_of(module)), vars(module))
        elif _is_offered(kind, module):
            return
        yield type(kind), kind.__bases__
        yield {name: value for name, value in vars(kind).items() if not name.startswith(_BOOKKEEPING)}
        yield {name: field.default for name, field in vars(kind).get("__pydantic_fields__", {}).items()}

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        yield function.__module__, function.__qualname__, function.__name__
        names = function.__globals__
        module = sys.modules.get(names.get("__name__", ""))
        if self._files.has_module(module) or vars(module) is not names:
            yield from self._mentioned(mentions.in_function(function.__code__, file_text(function)), names)
        elif _is_offered(function, module):
            return
        # A library's function comes here if it wraps something, as a decorator's does.
        yield function.__code__, function.__defaults__, function.__kwdefaults__
        yield function.__closure__, vars(function)

    def _mentioned(self, found: Mentions, names: dict[str, Any]) -> Iterator[Any]:
        """A piece of source, and what it reads of the top-level `names` around it."""
        reads_source = any(text.endswith(".py") for text in found.texts)
        if found.words & REFLECTION or reads_source:
            raise Untraceable
        if "hypothesis" in found.imports or any(map(self._files.has_package, found.imports)):
            raise Untraceable
        self.words |= found.words | found.texts
        yield found.source
        scopes = [(names, found.variables)]
        for scope, read in scopes:
            for name in sorted(read & scope.keys()):
                value = scope[name]
                is_module = isinstance(value, ModuleType) and self._files.has_module(value)
                if is_module and name not in found.handed_on and _has_plain_attributes(value, found):
                    yield name, value.__name__
                    if not any(vars(value) is known for known, _ in scopes[1:]):
                        scopes.append((vars(value), found.words))
                else:
                    yield name, value

    def add_effects(self, module: ModuleType) -> None:
        """What the module's top level may have changed outside the course, such as a library's settings."""
        found = mentions.in_effects(_text_of(module))
        if found.source:
            self.add(tuple(self._mentioned(found, vars(module))))

    def _object_parts(self, value: Any) -> Iterator[Any]:
        """What pickling would save of it."""
        if isinstance(value, np.ndarray):
            self._require_small(value.nbytes)
            yield value.strides  # The order of a sum, and so its rounding, follows the layout.
        if isinstance(value, Probe):
            self.words.update(re.findall(r"\w+", value.source or str(value.call)))
        reduce = copyreg.dispatch_table.get(type(value))
        saved = reduce(value) if reduce else value.__reduce_ex__(4)
        if not isinstance(saved, str):
            # A maker, its arguments and a state may be followed by iterators over items and over pairs.
            yield (*saved[:3], *(list(items or ()) for items in saved[3:5]))
            if self._files.has_module(sys.modules.get(type(value).__module__)):
                yield getattr(value, "__dict__", None)  # Its class may save less than it holds.
        elif hasattr(value, "__wrapped__"):
            yield value.__wrapped__
        elif self._files.has_module(sys.modules.get(getattr(value, "__module__", "builtins"))):
            raise Untraceable
        else:
            yield pickle.dumps(value)  # A library's, by its name.


def _text_of(module: ModuleType | None) -> str:
    return "".join(linecache.getlines(getattr(module, "__file__", None) or ""))


def _is_offered(value: type | FunctionType, module: ModuleType | None) -> bool:
    """Whether it is a fixed part of a library, and not something that the library made for the course."""
    is_built_in = isinstance(value, type) and value.__module__ == "builtins"
    found: Any = module
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value or is_built_in


def _has_plain_attributes(module: ModuleType, found: Mentions) -> bool:
    return "__getattr__" not in vars(module) and "__dict__" not in found.words


def _code_parts(code: CodeType) -> list[Any]:
    """All but its place in the file."""
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    return [code.co_code, code.co_exceptiontable, code.co_consts, counts, names]


_READERS: dict[type, Callable[[Any], list[Any]]] = {
    CodeType: _code_parts,
    CellType: lambda cell: [cell.cell_contents],
    property: lambda one: [one.fget, one.fset, one.fdel],
    cached_property: lambda one: [one.func],
    classmethod: lambda one: [one.__func__],
    staticmethod: lambda one: [one.__func__],
    GetSetDescriptorType: lambda one: [one.__name__],
    MemberDescriptorType: lambda one: [one.__name__],
}
"""For the parts of functions and classes, which pickling refuses."""
