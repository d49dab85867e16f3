"""The record of who changed what, and when."""

import getpass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from grader.gradebook.tables import changes, identities, now, students


class Change(NamedTuple):
    at: datetime
    who: str
    assignment: str | None
    student: str | None
    what: str


def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's uid may have no name.
        return "unknown"


def log(
    connection: Connection,
    who: str | None,
    what: str,
    assignment: str | None = None,
    identity: str | None = None,
) -> None:
    row = {"who": who or local_user(), "what": what, "assignment": assignment, "identity": identity}
    connection.execute(insert(changes), {"at": now(), **row})


def history(connection: Connection, assignment: str | None, student_id: int | None) -> list[Change]:
    """Oldest first. Changes to the whole course are part of every assignment's history."""
    query = (
        select(changes.c.at, changes.c.who, changes.c.assignment, students.c.name, changes.c.what)
        .select_from(changes.outerjoin(identities).outerjoin(students))
        .order_by(changes.c.id)
    )
    if assignment:
        query = query.where((changes.c.assignment == assignment) | changes.c.assignment.is_(None))
    if student_id is not None:
        query = query.where(students.c.id == student_id)
    return [Change(*row) for row in connection.execute(query)]
