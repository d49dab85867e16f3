"""The probes of the rules that limit calls and time. Each returns what the work spent, and stops it at its limit.

Time is processor time, in units of a fixed piece of work that is timed beside it. So the reference's can be taken
on one machine and a student's on another, and waiting for a busy machine counts for nothing.
"""

import contextlib
import copy
import functools
import math
import pkgutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.values.probes import Probe

TRIES = 4
SHORTEST_LIMIT = 0.05
"""Seconds. Below this the clock is too coarse on some systems."""


class OverBudget(BaseException):
    """Ends a call. A student's `except Exception` lets it pass."""


def count_calls(
    work: Any, probe: Probe, arguments: list[Any], keywords: dict[str, Any], of: str, most: float, **_: str
) -> tuple[int, float]:
    """The calls of the function named `of`, or with no name of the functions among the arguments; and `most`."""
    calls = 0

    def counted(function: Any) -> Any:
        if not callable(function):
            return function

        @functools.wraps(function)
        def counting(*given: Any, **named: Any) -> Any:
            nonlocal calls
            calls += 1
            if calls > most:
                raise OverBudget
            return function(*given, **named)

        return counting

    if not of:
        arguments = list(map(counted, arguments))
        keywords = {name: counted(value) for name, value in keywords.items()}
    # The exercise's own cases report an exception.
    with _replaced(work, of, counted), contextlib.suppress(OverBudget, Exception):
        probe.on(work)(*arguments, **keywords)
    return calls, most


@contextlib.contextmanager
def _replaced(work: Any, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
    """A function of the work or of a library, under each name that the work's modules have for it."""
    module, _, last = name.rpartition(".")
    home = pkgutil.resolve_name(module) if module else work
    if not callable(function := getattr(home, last, None)):
        yield
        return
    scopes = [vars(home), vars(work), *(getattr(one, "__globals__", {}) for one in vars(work).values())]
    places = [
        (scope, key)
        for scope in {id(s): s for s in scopes}.values()
        for key in scope
        if scope[key] is function
    ]
    wrapped = wrap(function)
    try:
        for scope, key in places:
            scope[key] = wrapped
        yield
    finally:
        for scope, key in places:
            scope[key] = function


def yardsticks() -> list[float]:
    """Seconds for a fixed amount of Python, of array arithmetic and of matrix products."""
    numbers = np.linspace(0, 1, 90_000)
    square = numbers.reshape(300, 300)[:32, :32].copy()  # So small that no BLAS uses threads.
    pieces = (
        lambda: sum(i * i % 7 for i in range(20_000)),
        lambda: [np.sqrt(numbers * numbers + 1).sum() for _ in range(4)],
        lambda: [square @ square for _ in range(200)],
    )
    return [min(_seconds_each(piece) for _ in range(3)) for piece in pieces]


def _seconds_each(piece: Callable[[], object]) -> float:
    start, rounds = time.thread_time(), 0
    while (spent := time.thread_time() - start) < 0.001:
        piece()
        rounds += 1
    return spent / max(rounds, 1)


def seconds_taken(work: Any, probe: Probe, arguments: list[Any], keywords: dict[str, Any]) -> float:
    """Processor time for one use of the work, in all threads."""
    use, (arguments, keywords) = probe.on(work), copy.deepcopy((arguments, keywords))
    start = time.process_time()
    use(*arguments, **keywords)
    return time.process_time() - start


def find_slowness(
    work: Any, probe: Probe, arguments: list[Any], keywords: dict[str, Any], allowed: list[float], **_: str
) -> tuple[float] | None:
    """The limit in seconds, if every try exceeds it. `allowed` is the limit in units of each yardstick."""
    for _try in range(TRIES):
        limit = max(
            SHORTEST_LIMIT, *(units * unit for units, unit in zip(allowed, yardsticks(), strict=True))
        )
        try:
            with _stopped_after(limit):
                spent = seconds_taken(work, probe, arguments, keywords)
        except (OverBudget, MemoryError):
            spent = math.inf
        if spent <= limit:
            return None
    return (limit,)


@contextlib.contextmanager
def _stopped_after(seconds: float) -> Iterator[None]:
    """Where the system has a timer for processor time. Elsewhere the call runs to its end."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise OverBudget

    earlier = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, 1.2 * seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)
