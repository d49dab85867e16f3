"""Spreads hand-ins over a Dask cluster. Its workers grade as this machine does, and only send results back."""

import os
import threading
import uuid
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from grader import __version__
from grader.course.handle import CourseHandle
from grader.course.loader import all_closed_paths, find_course
from grader.errors import GraderError
from grader.intake.handin import HandIn
from grader.marking.addresses import is_loopback
from grader.marking.judge import Judge, not_graded
from grader.marking.result import Result
from grader.sandbox.judge.faults import SandboxFault
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite
from grader.workers.base import QUEUED_FOR_EACH, SUITES_KEPT

CONNECT_SECONDS = 15


class ClusterWorkers:
    def __init__(
        self, address: str, course_version: str, time_limit: float | None = None, room: int | None = None
    ) -> None:
        """Raises unless every worker can confine hand-ins and has this version of the engine and the course."""
        try:
            from distributed import Client, Security
        except ImportError as error:
            raise GraderError(
                "A cluster needs Dask: install lesson-grader with its `cluster` extra."
            ) from error
        _require_tls(address)
        self._version = _with_engine(course_version)
        self._suites: dict[int, tuple[Suite, str, Any]] = {}
        self._lock = threading.Lock()
        self._awaited: dict[Future[Result], Suite] = {}
        self.time_limit = time_limit
        try:
            security = Security(require_encryption=True) if address.startswith("tls://") else None  # type: ignore[no-untyped-call]
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                address,
                timeout=CONNECT_SECONDS,
                security=security,
                set_as_default=False,
                direct_to_workers=False,
            )
        except (OSError, TypeError, ValueError) as error:
            raise GraderError(
                f"The scheduler at {address} cannot be reached: {error.__cause__ or error}"
            ) from error
        try:
            self.width, self.levels = self._enlist(address)
        except BaseException:
            self.close()
            raise
        self.room = room or QUEUED_FOR_EACH * self.width

    def _enlist(self, address: str) -> tuple[int, set[str]]:
        threads = self._client.nthreads()
        if not threads:
            raise GraderError(f"The scheduler at {address} has no workers.")
        for worker in threads:
            _require_tls(worker)
        levels = self._client.run(_confinement, self._version, on_error="return")
        if refusals := [f"\n{worker}: {why}" for worker, why in levels.items() if isinstance(why, Exception)]:
            raise GraderError(f"Nothing was graded, because these workers refuse:{''.join(refusals)}")
        return sum(threads.values()), set(levels.values())

    def close(self) -> None:
        self._client.close()
        for outcome in list(self._awaited):
            self._settle(outcome, SandboxFault("grading was stopped"))

    def _settle(self, outcome: "Future[Result]", result: Result | SandboxFault) -> None:
        if suite := self._awaited.pop(outcome, None):
            outcome.set_result(result if isinstance(result, Result) else not_graded(suite, result))

    def expect(self, hand_ins: Sequence[HandIn], libraries: Collection[str]) -> None:
        """A cluster's workers have started already."""

    def submit(self, suite: Suite, hand_in: HandIn) -> "Future[Result]":
        """Dask runs a lost worker's hand-ins elsewhere. What it gives up on is a `grader_error`."""
        outcome: Future[Result] = Future()

        def finish(remote: Any) -> None:
            try:
                self._settle(outcome, Result.model_validate_json(remote.result()))
            except BaseException as error:
                fault = SandboxFault(f"the cluster did not grade it: {type(error).__name__}: {error}")
                self._settle(outcome, fault)

        try:
            key, stored = self._share(suite)
            remote = self._client.submit(
                _grade, self._version, key, stored, self.time_limit, hand_in, pure=False
            )
        except Exception as error:
            raise GraderError(f"The scheduler was lost: {error}") from error
        self._awaited[outcome] = suite
        remote.add_done_callback(finish)
        return outcome

    def _share(self, suite: Suite) -> tuple[str, Any]:
        with self._lock:
            if id(suite) not in self._suites:
                # A task, not scattered data, so that it outlives the worker that holds it.
                stored = self._client.submit(bytes, suite.to_bytes(), pure=False)
                _remember(self._suites, id(suite), (suite, uuid.uuid4().hex, stored))
            return self._suites[id(suite)][1:]


def _with_engine(course_version: str) -> str:
    return f"{course_version} (lesson-grader {__version__})"


def _require_tls(address: str) -> None:
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        safe = parts.scheme == "tls" or is_loopback(parts.hostname or "")
    except ValueError:
        safe = False
    if not safe:
        raise GraderError(
            f"{address} is not on loopback, so it must be a tls:// address: the answers travel over it."
        )


def _remember(kept: dict[Any, Any], key: object, value: object) -> None:
    kept[key] = value
    if len(kept) > SUITES_KEPT:
        del kept[next(iter(kept))]


# The rest runs on the workers.

_worker_lock = threading.RLock()
_judges: dict[tuple[str, float | None], Judge] = {}


def _course() -> CourseHandle:
    return find_course(os.environ.get("GRADER_COURSE"))


@cache
def _sandbox() -> Sandbox:
    """Lives as long as the worker: its warm parents end when their sockets close."""
    return Sandbox(all_closed_paths(_course()), _course().open_data)


def _confinement(version: str) -> str:
    with _worker_lock:
        own = _with_engine(_course().outline.version)
        if own != version:
            raise GraderError(f"its course version is {own}, not {version}.")
        return _sandbox().level


def _grade(version: str, key: str, stored: bytes, time_limit: float | None, hand_in: HandIn) -> str:
    with _worker_lock:
        # A worker may have joined since the start.
        _confinement(version)
        if (judge := _judges.get((key, time_limit))) is None:
            judge = Judge(Suite.from_bytes(stored), _sandbox(), time_limit)
            _remember(_judges, (key, time_limit), judge)
    return judge.grade(hand_in).model_dump_json()
