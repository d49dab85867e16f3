"""The record of who changed what, and when."""

import getpass
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from grader.gradebook.students import Student
from grader.gradebook.tables import authors, changes, grades, hand_ins, identities, now, students, suites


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


def history(connection: Connection, assignment: str | None, student: Student | None) -> list[Change]:
    """Oldest first. Changes to the whole course are part of every assignment's history."""
    query = (
        select(changes.c.at, changes.c.who, changes.c.assignment, students.c.name, changes.c.what)
        .select_from(changes.outerjoin(identities).outerjoin(students))
        .order_by(changes.c.id)
    )
    if student:
        query = query.where(students.c.id == student.id)
    found = [
        *(_grades(connection, student) if student else ()),
        *map(Change._make, connection.execute(query)),
    ]
    wanted = (one for one in found if not assignment or one.assignment in (assignment, None))
    return sorted(wanted, key=lambda one: one.at)


def _grades(connection: Connection, student: Student) -> Iterator[Change]:
    """Under every suite, whether it counts or not."""
    query = (
        select(
            *grades.c["graded_at", "status", "score"], *hand_ins.c["assignment", "origin"], suites.c.version
        )
        .select_from(grades.join(suites).join(hand_ins))
        .where(hand_ins.c.id.in_(select(authors.c.hand_in_id).where(authors.c.identity.in_(student.keys))))
        .order_by(grades.c.id)
    )
    for row in connection.execute(query):
        outcome = row.status if row.score is None else f"raw {row.score:g}"
        what = f"{row.origin}: {outcome}, course version {row.version}"
        yield Change(row.graded_at, "grader", row.assignment, student.name, what)
