"""The gradebook's tables. A change here needs a migration in `migrations/versions` and a new `REVISION`."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

REVISION = "0001"
VERSION_TABLE = "gradebook_version"

T = TypeVar("T")


def storable(text: str) -> str:
    """Spells out NUL and lone surrogates, which databases refuse."""
    return text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def now() -> datetime:
    return datetime.now(UTC)


def chunks(values: Sequence[T], size: int = 2000) -> Iterator[Sequence[T]]:
    """Keeps an IN list below the databases' limits on parameters."""
    return (values[start : start + size] for start in range(0, len(values), size))


class AnyText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class JsonText(TypeDecorator[Any]):
    """ASCII JSON, which keeps any string exactly. PostgreSQL's own JSON types refuse NUL and NaN."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Moment(TypeDecorator[datetime]):
    """ISO 8601, which keeps the difference between a time with a zone and one without."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        return value.isoformat() if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return datetime.fromisoformat(value) if value else None


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

students = Table(
    "students",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", AnyText, nullable=False),
    Column("enrolled", Boolean, nullable=False),
)

# All that belongs to a student refers to an identity, so that linking two students moves only these rows.
identities = Table(
    "identities",
    metadata,
    Column("key", AnyText, primary_key=True),
    Column("student_id", ForeignKey("students.id"), nullable=False, index=True),
    Column("name", AnyText, nullable=False),
)

members = Table(
    "members",
    metadata,
    Column("assignment", AnyText, primary_key=True),
    Column("group_name", AnyText, primary_key=True),
    Column("identity", ForeignKey("identities.key"), primary_key=True),
)

suites = Table(
    "suites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("version", AnyText, nullable=False),
    Column("seed", AnyText, nullable=False),
    Column("settings", AnyText, nullable=False),
    Column("points", JsonText, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("blob", LargeBinary, nullable=False),
)

assignments = Table(
    "assignments",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("pinned_id", ForeignKey("suites.id"), nullable=False),
    Column("staged_id", ForeignKey("suites.id")),
)

hand_ins = Table(
    "hand_ins",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("fingerprint", AnyText, nullable=False),
    Column("origin", AnyText, nullable=False),
    Column("submitted_at", Moment),
    Column("sheet_time", Moment),
    Column("sequence", BigInteger, nullable=False),
    Column("flagged_late", Boolean, nullable=False),
    Column("seen", Integer, nullable=False, index=True),  # Rises with each hand-in that comes, or comes back.
    Column("stored_at", Moment, nullable=False),
    Column("detail", JsonText, nullable=False),
    UniqueConstraint("assignment", "fingerprint"),
)

authors = Table(
    "authors",
    metadata,
    Column("hand_in_id", ForeignKey("hand_ins.id"), primary_key=True),
    Column("identity", ForeignKey("identities.key"), primary_key=True, index=True),
    Column("name", AnyText, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("hand_in_id", ForeignKey("hand_ins.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", JsonText, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

grades = Table(
    "grades",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("suite_id", ForeignKey("suites.id"), nullable=False),
    Column("hand_in_id", ForeignKey("hand_ins.id"), nullable=False, index=True),
    Column("status", AnyText, nullable=False),
    Column("score", Double),
    Column("confinement", AnyText, nullable=False),
    Column("graded_at", Moment, nullable=False),
    Column("result", JsonText, nullable=False),  # The whole `Result`, with its feedback.
    UniqueConstraint("suite_id", "hand_in_id"),
)

# The numbers of each result again, so that a class's scores are read without its feedback and figures.
marks = Table(
    "marks",
    metadata,
    Column("grade_id", ForeignKey("grades.id"), primary_key=True),
    Column("exercise", AnyText, primary_key=True),
    Column("status", AnyText, nullable=False),
    Column("score", Double, nullable=False),
    Column("max_score", Double, nullable=False),
    Column("credit", AnyText, nullable=False),
    Column("mistake", AnyText),
    Column("before_hidden", JsonText),  # [status, score, max_score, credit, mistake]
)

policies = Table(
    "policies",
    metadata,
    Column("assignment", AnyText, primary_key=True),  # "" holds the rules for assignments with none.
    Column("rules", JsonText, nullable=False),
)

overrides = Table(
    "overrides",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("identity", ForeignKey("identities.key"), nullable=False),
    Column("exercise", AnyText, nullable=False),  # "" is the whole assignment.
    Column("score", Double, nullable=False),
    Column("max_score", Double, nullable=False),
    Column("automatic", Double),  # The raw mark when the override was made.
    Column("reason", AnyText, nullable=False),
)

extensions = Table(
    "extensions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("identity", ForeignKey("identities.key"), nullable=False),
    Column("until", Moment, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("who", AnyText, nullable=False),
    Column("assignment", AnyText),
    Column("identity", ForeignKey("identities.key")),
    Column("what", AnyText, nullable=False),
)

# The web service's. Times that queries compare are seconds since 1970.

tokens = Table(
    "tokens",
    metadata,
    Column("digest", AnyText, primary_key=True),
    Column("identity", ForeignKey("identities.key"), index=True),
    Column("instructor", AnyText),  # Set where `identity` is not.
    Column("expires", Double),  # Set for a browser's session, and not for a personal link.
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("identity", ForeignKey("identities.key"), nullable=False, index=True),
    Column("name", AnyText, nullable=False),
    Column("received", Double, nullable=False),
    Column("due", Double, index=True),  # When a server may take it. Empty once it is graded.
    Column("holder", AnyText),
    Column("tries", Integer, nullable=False),
    Column("hand_in_id", ForeignKey("hand_ins.id"), index=True),
)

# Apart, so that a change in the queue does not write the file again.
upload_files = Table(
    "upload_files",
    metadata,
    Column("upload_id", ForeignKey("uploads.id"), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("title", AnyText, nullable=False),
    Column("who", AnyText, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("state", AnyText, nullable=False),
    Column("lease", Double, nullable=False),  # Still running after this, it has lost its server.
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("outcome", JsonText, nullable=False),
)
