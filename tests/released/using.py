"""Uses a gradebook as people do, through the commands and the API of whichever release is installed."""

import csv
import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from click.testing import CliRunner

from grader.cli import grader

RELEASE = Path(__file__).parent / "fa79ed5"
COURSE = RELEASE / "course"
# A session lasts 14 days, and the stored one has to outlive that.
KEEP_SESSION = "UPDATE tokens SET expires = 1e10 WHERE expires IS NOT NULL"


def restore_sqlite(folder):
    file = shutil.copyfile(RELEASE / "gradebook.sqlite", folder / "gradebook.db")
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(KEEP_SESSION)
    return str(file)


def restore_postgres(url):
    import psycopg

    with psycopg.connect(url) as connection:
        connection.execute((RELEASE / "gradebook.sql").read_text("utf-8"))
        connection.execute(KEEP_SESSION)
    return url


def printed(db, arguments):
    """The output of a command that grades nothing: a list of records, or else its text."""
    done = CliRunner().invoke(
        grader, [*arguments, "--db", db, "--course", str(COURSE)], catch_exceptions=False
    )
    assert done.exit_code == 0, done.output
    if "--json" in arguments:
        return [json.loads(line) for line in done.stdout.splitlines()]
    if "json" in arguments:
        return json.loads(done.stdout)
    if "csv" in arguments:
        return list(csv.DictReader(io.StringIO(done.stdout)))
    return done.stdout


def eventually(condition):
    give_up = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return found


class Service:
    def __init__(self, client, tokens):
        self.client, self.tokens = client, tokens
        self.cookie = f"grader-{urlsplit(str(client.base_url)).port}"

    def ask(self, who, path, method="GET", **options):
        """The JSON that the API answers with, or a file's bytes."""
        headers = {"Authorization": f"Bearer {self.tokens[who]}"}
        answer = self.client.request(method, f"/api/{path}", headers=headers, **options)
        assert answer.is_success, f"{path}: {answer.text}"
        return answer.json() if "json" in answer.headers.get("content-type", "") else answer.content

    def graded(self, who, upload):
        return eventually(lambda: (now := self.ask(who, f"uploads/{upload}"))["state"] == "done" and now)

    def send_in(self, who, assignment, name, content):
        return self.ask(who, f"assignments/{assignment}/uploads?name={name}", "POST", content=content)["id"]

    def hand_in(self, who, *upload):
        return self.graded(who, self.send_in(who, *upload))


@contextmanager
def serving(db, course, folder, tokens):
    log = folder / "serve.log"
    command = [sys.executable, "-m", "grader", "serve", "--port", "0", "--db", db, "--course", course]
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)

    def address():
        assert process.poll() is None, log.read_text("utf-8")
        return re.search(r"Serving .* on (\S+)\n", log.read_text("utf-8"))

    try:
        with httpx.Client(base_url=eventually(address)[1], trust_env=False, timeout=120) as client:
            yield Service(client, tokens)
    finally:
        process.terminate()
        process.wait(60)
