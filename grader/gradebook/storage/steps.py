"""The record of who changed what, and when, and of which steps have been undone."""

import getpass
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, insert, select, update

from grader.gradebook.storage.tables import now, steps

Kind = Literal[
    "download", "regrade", "sheet", "roster", "policy", "link", "student", "decision", "marking", "rubric",
    "release", "undo", "access", "earlier"
]  # fmt: skip


class Step(NamedTuple):
    id: int
    at: datetime
    who: str
    kind: Kind
    """`access` is a personal link's, and `earlier` is from before the gradebook was upgraded to steps."""
    assignment: str | None
    reference: str | None
    what: str
    topics: Sequence[str]
    """What it settles, such as one setting. An edit that has not seen a step on its topic is out of date."""
    undoes: int | None
    stands: bool


def not_undone(table: Table) -> ColumnElement[bool]:
    """Selects the rows that have not been undone."""
    return table.c.step_id.is_(None) | table.c.step_id.not_in(select(steps.c.id).where(~steps.c.stands))


def local_user() -> str:
    """Who takes a step on the command line."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's uid may have no name.
        return "unknown"


def last_number(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    """Of the last step that meets the conditions, or 0."""
    return connection.scalar(select(func.max(steps.c.id)).where(*conditions)) or 0


def add(
    connection: Connection,
    who: str | None,
    kind: Kind,
    what: str,
    assignment: str | None = None,
    reference: str | None = None,
) -> int:
    """`who` is the local user unless given."""
    number = last_number(connection) + 1
    step = Step(number, now(), who or local_user(), kind, assignment, reference, what, [], None, True)
    connection.execute(insert(steps), step._asdict())
    return number


def amend(connection: Connection, number: int, **fields: object) -> None:
    """Only in the transaction that added it, or for a marker's sitting, which grows with each mark."""
    connection.execute(update(steps).filter_by(id=number).values(**fields))


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Step]:
    """Oldest first."""
    return list(map(Step._make, connection.execute(select(steps).where(*conditions).order_by(steps.c.id))))


def void(connection: Connection, target: int, by: int) -> None:
    """A step stands unless a step that stands undoes it, so undoing an undo brings its step back."""
    amend(connection, by, undoes=target)
    undone: set[int] = set()
    for undo in reversed(where(connection, steps.c.undoes.is_not(None))):
        if undo.id not in undone and undo.undoes:
            undone.add(undo.undoes)
    should_stand = steps.c.id.not_in(undone)
    connection.execute(update(steps).where(steps.c.stands != should_stand).values(stands=should_stand))
