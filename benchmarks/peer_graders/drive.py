"""Grades a class with one peer, in the peers' environment, and prints the exercises that each student passed as JSON.

Usage: drive.py PEER MODULE CLASS JOBS, from a scratch copy of this folder that holds cases.pickle.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent.resolve()
POINTS = json.loads((HERE / "points.json").read_text())
PEER, MODULE, CLASS, JOBS = sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4])
MEMORY_BYTES = 2 * 2**30
os.environ.update(PYTHONPATH=str(HERE), MODULE=MODULE, PATH=f"{Path(sys.executable).parent}:{os.defpath}")


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True).stdout


def with_gradescope(folder):
    printed = python(folder, "-B", HERE / "gradescope_tests.py", MODULE)
    tests = json.loads(printed)["tests"] if printed else []  # Nothing is printed if the import fails.
    return [test["name"] for test in tests if test["status"] == "passed"]


def with_pytest(folder):
    quick = ["-q", "-rp", "--tb=line", "-p", "no:cacheprovider"]
    printed = python(folder, "-B", "-m", "pytest", *quick, HERE / "pytest_tests.py")
    return re.findall(r"^PASSED .*\[(\w+)\]", printed, re.MULTILINE)


def with_otter(folder):
    from otter.api import grade_submission

    try:
        graded = grade_submission(str(folder / f"{MODULE}.py"), str(HERE / "autograder.zip"), quiet=True)
    except SyntaxError:
        return []
    return [name for name, test in graded.results.items() if test.passed_all]


def prepare_otter():
    with zipfile.ZipFile(HERE / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        for name, points in POINTS.items():
            archive.writestr(
                f"tests/{name}.py",
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
                f"@test_case(points={points})\ndef test(env):\n    import checks\n"
                f"    checks.check({name!r}, env[{name!r}])\n",
            )


def write_notebook(file, code):
    from nbformat import v4, write

    def cell(source, name, **role):
        flags = {"schema_version": 3, "grade_id": name, "grade": False, "solution": False, "locked": False}
        return v4.new_code_cell(source, metadata={"nbgrader": {**flags, **role}})

    tests = [
        cell(f"import checks\nchecks.check({name!r}, {name})", name, grade=True, points=points)
        for name, points in POINTS.items()
    ]
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    file.parent.mkdir(parents=True)
    write(v4.new_notebook(cells=[cell(code, "answer", solution=True), *tests], metadata=kernel), file)


def nbgrader_share(folders):
    """nbgrader grades one after another, so each job gets a course of its own."""
    from nbgrader.api import Gradebook

    with tempfile.TemporaryDirectory() as root:
        write_notebook(Path(root, "source", "a", "a.ipynb"), "")
        for folder in folders:
            code = (folder / f"{MODULE}.py").read_text()
            write_notebook(Path(root, "submitted", folder.name, "a", "a.ipynb"), code)
        for step in ("generate_assignment", "autograde"):
            command = [sys.executable, "-m", "nbgrader", step, "a", "--CourseDirectory.course_id=c"]
            subprocess.run(command, cwd=root, stdout=sys.stderr, check=True)
        with Gradebook(f"sqlite:///{root}/gradebook.db", "c") as book:
            graded = {one.name: book.find_submission_notebook("a", "a", one.name) for one in folders}
            return {name: [cell.name for cell in own.grades if cell.score] for name, own in graded.items()}


def with_module(folder):
    """The student's folder, or for a notebook a new one with its code cells, less the magics.

    This is the quickest way that an instructor has: `jupyter nbconvert` takes longer to start than to grade.
    """
    file = folder / f"{MODULE}.ipynb"
    if not file.exists():
        return folder
    cells = [cell for cell in json.loads(file.read_bytes())["cells"] if cell["cell_type"] == "code"]
    code = re.sub(r"(?m)^[%!].*", "", "\n".join("".join(cell["source"]) for cell in cells))
    converted = HERE / "converted" / folder.name
    converted.mkdir(parents=True, exist_ok=True)
    (converted / f"{MODULE}.py").write_text(code, encoding="utf-8")
    return converted


def main():
    # An endless loop that appends would otherwise fill the machine before its time is up.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    folders = [with_module(folder) for folder in sorted(CLASS.iterdir())]
    if PEER == "nbgrader":
        with ProcessPoolExecutor(JOBS) as pool:
            shares = pool.map(nbgrader_share, [folders[job::JOBS] for job in range(JOBS)])
            return {name: passed for share in shares for name, passed in share.items()}
    if PEER == "otter-grader":
        prepare_otter()
    executor, grade = {
        "gradescope-utils": (ThreadPoolExecutor, with_gradescope),
        "pytest": (ThreadPoolExecutor, with_pytest),
        "otter-grader": (ProcessPoolExecutor, with_otter),
    }[PEER]
    with executor(JOBS) as pool:
        return dict(zip((folder.name for folder in folders), pool.map(grade, folders), strict=True))


if __name__ == "__main__":
    print(json.dumps(main()))
