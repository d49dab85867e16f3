"""Times this grader and a peer on one class, each with two jobs and the same cases."""

import contextlib
import importlib.metadata
import json
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import platformdirs

from benchmarks.classes import passed_by_student
from benchmarks.timing import GRADER, JOBS, timed
from grader.gradebook.book import Gradebook
from grader.suite import Suite
from grader.suite.stored import fields_of
from grader.values import fresh

PEERS = ["gradescope-utils", "pytest", "otter-grader", "nbgrader"]
PEER_GRADERS = Path(__file__).with_name("peer_graders")
SHARED_LIBRARIES = ["numpy", "scipy", "pandas", "scikit-learn"]
TURN_SEARCH_OFF = """
from dataclasses import replace

course = replace(course, assignments=[replace(one, line_hints=False) for one in course.assignments])
"""


def peers_python():
    """An environment with the peers, and with our versions of what the students import."""
    folder = platformdirs.user_cache_path("lesson-grader") / "peers"
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    same = [f"{name}=={importlib.metadata.version(name)}" for name in SHARED_LIBRARIES]
    timed(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", *PEERS, "ipykernel", *same)
    return python


def without_search(course_text, folder):
    """Writes this `course.py`, with the search for a line turned off."""
    folder.mkdir()
    (folder / "course.py").write_text(course_text + TURN_SEARCH_OFF, encoding="utf-8")
    return folder


def pinned_suite(db, assignment):
    with Gradebook.open(db) as book:
        return Suite.from_bytes(book.pinned(assignment).blob)


def time_ours(course, assignment, folder):
    """The seconds that grading into a new gradebook takes, what each student passed, and the suite that it drew."""
    with tempfile.TemporaryDirectory() as scratch:
        # The open cases are built once for an installation, as the peers' are. The hidden ones are timed.
        timed(GRADER, "kit", assignment, "kit", "--course", course, cwd=scratch)
        db = Path(scratch, "gradebook.db")
        run = timed(
            GRADER, "grade", assignment, folder, "--course", course, "--db", db, "--jobs", JOBS, "--json"
        )
        return run.seconds, passed_by_student(run.printed), pinned_suite(db, assignment)


def own_seconds(students, suite):
    """What the average hand-in's own code takes on the cases, with its libraries loaded. Every grader must run it."""
    exec(students[0].code, {})
    start = time.perf_counter()
    for student in students:
        exec(student.code, names := {})
        for exercise in suite.exercises:
            for case in exercise.cases:
                with contextlib.suppress(Exception), np.errstate(all="ignore"):
                    names[exercise.name](*fresh(case.arguments))
    return (time.perf_counter() - start) / len(students)


def export_cases(suite, folder, hidden=True, is_numeric=True):
    """Writes the peers' tests. Unless `is_numeric`, they compare with `==` and need not import NumPy."""
    shutil.copytree(PEER_GRADERS, folder)
    exercises = {
        exercise.name: {
            "points": exercise.points,
            "time_limit": exercise.time_limit,
            "compare": fields_of(exercise.compare) | {"code": None} if is_numeric else None,
            "cases": [
                (case.arguments, case.expected)
                for case in exercise.cases
                if hidden or case.origin != "hidden"
            ],
        }
        for exercise in suite.exercises
    }
    (folder / "cases.pickle").write_bytes(pickle.dumps(exercises))
    (folder / "points.json").write_text(json.dumps(suite.points))
    return folder


def time_floor(python, assignment, folder, tests):
    """The seconds that the students' code alone takes on the exported `tests`, with a process for each hand-in."""
    return timed(python, tests / "floor.py", assignment, folder, JOBS, cwd=tests).seconds


def time_peer(python, peer, assignment, folder, tests):
    """The seconds that a peer takes with the exported `tests`, and what each student passed."""
    run = timed(python, tests / "drive.py", peer, assignment, folder, JOBS, cwd=tests)
    return run.seconds, json.loads(run.printed.splitlines()[-1])
