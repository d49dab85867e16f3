"""An endless loop is stopped long before the time limit, and a loop that is only slow never is."""

import sys

import pytest

from tests.small_course import COURSE, feedback, lay_out, losses, module, records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="grading a class needs Linux")

PROVED = "A loop never ends: the values that could end it"
NO_END = "A loop never ends: it has no way out"
TOP = """
import itertools, math, random, signal
is_cold = True
def cold():
    global is_cold
    was_cold, is_cold = is_cold, False
    return was_cold
def compute(seconds):
    end = time.process_time() + seconds
    for _ in range(10**9):
        if time.process_time() > end:
            return
total = 0
def bump():
    global total
    total += 1
def is_done():
    return total > 2_000_000
class Model:
    def __init__(self):
        self.weight = 0.0
    def step(self, by):
        self.weight += by
def ones():
    while True:
        yield 1
"""
ENDLESS = {
    "idle": "while True: pass",
    "index never moves": "i = total = 0\nwhile i < len(x):\n    total += float(x[i])",
    "list only grows": "i, seen = 0, []\nwhile i < len(x):\n    seen.append(np.sqrt(x).max())",
    "settled": "rounds = 0\nwhile np.abs(x).max() > 0.5:\n    x = np.sqrt(x)\n    rounds += 1",
    "prints its count": "n = 0\nwhile x[0] > 0:\n    n += 1\n    print(n, f'round {n}')",
    "flips": "while x[0] != 0:\n    x = -x",
    "in an object": "model = Model()\nwhile model.weight < 1:\n    model.step(0)",
    "inside a for": "for value in x:\n    while value > 0:\n        print(value)",
    "around a for": "while len(x):\n    for value in [1, 2]:\n        if value > 2:\n            x = []",
    "hides from except": "while True:\n    try:\n        x = x * 1\n    except BaseException:\n        pass",
    "on a later case": "while x[0] > 5000 and not cold(): x = x + 0",
}
WITHOUT_END = {
    "steps over its end": "i = 0\nwhile i != 5:\n    i += 2",
    "goes the wrong way": "n = 3\nwhile n > 0:\n    n += 1",
    "counts for ever": "for _ in itertools.count():\n    pass",
    "draws for ever": "while True:\n    x = x + np.random.rand()",
}
# Each runs for several looks, and at the start of each round it seems to be where it was before.
SLOW = {
    "waits for the clock": "end = time.time() + 0.3\nwhile time.time() < end: pass",
    "waits for luck": "while random.random() > 1e-6: pass\nwhile np.random.rand() > 1e-5: pass",
    "draws anew": "while np.random.default_rng().random() > 2e-4: pass",
    "a global moves": "while not is_done(): bump()",
    "an object moves": "model = Model()\nwhile model.weight < 1:\n    model.step(5e-7)",
    "an iterator moves": "items = iter([1] * 50)\nwhile next(items, 0): compute(0.005)",
    "a generator is left": "sum(itertools.islice(ones(), 3_000_000))",
    "starts over": "for _ in range(1_000_000):\n    j = 0\n    while j < 2:\n        j += 1",
    "an alias grows": "a = b = []\nwhile len(b) < 200:\n    a.append(1)\n    sum(range(50_000))",
    "looks through a list": "ys, k = [1] * 10, 0\nwhile all(y for y in ys) and k < 300_000: k += 1",
    "lists in its test": "ys, k = [1] * 10, 0\nwhile len(\n[y for y in ys]) and k < 300_000:\n    k += 1",
    "converges": "y = np.ones(2)\nwhile y[0] > 0.5:\n    y = y * 0.999998",
    "warms up in a loop": "k = 0\nwhile k < 2:\n    compute(1.3 * (k == 0))\n    k += 1",
    "counts up to a bound": "k = 0\nwhile k < 140:\n    compute(0.01)\n    k += 1",
    "ends by an exception": (
        "items = [1] * 140\ntry:\n    while True: compute(items.pop() / 100)\nexcept IndexError: pass"
    ),
    "counts in a file": (
        "from numpy import loadtxt as read\nnp.savetxt('n', [0])\n"
        "while read('n') < 500: np.savetxt('n', [read('n') + 1])"
    ),
    "counts in a module": "math.rounds = 0\nwhile math.rounds < 2_000_000: math.rounds += 1",
    "waits for a signal": (
        "rung = []\nsignal.signal(signal.SIGALRM, lambda *_: rung.append(1))\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.3)\nwhile not rung: pass"
    ),
    "fills a table": "for k in range(13):\n    compute(0.1)",
}
CALLING_COURSE = COURSE.replace("2 * x", "2 * first(x) - 2").replace("draws=6", "draws=6, time_limit=2.5")


@pytest.fixture(scope="module")
def graded(run_grader, tmp_path_factory):
    modules = {name: module(loop, TOP) for name, loop in (ENDLESS | WITHOUT_END).items()}
    for name, loop in SLOW.items():
        modules[name] = module("if cold():\n    " + loop.replace("\n", "\n    "), TOP)
    script = "ONE = []\n" + "while not ONE: pass\n" * 6 + "ONE.append(1)"
    modules["in the script"] = module("x = x * ONE[0]", script).replace("2 * x", "x")
    modules["is called"] = module("while random.random() < 1: pass", TOP).replace("2 * x", "first(x + 1)")
    course = CALLING_COURSE.replace("second)])", "second)], line_hints=False)")
    return records(run_grader(*lay_out(tmp_path_factory.mktemp("loops"), modules, course)))


@pytest.mark.parametrize("student", ENDLESS)
def test_a_loop_whose_values_repeat_is_proved_endless(graded, student):
    assert losses(graded[student]) == {"first": "timeout"}
    assert PROVED in feedback(graded[student])


@pytest.mark.parametrize("student", WITHOUT_END)
def test_a_loop_with_no_end_in_sight_is_stopped(graded, student):
    assert losses(graded[student]) == {"first": "timeout"}
    assert NO_END in feedback(graded[student])


def test_any_other_gets_the_whole_limit_but_only_once(graded):
    first, second = graded["is called"]["exercises"]
    assert (first["status"], second["status"]) == ("timeout", "timeout")
    assert "limit: 2.5 s" in first["feedback"]
    assert "in another exercise either" in second["feedback"]


def test_endless_statements_are_skipped_and_the_rest_is_run(graded):
    assert losses(graded["in the script"]) == {"second": "wrong"}
    assert f"line 4 was skipped. {PROVED}" in graded["in the script"]["notes"][0]


@pytest.mark.parametrize("student", SLOW)
def test_slow_code_keeps_its_points(graded, student):
    assert losses(graded[student]) == {}, feedback(graded[student])
