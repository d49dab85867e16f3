"""Puts stand-ins in place of a student's wrong functions. Each call to one is answered by the judge."""

import builtins
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.values import Plain, fresh
from grader.values.fingerprints import Parameters, fingerprint
from grader.values.stand_ins import Use, object_for

Ask = Callable[[str, bytes, list[float]], list[Plain]]
"""From an exercise's name and a fingerprint to the fields of an `Effect`. If the judge has none, it ends the child."""


def stand_in_for(work: ModuleType, folder: str, parameters: Mapping[str, Plain], ask: Ask) -> None:
    """In every module of the student's, under whatever name the function has there, and also where it is missing."""
    own = [one for one in list(sys.modules.values()) if str(getattr(one, "__file__", "")).startswith(folder)]
    for name, fields in parameters.items():
        theirs = getattr(work, name, None)
        stand_in = _StandIn(name, Parameters(*fields), theirs, ask).call
        for names in map(vars, [work, *own]):
            names.update(
                {alias: stand_in for alias, value in names.items() if callable(theirs) and value is theirs}
            )
            names.setdefault(name, stand_in)
        setattr(work, name, stand_in)


class _StandIn:
    def __init__(self, name: str, parameters: Parameters, theirs: Any, ask: Ask) -> None:
        self._name, self._parameters, self._theirs, self._ask = name, parameters, theirs, ask

    def call(self, /, *arguments: Any, **keywords: Any) -> Any:
        if keywords.keys() - {*self._parameters.names, *self._parameters.defaults}:
            with suppress(TypeError, ValueError):  # The student has named the parameters in their own way.
                bound = inspect.signature(self._theirs).bind(*arguments, **keywords)
                arguments, keywords = bound.args, bound.kwargs
        kind, value, state = self._use(Use("call", "", arguments, keywords), self._parameters, 0)
        return self._object(state) if kind == "itself" else _result(kind, value)

    def _object(self, state: int) -> Any:
        def listener(stand_in: Any, use: Use, parameters: Parameters | None = None) -> Any:
            nonlocal state
            kind, value, state = self._use(use, parameters or Parameters(), state)
            if kind == "method":
                return lambda *arguments, **keywords: listener(
                    stand_in, Use("method", use.attribute, arguments, keywords), Parameters(*value)
                )
            return stand_in if kind == "itself" else _result(kind, value)

        return object_for(listener)

    def _use(self, use: Use, parameters: Parameters, state: int) -> tuple[str, Plain, int]:
        given = parameters.bound(use.arguments, use.keywords)
        found = fingerprint({**given, (): [use.action, use.attribute, str(state)]})
        form, numbers = (found.form, found.numbers.tolist()) if found else (b"", [])
        kind, value, changed, state = self._ask(self._name, form, numbers)
        for key, after in changed.items():
            _overwrite(given[key], fresh(after))
        return kind, value, state


def _result(kind: str, value: Plain) -> Any:
    if kind == "raises":
        raise getattr(builtins, value)
    return fresh(value)


def _overwrite(argument: Any, after: Any) -> None:
    if isinstance(argument, (dict, set)):
        argument.clear()
        argument.update(after)
    else:
        argument[:] = after
