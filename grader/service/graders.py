"""Where a hand-in meets the judge: the service's one interface to whatever does the grading."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

import psutil

from grader.intake.handin import HandIn
from grader.marking.judge import Judge
from grader.marking.result import Result
from grader.sandbox.judge.pool import Sandbox
from grader.service.turns import Turns
from grader.suite import Suite

MEMORY_FOR_EACH = 320 << 20
MOST_ROOM = 128
KEPT_JUDGES = 16


class Graders(Protocol):
    width: int
    """How many hand-ins compute at once."""
    room: int
    """How many may be under way, counting slow ones that have made way for quick ones."""
    time_limit: float | None
    """Replaces every exercise's own."""

    def submit(self, suite: Suite, hand_in: HandIn) -> Future[Result]:
        """A future that fails is taken as a fault of the grader, and the hand-in is tried again."""

    def close(self) -> None:
        """Ends what is under way."""


class LocalGraders:
    def __init__(
        self, sandbox: Sandbox, width: int, room: int | None = None, time_limit: float | None = None
    ) -> None:
        self.width = width
        self.room = room or max(2 * width, min(psutil.virtual_memory().total // MEMORY_FOR_EACH, MOST_ROOM))
        self._sandbox, self.time_limit = sandbox, time_limit
        self._turns = Turns(width)
        self._threads = ThreadPoolExecutor(self.room, "judge")
        self._judges: list[Judge] = []
        self._lock = threading.Lock()

    def submit(self, suite: Suite, hand_in: HandIn) -> Future[Result]:
        return self._threads.submit(self._grade, self._judge(suite), hand_in)

    def close(self) -> None:
        self._sandbox.abort()
        self._threads.shutdown(cancel_futures=True)

    def _judge(self, suite: Suite) -> Judge:
        with self._lock:
            if not (judge := next((judge for judge in self._judges if judge.suite is suite), None)):
                judge = Judge(suite, self._sandbox, self.time_limit)
                self._judges = [judge, *self._judges][:KEPT_JUDGES]
        return judge

    def _grade(self, judge: Judge, hand_in: HandIn) -> Result:
        with self._turns.taken():
            return judge.grade(hand_in)
