import json
from dataclasses import replace

import numpy as np
import pytest

from grader.course.lessons import Figure, Lesson, Lessons
from grader.errors import CourseError
from grader.verification.golden import compute_numbers, golden_checks, write_golden

NUMBERS = {"slope": 0.5, "fit": np.array([1.0, 2.0]), "noisy": 3.0}


@pytest.fixture
def lessons(tmp_path):
    lesson = Lesson("fit", [Figure("here", "2", "fit[1]")])
    lessons = Lessons(tmp_path / "golden.json", lambda: NUMBERS, [lesson], ranges={"noisy": (2, 4)})
    write_golden(lessons, compute_numbers(lessons))
    return lessons


def failures(lessons, numbers=NUMBERS):
    return {check.name: check.detail for check in golden_checks(lessons, numbers) if check.outcome != "ok"}


def test_the_file_marks_origins_and_ranges(lessons):
    assert json.loads(lessons.golden_file.read_bytes()) == {
        "slope": {"origin": "derived", "value": 0.5},
        "fit": {"origin": "published", "value": [1, 2]},
        "noisy": {"origin": "derived", "range": [2, 4]},
    }


def test_rounding_neither_fails_nor_rewrites(lessons):
    before, elsewhere = lessons.golden_file.read_bytes(), NUMBERS | {"slope": 0.5 + 1e-14, "noisy": 3.9}
    assert failures(lessons, elsewhere) == {}
    assert write_golden(lessons, elsewhere) == []
    assert lessons.golden_file.read_bytes() == before


@pytest.mark.parametrize(
    ("key", "value", "detail"),
    [
        ("slope", 0.50000001, "stored 0.5, computed 0.50000001"),
        ("fit", np.array([1.0, 2.5]), "at [1] (1 of 2 differ)"),
        ("fit", np.array([[1.0, 2.0]]), "shape (1, 2)"),
        ("new", 1, "the file lacks it"),
    ],
)
def test_a_difference_is_named_until_the_file_is_written(lessons, key, value, detail):
    numbers = NUMBERS | {key: value}
    assert list(failures(lessons, numbers)) == [key]
    assert detail in failures(lessons, numbers)[key]
    assert write_golden(lessons, numbers) == [key]
    assert failures(lessons, numbers) == {}


def test_stale_keys_and_origins_fail(lessons):
    assert list(failures(lessons, {key: NUMBERS[key] for key in ("fit", "noisy")})) == ["slope"]
    assert list(failures(replace(lessons, lessons=()))) == ["fit"]


def test_a_value_out_of_range_fails_and_cannot_be_written(lessons):
    assert list(failures(lessons, NUMBERS | {"noisy": 4.1})) == ["noisy"]
    with pytest.raises(CourseError, match="noisy"):
        write_golden(lessons, NUMBERS | {"noisy": 4.1})


@pytest.mark.parametrize("content", [None, "", "[]", '{"slope": {"origin": "derived", "value": NaN}}'])
def test_a_missing_or_damaged_file_fails_and_is_written_anew(lessons, content):
    lessons.golden_file.unlink()
    if content is not None:
        lessons.golden_file.write_text(content, encoding="utf-8")
    assert "grader golden" in failures(lessons)["golden.json"]
    write_golden(lessons, NUMBERS)
    assert failures(lessons) == {}


@pytest.mark.parametrize(
    ("compute", "cause"),
    [
        (lambda: NUMBERS | {"slope": np.nan}, "slope"),
        (lambda: NUMBERS | {"slope": "steep"}, "slope"),
        (lambda: {"slope": 1}, "noisy"),
        (lambda: 1 / 0, r"test_golden.py, line \d+: ZeroDivisionError"),
    ],
)
def test_a_faulty_reference_is_a_course_error(lessons, compute, cause):
    with pytest.raises(CourseError, match=cause):
        compute_numbers(replace(lessons, compute=compute))
