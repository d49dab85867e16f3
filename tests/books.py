"""Gradebooks for tests: made-up hand-ins and results, and a real PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.actions import regrading
from grader.actions.downloads import Download, grade_download
from grader.actions.exporting import Filling, fill_sheet
from grader.actions.policies import change_policy
from grader.actions.policy_file import read_settings
from grader.actions.rosters import import_roster
from grader.gradebook.storage import suites
from grader.gradebook.storage.suites import Cases
from grader.identity import Identity
from grader.intake.handin import HandIn, Source
from grader.lms.sheets import read_sheet
from grader.marking.result import Mark, Result
from grader.messages import message

POINTS = {"covariance": 60.0, "reconstruct": 40.0}
FAULT = Result(assignment="pca", status="grader_error", max_score=100, fault="ours")
UNREADABLE = Result(assignment="pca", status="unreadable", max_score=100, notes=(message("A PDF."),))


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


class Given:
    """In place of a `Grader`: each hand-in gets the result that `outcome` gives for it."""

    def __init__(self, outcome, time_limit=None):
        self.outcome, self.workers, self.graded = outcome, SimpleNamespace(time_limit=time_limit), []

    def grade(self, book, cases, ids):
        for number, handed_in in zip(ids, book.hand_ins(ids), strict=True):
            self.graded.append(handed_in.origin)
            yield number, self.outcome(handed_in)


def pin(book, assignment="pca", points=POINTS, offered=True):
    with book.writing() as connection:
        cases = suites.pin(connection, assignment, Cases("1", "ab", points, b"cases"))
        if offered:
            suites.offer(connection, cases.id)
    return cases


def grade_all(book, hand_ins, grader, assignment="pca", insist=True, **options):
    """As `grader grade` does."""
    with Download("download.zip", assignment, hand_ins) as download:
        download.require_usable([], insist)
        return grade_download(
            book, download, lambda: pin(book, assignment, offered=False), grader, insist=insist, **options
        )


def grade(book, handed_in, outcome=None, assignment="pca"):
    return grade_all(book, [handed_in], Given(lambda _: outcome or result()), assignment)


def regrade(book, grader, version="2", **options):
    return regrading.regrade(book, "pca", Cases(version, "ab", POINTS, b"new"), grader, **options)


def set_policy(book, toml, replace=True, **options):
    exercises = {"pca": POINTS, "clustering": POINTS}
    return change_policy(book, read_settings(toml.encode(), exercises), exercises, replace=replace, **options)


def roster(book, *lines, assignment="", **options):
    sheet = read_sheet("\n".join(lines).encode(), assignment)
    return import_roster(book, sheet, "class.csv", assignment, **options)


def fill(book, *lines, assignment="pca", insist=False, **options):
    """As `grader export --sheet` does."""
    sheet = read_sheet("\n".join(lines).encode(), assignment, needs_names=False)
    return fill_sheet(book, assignment, sheet, "sheet.csv", Filling(**options), insist=insist)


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
