"""Waits for the results of one batch, and hears what the child says meanwhile."""

from collections.abc import Callable, Iterable, Sequence

from grader.sandbox import limits
from grader.sandbox.judge.channel import Channel
from grader.sandbox.judge.replies import CRASH, Answered, Called, Flooded, Lap, Looping, Stopped
from grader.sandbox.judge.requests import StandIns

NO_STAND_INS = StandIns()


class HungLoops:
    """The loops of one hand-in that had to be stopped on a tiny example. Their callers need not wait too."""

    def __init__(self) -> None:
        self._hung: set[tuple[str, int]] = set()
        self._going: dict[tuple[str, int], float] = {}
        """In the present batch, with their seconds."""

    def hangs_again(self, loop: Looping) -> bool:
        """Call it for each report from a tiny example."""
        self._going[loop.file, loop.line] = loop.seconds
        return (loop.file, loop.line) in self._hung and loop.seconds >= limits.HUNG_AGAIN_SECONDS

    def end_batch(self, reply: Answered | Stopped, time_limit: float) -> None:
        # Reports come ever more seldom, so the last may be from well before the end.
        if reply in (Stopped("timeout"), Stopped("no end")):
            allowed = time_limit if reply == Stopped("timeout") else limits.NO_END_SECONDS
            self._hung |= {place for place, seconds in self._going.items() if seconds > allowed / 2}
        self._going.clear()


def await_answers(
    channel: Channel,
    seconds: float,
    rooms: Sequence[int],
    laps: Iterable[float] = (),
    stand_ins: StandIns = NO_STAND_INS,
    hangs_again: Callable[[Looping], bool] = lambda _: False,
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
                outcome = Stopped("hung again") if hangs_again(reply) else None
            case Called(name) if name in stand_ins.parameters and (effect := stand_ins.answer(reply)):
                channel.send(effect)
            case _:
                outcome = CRASH
    return outcome, deadline - meter.charged
