"""The credit rule and the general detectors, on a small course, through the real sandbox."""

from dataclasses import replace

import numpy as np
import pytest

from grader.course import Assignment, Close, Edge, Exercise, LessonCase, Mistake, exact, parts
from grader.course.building import add_hidden, build_practice
from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite

LESSON = np.arange(21.0).reshape(7, 3) ** 1.5


def spread(x):
    return np.sqrt(((x - x.mean(axis=0)) ** 2).mean(axis=0))


def scaled(x):
    return (x - x.mean(axis=0)) / np.maximum(spread(x), 1e-9)


def summary(x):
    return float(x.mean()), int(x.argmax())


def table(rng):
    return (rng.normal(2, 3, size=(rng.integers(8, 20), rng.integers(2, 6))).round(3),)


def with_constant_column(rng):
    (x,) = table(rng)
    x[:, 0] = 4
    return (x,)


ASSIGNMENT = Assignment(
    "stats",
    "Statistics",
    [
        Exercise(
            spread,
            8,
            "",
            table,
            examples=[(np.array([[-1.0, 0], [1, 6]]),)],
            lesson=lambda: [LessonCase((LESSON,))],
            mistakes=[
                Mistake("divides-by-n-minus-1", lambda x: x.std(axis=0, ddof=1), "Divide by n."),
                Mistake("range", lambda x: np.ptp(x, axis=0), "That is the range.", credit=0.25),
            ],
        ),
        Exercise(scaled, 8, "", [table, Edge("a constant column", with_constant_column)]),
        Exercise(summary, 8, "", table, compare=parts(mean=Close(), place=exact())),
    ],
)
RIGHT = """
import numpy as np
def spread(x): return x.std(axis=0)
def scaled(x): return (x - x.mean(axis=0)) / np.maximum(spread(x), 1e-9)
def summary(x): return x.mean(), x.argmax()
right_spread, right_scaled = spread, scaled
"""


@pytest.fixture(scope="module")
def suite():
    return Suite.from_bytes(add_hidden(build_practice(ASSIGNMENT, "v", []), ASSIGNMENT, 5).to_bytes())


@pytest.fixture(scope="module")
def marks_for(suite):
    def grade(change):
        source = Source(entry="stats.py", files={"stats.py": (RIGHT + change).encode()})
        result = judge.grade(HandIn(students=(), origin="", source=source))
        assert result.status == "graded", result.fault
        return {mark.name: mark for mark in result.marks}

    with Sandbox([], own_code=True) as sandbox:
        judge = Judge(suite, sandbox, time_limit=0.5)
        yield grade


def text(mark):
    return "\n".join(map(str, mark.feedback))


def test_right_answers_get_everything(marks_for):
    assert [(m.status, m.score, m.feedback) for m in marks_for("").values()] == [("passed", 8, ())] * 3


def test_one_mistake_is_paid_for_once(marks_for):
    marks = marks_for("def spread(x): return np.sqrt(np.diag(np.cov(x.T)))")
    assert (marks["spread"].mistake, marks["spread"].score) == ("divides-by-n-minus-1", 4)
    assert "spread([[-1., 0.], [1., 6.]]) gave [1.41421, 4.24264], expected [1., 3.]" in text(marks["spread"])
    assert (marks["scaled"].status, marks["scaled"].score) == ("passed", 8)
    assert "`spread`" in text(marks["scaled"])


def test_the_same_results_are_not_forgiven_when_upstream_is_right(marks_for):
    marks = marks_for("def scaled(x): return (x - x.mean(0)) / np.maximum(x.std(0, ddof=1), 1e-9)")
    assert marks["scaled"].score == 4


def test_a_mistake_upstream_forgives_no_other_downstream(marks_for):
    marks = marks_for("def spread(x): return x.std(0, ddof=1)\ndef scaled(x): return x / (spread(x) + 1e-9)")
    assert marks["scaled"].score == 0
    assert "fix that function first" in text(marks["scaled"])


def test_a_declared_share(marks_for):
    assert marks_for("def spread(x): return x.max(0) - x.min(0)")["spread"].score == 2


def test_an_unknown_mistake_is_not_guessed_at(marks_for):
    mark = marks_for("def spread(x): return np.abs(x - x.mean(0)).mean(0)")["spread"]
    assert (mark.status, mark.mistake, mark.score) == ("wrong", None, 0)
    assert "Smallest example" in text(mark)


@pytest.mark.parametrize(
    ("on_edge", "status"),
    [("return x * np.nan", "wrong"), ("raise ValueError", "error"), ("while True: pass", "timeout")],
)
def test_failing_only_edge_cases_keeps_three_quarters(marks_for, on_edge, status):
    change = f"def scaled(x):\n  if not spread(x).all():\n    {on_edge}\n  return right_scaled(x)"
    mark = marks_for(change)["scaled"]
    assert (mark.status, mark.score) == (status, 6)


@pytest.mark.parametrize(
    ("result", "mistake"),
    [
        ("z.T", "transposed"),
        ("z.ravel()", "wrong-shape"),
        ("z[None]", "wrong-shape"),
        ("z[::-1]", "reversed"),
        ("z[:, ::-1]", "reversed"),
        ("z**2", "squared"),
        ("z + 1", "off-by-one"),
        ("1 - z", "complement"),
        ("-z", "negated"),
        ("abs(z)", "signs-lost"),
        ("z * 100", "constant-factor"),
        ("z / len(z)", "wrong-divisor"),
        ("z * z.shape[1]", "wrong-divisor"),
        ("z.round(4)", "rounded"),
    ],
)
def test_general_mistakes(marks_for, result, mistake):
    mark = marks_for(f"def scaled(x):\n  z = right_scaled(x)\n  return {result}")["scaled"]
    assert (mark.mistake, mark.score) == (mistake, 4)


@pytest.mark.parametrize(
    ("result", "mistake"),
    [
        ("x.argmax(), x.mean()", "parts-in-wrong-order"),
        ("x.mean(), x.argmax() + 1", "off-by-one"),
        ("np.median(x), x.argmax() + 1", None),
    ],
)
def test_general_mistakes_in_parts(marks_for, result, mistake):
    assert marks_for(f"def summary(x): return {result}")["summary"].mistake == mistake


@pytest.mark.parametrize(
    "result", ["{0}", "{{(7, 3): {0}}}[x.shape]", "np.sqrt(((x - x.sum(0) / 7) ** 2).sum(0) / 7)"]
)
def test_the_lessons_numbers_earn_nothing(marks_for, result):
    mark = marks_for("def spread(x): return " + result.format(spread(LESSON).round(4).tolist()))["spread"]
    assert (mark.mistake, mark.score) == ("hard-coded", 0)


def test_a_missing_return_is_not_called_hard_coding(marks_for):
    mark = marks_for("def spread(x):\n    if x.shape == (7, 3):\n        return x.std(0)")["spread"]
    assert (mark.mistake, mark.score) == (None, 0)
    assert "None" in text(mark)


@pytest.mark.parametrize("factor", [1, 2])
def test_a_table_of_every_open_case_earns_nothing(marks_for, suite, factor):
    cases = [case for case in suite.exercises[0].cases if case.origin != "hidden"]
    table = {case.arguments[0].tobytes(): (case.expected * factor).tolist() for case in cases}
    mark = marks_for(f"def spread(x): return {table}.get(x.tobytes(), [1.0])")["spread"]
    assert (mark.status, mark.mistake, mark.score) == ("wrong", None, 0)
    assert mark.before_hidden.score == 8 / factor
    assert ("hard-code" in text(mark)) == (factor == 1)


def test_one_hidden_failure_is_no_evidence_of_hard_coding(marks_for, suite):
    rare = suite.exercises[0].cases[-1].arguments[0].tobytes()
    mark = marks_for(f"def spread(x): return x.std(0) + (x.tobytes() == {rare})")["spread"]
    assert mark.score == 0
    assert "inputs that are rare" in text(mark) and "hard-code" not in text(mark)


def test_feedback_is_the_same_whatever_happens_on_hidden_cases(marks_for, suite):
    known = [case.arguments[0].tobytes() for case in suite.exercises[2].cases if case.origin != "hidden"]
    seen = {
        marks_for(
            f"import os\ndef summary(x):\n  if x.tobytes() in {known}: return x.mean(), x.argmax()\n  {act}"
        )["summary"].model_dump_json(exclude={"behaviors"})
        for act in (
            "raise ValueError(x)",
            "return x",
            "return x.mean() * 2, x.argmax()",
            "os._exit(0)",
            "bytearray(1 << 40)",
        )
    }
    assert len(seen) == 1


def test_a_near_miss_is_called_one_and_shows_digits_that_differ(marks_for):
    mark = marks_for("def spread(x): return x.std(axis=0) + 1e-6")["spread"]
    assert "near miss" in text(mark)
    assert "3.000001, expected 3." in text(mark)


def test_single_precision_is_named(marks_for):
    mark = marks_for("def spread(x): return (x.std(axis=0).astype('float32') + 64 - 64).tolist()")["spread"]
    assert mark.mistake == "single-precision"
    assert "near miss" in text(mark)


def test_a_near_miss_is_not_blamed_on_the_edge_case_that_shows_it(marks_for):
    mark = marks_for("def scaled(x): return right_scaled(x) * (1 + 1e-6 * (not spread(x).all()))")["scaled"]
    assert "near miss" in text(mark)
    assert "fails on" not in text(mark)


def test_a_result_that_holds_earlier_ones_is_called_that(marks_for):
    mark = marks_for("def spread(x, found=[]):\n  found.extend(x.std(axis=0))\n  return found")["spread"]
    assert "depends on earlier calls" in text(mark)


def slight(x):
    return x / 1000


def graded(exercise, code, time_limit=None):
    assignment = Assignment("one", "", [exercise])
    suite = add_hidden(build_practice(assignment, "v", []), assignment, 5)
    with Sandbox([], own_code=True) as sandbox:
        source = Source(entry="one.py", files={"one.py": code.encode()})
        return Judge(suite, sandbox, time_limit).grade(HandIn(students=(), origin="", source=source)).marks[0]


def test_zeros_are_not_taken_for_small_numbers_that_were_rounded():
    mark = graded(Exercise(slight, 8, "", table, draws=6), "def slight(x): return 0 * x")
    assert (mark.mistake, mark.score) == (None, 0)


def test_zeros_earn_nothing_as_a_declared_mistake_or_as_a_part():
    truncates = Mistake("truncates", lambda x: slight(x).astype(int), "")
    mark = graded(
        Exercise(slight, 8, "", table, draws=6, mistakes=[truncates]), "def slight(x): return 0 * x"
    )
    assert (mark.mistake, mark.score) == ("truncates", 0)
    compare = parts(mean=Close(), place=exact()).worth(mean=1, place=1)
    exercise = Exercise(summary, 8, "", lambda rng: (np.sort(rng.normal(size=3))[::-1],), compare, draws=6)
    assert graded(exercise, "def summary(x): return 0, 0").score == 0


def test_a_missing_key_costs_only_its_own_part():
    def ends(x):
        return {"low": x.min(), "high": x.max()}

    compare = parts(low=Close(), high=Close()).worth(low=1, high=3)
    exercise = Exercise(ends, 8, "", lambda rng: (rng.normal(size=3),), compare, draws=6)
    mark = graded(exercise, "def ends(x): return {'low': min(x), 'hihg': max(x)}")
    assert (mark.status, mark.score) == ("wrong", 2)


def test_many_cases_leave_a_slow_right_answer_its_time():
    slow = """
from time import process_time
def slight(x):
    end = process_time() + 0.004
    while process_time() < end: pass
    return x / 1000
"""
    exercise = Exercise(slight, 8, "", lambda rng: (rng.normal(),))
    assert graded(exercise, slow, time_limit=0.4).status == "passed"
    assert graded(replace(exercise, draws=200), slow, time_limit=0.4).status == "timeout"
