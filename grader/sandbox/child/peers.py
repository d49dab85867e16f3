"""Stand-ins for what notebooks import of otter, nose and a kit, so that none of them need be installed."""

import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

SELF_CHECK = "selfcheck"
"""The kit's module that checks a question in the student's kernel."""
STOOD_IN_FOR = ("otter", "nose", SELF_CHECK)


class _Idle:
    """At grading the tests come from the course, so `grader.check(...)` and its like have nothing to do."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: None


def stand_in_for_peers(checker: object | None = None) -> None:
    """`checker` is what `otter.Notebook()` is to give. By default it does nothing."""
    checker = checker or _Idle()
    tools = _module("nose.tools", __getattr__=_nose_tool)
    _module("nose", tools=tools)
    _module("otter", Notebook=lambda *_, **__: checker)
    _module(SELF_CHECK, grader=checker)


def _module(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members)
    return module


def _nose_tool(name: str) -> Any:
    """nose's assertions are unittest's, in other spelling."""
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    import unittest

    case = unittest.TestCase()
    tools = {
        re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", method): getattr(case, method)
        for method in dir(unittest.TestCase)
        if method.startswith("assert") and "_" not in method
    }
    tools |= {f"{one}s": tools[one] for one in ("assert_equal", "assert_not_equal", "assert_almost_equal")}
    tools |= {"eq_": case.assertEqual, "ok_": case.assertTrue}
    if name not in (*tools, "__all__"):
        raise AttributeError(f"nose.tools has no {name}")
    return tools.get(name, list(tools))
