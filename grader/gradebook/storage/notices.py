"""What the web service has to tell someone on their next page, which any server on the gradebook may draw."""

import secrets
import time
from typing import Any

from sqlalchemy import delete, insert, select

from grader.gradebook.storage.database import Database
from grader.gradebook.storage.tables import notices

KEPT_SECONDS = 3600
KEPT_FOR_EACH = 10


def leave(book: Database, reader: str, content: dict[str, Any]) -> str:
    """Returns its key. Old notices make way."""
    key, now = secrets.token_hex(8), time.time()
    newest = select(notices.c.key).filter_by(reader=reader).order_by(notices.c.made.desc())
    surplus = (notices.c.reader == reader) & notices.c.key.not_in(newest.limit(KEPT_FOR_EACH - 1))
    with book.writing() as connection:
        connection.execute(delete(notices).where(surplus | (notices.c.made < now - KEPT_SECONDS)))
        connection.execute(insert(notices), {"key": key, "reader": reader, "made": now, "content": content})
    return key


def read(book: Database, reader: str, key: str) -> dict[str, Any] | None:
    """None if it is gone, or is another's."""
    query = select(notices.c.content).filter_by(key=key, reader=reader)
    with book.reading() as connection:
        content: dict[str, Any] | None = connection.scalar(
            query.where(notices.c.made >= time.time() - KEPT_SECONDS)
        )
    return content
