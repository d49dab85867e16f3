"""What the assignments share for writing mistakes."""

from collections.abc import Callable
from typing import Any

from grader.course import Mistake

Function = Callable[..., Any]


def spellings(name: str, advice: str, *functions: Function, credit: float | None = None) -> list[Mistake]:
    """One mistake, in each of the ways that it is written."""
    return [Mistake(name, function, advice, credit) for function in functions]
