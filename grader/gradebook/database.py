"""Opening a gradebook's database, and its transactions."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from grader.errors import GraderError
from grader.gradebook.tables import REVISION, VERSION_TABLE, metadata

MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 300
POSTGRES_WRITE_LOCK = 0x6772616465  # "grade"


class Database:
    """Threads may share one. Writers take turns, in PostgreSQL as in SQLite, so none of them can race."""

    def __init__(self, engine: Engine, label: str) -> None:
        self.engine = engine
        self.label = label
        """The file, or the URL without its password."""
        self._sqlite = engine.dialect.name == "sqlite"
        # Threads queue here. In SQLite they would poll at growing intervals, and the oldest would fare worst.
        self._writer = threading.Lock()

    @classmethod
    def open(cls, file_or_url: str | os.PathLike[str], create: bool = False) -> Self:
        """Use it in a `with`. Without `create`, a gradebook that does not exist is an error."""
        location = os.fspath(file_or_url).removeprefix("sqlite:///")
        database = cls(*(_postgres(location) if "://" in location else _sqlite(location, create)))
        try:
            database._prepare(create)
        except BaseException:
            database.close()
            raise
        return database

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one state of the gradebook throughout."""
        return self._transaction(
            "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is committed whole or not at all. Do not open another inside it."""
        begin = "BEGIN IMMEDIATE" if self._sqlite else f"SELECT pg_advisory_xact_lock({POSTGRES_WRITE_LOCK})"
        with self._writer, self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except SQLAlchemyError as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip()
            raise GraderError(f"The gradebook {self.label} cannot be used: {cause}") from error

    def _prepare(self, create: bool) -> None:
        with self.reading() as connection:
            revision = self._revision(connection)
        if revision == REVISION:
            return
        if revision is None and not create:
            raise _missing(self.label)
        if self._sqlite:
            self._use_write_ahead_log()
        with self.writing() as connection:
            revision = self._revision(connection)  # Another grader may have come first.
            if revision is None:
                _create(connection)
            elif revision != REVISION:
                migrate(connection)

    def _revision(self, connection: Connection) -> str | None:
        """None for an empty database."""
        names = inspect(connection).get_table_names()
        if not names:
            return None
        if VERSION_TABLE not in names:
            raise GraderError(f"{self.label} is another program's database, not a gradebook.")
        revision = str(connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar())
        if revision > REVISION:
            raise GraderError(f"The gradebook {self.label} was written by a newer lesson-grader. Upgrade it.")
        return revision

    def _use_write_ahead_log(self) -> None:
        """SQLite does not wait for a busy file when it changes the journal mode, so we do."""
        give_up = time.monotonic() + BUSY_SECONDS
        Path(self.label).chmod(0o600)
        with self._transaction("SELECT 1") as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    return
                except DBAPIError as error:
                    busy = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                    if not busy or time.monotonic() > give_up:
                        raise
                    time.sleep(0.01)


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def _create(connection: Connection) -> None:
    """What the migrations would make, without the time it takes to import Alembic."""
    metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    connection.exec_driver_sql(f"INSERT INTO {VERSION_TABLE} VALUES ('{REVISION}')")


def _missing(label: str) -> GraderError:
    return GraderError(f"There is no gradebook at {label}. `grader grade` makes one, and --db names another.")


def _sqlite(location: str, create: bool) -> tuple[Engine, str]:
    file = Path(location)
    if file.is_dir():
        raise GraderError(f"The gradebook must be a file, and {file} is a folder.")
    if create:
        try:
            # Exclusive, because closing a file that this process has open in SQLite would drop its locks.
            with suppress(FileExistsError):
                file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise GraderError(f"The gradebook {file} cannot be made: {error.strerror}.") from error
    elif not file.exists():
        raise _missing(location)
    engine = create_engine(
        URL.create("sqlite", database=str(file.absolute())),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def enforce_foreign_keys(connection: sqlite3.Connection, record: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    return engine, location


def _postgres(location: str) -> tuple[Engine, str]:
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = None
    # After a second @, the rest of a password would be taken for the host, and be shown in errors.
    if url is None or location.count("@") > 1 or url.get_backend_name() not in ("postgresql", "postgres"):
        raise GraderError(
            "A gradebook is a file, or a URL like postgresql://user:password@host/name. "
            "In a password, write @ as %40."
        )
    label = url.set(query={}).render_as_string(hide_password=True)
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            pool_timeout=BUSY_SECONDS,
            isolation_level="READ COMMITTED",
            connect_args={"client_encoding": "utf8", "connect_timeout": url.query.get("connect_timeout", 15)},
        )
    except ImportError as error:
        raise GraderError(
            "PostgreSQL needs its driver: install lesson-grader with its `postgres` extra."
        ) from error
    return engine, label
