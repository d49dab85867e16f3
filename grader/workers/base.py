"""What `grade`, `regrade` and the service ask of whatever does the grading."""

import itertools
import os
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Protocol, TypeVar

from grader.intake.handin import HandIn
from grader.marking.result import Result
from grader.suite import Suite

Label = TypeVar("Label")

QUEUED_FOR_EACH = 4
"""With this many hand-ins under way for each worker, none waits for its next."""
SUITES_KEPT = 16


class Workers(Protocol):
    width: int
    """How many hand-ins compute at once."""
    room: int
    """How many may be under way, counting those that wait or are paused."""
    time_limit: float | None
    """Replaces every exercise's own."""

    def submit(self, suite: Suite, hand_in: HandIn) -> Future[Result]:
        """Starts grading one hand-in. Safe from any thread."""

    def close(self) -> None:
        """Ends what is under way, none of which gets a score. It may be called again."""


def as_finished(
    workers: Workers, suite: Suite, work: Iterable[tuple[Label, HandIn]], ahead: int | None = None
) -> Iterator[tuple[Label, Result]]:
    """Each hand-in's label with its result, in the order in which they finish.

    At most `ahead` are under way, by default `workers.room`, so memory does not grow with the class.
    """
    finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    under_way: dict[Future[Result], Label] = {}
    remaining = iter(work)
    while True:
        for label, hand_in in itertools.islice(remaining, (ahead or workers.room) - len(under_way)):
            future = workers.submit(suite, hand_in)
            under_way[future] = label
            future.add_done_callback(finished.put)
        if not under_way:
            return
        future = finished.get()
        yield under_way.pop(future), future.result()


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
