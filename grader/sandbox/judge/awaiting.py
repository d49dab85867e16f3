"""Waits for the results of one batch, and hears what the child says meanwhile."""

from collections.abc import Callable, Iterable, Sequence

from grader.sandbox import limits
from grader.sandbox.judge.channel import Channel
from grader.sandbox.judge.replies import CRASH, Answered, Called, Flooded, Lap, Looping, Stopped
from grader.sandbox.judge.requests import StandIns

NO_STAND_INS = StandIns()


class Patience:
    """How long one hand-in's loops may go round on a tiny example."""

    def __init__(self) -> None:
        self._overdue: set[tuple[str, int]] = set()

    def has_run_out(self, time_limit: float, loop: Looping) -> bool:
        """A loop that was stopped once is not waited for as long again, in the functions that call it."""
        if (loop.file, loop.line) in self._overdue:
            return loop.seconds >= limits.LOOP_AGAIN_SECONDS
        if loop.seconds < max(time_limit * limits.LOOP_SHARE, limits.LEAST_LOOP_SECONDS):
            return False
        self._overdue.add((loop.file, loop.line))
        return True


def await_answers(
    channel: Channel,
    seconds: float,
    rooms: Sequence[int],
    laps: Iterable[float] = (),
    stand_ins: StandIns = NO_STAND_INS,
    is_overdue: Callable[[Looping], bool] = lambda _: False,
) -> tuple[Answered | Stopped, float]:
    """The results, or why there are none, and the seconds that are left. `laps` has the seconds of each later lap."""
    meter, laps = channel.meter, iter(laps)
    deadline, refunds = meter.charged + seconds, len(rooms)
    outcome: Answered | Stopped | None = None
    while outcome is None:
        match reply := channel.receive(deadline - meter.charged, rooms):
            case Answered() | Stopped():
                outcome = reply
            case Flooded(lines) if refunds:  # A forgotten `print` is repeated in every call.
                refunds -= 1
                deadline += limits.REFUND_SECONDS * min(lines / limits.REFUNDED_LINES, 1)
            case Lap() if (renewed := next(laps, None)) is not None:
                deadline = meter.charged + renewed
            case Looping() | Called() if meter.charged > deadline:  # Talking buys no time.
                outcome = Stopped("timeout")
            case Looping():
                outcome = Stopped("overdue") if is_overdue(reply) else None
            case Called(name) if name in stand_ins.parameters and (effect := stand_ins.answer(reply)):
                channel.send(effect)
            case _:
                outcome = CRASH
    return outcome, deadline - meter.charged
