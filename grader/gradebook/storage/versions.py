"""Telling cheaply whether an assignment's standings may have changed, so that a server can keep them."""

from collections.abc import Hashable
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select

from grader.gradebook.storage import suites, tables
from grader.gradebook.storage.tables import directory, grades, hand_marks, steps

_ASSIGNMENT = bindparam("assignment")  # type: ignore[var-annotated]
_LAST_STEP = select(func.max(steps.c.id)).where(
    (steps.c.assignment == _ASSIGNMENT) | steps.c.assignment.is_(None), steps.c.kind != "access"
)
_GRADES = (
    select(func.count(), func.max(grades.c.graded_at))
    .join_from(grades, tables.suites)
    .where(tables.suites.c.assignment == _ASSIGNMENT)
)
_LAST_MARK = select(func.max(hand_marks.c.id)).where(hand_marks.c.assignment == _ASSIGNMENT)


def of_standings(connection: Connection, assignment: str) -> Hashable:
    """Standings change only with a step, a grade, a mark by hand, a pinned suite or a change of who is who."""
    last_mark = connection.scalar(_LAST_MARK, {"assignment": assignment})
    return _version(connection, assignment, _LAST_STEP), last_mark


def of_answers(connection: Connection, assignment: str) -> Hashable:
    """Of who gave which written answer, where no mark by hand can change which attempt counts."""
    return _version(connection, assignment, _LAST_STEP.where(steps.c.kind.not_in(["marking", "rubric"])))


def _version(connection: Connection, assignment: str, last_step: Select[Any]) -> Hashable:
    asked = {"assignment": assignment}
    return (
        connection.scalar(last_step, asked),
        tuple(connection.execute(_GRADES, asked).one()),
        suites.pinned_id(connection, assignment),
        connection.scalar(select(directory.c.version)),
    )
