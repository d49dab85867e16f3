"""Gives this grader and its peers the same class and the same cases, and prints the ratios of one run."""

import tempfile
from pathlib import Path

import click

from benchmarks.classes import RENAMED, renamed_class, require_expected, write_class
from benchmarks.contest import (
    PEERS,
    export_cases,
    peers_python,
    time_floor,
    time_ours,
    time_peer,
    without_search,
)
from benchmarks.timing import GRADER, ROOT, compile_project, median_of
from benchmarks.varied import varied_class
from grader.course.loader import BUILT_IN

STYLES = [*RENAMED, "varied"]
BUILT_IN_AS_FOLDER = f"""
import sys

sys.path.insert(0, {str(ROOT)!r})
from exercises import course
"""


def compare(python, assignment, style, size, peers, scratch):
    students = list(varied_class(size) if style == "varied" else renamed_class(assignment, style, size))
    folder = write_class(scratch / "class", assignment, students)
    courses = {
        "without the search": without_search(BUILT_IN_AS_FOLDER, scratch / "course"),
        "with it": BUILT_IN,
    }
    ours = {}
    for how, course in courses.items():
        ours[how], passed, suite = time_ours(course, assignment, folder)
        click.echo(f"  {'lesson-grader':18}{ours[how]:8.2f} s  {how}")
        require_expected("lesson-grader", students, passed, suite.points)

    tests = export_cases(suite, scratch / "tests")
    if style in RENAMED:  # The varied class has endless loops.
        floor = time_floor(python, assignment, folder, tests)
        click.echo(f"  {'the floor':18}{floor:8.2f} s  for the students' code alone")
    for peer in peers:
        theirs, passed = time_peer(python, peer, assignment, folder, tests)
        ratios = ", ".join(f"{theirs / seconds:.2f}× {how}" for how, seconds in ours.items())
        click.echo(f"  {peer:18}{theirs:8.2f} s  {ratios}")
        require_expected(peer, students, passed, suite.points)
    click.echo(f"  {sum(len(one.cases) for one in suite.exercises)} cases for each hand-in")

    right = next(one for one in students if not one.must_fail and not one.uses_notebook)
    compare_checks(python, suite, folder / right.name / f"{assignment}.py", scratch)


def compare_checks(python, suite, file, scratch):
    practice = export_cases(suite, scratch / "practice", hidden=False)
    check = median_of(5, GRADER, "check", file)
    command = [python, "-m", "pytest", "-q", practice / "pytest_tests.py"]
    pytest = median_of(5, *command, cwd=file.parent, MODULE=file.stem, PYTHONPATH=str(practice))
    click.echo(f"  one student's check: {check:.3f} s, pytest on the same cases {pytest:.3f} s")


@click.command(help=f"{__doc__} Exits with 1 if any gives a student an unexpected outcome.")
@click.option("--assignment", "assignments", multiple=True, default=["pca"], show_default=True)
@click.option("--style", "styles", multiple=True, type=click.Choice(STYLES), default=STYLES)
@click.option("--peer", "peers", multiple=True, type=click.Choice(PEERS), default=PEERS)
@click.option("--size", default=300, show_default=True, help="Hand-ins in each class.")
def main(assignments, styles, peers, size):
    python = peers_python()
    compile_project()
    for assignment in assignments:
        for style in styles:
            if style == "varied" and assignment != "pca":
                click.echo(f"{assignment} has no varied class.")
                continue
            click.echo(f"{assignment}, {style}: {size} hand-ins")
            with tempfile.TemporaryDirectory() as scratch:
                compare(python, assignment, style, size, peers, Path(scratch))


if __name__ == "__main__":
    main()
