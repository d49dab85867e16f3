"""The authoring API: all that a course imports."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.course.declarations import Assignment, Course, Edge, Exercise, LessonCase, Mistake, Table
    from grader.course.drawing import require
    from grader.messages import translatable
    from grader.suite import Plot
    from grader.suite.comparators import Close, SamePartition, UpToSign, eigenpairs, exact, parts
    from grader.suite.embedding import Embedding

__all__ = [
    "Assignment",
    "Close",
    "Course",
    "Edge",
    "Embedding",
    "Exercise",
    "LessonCase",
    "Mistake",
    "Plot",
    "SamePartition",
    "Table",
    "UpToSign",
    "eigenpairs",
    "exact",
    "parts",
    "require",
    "translatable",
]

_MODULES = ("messages", "suite", "suite.comparators", "course.declarations", "course.drawing")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that finding a course does not wait for NumPy.
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"grader.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
