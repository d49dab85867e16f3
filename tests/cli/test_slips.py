"""An instructor's slips through the real command, and taking them back."""

import json
import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from grader.cli import grader
from tests.downloads import notebook, write
from tests.small_course import COURSE, module, records

RIGHT, WRONG = module(), module("return x * x * x")


@pytest.fixture
def run(run_grader, tmp_path, monkeypatch):
    """Commands that only read and change the gradebook run in this process, which is far quicker."""
    write(tmp_path, {"course/course.py": COURSE})
    monkeypatch.chdir(tmp_path)

    def run(*arguments, expect=0, **options):
        line = [*map(str, arguments), "--course", str(tmp_path / "course")]
        if options or arguments[0] == "grade":
            return run_grader(*line, expect=expect, cwd=tmp_path, **options)
        done = CliRunner().invoke(grader, line, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done

    return run


def scores(run):
    return {name: one["score"] for name, one in records(run("scores", "sums", "--json")).items()}


def test_the_wrong_download_is_refused_and_if_forced_can_be_undone(run, tmp_path):
    names = ["ada", "bo", "cem", "dag"]
    work = notebook(RIGHT, output="as it came")
    write(tmp_path / "week1", {f"{name}/sums.ipynb": work for name in names})
    write(
        tmp_path / "week2", {"ada/sums.py": WRONG} | {f"{name}/essay.pdf": b"%PDF-1.7" for name in names[1:]}
    )
    made = f"Made a new gradebook: {tmp_path / 'gradebook.db'}"
    assert made in run("grade", "sums", "week1").stderr
    before = run("scores", "--json").stdout

    refused = run("grade", "sums", "week2", expect=1).stderr
    assert "3 of these 4 hand-ins" in refused and "--force" in refused
    assert run("scores", "--json").stdout == before

    forced = run("grade", "sums", "week2", "--force").stderr
    assert "ada: 10 → 5" in forced and "grader undo 2" in forced and made not in forced
    assert scores(run) == {"ada": 5, "bo": 10, "cem": 10, "dag": 10}
    run("show", "bo", "--attempt", 2, "--save", "bo")
    run("show", "bo", "--save", "bo")
    assert [(tmp_path / "bo" / name).read_text() for name in ("essay.pdf", "sums.ipynb")] == [
        "%PDF-1.7",
        work,
    ]

    assert "ada: 5 → 10" in run("undo", stdin=subprocess.DEVNULL).stdout
    assert run("scores", "--json").stdout == before
    history = [json.loads(line) for line in run("history", "--json").stdout.splitlines()]
    assert [(line["step"], line["undone"]) for line in history] == [(1, False), (2, True), (3, False)]
    run("undo", 3)
    run("attempt", "sums", "ada", 1)
    run("student", "bo", "--name", "Bo Berg", "--email", "bo@example.edu")
    run("student", "cem", "--remove")
    assert scores(run) == {"ada": 10, "Bo Berg": 10, "dag": 10}


def test_the_instructor_hears_of_a_missing_library_a_short_time_limit_and_a_changed_course(run, tmp_path):
    write(tmp_path / "class", {"ada/sums.py": module("import rare_library")})
    for said in (run("grade", "sums", "class", "--time-limit", 8).stderr, run("scores").stderr):
        assert "`rare_library` is not installed here" in said and "time limit of 8 s" in said
    assert "The course has changed" not in run("export", "sums").stderr
    write(tmp_path, {"course/course.py": COURSE + "\nEDITED = True\n"})
    for command in ("scores", "export"):
        assert "until you run: grader regrade sums" in run(command, "sums", stdin=subprocess.DEVNULL).stderr
    conditions = records(run("scores", "--json"))["ada"]["conditions"]
    assert (conditions["python"], conditions["libraries"]["numpy"]) == (
        platform.python_version(),
        np.__version__,
    )


def test_the_policy_is_printed_as_it_is_read_and_loses_nothing(run, tmp_path):
    write(tmp_path, {"a.toml": 'timezone = "Europe/Oslo"\n[sums]\ndeadline = "14.09.2026"\ndrop = ["first"]'})
    write(tmp_path, {"b.toml": "[sums]\nout_of = 20"})
    run("policy", "a.toml")
    assert "does not mention them: sums.deadline, sums.drop" in run("policy", "b.toml").stdout
    run("policy", "--unset", "sums.drop")
    printed = run("policy").stdout
    assert printed == 'timezone = "Europe/Oslo"\n\n[sums]\ndeadline = "2026-09-14 23:59"\nout_of = 20\n'
    write(tmp_path, {"again.toml": printed})
    assert "the policy already" in run("policy", "again.toml", "--replace").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_on_a_terminal_undo_asks_and_a_table_steers_nothing(run, tmp_path):
    import pty

    def on_terminal(*arguments, typed=b""):
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        command = [sys.executable, "-m", "grader", *arguments]
        subprocess.run(command, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            return terminal.read(100_000).decode()

    write(tmp_path, {"class/ada/sums.py": RIGHT, "class.csv": "Name,Username\nAda\x1b[2J L,ada"})
    run("grade", "sums", "class")
    run("roster", "class.csv")
    shown = on_terminal("export", "sums")
    assert "Ada\\x1b[2J L" in shown and "\x1b" not in shown
    refused = on_terminal("show", "L")
    assert "Did you mean" in refused and "\x1b" not in refused
    assert "Take it back?" in on_terminal("undo", typed=b"n\n")
    assert "ada" not in scores(run)


def test_a_sheet_is_never_replaced_by_less_than_it_held(run, tmp_path):
    sheet = (
        'Student,ID,SIS User ID,Section,Essay (4),Sums (5)\nPoints Possible,,,,10,10\n"Berg, Ada",7,,A,9,\n'
    )
    write(tmp_path, {"class/bergada_7_99_sums.py": RIGHT, "sheet.csv": sheet})
    run("grade", "sums", "class")
    assert (
        "must not replace it"
        in run("export", "sums", "--sheet", "sheet.csv", "-o", "sheet.csv", expect=1).stderr
    )
    assert (tmp_path / "sheet.csv").read_text() == sheet
    assert len(run("history").stdout.splitlines()) == 1
