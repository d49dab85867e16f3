"""Looks now and then at code that has run for a while, and puts together what the looks have seen.

Between looks the code runs untraced, at full speed. Windows has no timer for this, and only the time limit.
"""

import _thread
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType

from grader.sandbox import limits
from grader.sandbox.child.endless.looks import Look
from grader.sandbox.child.endless.loops import Loop, Loops
from grader.sandbox.child.timer import set_timer

FIRST_SECONDS = 0.05
"""Of processor time, before the first look."""
GAP = 0.25
"""The share of the time so far that passes before the next look, so that slow code is seldom disturbed."""


class _Streaks:
    """For how long something has been seen of each loop, in every look."""

    def __init__(self) -> None:
        self._since: dict[Loop, float] = {}
        self._in_last_look: dict[Loop, float] = {}

    def next_look(self) -> None:
        self._in_last_look, self._since = self._since, {}

    def extend(self, loop: Loop) -> float | None:
        """The streak's seconds of processor time, or None if this look has extended it already."""
        if loop in self._since:
            return None
        now = time.process_time()
        self._since[loop] = self._in_last_look.get(loop, now)
        return now - self._since[loop]


class Watch:
    def __init__(
        self, folder: str, loops: Loops, stop: Callable[[str], None], on_round: Callable[[Loop, float], None]
    ) -> None:
        """`stop` ends the child for a reason. `on_round` hears for how many seconds a loop has been coming round."""
        self._folder, self._loops, self._stop, self._on_round = folder, loops, stop, on_round
        self._start = 0.0
        self._look: Look | None = None
        self._rounds, self._without_end = _Streaks(), _Streaks()
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, self._on_timer)

    def restart(self) -> None:
        """Before each piece of the student's work."""
        self._start, self._rounds, self._without_end = time.process_time(), _Streaks(), _Streaks()
        set_timer(FIRST_SECONDS)

    def pause(self) -> None:
        set_timer(0)
        self._end_look()

    def came_round(self, loop: Loop) -> None:
        if (seconds := self._rounds.extend(loop)) is not None:
            self._on_round(loop, seconds)

    def found_no_end(self, loop: Loop) -> None:
        if (self._without_end.extend(loop) or 0) >= limits.NO_END_SECONDS:
            self._stop("no end")

    def found_repeat(self) -> None:
        self._stop("repeats")

    def _end_look(self) -> None:
        if self._look:
            self._look.end()
        self._look = None

    def _on_timer(self, _: int, frame: FrameType | None) -> None:
        # This runs inside the student's code, so an exception would be taken for theirs.
        try:
            set_timer(max(FIRST_SECONDS, GAP * (time.process_time() - self._start)))
            self._end_look()
            self._rounds.next_look()
            self._without_end.next_look()
            if frame and sys.gettrace() is None and not self._may_be_interrupted():
                self._look = Look(self._folder, self)
                self._look.begin(frame, self._loops)
        except (RecursionError, MemoryError):
            pass

    def _may_be_interrupted(self) -> bool:
        """Another thread, or a signal's handler, can end any loop."""
        handlers = filter(callable, map(signal.getsignal, signal.valid_signals()))
        ours = (self._on_timer, signal.default_int_handler)
        return bool(_thread._count()) or any(handler not in ours for handler in handlers)
