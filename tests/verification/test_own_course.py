"""`verify` on a course with the slips that authors make."""

import json
import subprocess
import sys

import pytest

COURSE = """
import random
import pandas as pd
from grader.course import Answer, Assignment, Between, Course, Exercise

print("loading")

def largest(column):
    print("sorting")
    return column.nlargest(2)

def columns(rng):
    return (pd.Series(rng.normal(size=4)),)

questions = [
    Exercise(largest, 1, "", columns, draws=2),
    Answer("unseeded", 1, "", random.random()),
    Answer("seeded", 1, "", random.Random(1).random()),
    Answer("in_range", 1, "", random.random(), compare=Between(0, 1)),
]
course = Course([Assignment("hw", "", questions)], libraries=["numpy", "pandas"])
"""


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "course.py").write_text(COURSE)
    command = [sys.executable, "-m", "grader", "verify", "--course", folder, "--json"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def outcomes(verified, section):
    checks = json.loads(verified.stdout)["checks"]
    return {check["name"]: check["outcome"] for check in checks if check["section"] == section}


def test_what_a_course_prints_stays_out_of_the_output(verified):
    assert json.loads(verified.stdout)
    assert "sorting" not in verified.stderr


def test_a_reference_that_sorts_gets_full_marks(verified):
    assert outcomes(verified, "reference gets full marks") == {"hw: largest": "ok"}


def test_an_answer_that_changes_with_each_load_fails(verified):
    found = outcomes(verified, "answers are the same each time")
    assert found == {"hw: unseeded": "failure", "hw: seeded": "ok", "hw: in_range": "ok"}
