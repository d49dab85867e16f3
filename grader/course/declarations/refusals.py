"""Refuses a declaration as soon as it is made, with its file and what to change."""

import inspect
import keyword
import math
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import CourseError
from grader.suite.comparators import Close, Comparator

if TYPE_CHECKING:
    from grader.course.declarations.answers import Answer
    from grader.course.declarations.exercises import Exercise

_FOLDER = str(Path(__file__).parent)


def declaring_file() -> str:
    """The course's file that is making a declaration now."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return next(name for name in files if not name.startswith((_FOLDER, "<")))


def refuse(name: str, problems: Mapping[str, object]) -> None:
    """Raises CourseError with the first of `problems` whose value is true."""
    for problem, found in problems.items():
        if found:
            raise CourseError(f"{declaring_file()}: exercise {name}: {problem}.")


def marking_problems(one: "Exercise | Answer") -> dict[str, object]:
    """For `refuse`: what can be wrong with any question that the judge marks."""
    credits = [mistake.credit for mistake in one.mistakes if mistake.credit is not None]
    return {
        "compare must be a comparator, such as Close()": not isinstance(one.compare, Comparator),
        "check must be a function of the result and a case's arguments": (
            one.check and not callable(one.check)
        ),
        "give either compare or check": one.check and one.compare != Close(),
        "time_limit must be positive": not one.time_limit > 0,
        "a mistake's credit must be from 0 to 1": not all(0 <= credit <= 1 for credit in credits),
    }


def is_number(value: object) -> bool:
    """Neither NaN nor infinity is one."""
    return isinstance(value, (int, float)) and math.isfinite(value)


def is_python_name(name: object) -> bool:
    """Whether a student could assign to it."""
    return isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)
