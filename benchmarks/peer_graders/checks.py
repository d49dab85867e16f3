"""Our cases, checked as an instructor would check them with another grader, under our time limit for each function."""

import copy
import pickle
import signal
from pathlib import Path

# The points, the time limit, the cases and the comparator of each exercise. Written by benchmarks.contest.
EXERCISES = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())


def agrees(compare, got, expected):
    if compare is None:
        return got == expected
    import numeric  # Only here, so that a course without NumPy does not pay for its import.

    return numeric.agrees(compare, got, expected)


def time_out(*_):
    raise TimeoutError


def check(name, function):
    exercise = EXERCISES[name]
    signal.signal(signal.SIGALRM, time_out)
    signal.setitimer(signal.ITIMER_REAL, exercise["time_limit"])
    try:
        for arguments, expected in exercise["cases"]:
            assert agrees(exercise["compare"], function(*copy.deepcopy(arguments)), expected)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
