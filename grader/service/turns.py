"""Shares the cores between hand-ins: one that has run long is paused while a younger one waits.

A paused child is stopped and its meter stands still, so it loses neither work nor any of its time limit.
"""

import contextlib
import itertools
import math
import os
import signal
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from grader.sandbox import channel
from grader.sandbox.meter import Excess, Meter

FIRST_SECONDS = 0.25
GROWTH = 4
"""A hand-in falls behind younger ones after 0.25 s, and again after 1 s, 4 s, 16 s and so on."""


@dataclass
class _Run:
    turns: "Turns"
    number: int
    seconds: float = 0
    may_go: threading.Event = field(default_factory=threading.Event)

    @property
    def rank(self) -> tuple[int, int]:
        level = math.log(max(self.seconds / FIRST_SECONDS * GROWTH, 1), GROWTH)
        return int(level), self.number


_current: ContextVar[_Run | None] = ContextVar("run", default=None)


class Turns:
    def __init__(self, width: int) -> None:
        self._free = width
        self._waiting: list[_Run] = []
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        channel.Meter = _PausingMeter  # type: ignore[attr-defined]

    @contextlib.contextmanager
    def taken(self) -> Iterator[None]:
        """Grade one hand-in inside, in this thread."""
        run = _Run(self, next(self._numbers))
        self._queue(run, freed=0)
        before = _current.set(run)
        try:
            yield
        finally:
            _current.reset(before)
            self._queue(None, freed=1)

    def make_way(self, run: _Run, pid: int) -> None:
        with self._lock:
            if not any(other.rank[0] < run.rank[0] for other in self._waiting):
                return
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGSTOP)
            self._queue(run, freed=1)
            os.kill(pid, signal.SIGCONT)

    def _queue(self, run: _Run | None, freed: int) -> None:
        """Gives out the free turns, and returns when `run` has one."""
        with self._lock:
            self._free += freed
            if run:
                run.may_go.clear()
                self._waiting.append(run)
            self._waiting.sort(key=lambda one: one.rank)
            while self._free and self._waiting:
                self._free -= 1
                self._waiting.pop(0).may_go.set()
        if run:
            run.may_go.wait()


class _PausingMeter(Meter):
    """Outside a turn it is the plain meter."""

    def check(self, deadline: float) -> Excess | None:
        before = self.charged
        excess = super().check(deadline)
        if not excess and self.charged > before and (run := _current.get()):
            run.seconds += self.charged - before
            run.turns.make_way(run, self._child.pid)
        return excess
