"""What a gradebook needs because it is an SQLite file: its log, its permissions and its backup."""

import itertools
import os
import shutil
import sqlite3
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from grader.errors import GraderError

BUSY_SECONDS = 300
LOG_BYTES = 4_000_000
"""A longer write-ahead log is copied into the file. This is about SQLite's own default."""
LOG_HEADER_BYTES = 32


class SqliteFile:
    """One that cannot be written is read from a temporary copy.

    In place, SQLite would need to make its -wal and -shm files. It either cannot, or makes them read-only
    and leaves them behind.
    """

    def __init__(self, file: Path) -> None:
        self.path = file.resolve()
        self.read_only = _why_read_only(self.path)
        """Why it cannot be written, if so."""
        self._scratch = None
        if self.read_only:
            self._scratch = tempfile.TemporaryDirectory(prefix="gradebook-")
            try:
                self.path = _copy_with_log(self.path, Path(self._scratch.name))
            except OSError as error:
                self._scratch.cleanup()
                raise GraderError(
                    f"The gradebook {file} is read-only, and no temporary copy of it could be made to read "
                    f"from: {error.strerror}."
                ) from error
        self.engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)

    def remove_copy(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def use_write_ahead_log(self) -> None:
        """SQLite does not wait for a busy file when it changes the journal mode, so we do."""
        give_up = time.monotonic() + BUSY_SECONDS
        with self.engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    return
                except DBAPIError as error:
                    busy = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                    if not busy or time.monotonic() > give_up:
                        raise
                    time.sleep(0.01)

    def checkpoint_if_due(self) -> None:
        """Copies a long log into the file, so that the next write starts the log again.

        SQLite's automatic checkpoint runs after a commit, without the write lock. Before 3.51.3, a commit
        by another process at that moment can be lost (https://sqlite.org/wal.html#walresetbug). So one
        connection holds the write lock here, while another makes the checkpoint. The checkpoint that the
        last connection makes as it closes is safe, since it locks the whole file.
        """
        if _size(_beside(self.path, "-wal")) > LOG_BYTES:
            with self.engine.begin() as holder, self.engine.connect() as other:
                holder.exec_driver_sql("BEGIN IMMEDIATE")
                other.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A write transaction without foreign keys, as rebuilding a table needs. Check them before it ends."""
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")  # It has no effect after BEGIN.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        finally:
            self.engine.dispose()  # No later transaction may get that connection.

    @contextmanager
    def backed_up(self) -> Iterator[Path]:
        """Copies what is committed, and keeps the copy if the block succeeds. Hold the write lock meanwhile."""
        numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        names = (self.path.with_stem(f"{self.path.stem}-before-upgrade{number}") for number in numbers)
        backup = next(name for name in names if not os.path.lexists(name))
        draft = _beside(self.path, "-unfinished-backup")
        try:
            _back_up(self.path, draft)
            yield backup
            draft.rename(backup)
        finally:
            draft.unlink(missing_ok=True)

    def vacuum(self) -> None:
        """Gives back the room of dropped tables. On a disk too full for that, the file just stays larger."""
        with suppress(DBAPIError), self.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")


def check_foreign_keys(connection: Connection) -> None:
    """Raises if a row points at one that is not there."""
    if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise GraderError(f"a row of {broken.table} refers to a row of {broken.parent} that is missing")


def _configure(connection: sqlite3.Connection, record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # `checkpoint_if_due` makes the checkpoints. It goes by the log's size, so the log has to shrink again.
    connection.execute("PRAGMA wal_autocheckpoint = 0")
    connection.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")


def _back_up(file: Path, target: Path) -> None:
    try:
        target.unlink(missing_ok=True)  # From an upgrade that was killed.
        target.touch(0o600, exist_ok=False)
        with closing(sqlite3.connect(file, BUSY_SECONDS)) as source, closing(sqlite3.connect(target)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)
    except (OSError, sqlite3.Error) as error:
        raise GraderError(f"its backup could not be written in {target.parent} ({error})") from error


def _beside(file: Path, ending: str) -> Path:
    return file.with_name(file.name + ending)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def _why_read_only(file: Path) -> str | None:
    """Also mends the side files that were made while the gradebook was read-only, and took its mode."""
    if not os.access(file, os.W_OK):
        return "the file is read-only"
    if not os.access(file.parent, os.W_OK):
        return f"its folder {file.parent} is read-only"
    for side_file in (_beside(file, "-wal"), _beside(file, "-shm")):
        if not os.access(side_file, os.W_OK):
            try:
                side_file.chmod(stat.S_IMODE(file.stat().st_mode))
            except FileNotFoundError:
                continue
            except PermissionError:
                return f"{side_file} belongs to another user"
    return None


def _copy_with_log(file: Path, folder: Path) -> Path:
    """Someone else may be writing. New commits do the copy no harm, but after a checkpoint it is made again."""
    copy = folder / file.name
    give_up = time.monotonic() + BUSY_SECONDS
    while time.monotonic() < give_up:
        before = _checkpoint_state(file)
        shutil.copyfile(file, copy)
        for ending in ("-wal", "-journal"):
            _beside(copy, ending).unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(_beside(file, ending), _beside(copy, ending))
        if _checkpoint_state(file) == before:
            return copy
    raise OSError(None, "it keeps changing")


def _checkpoint_state(file: Path) -> tuple[int, bytes]:
    """A checkpoint writes the file, and the log gets a new header when it starts again."""
    header = b""
    with suppress(FileNotFoundError), _beside(file, "-wal").open("rb") as log:
        header = log.read(LOG_HEADER_BYTES)
    return file.stat().st_mtime_ns, header
