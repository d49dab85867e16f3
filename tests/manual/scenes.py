"""What each page takes for granted: the files in the reader's folder, and the servers that they can reach."""

import re
import shutil
import socket

import pytest

from tests.books import postgres_server
from tests.conftest import ROOT
from tests.downloads import write, zipped
from tests.notebooks import samples
from tests.written import essays

RIGHT = (ROOT / "submissions/pca/ada/pca.py").read_text("utf-8")
WRONG = RIGHT + "\n\ndef covariance(z):\n    return z.T @ z / (len(z) - 1)\n"
"""Earns 96 of 100."""
KARI, OLA, DEFNE, ASTRID = (
    f"{who}_assignsubmission_file"
    for who in ("Kari Nordmann_70111", "Ola Berg_70112", "Defne Kaya_70113", "Astrid Moen_70114")
)
SHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 70111,Kari Nordmann,kari@example.edu,{sent},,20.00,"Tuesday, 15 September 2026, 9:00 AM",-
Participant 70112,Ola Berg,ola@example.edu,{sent},,20.00,"Monday, 14 September 2026, 9:00 PM",-
Participant 70113,Defne Kaya,defne@example.edu,{sent},,20.00,"Monday, 14 September 2026, 9:00 PM",-
Participant 70114,Astrid Moen,astrid@example.edu,{sent},,20.00,"Monday, 14 September 2026, 9:00 PM",-
Participant 70115,Leyla Arslan,leyla@example.edu,No submission,,20.00,-,-
""".format(sent="Submitted for grading")
ROSTER = "name,email\nKari Nordmann,kari@example.edu\nOla Berg,ola@example.edu\n"
DEADLINE = 'timezone = "Europe/Oslo"\n[pca]\ndeadline = 2026-09-14\n'
KARIS_SWING = "def swing(values):\n    return max(values)"


def needs(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")


def week(terminal):
    """What instructors.md starts from, and the files that its look-up pages name."""
    files = {
        f"{KARI}/pca.py": WRONG,
        f"{OLA}/pca.py": RIGHT,
        f"{DEFNE}/pca.py": RIGHT,
        f"{ASTRID}/report.pdf": b"%PDF",
    }
    write(terminal.folder, {"download.zip": zipped(files), "sheet.csv": SHEET})
    write(terminal.folder, {"class.csv": ROSTER, "Ida Moen Berg/pca.py": RIGHT})


def swing_question(name, settings=""):
    tests = [
        samples.code(f'""" # BEGIN TEST CONFIG\npoints: {worth}\n""" # END TEST CONFIG\n{call}', saved="4")
        for worth, call in [(1, "swing([1, 5, 2])"), (2, "swing([0, 4])")]
    ]
    solution = "def swing(values):\n    return max(values) - min(values)  # SOLUTION"
    return samples.question(name, solution, *tests, settings=settings)


def notebook_download(terminal):
    spread = samples.code("import numpy as np\ndef spread(x):\n    return np.var(x)  # SOLUTION")
    samples.write(terminal.folder / "hw3.ipynb", [spread, *swing_question("q2")])
    work = essays.notebook(essays.markdown("# Tides"), essays.markdown("q2"), essays.code(KARIS_SWING))
    write(terminal.folder, {"download.zip": zipped({f"{KARI}/hw3.ipynb": work}), "sheet.csv": SHEET})


def without_an_index(terminal):
    """pip fetches nothing, so what is asked for must be among the libraries of the tests."""
    # pip reads the second setting the other way round: 0 turns the isolation off.
    terminal.environment |= {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}


def notebook_and_demo(terminal):
    needs("git", "make")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a clone")
    notebook_download(terminal)
    terminal.run(f"grader grade pca '{ROOT}/submissions/pca/emil' --db demo.db")
    without_an_index(terminal)
    terminal.environment["PIP_DRY_RUN"] = "1"
    terminal.addresses = {
        "https://YOUR-HOST/lesson-grader.git": ROOT.as_uri(),
        ".[service]": f"{ROOT}[service]",
    }


def essay_download(terminal):
    files = {
        "course/course.py": essays.COURSE,
        "download.zip": zipped({f"{KARI}/essay.ipynb": essays.answered("Units.")}),
    }
    write(terminal.folder, files)
    terminal.run("export GRADER_COURSE=course")


def small_course(terminal):
    """The course that `grader new` writes, with Ben's work as the reader's own."""
    terminal.run("grader new course")
    terminal.run(f"export GRADER_COURSE='{terminal.folder}/course'")
    shutil.copytree(terminal.folder / "course/submissions/averages", terminal.folder / "class")
    shutil.copy(terminal.folder / "class/ben/averages.py", terminal.folder)


def shared_mistake(terminal):
    small_course(terminal)
    work = (terminal.folder / "averages.py").read_text("utf-8")
    work = work.replace("(values * weights).mean()", "(values * weights).sum() / (weights**2).sum()")
    write(terminal.folder / "wrong", {"Defne/averages.py": work, "Ola/averages.py": work})
    terminal.run("grader grade averages wrong")


def running_service(terminal):
    small_course(terminal)
    terminal.run("grader student 'Kari Nordmann' --add --email kari@example.edu")
    url = re.search(r"Serving .* on (\S+)", terminal.run("grader serve"))[1]
    terminal.run(f"export GRADER_URL={url}")
    link, token = re.search(r"\S+#(\S+)", terminal.run("grader token kari@example.edu --student")).group(0, 1)
    terminal.environment |= {"GRADER_LINK": link, "TOKEN": token}


def api(terminal):
    needs("curl")
    running_service(terminal)
    terminal.environment["no_proxy"] = "*"


def students_kit(terminal):
    running_service(terminal)
    terminal.run("grader kit averages kit")
    shutil.copy(terminal.folder / "averages.py", terminal.folder / "kit")
    terminal.folder /= "kit"
    del terminal.environment["GRADER_COURSE"]
    without_an_index(terminal)


def hosts(terminal):
    needs("sqlite3", "pg_dump")
    small_course(terminal)
    postgres = terminal.enter_context(postgres_server())
    terminal.run(f"psql '{postgres}' -c 'CREATE DATABASE restored'")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    terminal.addresses = {
        "8786": str(port),
        "postgresql://grader@db.example.edu/course?sslmode=verify-full": postgres,
        "postgresql://grader@db.example.edu/restored": postgres.replace("/postgres?", "/restored?"),
    }


def own_site_packages(terminal):
    site = str(terminal.place / "site")
    without_an_index(terminal)
    terminal.environment |= {"PIP_TARGET": site, "PYTHONPATH": site}


IN_THE_GRADED_WEEK = {"gradebook.md", "instructors.md", "kit.md", "policy.md", "sheets.md"}
"""These go on from the end of part 3 of instructors.md, where Kari is late and has 86.4."""
SCENES = {
    "README.md": notebook_and_demo,
    "declarations.md": own_site_packages,
    "hosting.md": hosts,
    "marking-by-hand.md": essay_download,
    "mistakes.md": shared_mistake,
    "otter-and-nbgrader.md": notebook_download,
    "scripts.md": api,
    "service.md": small_course,
    "students.md": students_kit,
}
"""Any other page starts in an empty folder."""
