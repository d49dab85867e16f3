"""Rules about the code, through the real sandbox."""

import numpy as np
import pytest

from grader.course import Assignment, Exercise, Forbid, NoLoops, Unchanged
from grader.course.building import add_hidden, build_practice
from grader.intake.handin import HandIn, Source
from grader.kit.starter import Starter
from grader.marking.judge import Judge
from grader.messages import Translator
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite


def length(x):
    return np.sqrt(x @ x)


def unit(x):
    return x / length(x)


def vector(rng):
    return (rng.normal(size=4),)


RULES = [Forbid("statistics", "np.linalg.norm", "sum", ".dot"), NoLoops(credit=0.5), Unchanged(credit=0.75)]
ASSIGNMENT = Assignment(
    "hw",
    "",
    [Exercise(length, 4, "", vector, rules=RULES), Exercise(unit, 4, "", vector, builds_on=["length"])],
)
SUITE = Suite.from_bytes(add_hidden(build_practice(ASSIGNMENT, "v", []), ASSIGNMENT, 1).to_bytes())
HELPERS = "import numpy as np\ndef size(x):\n    return np.linalg.norm(x)\n"


@pytest.fixture(scope="module")
def marks_for():
    def grade(code):
        text = f"import numpy as np\n{code}\ndef unit(x): return x / np.linalg.norm(x)\n"
        source = Source(entry="hw.py", files={"hw.py": text.encode(), "helpers.py": HELPERS.encode()})
        result = judge.grade(HandIn(students=(), origin="", source=source))
        assert result.status == "graded", result.fault
        return result.marks

    with Sandbox([], own_code=True) as sandbox:
        judge = Judge(SUITE, sandbox)
        yield grade


@pytest.mark.parametrize(
    "code",
    [
        'def length(x):\n  """for x, norm\n  while sum"""\n  sum = np.sum(x**2)\n  return sum**0.5',
        "import statistics\nfor _ in range(2): pass\ndef length(x):\n  x = x**2\n  return x.sum() ** 0.5",
        "def length(x):\n  try:\n    return np.hypot.reduce(x)\n  except ValueError:\n    pass\n  return 0",
    ],
)
def test_work_that_keeps_the_rules_is_not_accused(marks_for, code):
    assert [(mark.score, mark.feedback) for mark in marks_for(code)] == [(4, ())] * 2


@pytest.mark.parametrize(
    ("code", "score", "said"),
    [
        ("def length(x):\n  return np.linalg.norm(x)", 0, "hw.py, line 3: `return np.linalg.norm(x)`"),
        ("from numpy.linalg import norm as n\ndef length(x): return n(x)", 0, "`numpy.linalg.norm`"),
        ("from numpy.linalg import norm as length", 0, "does not allow `numpy.linalg.norm`."),
        ("def length(x):\n  la = np.linalg\n  return la.norm(x)", 0, "line 4"),
        ("def length(x):\n  from numpy import linalg as la\n  return la.norm(x)", 0, "line 4"),
        ("def length(x):\n  import numpy.linalg as la\n  return la.norm(x)", 0, "line 4"),
        ("import helpers\ndef length(x): return helpers.size(x)", 0, "helpers.py, line 3"),
        ("from statistics import fmean\ndef length(x): return (4 * fmean(x**2)) ** 0.5", 0, "`statistics`"),
        ("def length(x): return sum(x**2) ** 0.5", 0, "`sum`"),
        ("def length(x): return x.dot(x) ** 0.5", 0, "`.dot`"),
        ("def length(x): return np.sum([v * v for v in x]) ** 0.5", 2, "does not allow loops"),
        ("def f(x):\n  while True:\n    return x @ x\ndef length(x): return f(x) ** 0.5", 2, "`while True:`"),
        ("def length(x):\n  for v in x: pass\n  return 7", 0, "`for v in x: pass`"),
        ("def length(x):\n  x **= 2\n  return x.sum() ** 0.5", 3, "changes its argument 1"),
    ],
)
def test_a_broken_rule_is_named_with_its_line_and_costs_only_its_exercise(marks_for, code, score, said):
    broken, other = marks_for(code)
    assert said in str(broken.feedback[0])
    assert (broken.status, broken.score, other.score) == ("wrong", score, 4)


def test_the_starter_states_the_rules():
    assert "`.dot`. Use no loops" in Starter(ASSIGNMENT, SUITE, Translator()).module()
