"""The web service's queue: each file as it came, until it has a grade and after.

A server takes an upload on a lease, which it renews while it grades. If the server dies, the lease runs
out and another takes over. The grade and the upload's leaving the queue are one transaction, so it gets one
grade however often it was started.
"""

import math
import time
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from grader.errors import GraderError
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.facts import Mention
from grader.gradebook.people.student import Student
from grader.gradebook.storage import contents, grades, hand_ins, people, suites
from grader.gradebook.storage.database import Database
from grader.gradebook.storage.tables import arrivals, uploads
from grader.identity import Identity
from grader.intake.handin import HandIn
from grader.marking.result import Result

LEASE_SECONDS = 8.0
LONGEST_RETRY_SECONDS = 300
UNDER_WAY_FOR_EACH_STUDENT = 3
HOUR = 3600

_QUEUE = select(uploads).where(uploads.c.due.is_not(None)).order_by(uploads.c.id)
_RECENT = (
    select(uploads.c.received)
    .where(uploads.c.reference.in_(bindparam("references", expanding=True)))
    .where(uploads.c.assignment == bindparam("assignment"), uploads.c.received > bindparam("since"))
    .order_by(uploads.c.received.desc())
)
_ADD = insert(uploads).returning(uploads.c.id)
_CHANGE_WAITING = update(uploads).where(uploads.c.id == bindparam("upload"), uploads.c.due.is_not(None))
_CHANGE_OWN = _CHANGE_WAITING.where(uploads.c.holder == bindparam("server"))


class TooOften(GraderError):
    def __init__(self, seconds: float) -> None:
        super().__init__("Too many hand-ins within an hour.")
        self.seconds = math.ceil(seconds)


class Upload(NamedTuple):
    id: int
    assignment: str
    author: Identity
    name: str
    received_at: datetime
    tries: int
    hand_in_id: int | None
    """Set while it is still waiting if the grader has had a fault with it."""
    is_waiting: bool


def _upload(row: Any, directory: Directory) -> Upload:
    author = Identity(system="service", key=row.reference, name=directory.owners[row.reference].name)
    received_at = datetime.fromtimestamp(int(row.received), UTC)
    return Upload(
        row.id, row.assignment, author, row.name, received_at, row.tries, row.hand_in_id, row.due is not None
    )


def receive(
    book: Database,
    assignment: str,
    student: Student,
    name: str,
    content: bytes,
    at: float,
    per_hour: int,
    once: str | None = None,
) -> int:
    """Returns the upload's id once it is on disk. The same file under the same key `once` is the same upload."""
    row = {"assignment": assignment, "reference": student.reference, "name": name, "once": once}
    with book.writing() as connection:
        if once:
            same = select(uploads.c.id).filter_by(**row, digest=contents.digest_of(content))
            if earlier := connection.scalar(same):
                return int(earlier)
        asked = {"references": list(student.references), "assignment": assignment, "since": at - HOUR}
        recent = connection.scalars(_RECENT, asked).all()
        if len(recent) >= per_hour:
            raise TooOften(recent[per_hour - 1] + HOUR - at)
        _remember(connection, student)
        (digest,) = contents.keep(connection, [content])
        queued = {"digest": digest, "received": at, "due": at, "tries": 0}
        return int(connection.execute(_ADD, row | queued).scalar_one())


def _remember(connection: Connection, student: Student) -> None:
    """Whoever has handed in stays a student, even if the roster that named them is undone."""
    fact = Mention("hand_in", [student.reference], student.name, student.is_named)
    if student.reference not in people.directory(connection).owners:
        people.add(connection, None, [fact])
    elif not connection.scalar(select(uploads.c.id).filter_by(reference=student.reference).limit(1)):
        people.keep(connection, None, [fact])


def _fair_choice(connection: Connection, most: int, skip: Collection[int]) -> list[Any]:
    """Everyone's first upload goes before anyone's second, and otherwise the oldest goes first."""
    now, queue = time.time(), connection.execute(_QUEUE).all()
    turns = Counter(row.reference for row in queue if row.holder and row.due > now)
    ranked = []
    for row in queue:
        if row.due <= now and row.id not in skip and turns[row.reference] < UNDER_WAY_FOR_EACH_STUDENT:
            turns[row.reference] += 1
            ranked.append((turns[row.reference], row))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])[:most]]


def claim(book: Database, server: str, most: int, under_way: Collection[int] = ()) -> list[Upload]:
    """Leases up to `most` waiting uploads to a server, other than those that it has `under_way`."""
    with book.reading() as connection:  # An idle server takes no write lock.
        if not _fair_choice(connection, most, under_way):
            return []
    with book.writing() as connection:
        chosen = _fair_choice(connection, most, under_way)
        lease = {"holder": server, "due": time.time() + LEASE_SECONDS}
        for row in chosen:
            connection.execute(_CHANGE_WAITING, {"upload": row.id, "tries": row.tries + 1, **lease})
        directory = people.directory(connection)
    return [_upload(row, directory) for row in chosen]


def renew(book: Database, server: str, ids: Collection[int], seconds: float = LEASE_SECONDS) -> None:
    """With no `seconds`, the uploads are free for any server at once."""
    if ids:
        with book.writing() as connection:
            due = time.time() + seconds
            connection.execute(_CHANGE_OWN, [{"upload": one, "server": server, "due": due} for one in ids])


def _released(upload: Upload, due: float | None) -> dict[str, Any]:
    return {"upload": upload.id, "holder": None, "due": due}


def _retry_time(upload: Upload) -> float:
    return time.time() + min(1 << min(upload.tries, 20), LONGEST_RETRY_SECONDS)


def postpone(book: Database, upload: Upload) -> None:
    """Puts it back in the queue, for a time that doubles with each try."""
    with book.writing() as connection:
        connection.execute(_CHANGE_WAITING, _released(upload, _retry_time(upload)))


def settle(book: Database, upload: Upload, suite_id: int, hand_in: HandIn, result: Result) -> None:
    """Records the grade. After a fault of ours, or if a regrade has changed the cases, it is tried again."""
    with book.writing() as connection:
        if suite_id != suites.pinned_id(connection, upload.assignment):
            connection.execute(_CHANGE_WAITING, _released(upload, time.time()))
            return
        due = _retry_time(upload) if result.status == "grader_error" else None
        # No row changes if another server took over, and finished first.
        if connection.execute(_CHANGE_WAITING, _released(upload, due)).rowcount:
            (kept,) = hand_ins.keep(connection, upload.assignment, [hand_in])
            if not connection.scalar(select(arrivals.c.id).filter_by(hand_in_id=kept.id)):
                hand_ins.arrive(connection, None, upload.assignment, [kept])
            grades.record(connection, upload.assignment, suite_id, kept.id, result)
            connection.execute(update(uploads).filter_by(id=upload.id).values(hand_in_id=kept.id))


def content(book: Database, upload_id: int) -> bytes:
    """The file as it came."""
    with book.reading() as connection:
        digest = connection.execute(select(uploads.c.digest).filter_by(id=upload_id)).scalar_one()
        return contents.load_one(connection, digest)


def _found(book: Database, *conditions: ColumnElement[bool]) -> list[Upload]:
    with book.reading() as connection:
        rows = connection.execute(select(uploads).where(*conditions).order_by(uploads.c.id)).all()
        directory = people.directory(connection)
    return [_upload(row, directory) for row in rows]


def find(book: Database, upload_id: int) -> Upload | None:
    """None if there is no such upload."""
    return next(iter(_found(book, uploads.c.id == upload_id)), None)


def behind(book: Database, hand_in_id: int) -> Upload | None:
    """None for a hand-in that came from an LMS or a folder."""
    return next(iter(_found(book, uploads.c.hand_in_id == hand_in_id)), None)


def pending(book: Database, assignment: str, student: Student | None = None) -> list[Upload]:
    """Those that are not yet among anyone's attempts."""
    own = [uploads.c.reference.in_(student.references)] if student else []
    return _found(book, uploads.c.hand_in_id.is_(None), uploads.c.assignment == assignment, *own)
