"""Runs otter or nbgrader on an instructor's notebook, in the peers' environment.

notebook_peer.py prepare TOOL NOTEBOOK FOLDER JOBS    writes FOLDER/released.ipynb and FOLDER/solved.ipynb
notebook_peer.py grade TOOL NOTEBOOK FOLDER JOBS      grades FOLDER/class, and prints each student's points as JSON
"""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ACTION, TOOL, NOTEBOOK, FOLDER = sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4])
JOBS = int(sys.argv[5])
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.defpath}"


def run(folder, *arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], cwd=folder, stdout=sys.stderr, check=True)


def nbgrader(job, *arguments):
    run(FOLDER / f"course-{job}", "nbgrader", *arguments, "a", "--CourseDirectory.course_id=c")


def prepare_otter():
    run(NOTEBOOK.parent, "otter", "assign", "--no-pdfs", "--no-run-tests", NOTEBOOK.name, FOLDER / "dist")
    shutil.copy(FOLDER / "dist" / "student" / NOTEBOOK.name, FOLDER / "released.ipynb")
    shutil.copy(FOLDER / "dist" / "autograder" / NOTEBOOK.name, FOLDER / "solved.ipynb")


def prepare_nbgrader():
    """nbgrader grades one after another, so each job gets a course of its own."""
    for job in range(JOBS):
        source = FOLDER / f"course-{job}" / "source" / "a"
        shutil.copytree(NOTEBOOK.parent, source, ignore=shutil.ignore_patterns("*.ipynb"))
        document = json.loads(NOTEBOOK.read_text(encoding="utf-8"))
        document["metadata"]["kernelspec"] = {
            "name": "python3",
            "language": "python",
            "display_name": "Python",
        }
        (source / NOTEBOOK.name).write_text(json.dumps(document))
        run(source, "nbgrader", "update", NOTEBOOK.name)
        nbgrader(job, "generate_assignment")
    shutil.copy(FOLDER / f"course-{job}" / "release" / "a" / NOTEBOOK.name, FOLDER / "released.ipynb")
    shutil.copy(source / NOTEBOOK.name, FOLDER / "solved.ipynb")


def otter_share(job):
    from otter.api import grade_submission

    [autograder] = (FOLDER / "dist" / "autograder").glob("*autograder*.zip")
    students = sorted((FOLDER / "class").iterdir())[job::JOBS]
    return {
        one.name: grade_submission(str(one / NOTEBOOK.name), str(autograder), quiet=True).total
        for one in students
    }


def nbgrader_share(job):
    from nbgrader.api import Gradebook

    root, students = FOLDER / f"course-{job}", sorted((FOLDER / "class").iterdir())[job::JOBS]
    for student in students:
        shutil.copytree(student, root / "submitted" / student.name / "a")
    nbgrader(job, "autograde")
    with Gradebook(f"sqlite:///{root}/gradebook.db", "c") as book:
        return {student.name: book.find_submission("a", student.name).score for student in students}


if __name__ == "__main__" and ACTION == "prepare":
    {"otter": prepare_otter, "nbgrader": prepare_nbgrader}[TOOL]()
elif __name__ == "__main__":
    with ProcessPoolExecutor(JOBS) as pool:
        shares = pool.map({"otter": otter_share, "nbgrader": nbgrader_share}[TOOL], range(JOBS))
        print(json.dumps({name: points for share in shares for name, points in share.items()}))
