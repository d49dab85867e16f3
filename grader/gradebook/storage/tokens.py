"""Who may use the web service. Only digests are stored, so the gradebook gives no token away."""

import base64
import hashlib
import hmac
import secrets
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from grader.gradebook.people.student import Student
from grader.gradebook.storage import people, steps, tables
from grader.gradebook.storage.database import Database
from grader.gradebook.storage.tables import tokens

SESSION_SECONDS = 14 * 24 * 3600

Role = Literal["student", "assistant", "instructor"]
LinkState = Literal["working", "revoked"]

_REVOKED = "Link revoked"
_BY_DIGEST = select(tokens).where(tokens.c.digest == bindparam("digest"))
_LINKS = tokens.c.expires.is_(None)


class Holder(NamedTuple):
    name: str
    student: Student | None
    """None for staff."""
    role: Role
    link_digest: str
    """The same in all of their sessions, and known to no browser."""


class LinkBatch(NamedTuple):
    """Links that one form asked for. They follow from its session's secret, so that session alone can see them
    again, and sending the form twice gives the same links.
    """

    secret: str
    seen: int
    """The last step when the form was drawn."""

    def token(self, student: Student) -> str:
        made = hmac.digest(self.secret.encode(), f"link/{self.seen}/{student.id}".encode(), "sha256")
        return base64.urlsafe_b64encode(made).decode().rstrip("=")


def _digest(token: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _owned_by(owner: Student | str) -> ColumnElement[bool]:
    return (
        tokens.c.instructor == owner if isinstance(owner, str) else tokens.c.reference.in_(owner.references)
    )


def issue(
    book: Database, owners: Sequence[Student | str], who: str | None = None, *, assistant: bool = False
) -> list[str]:
    """A token for each student, or member of staff by name. Their earlier tokens and sessions end."""
    issued = [secrets.token_urlsafe(32) for _ in owners]
    with book.writing() as connection:
        for owner, token in zip(owners, issued, strict=True):
            _replace(connection, owner, token, who, assistant)
    return issued


def issue_batch(book: Database, students: Sequence[Student], batch: LinkBatch, who: str) -> None:
    """A link that was issued or revoked since the form was drawn is left as it is."""
    with book.writing() as connection:
        changed = _with_access_steps(connection, after=batch.seen)
        for student in students:
            if changed.isdisjoint(student.references):
                _replace(connection, student, batch.token(student), who)


def of_batch(book: Database, students: Sequence[Student], batch: LinkBatch) -> list[tuple[Student, str]]:
    """Those whose link is from this batch and still works, with its token."""
    with book.reading() as connection:
        working = set(connection.scalars(select(tokens.c.digest).where(_LINKS)))
    return [(one, token) for one in students if _digest(token := batch.token(one)) in working]


def _replace(
    connection: Connection, owner: Student | str, token: str, who: str | None, assistant: bool = False
) -> None:
    reference, name = (None, owner) if isinstance(owner, str) else (owner.reference, None)
    connection.execute(delete(tokens).where(_owned_by(owner)))
    row = {"digest": _digest(token), "reference": reference, "instructor": name, "is_assistant": assistant}
    connection.execute(insert(tokens), row)
    what = f"Link issued to {name}{', an assistant' * assistant}" if name else "Link issued"
    steps.add(connection, who, "access", what, reference=reference)


def _with_access_steps(connection: Connection, after: int = 0) -> set[str]:
    column = tables.steps.c
    # Steps from before a gradebook's upgrade are all of one kind.
    about_links = (column.kind == "access") | (column.what == _REVOKED)
    return set(connection.scalars(select(column.reference).where(about_links, column.id > after)))


def revoke(book: Database, owner: Student | str, who: str | None = None) -> bool:
    """Ends the link and every session. False if there was none."""
    with book.writing() as connection:
        if not connection.execute(delete(tokens).where(_owned_by(owner))).rowcount:
            return False
        if isinstance(owner, str):
            steps.add(connection, who, "access", f"Link of {owner} revoked")
        else:
            steps.add(connection, who, "access", _REVOKED, reference=owner.reference)
    return True


def holder(book: Database, token: str, *, session: bool = False) -> Holder | None:
    """A session does not pass for a link, nor a link for a session."""
    with book.reading() as connection:
        row = connection.execute(_BY_DIGEST, {"digest": _digest(token)}).first()
        if not row or session != (row.expires is not None) or (session and row.expires < time.time()):
            return None
        student = people.directory(connection).owners.get(row.reference) if row.reference else None
        if row.reference and (not student or student.removed):
            return None
        link = row.digest
        if session:
            own = select(func.min(tokens.c.digest)).where(_LINKS, _owned_by(student or row.instructor))
            link = connection.scalar(own) or link
    if student:
        return Holder(student.name, student, "student", link)
    return Holder(row.instructor, None, "assistant" if row.is_assistant else "instructor", link)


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
    """Signs one browser out. The link still works."""
    with book.writing() as connection:
        connection.execute(delete(tokens).where(tokens.c.digest == _digest(secret), ~_LINKS))


def staff(book: Database) -> dict[str, Role]:
    """Those who have a link, by name."""
    query = select(tokens.c.instructor, tokens.c.is_assistant).where(_LINKS, tokens.c.reference.is_(None))
    with book.reading() as connection:
        rows = connection.execute(query.order_by(tokens.c.instructor))
        return {name: "assistant" if is_assistant else "instructor" for name, is_assistant in rows}


def link_states(book: Database) -> dict[int, LinkState]:
    """By student id, for all who have ever had a link."""
    with book.reading() as connection:
        owners = people.directory(connection).owners
        once_had = _with_access_steps(connection)
        have = connection.scalars(select(tokens.c.reference).where(_LINKS)).all()
    states: dict[int, LinkState] = {owners[one].id: "revoked" for one in once_had if one in owners}
    return states | {owners[one].id: "working" for one in have if one in owners}
