"""Telling cheaply whether an assignment's standings may have changed, so that a server can keep them."""

from collections.abc import Hashable

from sqlalchemy import Connection, bindparam, func, select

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
    asked = {"assignment": assignment}
    return (
        connection.scalar(_LAST_STEP, asked),
        tuple(connection.execute(_GRADES, asked).one()),
        connection.scalar(_LAST_MARK, asked),
        suites.pinned_id(connection, assignment),
        connection.scalar(select(directory.c.version)),
    )
