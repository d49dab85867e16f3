"""What `grade`, `regrade` and the service ask of whatever does the grading."""

import itertools
import os
import queue
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Protocol, TypeVar

from grader.intake.handin import HandIn
from grader.marking.result import Result
from grader.suite import Suite

Label = TypeVar("Label")

QUEUED_FOR_EACH = 4
"""With this many hand-ins under way for each worker, none waits for its next."""
SUITES_KEPT = 16
RESULTS_KEPT = 500


class Workers(Protocol):
    width: int
    """How many hand-ins compute at once."""
    room: int
    """How many may be under way, counting those that wait or are paused."""
    time_limit: float | None
    """Replaces every exercise's own."""

    def expect(self, hand_ins: Sequence[HandIn], libraries: Collection[str]) -> None:
        """Returns at once, and gets ready for these first hand-ins. `libraries` are the course's."""

    def submit(self, suite: Suite, hand_in: HandIn) -> Future[Result]:
        """Starts grading one hand-in. Safe from any thread."""

    def close(self) -> None:
        """Ends what is under way, none of which gets a score. It may be called again."""


def as_finished(
    workers: Workers, suite: Suite, work: Iterable[tuple[Label, HandIn]], ahead: int | None = None
) -> Iterator[tuple[Label, Result]]:
    """Each hand-in's label with its result, in the order in which they finish.

    At most `ahead` are under way, by default `workers.room`, so memory does not grow with the class.
    Work that is the same byte for byte, such as an untouched starter, runs once.
    """
    finished: queue.SimpleQueue[tuple[Label, Future[Result]]] = queue.SimpleQueue()
    recent: OrderedDict[object, Future[Result]] = OrderedDict()
    remaining, under_way = iter(work), 0

    def start(label: Label, hand_in: HandIn) -> None:
        key = hand_in.source and hand_in.source.digest, repr(hand_in.problem), repr(hand_in.notes)
        recent[key] = future = recent.pop(key, None) or workers.submit(suite, hand_in)
        if len(recent) > RESULTS_KEPT:
            recent.popitem(last=False)
        future.add_done_callback(lambda _: finished.put((label, future)))

    while True:
        for label, hand_in in itertools.islice(remaining, (ahead or workers.room) - under_way):
            start(label, hand_in)
            under_way += 1
        if not under_way:
            return
        label, future = finished.get()
        under_way -= 1
        yield label, future.result()


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
