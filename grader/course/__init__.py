"""The authoring API: all that a course imports."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.course.declarations import (
        Answer,
        Assignment,
        Call,
        Course,
        Edge,
        Exercise,
        LessonCase,
        Mistake,
        Option,
        Table,
        Test,
        Written,
    )
    from grader.course.drawing import require
    from grader.course.probes import changed_argument, printed_by
    from grader.messages import Message, message, translatable
    from grader.suite import Plot
    from grader.suite.comparators import (
        Accuracy,
        Between,
        Check,
        Close,
        Comparator,
        SameDistribution,
        SamePartition,
        SameText,
        UpToSign,
        eigenpairs,
        exact,
        explain_shape,
        parts,
        shaped_like,
    )
    from grader.suite.rules import CallBudget, Forbid, NoLoops, TimeBudget, Unchanged
    from grader.suite.upgrades import Embedding
    from grader.values import Array, Plain, Probe

__all__ = [
    "Accuracy",
    "Answer",
    "Array",
    "Assignment",
    "Between",
    "Call",
    "CallBudget",
    "Check",
    "Close",
    "Comparator",
    "Course",
    "Edge",
    "Embedding",
    "Exercise",
    "Forbid",
    "LessonCase",
    "Message",
    "Mistake",
    "NoLoops",
    "Option",
    "Plain",
    "Plot",
    "Probe",
    "SameDistribution",
    "SamePartition",
    "SameText",
    "Table",
    "Test",
    "TimeBudget",
    "Unchanged",
    "UpToSign",
    "Written",
    "changed_argument",
    "eigenpairs",
    "exact",
    "explain_shape",
    "message",
    "parts",
    "printed_by",
    "require",
    "shaped_like",
    "translatable",
]

_MODULES = (
    "messages",
    "values",
    "suite",
    "suite.comparators",
    "suite.rules",
    "suite.upgrades",
    "course.declarations",
    "course.drawing",
    "course.probes",
)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that finding a course does not wait for NumPy.
    for module in _MODULES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"grader.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
