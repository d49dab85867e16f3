"""Charges a child for the time it computes or sleeps, but not for time it waits for a busy machine."""

import os
import sys
import time
from typing import TYPE_CHECKING, Literal

from grader.sandbox import limits, scratch

if TYPE_CHECKING:
    import psutil

Excess = Literal["memory", "disk", "threads"]

TICK = 0.05
LONGEST_TICK = 0.25
"""A longer gap means that the judge itself was kept waiting or was suspended."""
WAITING_RATE = 1 / 20
"""Even waiting is charged a little, so that everything ends."""


class Meter:
    def __init__(self, pid: int, folder: str, memory: int) -> None:
        self.charged = 0.0
        self._pid, self._folder, self._memory = pid, folder, memory
        self._last = time.monotonic()
        self._process: psutil.Process | None = None
        self._cpu = 0.0
        self._resident: int | None = None

    @property
    def until_tick(self) -> float:
        return self._last + TICK - time.monotonic()

    def tick(self) -> Excess | None:
        import psutil

        now = time.monotonic()
        elapsed, self._last = min(now - self._last, LONGEST_TICK), now
        try:
            process = self._process or psutil.Process(self._pid)
            with process.oneshot():
                cpu, resident, threads = (
                    sum(process.cpu_times()[:2]),
                    process.memory_info().rss,
                    process.num_threads(),
                )
            if threads > limits.THREADS:
                return "threads"
            # Elsewhere a sleeping process cannot be told from a waiting one, so the wall clock counts.
            waiting = sys.platform == "linux" and any(
                psutil.Process(thread.id).status() != psutil.STATUS_SLEEPING for thread in process.threads()
            )
        except psutil.Error:
            self.charged += elapsed * WAITING_RATE
            return None
        computed = min(cpu - self._cpu, elapsed * (os.cpu_count() or 1)) if self._process else 0
        self.charged += max(computed, elapsed * WAITING_RATE if waiting else elapsed)
        self._process, self._cpu = process, cpu
        # A confined child meets its address-space limit first. A spawned one has only this.
        self._resident = self._resident or resident
        if resident > self._resident + self._memory:
            return "memory"
        return "disk" if scratch.is_overfull(self._folder) else None
