"""Runs an instructor's long jobs one after another, and keeps their progress and outcome in the gradebook."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from grader.actions.grading import Finished, Grader
from grader.errors import GraderError, Slip
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import jobs
from grader.service.remedies import FORCE_IN_THE_API, in_the_api, on_a_page
from grader.workers.base import Workers

PROGRESS_SECONDS = 1.0
CANNOT_GRADE = "This machine cannot confine students' code, so this server does not grade."

log = logging.getLogger(__name__)


class Ending(NamedTuple):
    """What a finished job has to say."""

    lines: list[str]
    """The job's `outcome` in the API."""
    detail: dict[str, Any]
    """What its page shows."""


class Background:
    """Call `stop` before the workers close, and `close` after."""

    def __init__(self, book: Gradebook, workers: Workers | None) -> None:
        self._book, self._workers = book, workers
        self._thread = ThreadPoolExecutor(1, "job")
        self._unfinished: set[int] = set()
        self._stopping = threading.Event()
        threading.Thread(target=self._keep_leases, name="job leases", daemon=True).start()

    def stop(self) -> None:
        """A job that is grading fails as interrupted at its next result."""
        self._stopping.set()

    def close(self) -> None:
        """Waits until every job has recorded how it ended."""
        self._thread.shutdown()

    def require_workers(self) -> Workers:
        """Raises where nothing can be graded."""
        if not self._workers:
            raise GraderError(CANNOT_GRADE)
        return self._workers

    def start(self, assignment: str, title: str, who: str, work: Callable[[int], Ending]) -> int:
        """Queues a job and returns its id, which `work` is given too."""
        job = jobs.add(self._book, assignment, title, who)
        self._unfinished.add(job)
        self._thread.submit(self._run, job, work)
        return job

    def grader(self, job: int) -> Grader:
        """It grades only a few at a time, so that a student's own hand-in never has a class ahead of it."""
        workers = self.require_workers()
        return Grader(workers, partial(self._watched, job), ahead=2 * workers.width)

    def _run(self, job: int, work: Callable[[int], Ending]) -> None:
        try:
            state, ending = "done", work(job)
        except Exception as error:
            state, ending = "failed", self._failure(job, error)
        self._unfinished.discard(job)
        jobs.change(self._book, [job], state=state, outcome=ending.lines, detail=ending.detail)

    def _failure(self, job: int, error: Exception) -> Ending:
        if self._stopping.is_set():
            error = GraderError(jobs.INTERRUPTED)
        elif not isinstance(error, GraderError):
            log.error("Job %d failed.", job, exc_info=error)
            error = GraderError(str(error) or repr(error))
        is_slip = isinstance(error, Slip)
        lines = in_the_api(error.text).splitlines() + ([FORCE_IN_THE_API] if is_slip else [])
        return Ending(lines, {"problem": on_a_page(error.text).splitlines(), "is_slip": is_slip})

    def _keep_leases(self) -> None:
        while not self._stopping.wait(jobs.LEASE_SECONDS / 4):
            try:
                jobs.change(self._book, self._unfinished.copy())
            except GraderError as error:
                log.error("%s", error)

    def _watched(self, job: int, finished: Finished, length: int) -> Finished:
        shown = 0.0
        for done, one in enumerate(finished, 1):
            if self._stopping.is_set():
                raise GraderError(jobs.INTERRUPTED)
            if done == length or time.monotonic() > shown + PROGRESS_SECONDS:
                jobs.change(self._book, [job], done=done, total=length)
                shown = time.monotonic()
            yield one
