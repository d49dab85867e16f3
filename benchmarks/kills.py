"""Kills the grader at random moments, and checks the gradebook after each kill."""

import random
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from benchmarks.classes import renamed_class, write_class
from benchmarks.timing import ENVIRONMENT, GRADER, timed

CLASS_SIZE = 40
GRADES = """SELECT name, score, (SELECT sum(json_extract(value, '$[2]')) FROM json_each(numbers, '$.marks'))
    FROM grades JOIN results ON results.id = result_id JOIN arrivals USING (hand_in_id)"""


def stored(file):
    """(student, score, sum of the marks) for each grade, and nothing before the tables exist."""
    if not file.exists():
        return []
    with closing(sqlite3.connect(file)) as book:
        if book.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise SystemExit(f"{file} is damaged")
        return book.execute(GRADES).fetchall() if book.execute("PRAGMA table_info(grades)").fetchall() else []


def leftovers(folder):
    """A warm parent removes its folder last, after it has ended its child."""
    give_up = time.monotonic() + 10
    while any(folder.iterdir()) and time.monotonic() < give_up:
        time.sleep(0.02)
    return len(list(folder.iterdir()))


@click.command(help=__doc__)
@click.option("--kills", default=50, show_default=True)
def main(kills):
    rng = random.Random(0)
    moments, faults = Counter(), Counter(lost=0, doubled=0, wrong=0, left_behind=0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tmp").mkdir()
        write_class(folder / "class", "pca", renamed_class("pca", "numpy", CLASS_SIZE))
        command = [GRADER, "grade", "pca", folder / "class", "--db"]
        seconds = timed(*command, folder / "undisturbed.db").seconds
        right = set(stored(folder / "undisturbed.db"))

        books, kept = 0, []
        while moments.total() < kills or kept:
            file = folder / f"{books}.db"
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            environment = ENVIRONMENT | {"TMPDIR": str(folder / "tmp")}
            with subprocess.Popen([*command, file], env=environment, **quiet) as process:
                try:
                    process.wait(rng.uniform(0, 0.7 * seconds) if moments.total() < kills else None)
                except subprocess.TimeoutExpired:
                    process.kill()
            if process.returncode > 0:
                raise SystemExit("the grader failed after a kill")
            before, kept = kept, stored(file)
            faults["lost"] += len((set(before) if process.returncode else right) - set(kept))
            faults["doubled"] += len(kept) - len({student for student, *_ in kept})
            faults["wrong"] += len(set(kept) - right)
            faults["left_behind"] += leftovers(folder / "tmp")
            if process.returncode:
                moments["after new grades" if len(kept) > len(before) else "before any new grade"] += 1
            else:
                books, kept = books + 1, []
    print(f"Kills: {dict(moments)}. Gradebooks of {len(right)} finished: {books}. Faults: {dict(faults)}")
    raise SystemExit(faults.total() > 0)


if __name__ == "__main__":
    main()
