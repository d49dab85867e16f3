"""Gives this grader and its peers the same class and the same cases, and prints the ratios of one run."""

import importlib.metadata
import json
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import platformdirs

from benchmarks.classes import STYLES, is_right, write_class
from benchmarks.timing import GRADER, ROOT, compile_project, median_of, timed
from grader.course.loader import BUILT_IN
from grader.gradebook.book import Gradebook
from grader.suite import Suite
from grader.suite.stored import fields_of

PEERS = ["gradescope-utils", "pytest", "otter-grader", "nbgrader"]
SHARED_LIBRARIES = ["numpy", "scipy", "pandas", "scikit-learn"]
JOBS = 2
COURSE_WITHOUT_SEARCH = """
import sys
from dataclasses import replace

sys.path.insert(0, {root!r})
import exercises

assignments = [replace(one, line_hints=False) for one in exercises.course.assignments]
course = replace(exercises.course, assignments=assignments)
"""


def peers_python():
    """An environment with the peers, and with our versions of what the students import."""
    folder = platformdirs.user_cache_path("lesson-grader") / "peers"
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    same = [f"{name}=={importlib.metadata.version(name)}" for name in SHARED_LIBRARIES]
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--quiet",
        *PEERS,
        "ipykernel",
        *same,
    ]
    subprocess.run(install, check=True, capture_output=True)
    return python


def export_cases(suite, folder, hidden=True):
    shutil.copytree(Path(__file__).with_name("peer_graders"), folder)
    exercises = {
        exercise.name: {
            "points": exercise.points,
            "compare": fields_of(exercise.compare) | {"code": None},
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


def require_agreement(grader, scores, students, most):
    odd = [name for name in students if (abs(scores[name] - most) < 1e-6) != is_right(name)]
    if odd:
        raise SystemExit(
            f"{grader} gives {odd[0]} {scores[odd[0]]} of {most}, and errs on {len(odd)} in all."
        )


def course_without_search(folder):
    """The built-in course, with the search for a line turned off."""
    folder.mkdir()
    (folder / "course.py").write_text(COURSE_WITHOUT_SEARCH.format(root=str(ROOT)), encoding="utf-8")
    return folder


def time_ours(course, assignment, folder, db):
    """The seconds that grading into a new gradebook takes, and the suite that it draws."""
    # The open cases are built once for an installation, as the peers' are. The hidden ones are timed.
    timed(GRADER, "check", min(folder.iterdir()) / f"{assignment}.py", "--course", course)
    run = timed(GRADER, "grade", assignment, folder, "--course", course, "--db", db, "--jobs", JOBS, "--json")
    with Gradebook.open(db) as book:
        suite = Suite.from_bytes(book.pinned(assignment).blob)
    scores = {record["student"]: record["score"] for record in map(json.loads, run.printed.splitlines())}
    students = [student.name for student in folder.iterdir()]
    require_agreement("lesson-grader", scores, students, sum(suite.points.values()))
    return run.seconds, suite


def compare(python, assignment, style, size, peers, scratch):
    folder = write_class(scratch / "class", assignment, style, size)
    students = [student.name for student in folder.iterdir()]
    searching, _ = time_ours(BUILT_IN, assignment, folder, scratch / "searching.db")
    plain, suite = time_ours(
        course_without_search(scratch / "course"), assignment, folder, scratch / "plain.db"
    )
    most = sum(suite.points.values())

    print(
        f"\n{assignment}, {style}: {size} hand-ins, {sum(len(e.cases) for e in suite.exercises)} cases each"
    )
    print(
        f"  {'lesson-grader':18}{plain:8.2f} s, and {searching:.2f} s with the search for a line", flush=True
    )
    tests = export_cases(suite, scratch / "tests")
    for peer in peers:
        theirs = timed(python, tests / "drive.py", peer, assignment, folder, JOBS, cwd=tests)
        require_agreement(peer, json.loads(theirs.printed.splitlines()[-1]), students, most)
        ratios = f"{theirs.seconds / plain:6.2f}×, and {theirs.seconds / searching:.2f}× with the search"
        print(f"  {peer:18}{theirs.seconds:8.2f} s {ratios}", flush=True)

    own, practice = folder / min(students), export_cases(suite, scratch / "practice", hidden=False)
    check = median_of(7, GRADER, "check", own / f"{assignment}.py")
    pytest = [python, "-m", "pytest", "-q", practice / "pytest_tests.py"]
    pytest = median_of(7, *pytest, cwd=own, MODULE=assignment, PYTHONPATH=str(practice))
    print(f"  one student's check: {check:.3f} s, pytest on the same cases {pytest:.3f} s", flush=True)


@click.command(help=__doc__)
@click.option("--assignment", "assignments", multiple=True, default=["pca"], show_default=True)
@click.option("--style", "styles", multiple=True, type=click.Choice(list(STYLES)), default=list(STYLES))
@click.option("--peer", "peers", multiple=True, type=click.Choice(PEERS), default=PEERS)
@click.option("--size", default=300, show_default=True)
def main(assignments, styles, peers, size):
    python = peers_python()
    compile_project()
    for assignment in assignments:
        for style in styles:
            with tempfile.TemporaryDirectory() as scratch:
                compare(python, assignment, style, size, peers, Path(scratch))


if __name__ == "__main__":
    main()
