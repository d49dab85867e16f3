"""Budgets of calls and of time, and what a hang costs, through the real sandbox."""

import numpy as np
import pytest

from grader.course import Answer, Assignment, CallBudget, Check, Close, Exercise, NoLoops, Test, TimeBudget
from grader.course.building import add_hidden, build_practice
from grader.errors import CourseError
from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite


def slope(f, x):
    return (f(x + 1e-5) - f(x - 1e-5)) / 2e-5


def solve(a, b):
    return np.linalg.solve(a, b)


def smaller(x):
    return np.argsort(np.argsort(x))


def vector(rng):
    return (rng.permutation(5) * 0.5,)


def system(rng):
    return np.eye(2) * 9 + rng.random((2, 2)), rng.random((2, 3))


class Sums:
    def slow(self, x):
        return sum(one for one in x)

    def fast(self, x):
        return x.sum()


def is_small(number):
    return sum(range(number)) < 10


QUICKLY = TimeBudget(10, on=lambda rng: (rng.permutation(5000) * 1.0,), credit=0.5)
TESTS = [
    Test("a = step(1)\na", 1),
    Test("step(2)", 2),
    Test("step(3) + a", 4),
    Test("step(4) + a", 5, hidden=True),
]
EXERCISES = [
    Exercise(
        slope, 4, "", lambda rng: (np.sin, rng.random()), Close(rtol=1e-4), rules=[CallBudget(4)], draws=2
    ),
    Exercise(solve, 4, "", system, rules=[CallBudget(times=2, of="np.linalg.solve")], draws=2),
    Exercise(smaller, 4, "", vector, rules=[QUICKLY], draws=2),
    Exercise(
        Sums,
        4,
        "",
        vector,
        probe=lambda work, x: work.Sums().fast(x),
        rules=[NoLoops(method="fast")],
        draws=1,
    ),
    Answer("steps", 4, "", tests=TESTS, time_limit=0.5),
    Answer("small", 4, "", 2, Check(is_small, time_limit=1)),
]
RIGHT = """
import time
import numpy as np
from numpy.linalg import solve as solved
def slope(f, x): return (8 * (f(x + 1e-3) - f(x - 1e-3)) - f(x + 2e-3) + f(x - 2e-3)) / 12e-3
def solve(a, b): return solved(a, b)
def smaller(x): return np.searchsorted(sorted(x), x)
class Sums:
  def slow(self, x): return sum(one for one in x)
  def fast(self, x): return np.sum(x)
def step(n): return n
def small(): return 3
small = small()
"""


def built(*exercises):
    assignment = Assignment("hw", "", exercises)
    return Suite.from_bytes(add_hidden(build_practice(assignment, "v", []), assignment, 1).to_bytes())


@pytest.fixture(scope="module")
def grade():
    with Sandbox([], own_code=True) as sandbox:
        judge = Judge(built(*EXERCISES), sandbox)
        yield lambda code: judge.grade(
            HandIn(
                students=(), origin="", source=Source(entry="hw.py", files={"hw.py": (RIGHT + code).encode()})
            )
        )


def losses(result):
    assert result.status == "graded", result.fault
    return {
        mark.name: (mark.score, str(mark.feedback[0])) for mark in result.marks if mark.status != "passed"
    }


def test_work_within_its_budgets_passes_though_it_has_to_wait(grade):
    waiting = "def smaller(x):\n  time.sleep(0.2 * (len(x) > 9))\n  return np.searchsorted(np.sort(x), x)"
    assert losses(grade("")) == losses(grade(waiting)) == {}


def test_work_over_a_budget_is_told_so(grade):
    found = losses(
        grade(
            "def slope(f, x): return np.mean([(f(x + 1e-5) - f(x - 1e-5)) / 2e-5 for _ in range(3)])\n"
            "def solve(a, b): return np.array([solved(a, column) for column in b.T]).T\n"
            "def smaller(x): return [sum(other < one for other in x) for one in x]"
        )
    )
    assert {name: score for name, (score, _) in found.items()} == {"slope": 0, "solve": 0, "smaller": 2}
    assert "the given function is called more than 4 times" in found["slope"][1]
    assert "`numpy.linalg.solve` is called more than 2 times" in found["solve"][1]
    assert "more than 10 times as long" in found["smaller"][1]


def test_a_rule_may_be_for_one_method(grade):
    found = losses(grade("class Sums:\n  def fast(self, x): return sum(one for one in x)"))
    assert "does not allow loops" in found["Sums"][1]


def test_a_test_that_hangs_costs_only_its_own_share(grade):
    found = losses(grade("def step(n):\n  while n == 2: pass\n  return n"))
    assert found == {"steps": (3, "A loop never ends: the values that could end it only repeat themselves.")}


def test_a_check_that_hangs_is_our_fault_and_harms_nobody_else(grade):
    result = grade("small = 10**15")
    assert (result.status, result.score) == ("grader_error", None)
    assert "took more than 1 s" in result.fault
    assert losses(grade("")) == {}


@pytest.mark.parametrize(
    ("rule", "said"),
    [(CallBudget(3), "counts nothing"), (CallBudget(1, of="np.argsort"), "breaks its own rule")],
)
def test_a_budget_that_cannot_work_is_refused(rule, said):
    with pytest.raises(CourseError, match=said):
        built(Exercise(smaller, 4, "", vector, rules=[rule]))
