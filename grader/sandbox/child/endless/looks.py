"""One look at running code: it traces a few rounds of each loop that the code is in."""

import itertools
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Protocol

from grader.sandbox.child.endless.loops import Loop, Loops
from grader.sandbox.child.endless.state import MOST_BYTES, TooLarge, Unknowable, let_go_of_locals, state_of

LINES, ROUNDS, BYTES = 20_000, 40, 4 * MOST_BYTES
"""A look ends once it has followed so many lines and calls, or so many rounds, or has compared so many bytes."""
FRAMES = 200
"""How much of a deep recursion is looked at."""
ROUNDS_AWAY = 5
"""A loop is running away from its end once so many rounds in a row have each started further from it."""


class Listener(Protocol):
    def came_round(self, loop: Loop) -> None:
        """An import, a compiler's warm-up or any other single long call is no round."""

    def found_no_end(self, loop: Loop) -> None:
        """It has no way out, or is running away from the only one."""

    def found_repeat(self) -> None:
        """A loop has started two rounds with the same values, which proves it endless."""


@dataclass
class _Trail:
    """The rounds of one loop in one frame, since the look began."""

    loop: Loop
    is_comparable: bool
    has_other_exit: bool
    states: set[tuple[int, bytes]] = field(default_factory=set)
    """Each is an instruction, and the values there."""
    distances: list[int | None] = field(default_factory=list)

    def is_running_away(self) -> bool:
        known = [one for one in self.distances if one is not None]
        return len(known) == len(self.distances) > ROUNDS_AWAY and known == sorted(set(known))


class Look:
    def __init__(self, folder: str, listener: Listener) -> None:
        self._folder, self._listener = folder, listener
        self._lines = self._rounds = self._bytes = 0
        self._is_over = False

    def begin(self, innermost: FrameType, loops: Loops) -> None:
        frames = [frame for frame, _ in itertools.islice(traceback.walk_stack(innermost), FRAMES)]
        may_catch = len(frames) == FRAMES or any(map(loops.catches, frames))
        for frame in frames:
            around = loops.around(frame)
            if any(loop.is_idle for loop in around):
                self._listener.found_repeat()
            if around and self._is_small(frame, around):
                trails = [
                    _Trail(one, one.has_visible_state, may_catch or one.has_exit_inside) for one in around
                ]
                frame.f_trace = self._follower(trails)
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

    def _follower(self, trails: list[_Trail]) -> Callable[..., Any]:
        """A trace function for one frame."""

        def on_event(frame: FrameType, event: str, _: object) -> Any:
            if self._is_over:  # A later look is tracing, and this one has missed what lay between.
                return on_event
            try:
                # Once a loop is left, even by a `yield`, the same values may rightly come again.
                trails[:] = [one for one in trails if event != "return" and frame.f_lineno in one.loop.lines]
                for trail in trails:
                    if event == "line" and frame.f_lineno == trail.loop.tree.lineno:
                        self._at_start_of_round(trail, frame)
                self._count_line()
            except (RecursionError, MemoryError):
                trails.clear()
            return on_event

        return on_event

    def _at_start_of_round(self, trail: _Trail, frame: FrameType) -> None:
        self._rounds += 1
        self._listener.came_round(trail.loop)
        if not trail.has_other_exit:
            trail.distances.append(trail.loop.distance_to_end(frame))
            if trail.loop.goes_on_for_ever or trail.is_running_away():
                self._listener.found_no_end(trail.loop)
        if trail.is_comparable:
            self._compare(trail, frame)

    def _compare(self, trail: _Trail, frame: FrameType) -> None:
        try:
            values = state_of(frame, trail.loop, self._folder)
        except Unknowable:
            trail.is_comparable = False
            return
        if (frame.f_lasti, values) in trail.states:
            self._listener.found_repeat()
        trail.states.add((frame.f_lasti, values))
        self._bytes += len(values)
