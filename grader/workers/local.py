"""Workers on this machine: a thread of the judge for each confined child."""

import threading
from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from grader.intake.handin import HandIn
from grader.marking.judge import Judge
from grader.marking.result import Result
from grader.sandbox.judge.oversight import Oversight
from grader.sandbox.judge.pool import Sandbox
from grader.suite import Suite
from grader.workers.base import QUEUED_FOR_EACH, SUITES_KEPT, cores
from grader.workers.turns import Turns

MEMORY_FOR_EACH = 320 << 20
MOST_ROOM = 128


class LocalWorkers:
    def __init__(
        self,
        sandbox: Sandbox,
        width: int | None = None,
        time_limit: float | None = None,
        *,
        take_turns: bool = False,
        room: int | None = None,
    ) -> None:
        """With `take_turns`, a hand-in that has run long is paused while a younger one waits."""
        self._sandbox, self.width, self.time_limit = sandbox, width or cores(), time_limit
        if take_turns:
            self.room = room or max(2 * self.width, _children_that_fit())
        else:
            self.room = room or QUEUED_FOR_EACH * self.width
        self._turns = Turns(self.width) if take_turns else None
        self._threads = ThreadPoolExecutor(self.room if take_turns else self.width, "judge")
        self._judges: list[Judge] = []
        self._lock = threading.Lock()

    def expect(self, hand_ins: Sequence[HandIn], libraries: Collection[str]) -> None:
        self._sandbox.expect([one.source for one in hand_ins if one.source][: self.width], libraries)

    def submit(self, suite: Suite, hand_in: HandIn) -> Future[Result]:
        return self._threads.submit(self._grade, self._judge(suite), hand_in)

    def close(self) -> None:
        self._sandbox.abort()
        self._threads.shutdown(cancel_futures=True)

    def _judge(self, suite: Suite) -> Judge:
        """A judge encodes its suite's inputs once for a whole class, so it is kept."""
        with self._lock:
            if not (judge := next((judge for judge in self._judges if judge.suite is suite), None)):
                judge = Judge(suite, self._sandbox, self.time_limit)
                self._judges = [judge, *self._judges][:SUITES_KEPT]
        return judge

    def _grade(self, judge: Judge, hand_in: HandIn) -> Result:
        if self._turns is None:
            return judge.grade(hand_in)
        with self._turns.taken() as make_way:
            return judge.grade(hand_in, Oversight(on_charge=make_way))


def _children_that_fit() -> int:
    import psutil

    return min(psutil.virtual_memory().total // MEMORY_FOR_EACH, MOST_ROOM)
