import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import database
from grader.gradebook.storage.tables import REVISION, VERSION_TABLE, metadata
from tests.books import grade, hand_in, scores

RACER = """
import sys
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import suites
from tests.books import POINTS, grade, hand_in
print(flush=True)
input()
with Gradebook.open(sys.argv[1], create=True) as book:
    with book.writing() as connection:
        suite = suites.pin(connection, "pca", suites.Cases("1", sys.argv[2], POINTS, b""))
    for number in range(20):
        grade(book, hand_in(f"s{number}"))
print(suite.seed, "alembic" in sys.modules)
"""


def test_migrations_make_the_same_tables(book):
    with book.writing() as connection:
        metadata.drop_all(connection)
        connection.exec_driver_sql(f"DROP TABLE {VERSION_TABLE}")
        database.migrate(connection)
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == REVISION
    grade(book, hand_in())
    assert scores(book) == {"ada": 100}


def test_a_gradebook_that_is_behind_is_migrated(book, location, tmp_path, monkeypatch):
    grade(book, hand_in())
    later = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (later / "versions/9999_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9999', {REVISION!r}\n"
        "def upgrade(): op.execute('ALTER TABLE arrivals ADD COLUMN extra TEXT')"
    )
    with monkeypatch.context() as upgraded:
        upgraded.setattr(database, "MIGRATIONS", later)
        upgraded.setattr(database, "REVISION", "9999")
        with Gradebook.open(location) as again, again.reading() as connection:
            assert connection.exec_driver_sql("SELECT name, extra FROM arrivals").all() == [("ada", None)]
    with pytest.raises(GraderError, match="newer lesson-grader"):
        Gradebook.open(location)


def test_reading_creates_nothing(location):
    for _ in range(2):
        with pytest.raises(GraderError, match="There is no gradebook"):
            Gradebook.open(location)
    assert not Path(location).exists()


def test_other_files_are_refused_and_left_alone(tmp_path):
    foreign, text = tmp_path / "other.db", tmp_path / "notes.txt"
    connection = sqlite3.connect(foreign)
    connection.execute("CREATE TABLE students (id)")
    connection.close()
    text.write_text("Not a database. " * 20)
    for file, cause in ((foreign, "another program's"), (text, "not a database")):
        before = file.read_bytes()
        with pytest.raises(GraderError, match=cause):
            Gradebook.open(file, create=True)
        assert file.read_bytes() == before
    with pytest.raises(GraderError, match="cannot be made"):
        Gradebook.open(tmp_path / "absent/book.db", create=True)


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_files_are_private(tmp_path):
    with Gradebook.open(tmp_path / "a?b#%20.db", create=True) as book:
        grade(book, hand_in())
        modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    assert modes == {f"a?b#%20.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm")}


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/book?host={}",
        "postgresql://me@/book?host={}&password=hunter2",
        "postgresql://me:a@hunter2@/book?host={}",
        "postgresql://me:hunter2/book?host={}",
        "mysql://me:hunter2@/book?unix_socket={}",
    ],
)
def test_a_password_is_never_shown(url, tmp_path):
    with pytest.raises(GraderError) as raised:
        Gradebook.open(url.format(tmp_path))
    assert "hunter2" not in str(raised.value)


def test_two_graders_make_and_fill_one_gradebook(location):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(__file__).parents[2]}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, location, seed], **options) for seed in "ab"]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        os.write(racer.stdin.fileno(), b"\n")
    said = {racer.communicate()[0].strip() for racer in racers}
    assert said in ({b"a False"}, {b"b False"})
    with Gradebook.open(location) as book:
        assert [len(row.attempts) for row in book.standings("pca").rows] == [1] * 20


def test_threads_share_a_gradebook(book):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: grade(book, hand_in(f"s{number // 4}")), range(32)))
    assert sum(len(row.attempts) for row in book.standings("pca").rows) == len(scores(book)) == 8


def test_a_full_disk_is_an_error_and_stores_nothing(tmp_path):
    with Gradebook.open(tmp_path / "book.db", create=True) as book:
        grade(book, hand_in())
        event.listen(book.engine, "checkout", lambda raw, *_: raw.execute("PRAGMA max_page_count = 1"))
        with pytest.raises(GraderError, match="disk is full"):
            grade(book, hand_in("bob").model_copy(update={"origin": "x" * 10**5}))
        assert [student.name for student in book.students()] == ["ada"]
