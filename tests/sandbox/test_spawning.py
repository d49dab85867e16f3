"""Where there is no confinement, as on macOS and Windows: one's own code runs, and a class is refused."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.downloads import write
from tests.small_course import COURSE, lay_out, losses, module, records

EXAMPLES = Path(__file__).parents[2] / "submissions/pca"
posix_only = pytest.mark.skipif(os.name == "nt", reason="the command is quoted for a POSIX shell")


@pytest.fixture(autouse=True)
def _unconfined(monkeypatch):
    monkeypatch.setenv("GRADER_CONFINEMENT", "none")


@pytest.mark.parametrize(
    ("action", "status"),
    [
        ("while True: pass", "timeout"),
        ("os.abort()", "error"),
        ("kept = []\nfor _ in range(100): kept.append(np.ones(10**7)); time.sleep(0.01)", "memory"),
    ],
)
def test_check_survives_a_fault_and_cleans_up(run_grader, tmp_path, monkeypatch, action, status):
    write(tmp_path, {"course/course.py": COURSE, "sums.py": module(action, top="input()"), "tmp/kept": ""})
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    limit = 0.3 if status == "timeout" else 60
    done = run_grader(
        "check",
        "sums.py",
        "--own",
        "--course=course",
        "--json",
        "--time-limit",
        limit,
        cwd=tmp_path,
        expect=1,
    )
    assert losses(json.loads(done.stdout)) == {"first": status}
    assert [file.name for file in (tmp_path / "tmp").iterdir()] == ["kept"]


def test_a_new_course_verifies(run_grader, tmp_path):
    run_grader("new", tmp_path / "own")
    run_grader("verify", "--course", tmp_path / "own")


def test_shipped_examples_are_graded_but_a_copy_is_refused(run_grader, tmp_path):
    done = run_grader("grade", "pca", EXAMPLES / "ada", "--json", cwd=tmp_path)
    assert losses(records(done)["ada"]) == {}
    assert "Confinement: none" in done.stderr
    shutil.copytree(EXAMPLES / "ada", tmp_path / "eve")
    for arguments in (["grade", "pca", EXAMPLES / "ada", "eve"], ["regrade", "pca"]):
        assert "docker run" in run_grader(*arguments, cwd=tmp_path, expect=1).stderr


def advice(done):
    return shlex.split(done.stderr.splitlines()[-1])


def test_check_runs_only_what_is_ones_own(run_grader, tmp_path):
    ran = tmp_path / "ran"
    write(tmp_path, {"course/course.py": COURSE, "eve/sums.py": module(top=f"open({str(ran)!r}, 'w')")})
    refused = run_grader("check", "eve", "--course=course", cwd=tmp_path, expect=1)
    assert "add --own" in refused.stderr
    assert refused.stderr.endswith("lesson-grader check eve --course course\n")
    assert not ran.exists()

    run_grader("check", EXAMPLES / "ada")
    run_grader("kit", "sums", "kit", "--course=course", cwd=tmp_path)
    subprocess.run([sys.executable, "kit/check.py", "eve"], cwd=tmp_path, check=True)
    assert ran.exists()


@posix_only
def test_the_container_command_reaches_everything_that_was_given(run_grader, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    lay_out(tmp_path / "my term", {"ada": module(top=f"open({str(ran)!r}, 'w')")})
    term, here, books = (tmp_path.resolve() / name for name in ("my term", "here", "books"))
    write(here, {"late/bo/sums.py": module()})
    books.mkdir()
    monkeypatch.setenv("GRADER_COURSE", str(term / "course"))
    arguments = ["grade", "sums", term / "class/ada/sums.py", "late", "--db=../books/g.db", "--json"]
    command = advice(run_grader("--lang", "tr", *arguments, cwd=here, expect=1))
    assert command == [
        *("docker", "run", "--rm", "--network", "none"),
        *("-v", f"{here}:/private/0/here", "-v", f"{term}/class/ada:/private/1/ada"),
        *("-v", f"{books}:/private/2/books", "-v", f"{term}/course:/private/3/course"),
        *("-w", "/private/0/here", "lesson-grader"),
        *("grade", "sums", "/private/1/ada/sums.py", "late", "--db", "/private/2/books/g.db"),
        *("--json", "--lang", "tr", "--course", "/private/3/course"),
    ]
    assert not ran.exists()
    assert list(books.iterdir()) == []


@posix_only
def test_a_database_password_from_the_environment_is_not_printed(run_grader, tmp_path, monkeypatch):
    write(tmp_path, {"ada/pca.py": "x = 1"})
    monkeypatch.setenv("GRADER_DB", "postgresql://me:hunter2@/book?host=/nonexistent")
    done = run_grader("grade", "pca", "ada", cwd=tmp_path, expect=1)
    assert "hunter2" not in done.stderr
    assert advice(done)[3:5] == ["-e", "GRADER_DB"]


def test_doctor_says_that_nothing_is_enforced(run_grader):
    shown = run_grader("doctor", expect=1).stdout
    assert "Confinement: none" in shown
    assert "✓" not in shown
