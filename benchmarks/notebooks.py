"""Grades classes on real instructors' notebooks, here and with the tool that each was written for."""

import copy
import json
import math
import random
import re
import tempfile
from pathlib import Path

import click

from benchmarks.contest import PEER_GRADERS
from benchmarks.timing import GRADER, JOBS, compile_project, timed
from grader.intake.names import python_name

USUAL = (
    "cosmos-ml-cluster-2026/labs/lab01/src/lab01.ipynb",  # dsc-courses, at e8896ef97c
    "cosmos-ml-cluster-2026/labs/lab03/src/lab03.ipynb",
    "COGS14P_F25_Assignments/classwork/source/hwk2/Homework2.ipynb",  # rameshsrinivasanuci, at df9f673b13
    "2021WNPhys260/source/ps3/tutorialhw3.ipynb",  # spanto, at 26c72724c3
)
PEER = PEER_GRADERS / "notebook_peer.py"
LEFT_OPEN, WRONG = 0.06, 0.12
"""The chances of each answer, for the two students in three who make mistakes."""


def write_answered_notebooks(folder, name, size):
    """From the peer's own student notebook, with each answer right, left open, or off by a number."""
    released, solved = (json.loads((folder / f"{one}.ipynb").read_bytes()) for one in ("released", "solved"))
    for number in range(size):
        rng, notebook = random.Random(number), copy.deepcopy(released)
        pairs = zip(
            *([c for c in one["cells"] if c["cell_type"] == "code"] for one in (notebook, solved)),
            strict=True,
        )
        for cell, solution in pairs:
            code, luck = "".join(solution["source"]), rng.random() if number % 3 else 1
            is_test = not cell["metadata"].get("nbgrader", {"solution": True})["solution"]
            if not is_test and code != "".join(cell["source"]) and luck > LEFT_OPEN:
                cell["source"] = off_by_a_number(code, rng) if luck < LEFT_OPEN + WRONG else code
                cell["source"] += f"\n# By student {number}."  # We would run equal hand-ins only once.
        file = folder / "class" / f"student{number:02}" / name
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(notebook))


def off_by_a_number(code, rng):
    """Never in a `while`, where one hand-in's endless loop would be most of the time measured."""
    numbers = list(re.finditer(r"(?<![\w.])\d+\b", code))
    if not numbers or "while" in code:
        return code
    chosen = rng.choice(numbers)
    return f"{code[: chosen.start()]}{int(chosen[0]) + 1}{code[chosen.end() :]}"


def compare(notebook, python, size):
    """A row of the table, and the students whose points differ. Making the handout is timed for neither."""
    tool = "nbgrader" if '"nbgrader"' in notebook.read_text(encoding="utf-8") else "otter"
    assignment, course = python_name(notebook.stem), f"--course={notebook}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(python, PEER, "prepare", tool, notebook, folder, JOBS)
        timed(GRADER, "kit", assignment, folder / "kit", course)
        write_answered_notebooks(folder, notebook.name, size)
        theirs = timed(python, PEER, "grade", tool, notebook, folder, JOBS)
        ours = timed(GRADER, "grade", assignment, "class", course, f"--jobs={JOBS}", "--json", cwd=folder)
    wanted = json.loads(theirs.printed.splitlines()[-1])
    results = map(json.loads, ours.printed.splitlines())
    points = {one["student"]: sum(mark["score"] or 0 for mark in one["exercises"]) for one in results}
    differing = [
        f"{notebook.name}: {student} has {points[student]:g} points here, and {score:g} in {tool}"
        for student, score in wanted.items()
        if not math.isclose(points[student], score, abs_tol=1e-6)
    ]
    row = (
        f"| {notebook.name} | {tool} | {size - len(differing)} of {size} | {len(set(points.values()))} "
        f"| {theirs.seconds:.1f} s | {ours.seconds:.1f} s | {theirs.seconds / ours.seconds:.1f}× |"
    )
    return row, differing


@click.command()
@click.argument(
    "repositories", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.argument("peers", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--notebook", "notebooks", multiple=True, default=USUAL, help="Its path in REPOSITORIES.")
@click.option("--size", default=30, help="Hand-ins in each class.")
def main(repositories, peers, notebooks, size):
    """REPOSITORIES holds a clone of each course. PEERS is a virtual environment with otter-grader, nbgrader,
    ipykernel, and this one's versions of NumPy, pandas and Matplotlib. Exits with 1 if any points differ.
    """
    compile_project()
    click.echo("| Notebook | Peer | Equal points | Different totals | Peer's time | Ours, confined | Ratio |")
    click.echo("|---|---|--:|--:|--:|--:|--:|")
    differences = []
    for notebook in notebooks:
        row, differing = compare(repositories / notebook, peers / "bin" / "python", size)
        click.echo(row)
        differences += differing
    if differences:
        raise SystemExit("\n".join(differences))


if __name__ == "__main__":
    main()
