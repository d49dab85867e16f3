import sys
import time

import pytest

from grader.sandbox.child.search.counting import Counter, Stalled

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer of CPU time")


def library_work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(10_000))
    return "done"


def run(code, seconds):
    counter, names = Counter("/student/"), {"library_work": library_work}
    exec(compile(f"def work(n=3):\n    {code}", "/student/hw.py", "exec"), names)
    with counter.timing():
        return counter.run(names["work"], 10**9, seconds, 0.01, None)


def test_one_long_step_is_stopped_though_the_run_has_time_left():
    with pytest.raises(Stalled):
        run("return n ** 20_000_000 > 0", seconds=600)


def test_many_short_steps_and_a_long_call_of_a_library_may_use_the_runs_time():
    assert run("return library_work(0.1)", seconds=600) == "done"
    assert run("return sum(1 for _ in range(300_000))", seconds=600) == 300_000


def test_a_library_is_stopped_once_the_runs_time_is_over():
    with pytest.raises(Stalled):
        run("return library_work(10)", seconds=0.05)
