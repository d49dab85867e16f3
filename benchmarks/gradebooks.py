"""Large gradebooks, made in seconds.

The example hand-ins of the built-in course are graded for real. A class is made up from them: each attempt takes each
exercise's mark from one of the examples.
"""

import random
import tempfile
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import GRADER, SUBMISSIONS, timed
from grader.actions import decisions, undoing
from grader.actions.policies import change_policy
from grader.actions.rosters import import_roster
from grader.actions.steps import new_step
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import grades, hand_ins, people, suites
from grader.gradebook.storage.tables import chunks
from grader.identity import Identity
from grader.intake.handin import HandIn
from grader.lms.sheets import read_sheet

ASSIGNMENTS = ("pca", "clustering", "reduction")
TEACHER = "Ayşe"
FIRST = (
    "Ada Aylin Bjørn Cemre Deniz Elif Emil Frida Göran Hanne Işıl Jonas Kari Leif Mina Nora Ola Per Selin Tor"
)
LAST = "Aksoy Aydın Berg Çelik Dahl Demir Eide Hansen Haugen Kaya Lie Moen Nilsen Öztürk Solberg Şahin Vik Yılmaz"
DEADLINE = datetime.now(UTC).replace(hour=21, minute=59, second=0, microsecond=0) - timedelta(days=2)


class Person(NamedTuple):
    number: int
    first: str
    last: str

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"s{self.number}"

    @property
    def email(self):
        return f"{self.login}@example.edu"


def persons(size):
    """The first of a larger class are those of a smaller one."""
    rng = random.Random(1)
    return [Person(10000 + n, rng.choice(FIRST.split()), rng.choice(LAST.split())) for n in range(size)]


def roster(size):
    return "name,email\n" + "".join(f"{one.name},{one.email}\n" for one in persons(size))


@cache
def examples(assignments):
    """A gradebook that has only their cases, as bytes, and for each the example hand-ins' sources and results."""
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "gradebook.db")
        for assignment in assignments:
            timed(GRADER, "grade", assignment, SUBMISSIONS / assignment, "--db", db, "--time-limit", "2")
            with Gradebook.open(db) as book:
                attempts = [row.attempt for row in book.standings(assignment).rows if row.status == "graded"]
                sources = [one.source for one in book.hand_ins([attempt.hand_in_id for attempt in attempts])]
                found[assignment] = list(zip(sources, map(book.result, attempts), strict=True))
                with book.writing() as connection:
                    suites.offer(connection, book.pinned(assignment).id)
                undoing.undo(book)
        return db.read_bytes(), found


def _made_up_result(rng, graded):
    results = [result for _, result in graded]
    own, best = rng.choice(results), max(results, key=lambda result: result.score)
    marks = [
        rng.choices([own.marks[at], best.marks[at], rng.choice(results).marks[at]], [4, 5, 1])[0]
        for at in range(len(own.marks))
    ]
    # With the examples' short time limit on record, `grade` would try again under the usual one.
    conditions = own.conditions.model_copy(update={"time_limit": None})
    return own.model_copy(update={"marks": tuple(marks), "conditions": conditions})


def store(book, assignment, work, graded):
    """Takes a download's step, with results that are made up from the `graded` examples."""
    rng = random.Random(2)
    with new_step(book, TEACHER, "download", assignment, find_moves=False) as step:
        connection, suite = step.connection, book.pinned(assignment).id
        for some in chunks(work, 500):
            kept = hand_ins.keep(connection, assignment, some)
            authors = [author for one in some for author in hand_ins.mentions(assignment, one)]
            people.add(connection, step.number, authors)
            hand_ins.arrive(connection, step.number, assignment, kept)
            for one in kept:
                grades.record(connection, assignment, suite, one.id, _made_up_result(rng, graded))
        step.outcome.what = f"Graded {assignment}.zip: {len(work)} hand-ins"


def _attempts(rng, students, graded):
    """19 in 20 hand in, twice on average."""
    for student in students:
        author = Identity(system="service", key=student.reference, name=student.name)
        for _ in range(rng.randint(1, 3) if rng.random() < 0.95 else 0):
            source, _ = rng.choice(graded)
            at = DEADLINE + timedelta(minutes=rng.randrange(-6000, 500))
            yield HandIn(students=(author,), origin=source.entry, source=source, submitted_at=at)


def term_gradebook(db, size):
    """A roster, three assignments, a policy and a few extensions."""
    rng, (empty, graded) = random.Random(1), examples(ASSIGNMENTS)
    db.write_bytes(empty)
    with Gradebook.open(db) as book:
        import_roster(book, read_sheet(roster(size).encode()), "class.csv", who=TEACHER)
        everyone = book.students()
        for assignment in ASSIGNMENTS:
            store(book, assignment, list(_attempts(rng, everyone, graded[assignment])), graded[assignment])
        rules = {"timezone": "Europe/Oslo", "late.percent_per_day": 10}
        deadlines = {name: {"deadline": DEADLINE} for name in ASSIGNMENTS}
        change_policy(book, {"": rules, **deadlines}, book.exercises(), who=TEACHER)
        for student in everyone[3:60:19]:
            decisions.extend(book, "pca", student, "+3d", "ill", who=TEACHER)
    return db


def student_with_attempts(book):
    """One who has several attempts at `pca`, and no extension."""
    rows = book.standings("pca").rows
    return next(row.student for row in rows if len(row.attempts) > 1 and "extension" not in row.flags)
