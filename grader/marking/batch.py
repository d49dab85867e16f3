"""Grades many hand-ins at once."""

import itertools
import os
import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from grader.intake.handin import HandIn
from grader.marking.judge import Judge
from grader.marking.result import Result

Item = TypeVar("Item")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def as_finished(
    submit: Callable[[HandIn], "Future[Result]"], work: Iterable[tuple[Item, HandIn]], ahead: int
) -> Iterator[tuple[Item, Result]]:
    """Keeps `ahead` hand-ins under way, so that memory does not grow with the class."""
    finished: queue.SimpleQueue[tuple[Item, Future[Result]]] = queue.SimpleQueue()
    remaining, under_way = iter(work), 0
    while True:
        for item, hand_in in itertools.islice(remaining, ahead - under_way):
            submit(hand_in).add_done_callback(lambda future, item=item: finished.put((item, future)))  # type: ignore[misc]
            under_way += 1
        if not under_way:
            return
        item, future = finished.get()
        under_way -= 1
        yield item, future.result()


def grade_all(
    judge: Judge, work: Iterable[tuple[Item, HandIn]], jobs: int | None = None
) -> Iterator[tuple[Item, Result]]:
    """Results in the order in which they finish, each with the item that came with its hand-in."""
    jobs = jobs or cores()
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield from as_finished(lambda hand_in: threads.submit(judge.grade, hand_in), work, 4 * jobs)
        except BaseException:
            judge.sandbox.abort()
            threads.shutdown(cancel_futures=True)
            raise
