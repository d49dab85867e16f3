"""`golden`, `verify` and `lesson`, on the example course of docs/verification.md."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "verification.md"


@pytest.fixture
def grader(tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "course.py").write_text(example, encoding="utf-8")

    def run(*arguments, status=0):
        command = [sys.executable, "-B", "-m", "grader", *arguments, "--course", "."]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout if not done.stderr else done.stderr

    return run


def edit(file, old, new):
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_golden_follows_the_reference_and_the_lesson_does_not(grader, tmp_path):
    assert "does not exist" in grader("golden", "--check", status=1)
    grader("golden")
    assert "Passed" in grader("golden", "--check")
    edit(tmp_path / "course.py", "[1, 3, 4, 8]", "[1, 3, 4, 9]")
    assert "line.coefficients" in grader("golden", "--check", status=1)
    assert "updated line.coefficients" in grader("golden")
    assert "✗ Results: 2.20" in grader("verify", status=1)


def test_verify_reads_documents(grader, tmp_path):
    (tmp_path / "right.md").write_text("Slope 2.20, intercept 0.70.", encoding="utf-8")
    (tmp_path / "edited.md").write_text("Slope 2.20, intercept 0.75.", encoding="utf-8")
    grader("golden")
    assert "✓ Results: the line rises" in grader("verify", "--document", "right.md", "--verbose")
    report = json.loads(
        grader("verify", "--document", "right.md", "--document", "edited.md", "--json", status=1)
    )
    failures = [(check["section"], check["name"]) for check in report["checks"] if check["outcome"] != "ok"]
    assert failures == [("edited.md as line", "line 1: 0.75")]
    assert (report["passed"], report["counts"]["failure"]) == (False, 1)


def test_lesson_prints_tables_and_saves_plots(grader, tmp_path):
    assert re.search(r"slope +intercept\n +2.20 +0.70", grader("lesson", "Line", "--plots", "new/plots"))
    assert (tmp_path / "new/plots/line-data.png").read_bytes().startswith(b"\x89PNG")
    assert "The course's lessons are: line" in grader("lesson", "curve", status=1)


def test_a_course_without_lessons(grader, tmp_path):
    edit(tmp_path / "course.py", "course = Course(", "course = Course([])\nunused = Course(")
    assert "declares no lessons" in grader("golden", status=1)
    assert "Passed" in grader("verify")
