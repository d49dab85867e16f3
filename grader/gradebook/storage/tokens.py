"""Who may use the web service. Only digests are stored, so a token is shown once, when it is issued."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, insert, select

from grader.gradebook.people.student import Student
from grader.gradebook.storage import people, steps
from grader.gradebook.storage.database import Database
from grader.gradebook.storage.tables import tokens

SESSION_SECONDS = 14 * 24 * 3600

_BY_DIGEST = select(tokens).where(tokens.c.digest == bindparam("digest"))
_LINKS = tokens.c.expires.is_(None)


class Holder(NamedTuple):
    name: str
    student: Student | None
    """None for an instructor."""


def _digest(token: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _owned_by(owner: Student | str) -> ColumnElement[bool]:
    return (
        tokens.c.instructor == owner if isinstance(owner, str) else tokens.c.reference.in_(owner.references)
    )


def issue(book: Database, owners: Sequence[Student | str], who: str | None = None) -> list[str]:
    """A token for each student, or instructor by name. Their earlier tokens and sessions end."""
    issued = [secrets.token_urlsafe(32) for _ in owners]
    with book.writing() as connection:
        for owner, token in zip(owners, issued, strict=True):
            reference, instructor = (None, owner) if isinstance(owner, str) else (owner.reference, None)
            connection.execute(delete(tokens).where(_owned_by(owner)))
            row = {"digest": _digest(token), "reference": reference, "instructor": instructor}
            connection.execute(insert(tokens), row)
            what = f"Link issued to {instructor}" if instructor else "Link issued"
            steps.add(connection, who, "access", what, reference=reference)
    return issued


def revoke(book: Database, owner: Student | str, who: str | None = None) -> bool:
    """Ends the link and every session. False if there was none."""
    with book.writing() as connection:
        if not connection.execute(delete(tokens).where(_owned_by(owner))).rowcount:
            return False
        if isinstance(owner, str):
            steps.add(connection, who, "access", f"Link of {owner} revoked")
        else:
            steps.add(connection, who, "access", "Link revoked", reference=owner.reference)
    return True


def holder(book: Database, token: str, *, session: bool = False) -> Holder | None:
    """A session does not pass for a link, nor a link for a session."""
    with book.reading() as connection:
        row = connection.execute(_BY_DIGEST, {"digest": _digest(token)}).first()
        if not row or session != (row.expires is not None) or (session and row.expires < time.time()):
            return None
        if row.reference is None:
            return Holder(row.instructor, None)
        student = people.directory(connection).owners.get(row.reference)
    return Holder(student.name, student) if student and not student.removed else None


def open_session(book: Database, token: str) -> str | None:
    """The secret for a browser's cookie, so that the link itself is not kept there."""
    if not holder(book, token):  # A wrong guess does not get to hold up the writers.
        return None
    secret = secrets.token_urlsafe(32)
    with book.writing() as connection:
        if not (link := connection.execute(_BY_DIGEST, {"digest": _digest(token)}).first()):
            return None
        connection.execute(delete(tokens).where(tokens.c.expires < time.time()))
        session = {"digest": _digest(secret), "expires": time.time() + SESSION_SECONDS}
        connection.execute(insert(tokens), link._asdict() | session)
    return secret


def close_session(book: Database, secret: str) -> None:
    with book.writing() as connection:
        connection.execute(delete(tokens).where(tokens.c.digest == _digest(secret), ~_LINKS))


def instructors(book: Database) -> list[str]:
    query = select(tokens.c.instructor).where(_LINKS, tokens.c.reference.is_(None))
    with book.reading() as connection:
        return sorted(connection.scalars(query))


def students_with_links(book: Database) -> set[int]:
    with book.reading() as connection:
        owners = people.directory(connection).owners
        linked = connection.scalars(select(tokens.c.reference).where(_LINKS))
        return {owners[reference].id for reference in linked if reference in owners}
