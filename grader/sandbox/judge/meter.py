"""Charges a child for the time it computes or sleeps, but not for time it waits for a busy machine."""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from grader.sandbox import limits, scratch
from grader.sandbox.judge.launchers import Process
from grader.sandbox.judge.oversight import OnCharge

if TYPE_CHECKING:
    import psutil

Excess = Literal["timeout", "asleep", "memory", "disk", "threads"]
Events = TypeVar("Events")

TICK = 0.05
FIRST_TICK = 0.15
"""Most hand-ins have finished by then, and so cost the judge no look at all."""
TICKS_PER_MAP = 4
"""With scikit-learn loaded, reading a child's memory map takes milliseconds."""
LONGEST_TICK = 0.25
"""A longer gap means that the judge itself was kept waiting or was suspended."""
WAITING_RATE = 1 / 20
"""Even waiting is charged a little, so that everything ends."""


class Meter:
    def __init__(self, child: Process, memory: int, on_charge: OnCharge | None = None) -> None:
        self.charged, self._on_charge = 0.0, on_charge
        self._child, self._pid, self._memory = child, child.pid, memory
        self._last = time.monotonic() + FIRST_TICK - TICK
        self._process: psutil.Process | None = None
        self._cpu = self._listened = 0.0
        self._ticks = self.most_memory = 0
        self._resident: int | None = None
        self._is_asleep = False

    def wait(self, select: Callable[[float], Events]) -> Events:
        """Until the next tick at most. At other times a sleeping child may be waiting for the judge."""
        start = time.monotonic()
        patience = max(self._last + TICK - start, 0)
        events = select(patience)
        self._listened += min(time.monotonic() - start, patience)
        return events

    def check(self, deadline: float) -> Excess | None:
        before = self.charged
        excess = self.tick() if time.monotonic() >= self._last + TICK else None
        if not excess and self.charged > deadline:
            excess = "asleep" if self._is_asleep else "timeout"
        if not excess and self.charged > before and self._on_charge:
            self._on_charge(self._pid, self.charged - before)
        return excess

    def tick(self) -> Excess | None:
        import psutil

        now = time.monotonic()
        elapsed, listened = min(now - self._last, LONGEST_TICK), self._listened
        self._last, self._listened = now, 0.0
        try:
            process = self._process or psutil.Process(self._pid)
            with process.oneshot():
                cpu, resident = sum(process.cpu_times()[:2]), process.memory_info().rss
                if process.num_threads() > limits.THREADS:
                    return "threads"
        except psutil.Error:
            self.charged += listened
            return None
        computed = min(cpu - self._cpu, elapsed * (os.cpu_count() or 1)) if self._process else 0
        slept = 0 if self._wants_to_run() else listened
        self._is_asleep = slept > 10 * computed
        self.charged += max(computed, elapsed * WAITING_RATE, slept)
        self._process, self._cpu = process, cpu
        # A confined child meets its address-space limit first. A spawned one has only this.
        self._resident = self._resident or resident
        self.most_memory = max(self.most_memory, resident - self._resident)
        if resident > self._resident + self._memory:
            return "memory"
        self._ticks += 1
        memory_map = None if self._ticks % TICKS_PER_MAP else self._child.memory_map
        unlisted = scratch.held_by_mappings(memory_map, self._child.folder)
        return "disk" if scratch.is_overfull(self._child.folder, self._child.given, unlisted) else None

    def _wants_to_run(self) -> bool:
        """Only Linux tells a sleeping process from a waiting one. Elsewhere the wall clock counts."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError):  # A thread has just ended.
                for thread in Path(f"/proc/{self._pid}/task").iterdir():
                    if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                        return True
        return False
