"""How a course is written down."""

from grader.course.declarations.answers import NOT_GIVEN, Answer, CellTest, Option, Test, Written
from grader.course.declarations.assignments import LIBRARIES, Assignment, Course, Table
from grader.course.declarations.exercises import (
    Arguments,
    Call,
    CaseSource,
    Edge,
    Exercise,
    Function,
    LessonCase,
    Mistake,
    namespace_of,
)

__all__ = [
    "LIBRARIES",
    "NOT_GIVEN",
    "Answer",
    "Arguments",
    "Assignment",
    "Call",
    "CaseSource",
    "CellTest",
    "Course",
    "Edge",
    "Exercise",
    "Function",
    "LessonCase",
    "Mistake",
    "Option",
    "Table",
    "Test",
    "Written",
    "namespace_of",
]
