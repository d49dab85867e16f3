"""`verify` on a course with the slips that authors make."""

import json
import subprocess
import sys

import pytest

from tests.downloads import write

COURSE = """
import random
from pathlib import Path
import pandas as pd
from grader.course import Answer, Assignment, Between, Course, Exercise, Test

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
warm_up = Assignment("warm_up", "", [Answer("total", 0, "", tests=[Test("total", 3)]), Answer("count", 1, "", 2)])
course = Course(
    [Assignment("hw", "", questions), warm_up], libraries=["numpy", "pandas"], submissions=Path(__file__).parent
)
"""


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    outcome = '[ben]\nabout = "Adds wrongly."\nloses.total = {}\n'
    write(
        folder,
        {"course.py": COURSE, "warm_up/ben/warm_up.py": "total = 4\ncount = 2\n", "warm_up.toml": outcome},
    )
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
    assert [found[f"hw: {name}"] for name in ("unseeded", "seeded", "in_range")] == ["failure", "ok", "ok"]


def test_an_example_may_fail_a_question_that_is_worth_no_points(verified):
    assert outcomes(verified, "example hand-ins get their outcomes") == {"warm_up: ben": "ok"}
