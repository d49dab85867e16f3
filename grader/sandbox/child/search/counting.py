"""Runs a student's code for a counted number of steps, so that a loop is stopped alike on every machine."""

import contextlib
import random
import signal
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from grader.sandbox.child.timer import set_timer

BYTES_PER_STEP = 100
"""A run that may take n steps may hold a list, text or whole number of this many bytes times n."""
STEPS_BETWEEN_WEIGHINGS = 16
RETRY_SECONDS = 0.003
"""The timer goes off again this often, until it is set anew."""
_FRESH_SEED = random.SystemRandom.getrandbits.__code__
"""What `np.random.default_rng()` calls when it is given no seed."""
_GROWING = (list, tuple, str, int)

LIBRARY_COSTS = {"sklearn": 3000, "pandas": 100, "scipy": 50, "torch": 10, "numpy": 3}
"""About how many steps one call takes as long as. Calls within a library depend on its caches, and are not counted."""

Line = tuple[CodeType, int]


class RanOut(BaseException):
    """The run has used up its steps or its room. `except Exception` does not catch it."""


class Stalled(RanOut):
    """One step took so long that the clock had to end it."""


class Counter:
    """A step is a line, a call or a return in the files under `folder`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.steps = 0
        """Of the latest run."""
        self.cost = 0
        """Its steps, and its calls of libraries."""
        self.stack: list[CodeType] = []
        """What was running when the latest run ran out, the innermost first."""
        self.has_drawn_a_seed = False
        """Whether any run has, so that its results may differ by chance."""
        self._is_running = False
        self._seconds_left = 0.0
        self._on_timer: Callable[[FrameType | None], None] = lambda _: None

    def run(
        self,
        work: Callable[[], Any],
        most: int,
        seconds: float,
        step_seconds: float,
        seen: dict[Line, int] | None,
    ) -> Any:
        """Raises RanOut. `seen` is filled with the last step at which each line ran.

        `step_seconds` is for one step that calls no Python code of a library, such as a power of whole numbers.
        """
        steps, extra, folder, room = 0, 0, self._folder, most * BYTES_PER_STEP
        steps_at_timer = -1

        def on_step(frame: FrameType, event: str, _: object) -> Any:
            nonlocal steps
            steps += 1
            if seen is not None and event == "line":
                seen[frame.f_code, frame.f_lineno] = steps
            if not steps % STEPS_BETWEEN_WEIGHINGS and (steps > most or _holds_more(frame, room)):
                self._stop(frame, RanOut)
            return on_step

        def on_call(frame: FrameType, *_: object) -> Any:
            nonlocal extra
            if frame.f_code.co_filename.startswith(folder):
                return on_step
            if frame.f_code is _FRESH_SEED:
                self.has_drawn_a_seed = True
            if (caller := frame.f_back) and caller.f_trace is on_step:
                extra += LIBRARY_COSTS.get(str(frame.f_globals.get("__name__")).partition(".")[0], 0)
            return None

        def on_timer(frame: FrameType | None) -> None:
            nonlocal steps_at_timer
            self._seconds_left -= step_seconds
            is_stuck = steps == steps_at_timer and frame and frame.f_code.co_filename.startswith(folder)
            steps_at_timer = steps
            if is_stuck or self._seconds_left <= 0:
                self._stop(frame, Stalled)
            elif self._is_running:
                set_timer(min(step_seconds, self._seconds_left), RETRY_SECONDS)

        self._is_running, self._seconds_left, self._on_timer = True, seconds, on_timer
        set_timer(min(step_seconds, seconds), RETRY_SECONDS)
        try:
            sys.settrace(on_call)
            return work()
        finally:
            self._is_running = False
            sys.settrace(None)
            set_timer(0)
            self.steps, self.cost = steps, steps + extra

    def _stop(self, frame: FrameType | None, why: type[RanOut]) -> None:
        if not self._is_running:
            return
        self.stack, self._seconds_left = [], 0
        while frame:
            self.stack.append(frame.f_code)
            frame = frame.f_back
        # Tracing ends with this exception, which a bare `except:` may swallow.
        set_timer(0.002, RETRY_SECONDS)
        raise why

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        """While this holds, a run also ends after its seconds of CPU time. Windows has only the judge's limit."""
        if sys.platform == "win32":
            yield
            return
        before = signal.signal(signal.SIGVTALRM, lambda _, frame: self._on_timer(frame))
        try:
            yield
        finally:
            signal.signal(signal.SIGVTALRM, before)


def _holds_more(frame: FrameType, room: int) -> bool:
    """What doubles in each round would fill the memory long before the steps are used up."""
    return any(type(value) in _GROWING and value.__sizeof__() > room for value in frame.f_locals.values())
