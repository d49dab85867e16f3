"""Work that calls a wrong exercise keeps its points, with nothing declared, through the real sandbox."""

from textwrap import dedent

import numpy as np
import pytest

from grader.course import Assignment, Edge, Exercise, changed_argument
from grader.course.building import add_hidden, build_practice
from grader.intake.handin import HandIn, Source
from grader.marking.judge import Judge
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite
from grader.suite.calls import StoredCalls

RIGHT = """
import numpy as np

def variance(x, ddof=0):
    if len(x) == 0:
        raise ValueError("empty")
    return ((x - x.mean()) ** 2).sum() / (len(x) - ddof)

def spread(x):
    try:
        return variance(x[1:]) ** 0.5
    except ValueError:
        return 0.0

def scaled(x):
    return x / spread(x)

class Tally:
    def __init__(self, start):
        self.items = [start]
    def add(self, item):
        self.items.append(item)
        return self
    def total(self):
        return sum(self.items)
    def __len__(self):
        return len(self.items)

def mean_of(x):
    tally = Tally(x[0])
    for item in x[1:]:
        tally.add(item).total()
    return tally.total() / len(tally) + tally.items[0]

class Scaler:
    def fit(self, x):
        self.size = variance(x)
    def apply(self, x):
        return x / self.size

def step(f, x):
    return x - f(x) / slope(f, x)

def slope(f, x):
    return f(x + 0.5) - f(x - 0.5)

def clip(x):
    x[x < 0] = 0

def positive_sum(x):
    clip(x)
    return x.sum()

def is_prime(n):
    return n > 1 and all(n % d for d in range(2, n))

def has_prime(numbers):
    return any(is_prime(n) for n in numbers)

def secret():
    return 271828

def shifted(x):
    return x + secret()
"""


def vector(rng):
    return (rng.normal(size=rng.integers(3, 9)),)


def added(work, x):
    return work.Tally(x[0]).add(x[1]).total()


def fitted(work, x):
    scaler = work.Scaler()
    scaler.fit(x)
    return scaler.apply(x)


def parabola(rng):
    level = rng.uniform(1, 2)
    return lambda x: x * x - level, rng.uniform(1, 2)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    file = tmp_path_factory.mktemp("course") / "solution.py"
    file.write_text(RIGHT)
    own = {"__name__": __name__}
    exec(compile(RIGHT, str(file), "exec"), own)

    def exercise(name, cases=vector, **options):
        return Exercise(own[name], 4, "", cases, **{"draws": 6, **options})

    exercises = [
        exercise("variance", examples=[(np.array([1.0, 2]),), (np.array([]),)], raises=ValueError),
        exercise("spread", [vector, Edge("one number", lambda rng: (rng.normal(size=1),))]),
        exercise("scaled", check=lambda got, x: np.allclose(got * x[1:].std(), x)),
        exercise("Tally", probe=added),
        exercise("mean_of"),
        exercise("Scaler", probe=fitted),
        exercise("step", parabola),
        exercise("slope", parabola),
        exercise("clip", probe=changed_argument(own["clip"])),
        exercise("positive_sum"),
        exercise("is_prime", lambda rng: (int(rng.integers(30)),), draws=None),
        exercise("has_prime", lambda rng: (rng.integers(0, 99, 3).tolist(),), draws=None),
        exercise("secret", ()),
        exercise("shifted"),
    ]
    assignment = Assignment("work", "", exercises, line_hints=False)
    return Suite.from_bytes(add_hidden(build_practice(assignment, "v", []), assignment, 3).to_bytes())


@pytest.fixture(scope="module")
def marks_for(suite):
    def grade(change, **others):
        start = RIGHT.replace("def variance", "def unused") if "def variance(x:" in change else RIGHT
        files = {"work": start + dedent(change), **others}
        source = Source(entry="work.py", files={f"{name}.py": code.encode() for name, code in files.items()})
        result = judge.grade(HandIn(students=(), origin="", source=source))
        assert result.status == "graded", result.fault
        return {mark.name: mark for mark in result.marks}

    with Sandbox([], own_code=True) as sandbox:
        judge = Judge(suite, sandbox, time_limit=0.5)
        yield grade


def paying(marks):
    return {name for name, mark in marks.items() if mark.status != "passed"}


def text(mark):
    return "\n".join(map(str, mark.feedback))


WRONG_VARIANCE = "\ndef variance(x, ddof=0): return np.abs(x).mean()\n"


@pytest.mark.parametrize(
    ("change", "name", "callers"),
    [
        (WRONG_VARIANCE, "variance", ["spread", "scaled", "Scaler"]),
        ("def variance(x): return x.varianse()", "variance", ["spread", "scaled", "Scaler"]),
        ("def variance(x:", "variance", ["spread", "scaled", "Scaler"]),
        ("# def variance(x:", "variance", ["spread", "scaled", "Scaler"]),
        ("def spread(x):\n  while True: pass", "spread", ["scaled"]),
        ("Tally.total = lambda self: max(self.items)", "Tally", ["mean_of"]),
        ("def slope(f, x): return f(x + 1) - f(x)", "slope", ["step"]),
        ("def clip(x): x[x > 0] = 0", "clip", ["positive_sum"]),
    ],
    ids=["wrong", "crash", "syntax", "missing", "hang", "a class", "a later one", "in place"],
)
def test_only_the_wrong_exercise_pays(marks_for, change, name, callers):
    marks = marks_for(change)
    assert paying(marks) == {name}
    for caller in callers:
        assert f"for the mistake in `{name}`" in text(marks[caller])
        assert (marks[caller].score, marks[caller].before_hidden) == (4, None)


def test_the_caller_may_be_written_another_way(marks_for):
    change = """
        from tools import variance
        alias = variance
        def spread(x): return np.sqrt(alias(ddof=0, values=list(x[1:] * 3 / 3))) if len(x) > 1 else 0
        def is_prime(n): return n % 2 == 1
        def has_prime(numbers): return sum(map(is_prime, numbers[:1])) > 0 or any(map(is_prime, numbers))
    """
    marks = marks_for(change, tools="def variance(values, ddof=0): return 7.0")
    assert paying(marks) == {"variance", "is_prime"}


def test_a_caller_that_goes_on_where_the_reference_stops(marks_for):
    change = (
        "def is_prime(n): return n % 2\ndef has_prime(numbers): return any([is_prime(n) for n in numbers])"
    )
    assert paying(marks_for(change)) == {"is_prime"}


def test_a_slip_of_its_own_on_an_edge_case_costs_what_it_would_anyway(marks_for):
    mark = marks_for(WRONG_VARIANCE + "def spread(x): return variance(x[1:]) ** 0.5")["spread"]
    assert mark.score == 3
    assert "one number" in text(mark) and "as if `variance` were right" in text(mark)


@pytest.mark.parametrize(
    "body",
    [
        "return variance(x[1:])",
        "return variance(x) ** 0.5",
        "return variance(np.ones(3)) ** 0.5",
        "return variance(x[1:], 1) ** 0.5",
        # It would try arguments until the store knows them.
        """
        for start in range(3):
            try: return variance(x[start:]) ** 0.5 if len(x) > 1 else 0
            except BaseException: pass
        """,
    ],
    ids=["passes it on", "other arguments", "ignores its input", "another option", "guesses"],
)
def test_a_wrong_caller_earns_nothing_by_it(marks_for, body):
    lines = dedent(body).strip().replace("\n", "\n  ")
    mark = marks_for(f"def variance(x, ddof=0): raise KeyError\ndef spread(x):\n  {lines}")["spread"]
    assert mark.score == 0
    assert "builds on `variance`" in text(mark)


def test_no_advice_to_fix_a_function_that_is_not_called(marks_for):
    mark = marks_for(WRONG_VARIANCE + "def spread(x): return np.ptp(x)")["spread"]
    assert mark.score == 0 and "variance" not in text(mark)


def test_nothing_is_forgiven_unless_the_mistake_is_paid_for(marks_for, suite):
    known = [case.arguments[0].tobytes() for case in suite.exercises[0].cases]
    change = f"right = variance\ndef variance(x): return right(x) + (x.tobytes() not in {known})"
    assert paying(marks_for(change)) == {"spread", "Scaler"}


def test_a_secret_answer_is_not_stored_as_a_call(marks_for, suite):
    assert (suite.exercises[-1].builds_on, suite.exercises[-1].open_calls) == (["secret"], None)
    assert paying(marks_for("def secret(): return 1")) == {"secret", "shifted"}


def test_the_open_calls_hold_nothing_of_the_hidden_cases(suite):
    spread = suite.exercises[1]
    stored = [call.effect.value for call in StoredCalls.from_bytes(spread.open_calls).calls]
    results = {round(value.load() ** 0.5, 9) for value in stored if value != "ValueError"}
    assert results == {round(c.expected, 9) for c in spread.cases if c.origin != "hidden" and not c.edge}
