"""Gradebooks for tests: made-up hand-ins and results, and a real PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import pytest

from grader.gradebook.decisions import set_policies
from grader.gradebook.policy_file import read_policies
from grader.identity import Identity
from grader.intake.handin import HandIn, Source
from grader.marking.result import Mark, Result

POINTS = {"covariance": 60.0, "reconstruct": 40.0}
FAULT = Result(assignment="pca", status="grader_error", max_score=100, fault="ours")
UNREADABLE = Result(assignment="pca", status="unreadable", max_score=100)


def mark(name, share, points=None, **more):
    points = points or POINTS[name]
    credit = {1: "full", 0: "none"}.get(share, "mistake")
    status = "passed" if share == 1 else "wrong"
    return Mark(name=name, status=status, score=share * points, max_score=points, credit=credit, **more)


def result(covariance=1, reconstruct=1):
    marks = (mark("covariance", covariance), mark("reconstruct", reconstruct))
    return Result(assignment="pca", status="graded", max_score=100, marks=marks, confinement="full")


def hand_in(key="ada", code="A", *, system="folder", name=None, at=None, email=None, **more):
    return HandIn(
        students=(Identity(system=system, key=key, name=name or key, email=email),),
        origin=f"{key}/{code}",
        source=Source(entry="pca.py", files={"pca.py": code.encode()}),
        submitted_at=at and datetime.fromisoformat(at),
        **more,
    )


def pin(book, assignment="pca", points=POINTS):
    return book.pin(assignment, version="1", seed="ab", points=points, blob=b"cases").id


def grade(book, handed_in, outcome=None, assignment="pca"):
    """As `grader grade` does: only what the gradebook does not know."""
    suite = pin(book, assignment)
    if book.recognize(assignment, suite, [handed_in]) == [None]:
        book.record(assignment, suite, handed_in, outcome or result())


def set_policy(book, toml):
    set_policies(book, read_policies(toml.encode(), {"pca": POINTS, "clustering": POINTS}))


def scores(book, assignment="pca", **options):
    return {row.student.name: row.score for row in book.standings(assignment, **options).rows}


def only(book, **options):
    (row,) = book.standings("pca", **options).rows
    return row


@contextmanager
def postgres_server():
    """The URL of a server of our own, on a socket in a temporary folder."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb or os.name != "posix":
        pytest.skip("PostgreSQL is not installed")
    pytest.importorskip("psycopg")
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "--no-sync", "-U", "grader", "-A", "trust", "-E", "UTF8", "--no-locale")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -h '' -c fsync=off")
        try:
            yield f"postgresql://grader@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def empty_postgres(server):
    """The URL of a new schema, which is quicker to make than a database."""
    import psycopg

    schema = f"book_{uuid.uuid4().hex}"
    with psycopg.connect(server) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{server}&options=-csearch_path%3D{schema}"
