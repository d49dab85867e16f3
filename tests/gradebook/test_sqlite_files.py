"""A gradebook as files on a disk: its upgrade and backup, read-only places, and its write-ahead log."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event

from grader.errors import GraderError
from grader.gradebook.storage import database, sqlite
from grader.gradebook.storage.database import Database
from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="file modes")

REBUILD = [
    "CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, text TEXT, extra TEXT)",
    "INSERT INTO rebuilt SELECT id, text, 'new' FROM notes",
    "DROP TABLE notes",
    "ALTER TABLE rebuilt RENAME TO notes",
]
VISITOR = """
import json, pathlib, sys
from grader.errors import GraderError
from grader.gradebook.storage import database
if sys.argv[2:]:
    database.MIGRATIONS, database.REVISION = pathlib.Path(sys.argv[2]), "9999"
with database.Database.open(sys.argv[1]) as book:
    with book.reading() as connection:
        seen = {"notes": list(map(list, connection.exec_driver_sql("SELECT * FROM notes")))}
    try:
        with book.writing() as connection:
            connection.exec_driver_sql("INSERT INTO notes (text) VALUES ('visited')")
    except GraderError as error:
        seen["refusal"] = str(error)
print(json.dumps({**seen, "upgraded": book.upgraded}))
"""


def write(book, *statements):
    with book.writing() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def read(book, query="SELECT * FROM notes"):
    with book.reading() as connection:
        return connection.exec_driver_sql(query).all()


def notes_in(file):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("SELECT * FROM notes").fetchall()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def file(tmp_path):
    """A closed gradebook, alone in its folder, with two tables of the tests' own."""
    file = tmp_path / "term" / "gradebook.db"
    file.parent.mkdir()
    with Database.open(file, create=True) as book:
        write(
            book,
            "CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)",
            "CREATE TABLE replies (note INTEGER REFERENCES notes, content BLOB)",
            "INSERT INTO notes VALUES (1, 'first')",
            "INSERT INTO replies VALUES (1, '')",
        )
    return file


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Gives the grader one more migration, of these statements."""
    folder = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    current = database.REVISION

    def release(*statements, then="pass"):
        (folder / "versions/9999_later.py").write_text(
            f"import os\nfrom alembic import op\nrevision, down_revision = '9999', {current!r}\n"
            f"def upgrade():\n    for statement in {statements!r}: op.execute(statement)\n    {then}\n"
        )
        monkeypatch.setattr(database, "MIGRATIONS", folder)
        monkeypatch.setattr(database, "REVISION", "9999")
        return folder

    return release


@pytest.fixture
def visit(tmp_path):
    """Reads the notes and tries to add one, in a process that file modes bind even under root."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    ordinary = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if ordinary and not shutil.which("setpriv"):
        pytest.skip("root cannot give up its privileges without setpriv")

    def run(*arguments, through=ordinary):
        command = [*through, sys.executable, "-c", VISITOR, *arguments]
        environment = {**os.environ, "TMPDIR": str(scratch)}
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert not list(scratch.iterdir())
        return json.loads(done.stdout)

    return run


def test_only_the_first_open_creates(location):
    for expected in (True, False):
        with Database.open(location, create=True) as book:
            assert (book.created, book.upgraded) == (expected, None)


def test_a_reader_inside_a_writer_sees_the_state_before_and_an_exception_rolls_back(location):
    with Database.open(location, create=True) as book:
        write(book, "CREATE TABLE notes (text TEXT)")
        with pytest.raises(KeyError), book.writing() as connection:
            connection.exec_driver_sql("INSERT INTO notes VALUES ('new')")
            assert read(book) == []
            raise KeyError
        assert read(book) == []


def test_a_gradebook_restored_without_a_log_gets_one_again(file):
    restored = file.with_name("restored.db")
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("VACUUM INTO ?", [str(restored)])
    with Database.open(restored) as book:
        assert read(book, "PRAGMA journal_mode") == [("wal",)]


def test_an_upgrade_keeps_a_private_backup_with_what_the_log_held(file, next_release):
    earlier = file.with_name("gradebook-before-upgrade.db")
    earlier.write_text("an earlier backup")
    file.chmod(0o660)
    with Database.open(file) as running:
        write(running, "INSERT INTO notes VALUES (2, 'in the log')")
        next_release(*REBUILD)
        with Database.open(file) as book:
            assert read(book) == [(1, "first", "new"), (2, "in the log", "new")]
            with pytest.raises(GraderError, match="FOREIGN KEY"):
                write(book, "DELETE FROM notes")
    backup = file.with_name("gradebook-before-upgrade-2.db")
    assert str(backup) in book.upgraded and not book.created
    assert notes_in(backup) == [(1, "first"), (2, "in the log")]
    assert [one.stat().st_mode & 0o777 for one in (file, backup)] == [0o660, 0o600]
    assert earlier.read_text() == "an earlier backup"
    with Database.open(file) as again:
        assert again.upgraded is None
    assert set(file.parent.iterdir()) == {file, earlier, backup}


def test_an_upgrade_gives_back_the_room_that_it_frees(file, next_release):
    with Database.open(file) as book:
        write(book, "INSERT INTO replies VALUES (1, zeroblob(2000000))")
    next_release("DROP TABLE replies")
    Database.open(file).close()
    assert file.stat().st_size < 1_000_000


def test_graders_that_start_together_upgrade_once(file, next_release):
    next_release(*REBUILD)

    def upgraded(_):
        with Database.open(file) as book:
            return book.upgraded

    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(upgraded, range(4)))) == 1
    assert len(list(file.parent.glob("*before-upgrade*"))) == 1


@pytest.mark.parametrize(
    "last, then, cause",
    [
        ("SELECT * FROM absent", "pass", "no such table: absent"),
        ("DELETE FROM notes", "pass", "a row of replies refers to a row of notes"),
        ("SELECT 1", "raise ValueError('an odd result')", "an odd result"),
    ],
)
def test_a_failed_upgrade_leaves_the_folder_as_it_was(file, next_release, last, then, cause):
    before = contents(file.parent)
    next_release(*REBUILD, last, then=then)
    with pytest.raises(GraderError, match=f"could not be upgraded, and is as it was: {cause}"):
        Database.open(file)
    assert contents(file.parent) == before


def test_an_upgrade_that_is_killed_is_done_again(file, next_release):
    folder = next_release(*REBUILD, then="os._exit(9)")
    assert subprocess.run([sys.executable, "-c", VISITOR, file, folder], cwd=ROOT).returncode == 9
    assert notes_in(file) == [(1, "first")] and not list(file.parent.glob("*before-upgrade*"))
    next_release(*REBUILD)
    with Database.open(file) as book:
        assert read(book) == [(1, "first", "new")]
    assert contents(file.parent).keys() == {"gradebook.db", "gradebook-before-upgrade.db"}


def test_with_no_room_for_the_backup_nothing_is_upgraded(file, next_release):
    before = contents(file.parent)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
    command = [sys.executable, "-B", "-c", limit + VISITOR, file, next_release(*REBUILD)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "is as it was: its backup could not be written" in done.stderr
    assert contents(file.parent) == before


def with_a_log(file, folder):
    """A copy as a crash leaves it, with its second note in the log alone."""
    folder.mkdir()
    with Database.open(file) as book:
        write(book, "INSERT INTO notes VALUES (2, 'in the log')")
        for name in (file.name, f"{file.name}-wal"):
            shutil.copy(file.with_name(name), folder)
    return folder / file.name


@pytest.mark.parametrize("closed", ["file", "folder"])
def test_a_read_only_gradebook_is_read_with_its_log_and_left_alone(file, tmp_path, visit, closed):
    file = with_a_log(file, tmp_path / "archive")
    before = contents(file.parent)
    (file if closed == "file" else file.parent).chmod(0o500)
    seen = visit(file)
    assert seen["notes"] == [[1, "first"], [2, "in the log"]]
    assert "cannot be changed" in seen["refusal"] and f"{closed} " in seen["refusal"]
    assert contents(file.parent) == before


def test_a_gradebook_on_a_read_only_mount_is_read(file, visit):
    mount = 'mount --bind -o ro "$0" "$0" && exec "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, file.parent]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("no private mount can be made here")
    seen = visit(file, through=mounted)
    assert seen["notes"] == [[1, "first"]] and "read-only" in seen["refusal"]


def test_a_read_only_gradebook_of_an_earlier_release_is_read_and_not_upgraded(file, next_release, visit):
    before = contents(file.parent)
    file.chmod(0o400)
    seen = visit(file, next_release(*REBUILD))
    assert (seen["notes"], seen["upgraded"]) == ([[1, "first", "new"]], None) and "read-only" in seen[
        "refusal"
    ]
    assert contents(file.parent) == before


def test_a_gradebook_that_was_once_read_only_can_be_written_again(file, visit):
    file.chmod(0o400)
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as other_program:
        other_program.execute("SELECT * FROM notes").fetchall()
    assert file.with_name("gradebook.db-shm").stat().st_mode & 0o777 == 0o400
    file.chmod(0o600)
    assert "refusal" not in visit(file)
    assert notes_in(file) == [(1, "first"), (2, "visited")]


def test_a_copy_that_a_checkpoint_overtakes_is_made_again(file, tmp_path, monkeypatch):
    copy_file = shutil.copyfile
    with Database.open(file) as book:
        write(
            book, "INSERT INTO notes VALUES (2, 'in the log')", "UPDATE replies SET content = zeroblob(5e6)"
        )

        def overtaken(source, target):
            copy_file(source, target)
            monkeypatch.undo()
            write(book, "UPDATE replies SET content = ''")

        monkeypatch.setattr(shutil, "copyfile", overtaken)
        copy = sqlite._copy_with_log(file, tmp_path)
    assert notes_in(copy) == [(1, "first"), (2, "in the log")]


def test_checkpoints_keep_the_log_short_and_happen_only_under_the_write_lock(file):
    locked = []

    def try_to_write(connection, cursor, statement, *_):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(file, timeout=0)) as rival, pytest.raises(sqlite3.OperationalError):
                rival.execute("BEGIN IMMEDIATE")
            locked.append(statement)

    with Database.open(file) as book:
        for moment in ("before_cursor_execute", "after_cursor_execute"):
            event.listen(book.engine, moment, try_to_write)
        size = file.stat().st_size
        write(book, "INSERT INTO replies VALUES (1, zeroblob(5000000))")
        assert file.stat().st_size == size, "SQLite made a checkpoint of its own"
        for _ in range(20):
            write(book, "INSERT INTO replies VALUES (1, zeroblob(500000))")
            assert file.with_name("gradebook.db-wal").stat().st_size < sqlite.LOG_BYTES + 600_000
        assert len(locked) == 2 * 3 and file.stat().st_size > 12_000_000
