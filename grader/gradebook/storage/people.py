"""Stores facts about people, and keeps the directory that follows from them."""

import secrets
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from grader.gradebook.people.directory import Directory
from grader.gradebook.people.facts import FACTS, Fact
from grader.gradebook.people.student import Student
from grader.gradebook.storage import tables
from grader.gradebook.storage.steps import not_undone
from grader.gradebook.storage.tables import people

_VERSION = select(tables.directory.c.version)
_latest: dict[str | None, Directory] = {}
"""The directory that was read last, under its version, which no other gradebook or state shares."""


def directory(connection: Connection) -> Directory:
    """Readers share it, so none may change it."""
    version = connection.scalar(_VERSION)
    if (found := _latest.get(version)) is None:
        found = Directory(Student(**one) for one in _stored(connection))
        _latest.clear()
        _latest[version] = found
    return found


def add(connection: Connection, step: int | None, facts: Iterable[Fact]) -> Directory:
    """Returns the directory as it then is."""
    changed = Directory(Student(**one) for one in _stored(connection))
    for number, fact in keep(connection, step, facts):
        changed.apply(number, fact)
    return _save(connection, changed)


def keep(connection: Connection, step: int | None, facts: Iterable[Fact]) -> list[tuple[int, Fact]]:
    """Stores facts without applying them: for those that only repeat what the directory has."""
    numbered = list(enumerate(facts, (connection.scalar(select(func.max(people.c.id))) or 0) + 1))
    if numbered:
        rows = [{"id": n, "step_id": step, "kind": type(f).__name__, "fact": _plain(f)} for n, f in numbered]
        connection.execute(insert(people), rows)
    return numbered


def work_out_again(connection: Connection) -> Directory:
    """After a step was undone or brought back."""
    changed = Directory()
    for row in connection.execute(select(people).where(not_undone(people)).order_by(people.c.id)):
        changed.apply(row.id, FACTS[row.kind](**row.fact))
    return _save(connection, changed)


def _plain(record: Fact | Student) -> dict[str, Any]:
    return {one.name: getattr(record, one.name) for one in fields(record)}


def _stored(connection: Connection) -> list[dict[str, Any]]:
    return connection.scalar(select(tables.directory.c.students)) or []


def _save(connection: Connection, changed: Directory) -> Directory:
    if changed.students != directory(connection).students:
        students = [_plain(changed.students[number]) for number in sorted(changed.students)]
        connection.execute(delete(tables.directory))
        connection.execute(insert(tables.directory), {"version": secrets.token_hex(), "students": students})
    return changed
