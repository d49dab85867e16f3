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
from dataclasses import dataclass, field
from functools import partial

from grader.sandbox.judge.oversight import OnCharge

FIRST_SECONDS = 0.25
GROWTH = 4
"""A hand-in falls behind younger ones after 0.25 s, and again after 1 s, 4 s, 16 s and so on."""


@dataclass
class _Run:
    number: int
    seconds: float = 0
    may_go: threading.Event = field(default_factory=threading.Event)

    @property
    def rank(self) -> tuple[int, int]:
        level = math.log(max(self.seconds / FIRST_SECONDS * GROWTH, 1), GROWTH)
        return int(level), self.number


class Turns:
    def __init__(self, width: int) -> None:
        self._free = width
        self._waiting: list[_Run] = []
        self._numbers = itertools.count()
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def taken(self) -> Iterator[OnCharge]:
        """Waits for a turn. Grade one hand-in inside, and tell what this gives of each charge."""
        run = _Run(next(self._numbers))
        self._queue(run, freed=0)
        try:
            yield partial(self._make_way, run)
        finally:
            self._queue(None, freed=1)

    def _make_way(self, run: _Run, pid: int, charged: float) -> None:
        run.seconds += charged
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
