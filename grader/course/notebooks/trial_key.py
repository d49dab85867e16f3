"""The name under which a trial is kept: a digest of all that it depends on, and of nothing else."""

import hashlib
import sys
from pathlib import Path

from grader.course.notebooks.assignment import NotebookAssignment
from grader.course.notebooks.autotests import templates_file
from grader.course.notebooks.master import Master
from grader.course.sources import ENGINE, digest
from grader.sandbox.libraries import folders


def trial_key(assignment: NotebookAssignment) -> str:
    """Text cells, cell numbers, and outputs that no test expects are left out, since they change no run.

    The code that compiles the tests is in the name of the cache's folder.
    """
    inputs = [
        assignment.name,
        list(map(_what_runs, assignment.masters)),
        assignment.plans,
        {path: _sha256(assignment.folder / path) for path in (*assignment.files, *assignment.solution_files)},
        assignment.hidden_files,
        assignment.solution_files,
        assignment.libraries,
        digest([ENGINE / "sandbox", ENGINE / "intake"]),
        sys.version,
        [Path(folder).stat().st_mtime_ns for folder in folders()],
    ]
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16]


def cell_numbers(assignment: NotebookAssignment) -> list[int]:
    """Of the cells that a trial's faults may name."""
    code = (cell.number for master in assignment.masters for cell in master.cells if cell.kind == "code")
    return [*code, *(test.cell for question in assignment.questions for test in question.tests)]


def _what_runs(master: Master) -> object:
    code = [(cell.solved, cell.label, cell.is_test) for cell in master.cells if cell.kind == "code"]
    tests = [
        (
            one.name,
            one.label,
            one.points,
            one.all_or_nothing,
            [vars(test) | {"cell": 0} for test in one.tests],
        )
        for one in master.questions
        if one.tests
    ]
    templates = templates_file(master.path)
    return code, tests, templates and _sha256(templates)


def _sha256(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
