"""Grades many hand-ins at once."""

import itertools
import os
import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from grader.intake.handin import HandIn
from grader.marking.judge import Judge
from grader.marking.result import Result


class Place(NamedTuple):
    """A hand-in and its position in the batch."""

    position: int
    hand_in: HandIn


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def as_finished(
    submit: Callable[[HandIn], "Future[Result]"], work: Iterable[Place], ahead: int
) -> Iterator[tuple[Place, Result]]:
    """Keeps `ahead` hand-ins under way, so that memory does not grow with the class."""
    finished: queue.SimpleQueue[tuple[Place, Future[Result]]] = queue.SimpleQueue()
    remaining, under_way = iter(work), 0
    while True:
        for place in itertools.islice(remaining, ahead - under_way):
            submit(place.hand_in).add_done_callback(lambda future, at=place: finished.put((at, future)))  # type: ignore[misc]
            under_way += 1
        if not under_way:
            return
        place, future = finished.get()
        under_way -= 1
        yield place, future.result()


def grade_all(judge: Judge, work: Iterable[Place], jobs: int | None = None) -> Iterator[tuple[Place, Result]]:
    """Results in the order in which they finish, each with its place in the batch."""
    jobs = jobs or cores()
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield from as_finished(lambda hand_in: threads.submit(judge.grade, hand_in), work, 4 * jobs)
        except BaseException:
            judge.sandbox.abort()
            threads.shutdown(cancel_futures=True)
            raise
