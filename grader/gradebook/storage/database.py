"""Opening a gradebook's database, and its transactions."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, Engine, create_engine, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from grader.errors import GraderError
from grader.gradebook.storage.sqlite import BUSY_SECONDS, SqliteFile, check_foreign_keys
from grader.gradebook.storage.tables import REVISION, VERSION_TABLE, metadata

MIGRATIONS = Path(__file__).parent / "migrations"
POSTGRES_WRITE_LOCK = 0x6772616465  # "grade"


class Database:
    """Threads may share one. Writers take turns, in PostgreSQL as in SQLite, so none of them can race."""

    def __init__(self, engine: Engine, label: str, file: SqliteFile | None = None) -> None:
        self.engine = engine
        self.label = label
        """The file, or the URL without its password."""
        self.created = False
        """Whether opening it made the gradebook."""
        self.upgraded: str | None = None
        """If opening it migrated the gradebook, a sentence that says so and names the backup."""
        self._file = file
        # Threads queue here. In SQLite they would poll at growing intervals, and the oldest would fare worst.
        self._writer = threading.Lock()

    @classmethod
    def open(cls, file_or_url: str | os.PathLike[str], create: bool = False) -> Self:
        """Use it in a `with`. Without `create`, a gradebook that does not exist is an error."""
        location = os.fspath(file_or_url).removeprefix("sqlite:///")
        if "://" in location:
            database = cls(*_postgres(location))
        else:
            file = _sqlite(location, create)
            database = cls(file.engine, location, file)
        try:
            database._prepare(create)
        except BaseException:
            database.close()
            raise
        return database

    def close(self) -> None:
        self.engine.dispose()
        if self._file:
            self._file.remove_copy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one state of the gradebook throughout.

        It may be opened inside `writing`, and then sees the state from before that.
        """
        begin = "BEGIN" if self._file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._plain_errors(), self.engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is committed whole, or after any exception not at all. Do not nest two."""
        self._require_writable()
        begin = "BEGIN IMMEDIATE" if self._file else f"SELECT pg_advisory_xact_lock({POSTGRES_WRITE_LOCK})"
        with self._writer, self._plain_errors():
            if self._file:
                self._file.checkpoint_if_due()
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection

    def _require_writable(self) -> None:
        if self._file and self._file.read_only:
            raise GraderError(
                f"The gradebook {self.label} cannot be changed, because {self._file.read_only}."
            )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            raise GraderError(f"The gradebook {self.label} cannot be used: {_cause(error)}") from error

    def _prepare(self, create: bool) -> None:
        with self.reading() as connection:
            revision = self._revision(connection)
        if revision is None:
            if not create:
                raise _missing(self.label)
            self._require_writable()
            if self._file:
                self._file.path.chmod(0o600)
        elif revision != REVISION:
            self._upgrade()
        if self._file:
            # A restored gradebook may have lost its log, and a reader would then wait for a writer.
            with self._plain_errors():
                self._file.use_write_ahead_log()
        if revision is None:
            with self.writing() as connection:
                if self._revision(connection) is None:  # Another grader may have come first.
                    _create(connection)
                    self.created = True

    def _upgrade(self) -> None:
        file = self._file
        in_place = file if file and not file.read_only else None
        try:
            with file.migrating() if file else self.writing() as connection:
                if self._revision(connection) == REVISION:  # Another grader came first.
                    return
                with in_place.backed_up() if in_place else nullcontext() as backup:
                    migrate(connection)
                    if file:
                        check_foreign_keys(connection)
        except Exception as error:
            raise GraderError(
                f"The gradebook {self.label} could not be upgraded, and is as it was: {_cause(error)}"
            ) from error
        said = f"Upgraded the gradebook {self.label} for this version of lesson-grader."
        if in_place:
            in_place.vacuum()
            self.upgraded = f"{said} A copy from before the upgrade is in {backup}."
        elif not file:
            self.upgraded = said

    def _revision(self, connection: Connection) -> str | None:
        """None for an empty database."""
        names = inspect(connection).get_table_names()
        if not names:
            return None
        if VERSION_TABLE not in names:
            raise GraderError(
                f"{self.label} is another program's database, not a gradebook. Give another --db."
            )
        revision = str(connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar())
        if revision > REVISION:
            raise GraderError(f"The gradebook {self.label} was written by a newer lesson-grader. Upgrade it.")
        return revision


def migrate(connection: Connection) -> None:
    """Brings the tables up to date, inside the caller's transaction."""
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


def _cause(error: Exception) -> str:
    """The driver's own words, without the statement that met them."""
    return str(error.orig if isinstance(error, DBAPIError) else error).strip()


def _missing(label: str) -> GraderError:
    return GraderError(
        f"There is no gradebook at {label}. `grader grade` or `grader serve` makes one, and --db names another."
    )


def _sqlite(location: str, create: bool) -> SqliteFile:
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
    return SqliteFile(file)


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
