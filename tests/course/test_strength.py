"""Cases that are strong with nothing declared: how many are drawn, the mutants, and answers that take no work."""

import functools

import numpy as np
import pytest

from grader.course import Assignment, Exercise, require
from grader.course.building import add_hidden, build_practice
from grader.course.reference import Reference
from grader.errors import CourseError
from grader.verification.strength import strength_check

REMEMBERED = {0: 0, 1: 1}


def built(exercise, seed=1):
    assignment = Assignment("work", "", [exercise])
    return add_hidden(build_practice(assignment, "v", []), assignment, seed).exercises[0]


def inputs(stored, origin):
    return [case.arguments[0] for case in stored.cases if case.origin == origin]


def report(exercise):
    assignment, stored = Assignment("work", "", [exercise]), built(exercise)
    return strength_check(assignment, Reference(assignment, exercise, []), stored, stored.survey)


def number(rng):
    return (int(rng.integers(1, 100)),)


def doubled(x):
    return 2 * x


def counted_up(n):
    total = 0
    for step in range(n + 5000):
        total += step
    return total


def simulated(n):
    return np.arange(n + 100_000).std()


def noisy(x):
    return x + np.random.default_rng(x).normal()


def is_adult(age):
    return age >= 18


class Gate:
    def admits(self, age):
        return is_adult(age)


def test_cheap_cases_are_many_and_the_open_ones_more():
    stored = built(Exercise(doubled, 1, "", lambda rng: (rng.normal(),)))
    assert (len(inputs(stored, "practice")), len(inputs(stored, "hidden"))) == (200, 100)


@pytest.mark.parametrize(
    "exercise",
    [
        Exercise(counted_up, 1, "", number),
        Exercise(simulated, 1, "", number),
        Exercise(doubled, 1, "", lambda rng: (rng.normal(size=5000),)),
        Exercise(noisy, 1, "", number, check=lambda got, x: 0 < abs(got - x) < 4),
    ],
    ids=["a long loop", "a large array inside", "a large input", "right only most of the time"],
)
def test_costly_or_chancy_cases_are_few(exercise):
    assert len(inputs(built(exercise), "practice")) == 6


@pytest.mark.parametrize(
    "exercise",
    [
        Exercise(is_adult, 1, "", number, draws=2),
        Exercise(is_adult, 1, "", number, draws=2, check=lambda got, age: got == (age > 17.5)),
        Exercise(Gate, 1, "", number, draws=2, probe=lambda work, age: work.Gate().admits(age)),
    ],
    ids=["a function", "a check", "a class with a helper"],
)
def test_drawing_goes_on_until_the_mutants_are_caught(exercise):
    stored = built(exercise)
    for origin in ("practice", "hidden"):
        assert {17, 18} <= set(inputs(stored, origin))
        assert len(inputs(stored, origin)) < 9


def remembered_fibonacci(n):
    if n not in REMEMBERED:
        REMEMBERED[n] = remembered_fibonacci(n - 1) + remembered_fibonacci(n - 2)
    return REMEMBERED[n]


@functools.cache
def cached_fibonacci(n):
    return n if n < 2 else cached_fibonacci(n - 1) + cached_fibonacci(n - 2)


def fibonacci(n):
    return cached_fibonacci(n)


def squarings(n):
    value, row = 2, [0]
    while n > 0:
        value, row, n = value**2, row + row, n - 1
    print(value)
    return value + len(row)


@pytest.mark.parametrize("reference", [remembered_fibonacci, fibonacci])
def test_a_mutant_leaves_nothing_in_the_references_memory(reference):
    stored = built(Exercise(reference, 1, "", lambda rng: (int(rng.integers(70)),), draws=9))
    assert stored.survey.mutants > 10
    for case in stored.cases:
        assert case.expected == round(((1 + 5**0.5) / 2) ** case.arguments[0] / 5**0.5)


def test_mutants_that_never_end_or_explode_are_stopped():
    survey = built(Exercise(squarings, 1, "", lambda rng: (int(rng.integers(6)),), draws=6)).survey
    assert survey.mutants > 20 > 5 > len(survey.surviving)


def fare(age):
    if age > 200:
        return 0
    return age + 10


def test_the_author_is_shown_what_the_cases_miss():
    def even(rng):
        (age,) = number(rng)
        require(age % 2 == 0)
        return (age,)

    check = report(Exercise(fare, 1, "", even, draws=20))
    assert check.outcome == "note"
    assert "- if age > 200:\n+ if age >= 200:" in check.detail
    assert (
        f"No case reaches test_strength.py, line {fare.__code__.co_firstlineno + 2}: return 0" in check.detail
    )
    assert 40 < int(check.detail.partition("% of the draws were rejected")[0].split()[-1]) < 60
    assert report(Exercise(doubled, 1, "", number, draws=6)).outcome == "ok"


def length_kept(work, x):
    items = [x, 1]
    work.doubled(items)
    return len(items)


@pytest.mark.parametrize(
    ("exercise", "said"),
    [
        (Exercise(doubled, 1, "", number, probe=length_kept), "a function that does nothing"),
        (Exercise(doubled, 1, "", number, probe=lambda work, x: work.doubled(x) > 0), "its first argument"),
        (
            Exercise(doubled, 1, "", number, probe=lambda work, x: work.doubled(2 * x + 1) % 2),
            "always returns",
        ),
        (
            Exercise(Gate, 1, "", number, probe=lambda work, x: bool(work.Gate().admits(-x))),
            "methods do nothing",
        ),
        (Exercise(doubled, 1, "", number, check=lambda got, x: got % x == 0 and got != x), "zeros"),
    ],
)
def test_an_exercise_that_idle_work_passes_is_refused(exercise, said):
    with pytest.raises(CourseError, match=f"{said}.* would get full marks"):
        built(exercise)
