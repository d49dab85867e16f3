"""Times the web service's pages for a large class: python -m benchmarks.pages [--students 3000]

The example hand-ins of the built-in course are graded for real. The class is made up from them: each attempt
takes each exercise's mark from one of the examples.
"""

import argparse
import random
import re
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.timing import ENVIRONMENT, GRADER, ROOT, compile_project, timed
from grader.actions import decisions, undoing
from grader.actions.policies import change_policy
from grader.actions.rosters import import_roster
from grader.actions.steps import new_step
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import grades, hand_ins, suites, tokens
from grader.gradebook.storage.tables import chunks
from grader.identity import Identity
from grader.intake.handin import HandIn
from grader.lms.sheets import read_sheet

ASSIGNMENTS = ("pca", "clustering", "reduction")
FIRST = (
    "Ada Aylin Bjørn Cemre Deniz Elif Emil Frida Göran Hanne Işıl Jonas Kari Leif Mina Nora Ola Per Selin Tor"
)
LAST = "Aksoy Aydın Berg Çelik Dahl Demir Eide Hansen Haugen Kaya Lie Moen Nilsen Öztürk Solberg Şahin Vik Yılmaz"
DEADLINE = datetime.now(UTC).replace(hour=21, minute=59, second=0, microsecond=0) - timedelta(days=2)


def examples(db, assignment):
    """The example hand-ins that can be graded, each with its result. Only their cases stay in the gradebook."""
    timed(GRADER, "grade", assignment, ROOT / "submissions" / assignment, "--db", db, "--time-limit", "2")
    with Gradebook.open(db) as book:
        attempts = [row.attempt for row in book.standings(assignment).rows if row.status == "graded"]
        sources = [one.source for one in book.hand_ins([attempt.hand_in_id for attempt in attempts])]
        found = list(zip(sources, map(book.result, attempts), strict=True))
        with book.writing() as connection:
            suites.offer(connection, book.pinned(assignment).id)
        undoing.undo(book)
    return found


def made_up(rng, student, graded):
    source, result = rng.choice(graded)
    best = max((one for _, one in graded), key=lambda one: one.score)
    marks = [
        rng.choices([own, right, rng.choice(graded)[1].marks[at]], [4, 5, 1])[0]
        for at, (own, right) in enumerate(zip(result.marks, best.marks, strict=True))
    ]
    hand_in = HandIn(
        students=(student,),
        origin=source.entry,
        source=source,
        submitted_at=DEADLINE + timedelta(minutes=rng.randrange(-6000, 500)),
    )
    return hand_in, result.model_copy(update={"marks": tuple(marks)})


def fill(db, count):
    """19 in 20 hand in each assignment, twice on average."""
    rng, graded = random.Random(1), {name: examples(db, name) for name in ASSIGNMENTS}
    names = [f"{rng.choice(FIRST.split())} {rng.choice(LAST.split())}" for _ in range(count)]
    roster = "name,email\n" + "".join(f"{name},s{at}@example.edu\n" for at, name in enumerate(names))
    with Gradebook.open(db) as book:
        import_roster(book, read_sheet(roster.encode()), "class.csv", who="Ayşe")
        everyone = book.students()
        tokens.issue(book, everyone, "Ayşe")
        for assignment in ASSIGNMENTS:
            authors = [Identity(system="service", key=s.reference, name=s.name) for s in everyone]
            tries = [one for one in authors if rng.random() < 0.95 for _ in range(rng.randint(1, 3))]
            with new_step(book, "Ayşe", "download", assignment, find_moves=False) as step:
                connection, suite = step.connection, book.pinned(assignment).id
                for some in chunks(tries, 500):
                    work = [made_up(rng, author, graded[assignment]) for author in some]
                    kept = hand_ins.keep(connection, assignment, [hand_in for hand_in, _ in work])
                    hand_ins.arrive(connection, step.number, assignment, kept)
                    for one, (_, result) in zip(kept, work, strict=True):
                        grades.record(connection, assignment, suite, one.id, result)
                step.outcome.what = f"Graded {assignment}.zip: {len(tries)} hand-ins"
        rules = {"timezone": "Europe/Oslo", "late.percent_per_day": 10}
        deadlines = {name: {"deadline": DEADLINE} for name in ASSIGNMENTS}
        change_policy(book, {"": rules, **deadlines}, book.exercises(), who="Ayşe")
        for student in everyone[3:60:19]:
            decisions.extend(book, "pca", student, "+3d", "ill", who="Ayşe")


def addresses(student):
    pca = "/class/assignments/pca"
    own = [
        "",
        "?sort=-score&show=late",
        "?q=berg",
        f"/students/{student.id}",
        "/report",
        "/policy",
        "/grading",
    ]
    others = ["", "/scores", "/students", f"/students/{student.id}", "/unmatched", "/history"]
    return [*(pca + one for one in [*own, "/exports"]), *(f"/class{one}" for one in others)]


def signed_in(url, token):
    client = httpx.Client(base_url=url, trust_env=False, timeout=120)
    client.post("/sign-in", data={"link": token})
    return client


def measure(server, client, address, before):
    """The median wall time and the server's CPU time, in seconds."""
    runs = []
    for _ in range(3):
        before()
        start, used = time.perf_counter(), sum(server.cpu_times()[:2])
        client.get(address).raise_for_status()
        runs.append((time.perf_counter() - start, sum(server.cpu_times()[:2]) - used))
    return [median(column) for column in zip(*runs, strict=True)]


def report(db):
    command = [GRADER, "serve", "--port", "0", "--db", db]
    with (
        Gradebook.open(db) as book,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as process,
    ):
        try:
            url = next(
                found[1] for line in process.stdout if (found := re.match(r"Serving .* on (\S+)", line))
            )
            student, server = book.standings("pca").rows[0].student, psutil.Process(process.pid)
            staff, own = (signed_in(url, token) for token in tokens.issue(book, ["Ayşe", student]))

            def change():
                decisions.override(book, "pca", student, random.randrange(100), "to time the pages")

            print(f"{'':<48}{'after a change':>22}{'again':>22}")
            print(" " * 48 + f"{'wall s':>11}{'CPU s':>11}" * 2)
            pages = [*((staff, one) for one in addresses(student)), (own, "/"), (own, "/assignments/pca")]
            for client, address in pages:
                times = [
                    *measure(server, client, address, change),
                    *measure(server, client, address, lambda: None),
                ]
                print(f"{address:<48}" + "".join(f"{seconds:>11.2f}" for seconds in times))
        finally:
            process.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=3000)
    parser.add_argument("--db", type=Path, help="Keep the gradebook here, and use it again if it is there.")
    options = parser.parse_args()
    compile_project()
    with tempfile.TemporaryDirectory() as folder:
        db = options.db or Path(folder, "gradebook.db")
        if not db.exists():
            fill(str(db), options.students)
        report(str(db))


if __name__ == "__main__":
    main()
