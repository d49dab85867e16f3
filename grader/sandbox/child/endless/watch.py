"""Looks now and then at code that has run for a while, and follows a few rounds of each loop that it is in.

Between looks the code runs untraced, at full speed. Windows has no timer for this, and only the time limit.
"""

import _thread
import itertools
import signal
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from grader.sandbox.child.endless.loops import Loop, Loops
from grader.sandbox.child.endless.state import MOST_BYTES, TooLarge, Unknowable, let_go_of_locals, state_of

FIRST_SECONDS = 0.05
"""Of processor time, before the first look."""
GAP = 0.25
"""The share of the time so far that passes before the next look, so that slow code loses less than a hundredth."""
LINES, ROUNDS, BYTES = 20_000, 40, 4 * MOST_BYTES
FRAMES = 200
"""How much of a deep recursion is looked at."""

State = tuple[int, bytes]
"""An instruction, and the values there."""


class Watch:
    def __init__(
        self,
        folder: str,
        loops: Loops,
        on_endless: Callable[[], None],
        on_round: Callable[[Loop, float], None],
    ) -> None:
        """`on_endless` hears that a loop has been proved endless.

        `on_round` hears that one has come round, and for how many seconds every look has seen it do so.
        An import, a compiler's warm-up or any other single long call is no round.
        """
        self._folder, self._loops, self._on_endless, self._on_round = folder, loops, on_endless, on_round
        self._start = 0.0
        self._look: _Look | None = None
        self._going_since: dict[Loop, float] = {}
        """For the loops that have come round in this look."""
        self._were_going_since: dict[Loop, float] = {}
        """The same, for the look before."""
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, self._on_timer)

    def restart(self) -> None:
        """Before each piece of the student's work."""
        self._start, self._going_since = time.process_time(), {}
        _set_timer(FIRST_SECONDS)

    def stop(self) -> None:
        _set_timer(0)
        self._end_look()

    def _end_look(self) -> None:
        if self._look:
            self._look.end()
        self._look = None

    def _on_timer(self, _: int, frame: FrameType | None) -> None:
        # This runs inside the student's code, so an exception would be taken for theirs.
        try:
            _set_timer(max(FIRST_SECONDS, GAP * (time.process_time() - self._start)))
            self._end_look()
            self._were_going_since, self._going_since = self._going_since, {}
            # Another thread could end a loop, and a tracer of the student's must stay.
            if not _thread._count() and sys.gettrace() is None:
                self._look = _Look(self._folder, self._on_endless, self._came_round)
                self._look.begin(frame, self._loops)
        except (RecursionError, MemoryError):
            pass

    def _came_round(self, loop: Loop) -> None:
        if loop not in self._going_since:
            now = time.process_time()
            self._going_since[loop] = self._were_going_since.get(loop, now)
            self._on_round(loop, now - self._going_since[loop])


class _Look:
    """Traces the frames that are in loops, until it has seen `LINES`, `ROUNDS` or `BYTES`."""

    def __init__(self, folder: str, on_endless: Callable[[], None], on_round: Callable[[Loop], None]) -> None:
        self._folder, self._on_endless, self._on_round = folder, on_endless, on_round
        self._lines = self._rounds = self._bytes = 0
        self._is_over = False

    def begin(self, innermost: FrameType | None, loops: Loops) -> None:
        frames = (frame for frame, _ in traceback.walk_stack(innermost)) if innermost else ()
        for frame in itertools.islice(frames, FRAMES):
            around = loops.around(frame)
            if any(loop.is_idle and loop.has_visible_state for loop in around):
                self._on_endless()
            if around and self._is_small(frame, around):
                frame.f_trace = self._follower(around)
                sys.settrace(self._on_call)

    def end(self) -> None:
        self._is_over = True
        if sys.gettrace() == self._on_call:
            sys.settrace(None)

    def _is_small(self, frame: FrameType, loops: list[Loop]) -> bool:
        for loop in loops:
            try:
                state_of(frame, loop, self._folder)
            except TooLarge:
                let_go_of_locals(frame)
                return False
            except Unknowable:
                continue
        return True

    def _on_call(self, *_: object) -> None:
        self._count_line()

    def _count_line(self) -> None:
        self._lines += 1
        if self._lines >= LINES or self._rounds >= ROUNDS or self._bytes >= BYTES:
            self.end()

    def _follower(self, loops: list[Loop]) -> Callable[..., Any]:
        """A trace function for one frame."""
        states: dict[Loop, set[State]] = {loop: set() for loop in loops if loop.has_visible_state}

        def on_event(frame: FrameType, event: str, _: object) -> Any:
            nonlocal loops
            if self._is_over:  # A later look is tracing, and this one has missed what lay between.
                return on_event
            try:
                # Once a loop is left, even by a `yield`, the same values may rightly come again.
                loops = [one for one in loops if event != "return" and frame.f_lineno in one.lines]
                for loop in loops:
                    if event == "line" and frame.f_lineno == loop.tree.lineno:
                        self._on_round(loop)
                        if loop in states and not self._compare(frame, loop, states[loop]):
                            del states[loop]
                self._count_line()
            except (RecursionError, MemoryError):
                loops = []
            return on_event

        return on_event

    def _compare(self, frame: FrameType, loop: Loop, earlier: set[State]) -> bool:
        """False if the loop's rounds cannot be compared."""
        try:
            state = frame.f_lasti, state_of(frame, loop, self._folder)
        except Unknowable:
            return False
        if state in earlier:
            self._on_endless()
        earlier.add(state)
        self._rounds += 1
        self._bytes += len(state[1])
        return True


def _set_timer(seconds: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
