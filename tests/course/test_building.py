import functools
import re
from dataclasses import dataclass

import numpy as np
import pytest

from grader.course import Assignment, Exercise, Mistake, exact, require
from grader.course.building import add_hidden, build_practice
from grader.course.reference import Reference
from grader.course.upstream import Upstream
from grader.errors import CourseError, GraderError
from grader.kit.starter import Starter
from grader.messages import Translator
from grader.suite import RAISED, Suite


def above_mean(x):
    return int((x > x.mean()).sum())


def hidden_cases(exercise, seed):
    assignment = Assignment("sums", "Sums", [exercise])
    suite = add_hidden(build_practice(assignment, "v", []), assignment, seed)
    return [case.arguments[0].tolist() for case in suite.exercises[0].cases if case.origin == "hidden"]


def vector(rng):
    return (rng.normal(size=rng.integers(3, 40)),)


def test_the_seed_alone_decides_the_hidden_cases():
    exercise = Exercise(above_mean, 1, "", vector, compare=exact())
    assert hidden_cases(exercise, 7) == hidden_cases(exercise, 7) != hidden_cases(exercise, 8)


def test_a_case_that_hangs_on_rounding_is_never_drawn():
    def sometimes_tied(rng):
        return (np.array([0.1, 0.2, rng.choice([0.3, 0.7])]),)

    drawn = hidden_cases(Exercise(above_mean, 1, "", sometimes_tied, compare=exact(), draws=20), 1)
    assert {case[2] for case in drawn} == {0.7}


def test_exact_ties_are_kept():
    exercise = Exercise(above_mean, 1, "", lambda rng: (np.array([1.0, 2, 3]),), compare=exact(), draws=1)
    assert hidden_cases(exercise, 1) == [[1, 2, 3]]


@pytest.mark.parametrize("seed", range(5))
def test_drawing_goes_on_until_each_mistake_is_caught(seed):
    rare = Mistake("rare", lambda x: above_mean(x) + (len(x) == 13), "")
    drawn = hidden_cases(Exercise(above_mean, 1, "", vector, compare=exact(), draws=1, mistakes=[rare]), seed)
    assert 13 in map(len, drawn)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"cases": lambda rng: require(False)}, "rejected"),
        ({"cases": lambda rng: rng.normal(size=3)}, "tuple of arguments"),
        ({"cases": vector, "mistakes": [Mistake("none", above_mean, "")]}, "catches the mistake none"),
    ],
)
def test_a_fault_names_the_file_and_the_exercise(fault, said):
    with pytest.raises(CourseError, match=rf"test_building\.py: exercise above_mean: .*{said}"):
        hidden_cases(Exercise(above_mean, 1, "", **fault), 1)


def test_damaged_cases_are_an_error():
    stored = build_practice(Assignment("sums", "", [Exercise(above_mean, 1, "", vector)]), "v", []).to_bytes()
    assert Suite.from_bytes(stored).to_bytes() == stored
    with pytest.raises(GraderError, match="damaged"):
        Suite.from_bytes(stored[:-9])


def test_a_stored_suite_keeps_what_a_mistake_raised_and_drops_what_is_oversized():
    mistakes = [Mistake("raises", lambda x: x[99], ""), Mistake("huge", lambda x: np.ones((99, 99)), "")]
    assignment = Assignment("sums", "", [Exercise(above_mean, 1, "", vector, mistakes=mistakes)])
    raises, huge = Suite.from_bytes(build_practice(assignment, "v", []).to_bytes()).exercises[0].mistakes
    assert raises.results[0] == RAISED
    assert huge.results[0].description == "array (99, 99)"


@dataclass
class Point:
    x: float
    y: float = 0.0

    def total(self):
        return self._both()

    def _both(self):
        return self.x + self.y


def test_the_starter_of_a_class_has_its_constructor_and_public_methods():
    exercise = Exercise(Point, 1, "", probe=lambda work: work.Point(1, 2).total())
    assignment = Assignment("points", "", [exercise])
    starter = Starter(assignment, build_practice(assignment, "v", []), Translator()).module()
    assert re.findall("def (.*):", starter) == ["total(self)", "__init__(self, x, y=0.0)"]


CALLS = []


def step(n):
    return 2 * n


@functools.cache
def twice(n):
    return step(step(n))


def leap(n):
    return twice(n) + 1


def stride(n):
    CALLS.append(n)
    return step(n) if n > 0 else n - 1


def built_on_step(reference, cases):
    wrong = [Mistake(f"plus-{k}", lambda n, k=k: 2 * n + k, "") for k in (1, 2, 3)]
    first = Exercise(step, 1, "", lambda rng: (int(rng.integers(9)),), mistakes=wrong, draws=2)
    assignment = Assignment("steps", "", [first, Exercise(reference, 1, "", cases, draws=4)])
    return assignment, add_hidden(build_practice(assignment, "v", []), assignment, 1).exercises[1]


def test_a_cached_helper_neither_hides_a_mistake_upstream_nor_keeps_it():
    _, stored = built_on_step(leap, lambda rng: (int(rng.integers(9)),))
    inputs = [case.arguments[0] for case in stored.cases]
    assert [case.expected for case in stored.cases] == [4 * n + 1 for n in inputs]
    assert stored.mistakes[0].results == [4 * n + 4 for n in inputs]


def test_a_case_that_never_calls_the_earlier_function_is_run_once_for_all_its_mistakes():
    assignment, stored = built_on_step(stride, lambda rng: (int(rng.integers(-9, 9)),))
    cases = [stored.cases[0].model_copy(update={"arguments": [n]}) for n in (5, -5)]
    first, second = assignment.exercises
    CALLS.clear()
    found = Upstream(assignment, Reference(assignment, second, [])).results(first, cases)
    assert [results for _, results in found] == [[11, -6], [12, -6], [13, -6]]
    assert CALLS == [5, -5, 5, 5]
