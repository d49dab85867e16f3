"""What the caller of one hand-in's grading may add to its limits: pauses, and an end to the whole run."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

OnCharge: TypeAlias = Callable[[int, float], None]
"""Hears a child's process id and the seconds that it was just charged. It may pause the child."""

LEAST_SECONDS = 1.0
SHARE_OF_SPARE_TIME = 1 / 6
"""A third of it by the clock, on half a CPU."""


class Budget:
    """Time by the clock for a whole run. Limits shrink as it is used, so that every function gets a turn."""

    def __init__(self, seconds: float, overtime: float) -> None:
        """After `seconds` each function gets only the least time, and after `overtime` more, none."""
        self._end, self._overtime = time.monotonic() + seconds, overtime
        self.shortened: set[str] = set()
        """The functions that got less than their own limit."""

    def seconds_left(self) -> float:
        """Until nothing more may run."""
        return self._end + self._overtime - time.monotonic()

    def grant(self, name: str, limit: float, waiting: int) -> float:
        """The seconds that a function may have now, with `waiting` others still to run."""
        spare = self._end - time.monotonic() - waiting * LEAST_SECONDS
        seconds = min(limit, max(spare * SHARE_OF_SPARE_TIME, LEAST_SECONDS), self.seconds_left())
        if seconds < limit:
            self.shortened.add(name)
        return seconds


class Oversight(NamedTuple):
    on_charge: OnCharge | None = None
    budget: Budget | None = None


UNWATCHED = Oversight()
