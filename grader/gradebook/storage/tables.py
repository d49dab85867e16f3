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
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

from grader.identity import storable

REVISION = "0002"
VERSION_TABLE = "gradebook_version"

T = TypeVar("T")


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

steps = Table(
    "steps",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # The number that `history` shows.
    Column("at", Moment, nullable=False),
    Column("who", AnyText, nullable=False),
    Column("kind", AnyText, nullable=False),
    Column("assignment", AnyText),
    Column("reference", AnyText),  # Of the student whom it is about.
    Column("what", AnyText, nullable=False),
    Column("topics", JsonText, nullable=False),
    Column("undoes", ForeignKey("steps.id")),
    Column("stands", Boolean, nullable=False),  # Follows from `undoes`.
)


def _made_by_step() -> Column[int]:
    """Empty where no step can take the row back, as for what a student uploads."""
    return Column("step_id", ForeignKey("steps.id"))


contents = Table(
    "contents",
    metadata,
    Column("digest", AnyText, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    _made_by_step(),
    Column("kind", AnyText, nullable=False),
    Column("fact", JsonText, nullable=False),
)

# One row: what the facts in `people` come to, so that not every reader has to work it out.
directory = Table(
    "directory",
    metadata,
    Column("version", AnyText, primary_key=True),
    Column("students", JsonText, nullable=False),
)

suites = Table(
    "suites",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),
    Column("assignment", AnyText, nullable=False),
    Column("state", AnyText, nullable=False),  # pinned, staged or abandoned
    Column("offered", Boolean, nullable=False),  # In use even while nothing has been handed in.
    Column("version", AnyText, nullable=False),
    Column("seed", AnyText, nullable=False),
    Column("settings", AnyText, nullable=False),
    Column("points", JsonText, nullable=False),
    Column("written", JsonText),
    Column("out_of", Float),
    Column("created_at", Moment, nullable=False),
    Column("digest", ForeignKey("contents.digest"), nullable=False),
)

hand_ins = Table(
    "hand_ins",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("fingerprint", AnyText, nullable=False),
    Column("submitted_at", Moment),
    Column("sequence", BigInteger, nullable=False),
    Column("stored_at", Moment, nullable=False),
    Column("detail", JsonText, nullable=False),  # The rest of the `HandIn`, with digests for its files.
    UniqueConstraint("assignment", "fingerprint"),
)

arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),
    Column("hand_in_id", ForeignKey("hand_ins.id"), nullable=False, index=True),
    Column("reference", AnyText, nullable=False, index=True),
    Column("name", AnyText, nullable=False),
    Column("origin", AnyText, nullable=False),
    Column("flagged_late", Boolean, nullable=False),
    Column("alone", Boolean, nullable=False),
    Column("fetched_at", Moment),
    Column("originals", ForeignKey("contents.digest")),
)

results = Table(
    "results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", ForeignKey("contents.digest"), nullable=False, unique=True),  # The whole `Result`.
    Column("status", AnyText, nullable=False),
    Column("score", Double),
    Column("numbers", JsonText, nullable=False),  # So that scores are read without feedback and figures.
)

grades = Table(
    "grades",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),  # Set where it takes the place of an earlier grade.
    Column("suite_id", ForeignKey("suites.id"), nullable=False, index=True),
    Column("hand_in_id", ForeignKey("hand_ins.id"), nullable=False, index=True),
    Column("result_id", ForeignKey("results.id"), nullable=False),
    Column("graded_at", Moment, nullable=False),
)

listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),
    Column("assignment", AnyText, nullable=False, index=True),
    Column("after", Integer, nullable=False),
    Column("reference", AnyText, nullable=False, index=True),
    Column("group_name", AnyText),
    Column("submitted_at", Moment),
    Column("state", AnyText),
    Column("extended_until", Moment),
)

chronologies = Table(  # Worked out from the arrivals and listings that stand.
    "chronologies",
    metadata,
    Column("assignment", AnyText, primary_key=True),
    Column("places", JsonText, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),
    Column("assignment", AnyText, nullable=False, index=True),
    Column("kind", AnyText, nullable=False),
    Column("student", JsonText, nullable=False),  # Their references.
    Column("subject", AnyText, nullable=False),
    Column("value", JsonText),
)

hand_marks = Table(
    "hand_marks",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),
    Column("assignment", AnyText, nullable=False, index=True),
    Column("question", AnyText, nullable=False),
    Column("answer", AnyText, nullable=False, index=True),  # Its digest.
    Column("items", AnyText),  # The rubric's ids, with spaces between. Null takes the answer's mark away.
    Column("adjustment", Double, nullable=False),
    Column("comment", AnyText, nullable=False),
)

settings = Table(
    "settings",
    metadata,
    Column("id", Integer, primary_key=True),
    _made_by_step(),
    Column("assignment", AnyText, nullable=False),
    Column("name", AnyText, nullable=False),
    Column("is_set", Boolean, nullable=False),
    Column("value", JsonText),
)

# The web service's. Times that queries compare are seconds since 1970.

tokens = Table(
    "tokens",
    metadata,
    Column("digest", AnyText, primary_key=True),
    Column("reference", AnyText, index=True),
    Column("instructor", AnyText),  # Set where `reference` is not.
    Column("expires", Double),  # Set for a browser's session, and not for a personal link.
    Column("is_assistant", Boolean, nullable=False),
)

notices = Table(
    "notices",
    metadata,
    Column("key", AnyText, primary_key=True),
    Column("reader", AnyText, nullable=False, index=True),
    Column("made", Double, nullable=False),
    Column("content", JsonText, nullable=False),
)

# The written answer that each marker has open.
claims = Table(
    "claims",
    metadata,
    Column("marker", AnyText, primary_key=True),
    Column("who", AnyText, nullable=False),
    Column("assignment", AnyText, nullable=False),
    Column("question", AnyText, nullable=False),
    Column("answer", AnyText, nullable=False),
    Column("until", Double, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", AnyText, nullable=False),
    Column("reference", AnyText, nullable=False, index=True),
    Column("name", AnyText, nullable=False),
    Column("digest", ForeignKey("contents.digest"), nullable=False),
    Column("received", Double, nullable=False),
    Column("due", Double, index=True),  # When a server may take it. Empty once it is graded.
    Column("holder", AnyText),
    Column("tries", Integer, nullable=False),
    Column("hand_in_id", ForeignKey("hand_ins.id"), index=True),
    Column("once", AnyText),  # The sender's key, under which the same file is received only once.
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
    Column("detail", JsonText),  # What the pages show beyond the lines of `outcome`.
)
