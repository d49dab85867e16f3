"""Runs one hand-in's functions, going on in a new child whenever one dies."""

import contextlib
import math
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping

from grader.intake.handin import Source
from grader.sandbox import limits
from grader.sandbox.judge.awaiting import NO_STAND_INS, HungLoops, await_answers
from grader.sandbox.judge.channel import Channel
from grader.sandbox.judge.faults import SandboxFault
from grader.sandbox.judge.launchers import START_SECONDS, Launcher, Needs
from grader.sandbox.judge.oversight import Oversight
from grader.sandbox.judge.replies import (
    CRASH,
    Answered,
    Asked,
    At,
    Findings,
    Loaded,
    Raised,
    Ready,
    Stopped,
    Testing,
)
from grader.sandbox.judge.requests import Batch, Inquiry, Round, Setup, StandIns
from grader.sandbox.orders import Load
from grader.values import Plain

SEARCH_SECONDS = 2.0
"""What a search may take between two questions, beyond the function's own limit."""
SPARED_SECONDS = 60.0
"""Where a whole run has a deadline, hints are not sought this close to it."""


class Session(contextlib.ExitStack):
    """What a hand-in says of itself (`loaded`, `skipped`, `printed`) stops changing at `seal`."""

    def __init__(
        self, launcher: Launcher, needs: Needs, source: Source, setup: Setup, oversight: Oversight
    ) -> None:
        super().__init__()
        self._setup, self._placed, self._stopped_tests = setup, setup.placed, set[str]()
        self.tested: dict[str, list[Plain] | Stopped] = {}
        """By exercise, the results of the placed tests that the notebooks have reached."""
        self.seconds, self.memory_used = 0.0, 0
        """What the last import took, with its tests."""
        self._launcher, self._needs = launcher, needs
        self.memory = needs.memory
        self.top_level = limits.TopLevel().allowing(setup.workspace.top_level_seconds)
        self._on_charge, self._budget = oversight
        # The right results were worked out from the course's data, so a student's copy gives way to it.
        files = {
            p: content for p, content in source.files.items() if p == source.entry or not needs.data.covers(p)
        }
        self.source, self._files = source, files
        self._mended: Mapping[str, bytes] = {}
        self._stand_ins, self._hung_loops = NO_STAND_INS, HungLoops()
        self._channel: Channel | None = None
        self._called: set[str] = set()
        """The functions that have run in the present child."""
        self._is_unused = False
        """Whether the present child has only had its code read, and so is as good as a new one."""
        self._skipped: dict[At, Stopped] = {}
        self._skipped_at_first: dict[At, Stopped] = {}
        self._afterwork = math.inf
        """The seconds on the meter that are left of it, but for the present child's."""
        self._lean = self._hopeless = self._sealed = False
        self.loaded: Loaded | None = None
        self.skipped: dict[At, Stopped] = {}
        """Top-level statements that had to be stopped."""
        self.printed = b""

    def seal(self) -> None:
        """Call before the first hidden input is sent."""
        self._sealed = True

    def load(self) -> None:
        """Imports the hand-in, again and again if need be, each time without the statement that hung."""
        spent, stops, quick_stops = 0.0, 0, 0
        while self._channel is None and not self._hopeless and self._seconds_left() > 0:
            process = self.enter_context(self._launcher.child(self._needs))
            channel = Channel(process, self.memory, self._on_charge)
            self._called.clear()
            at, outcome = self._import(
                channel, self.top_level.script if not self._lean else self.top_level.load - spent
            )
            self.seconds, self.memory_used = channel.meter.charged, channel.meter.most_memory
            if isinstance(at, Testing):
                # That costs the exercise, which is left out of the next try, and nothing else.
                self.close()
            elif isinstance(outcome, Loaded):
                self._channel = channel
                self._place_stand_ins()
                self._keep(outcome.printed if self.loaded is None else b"")
                self.loaded = self.loaded or outcome
            else:
                self.close()
                self._afterwork -= channel.meter.charged
                spent, stops = spent + channel.meter.charged, stops + 1
                quick_stops += outcome == Stopped("repeats")
                self._hopeless = at is None or stops >= limits.LOAD_STOPS or spent >= self.top_level.load
                self._lean |= stops - quick_stops >= limits.SCRIPT_STOPS or spent >= self.top_level.script
                if at is not None:
                    self._skipped[at] = outcome
            if not self._sealed:
                self.skipped = dict(self._skipped)

    def _load_order(self) -> Load:
        return Load(
            module=self._setup.module,
            exercises=list(self._setup.exercises),
            variables=list(self._setup.workspace.variables),
            entry=self.source.entry,
            files={**self._files, **self._mended},
            skipped=[(at.file, at.line, at.column) for at in self._skipped],
            is_lean=self._lean,
            placed_tests=self._placed.payload(without=self._stopped_tests) if self._placed else b"",
        )

    def _import(self, channel: Channel, seconds: float) -> tuple[At | Testing | None, Loaded | Stopped]:
        """Where the child was last, and what came of the import."""
        untested = self._placed.rooms.keys() - self._stopped_tests if self._placed else set()
        channel.send(self._load_order())
        if (greeting := channel.receive(START_SECONDS)) == Stopped("disk"):
            return None, CRASH  # Its own files are too many.
        if not isinstance(greeting, Ready):
            raise SandboxFault(
                "a child process could not be confined or set up. Is the temporary folder's disk full?"
            )
        at = None
        for _ in range(limits.STATEMENTS):
            patience = self.top_level.statement if at and not at.is_import else self.top_level.one_import
            reply = channel.receive(min(patience, seconds - channel.meter.charged, self._seconds_left()))
            if isinstance(reply, (Loaded, Stopped)):
                return at, reply
            if isinstance(reply, Testing) and reply.exercise in untested:
                untested.remove(reply.exercise)
                before = channel.meter.charged
                if stop := self._await_test(channel, reply.exercise):
                    return reply, stop
                seconds += channel.meter.charged - before
            elif isinstance(reply, At):
                at = reply
            else:
                break
        return None, CRASH

    def _await_test(self, channel: Channel, exercise: str) -> Stopped | None:
        """Keeps the results of an exercise's placed tests. Returns why they were stopped, if they were."""
        assert self._placed
        seconds = min(self._placed.seconds[exercise], self._seconds_left())
        reply, _ = await_answers(channel, seconds, self._placed.rooms[exercise])
        if not self._sealed:
            self.tested[exercise] = reply.outcomes if isinstance(reply, Answered) else reply
        if isinstance(reply, Answered):
            return None
        self._stopped_tests.add(exercise)
        return reply

    def learn_from(self, earlier: "Session") -> None:
        """Before `load`: leaves out at once what an earlier run of the same hand-in had to stop."""
        self._skipped, self._lean = dict(earlier.skipped), earlier._lean
        self.tested = {name: got for name, got in earlier.tested.items() if isinstance(got, Stopped)}
        self._stopped_tests = set(self.tested)

    def run(
        self, calls: Round, wanted: Iterable[int], seconds: Mapping[str, float]
    ) -> dict[int, list[Plain] | Stopped]:
        """Each wanted batch's results or `Raised`s. Once a function is stopped, its later batches are left out."""
        outcomes: dict[int, list[Plain] | Stopped] = {}
        self._is_unused = False
        left = dict(seconds)
        pending = list(wanted)
        while pending:
            self.load()
            if self._budget and self._budget.seconds_left() <= 0:
                self._budget.shortened.update(calls.batches[index].function for index in pending)
                return outcomes | dict.fromkeys(pending, Stopped("timeout"))
            if self._channel is None:
                return outcomes | dict.fromkeys(pending, CRASH)
            self._channel.send(["answer", calls.payload(*pending)])
            while pending and self._channel:
                index, *later = pending
                batch = calls.batches[index]
                function = batch.function
                waiting = len({calls.batches[other].function for other in later})
                reply, spent = self._await_batch(batch, left[function], seconds[function], waiting)
                if isinstance(reply, Stopped) and reply.status != "timeout" and self._called - {function}:
                    # The cause may be what another function left behind. A new child will tell.
                    self.end_child()
                    break
                left[function] -= spent
                self._called.add(function)
                if isinstance(reply, Stopped):
                    outcomes[index] = reply
                    pending = [other for other in later if calls.batches[other].function != function]
                    self.end_child()
                else:
                    outcomes[index], pending = reply.outcomes, later
                    self._after_answers(reply)
        return outcomes

    def _await_batch(
        self, batch: Batch, left: float, limit: float, waiting: int
    ) -> tuple[Answered | Stopped, float]:
        """Also the seconds that it spent. `left` is what its function has of `limit`, and `waiting` others follow."""
        assert self._channel
        granted = self._grant(batch.function, left, waiting)
        reply, rest = await_answers(
            self._channel,
            granted,
            [call.room for call in batch.calls],
            (self._grant(batch.function, limit, waiting) for _ in range(batch.laps)),
            self._stand_ins,
            lambda loop: batch.starts_tiny and self._hung_loops.hangs_again(loop),
        )
        self._hung_loops.end_batch(reply, limit)
        return reply, granted - rest

    def _after_answers(self, reply: Answered) -> None:
        self._keep(reply.printed)
        if any(type(got) is Raised and got.kind == "OSError" for got in reply.outcomes):
            self._recover_from_os_error()
        elif reply.is_spent:
            self.end_child()

    def read_code(self, calls: Round, seconds: Mapping[str, float]) -> dict[int, list[Plain] | Stopped]:
        """Like `run`, in a new child, for probes that call none of the work. What comes next can keep that child."""
        self._renew_child()
        outcomes = self.run(calls, range(len(calls.batches)), seconds)
        self._called.clear()
        self._is_unused = self._channel is not None
        return outcomes

    @contextlib.contextmanager
    def apart(self, stand_ins: StandIns) -> Iterator[None]:
        """Inside, there is a new child. It has seen no hidden case, and remembers no wrong result."""
        self._renew_child()
        self._stand_ins = stand_ins
        self._place_stand_ins()
        try:
            yield
        finally:
            self._stand_ins = NO_STAND_INS
            self.end_child()

    def _place_stand_ins(self) -> None:
        if self._channel and self._stand_ins.parameters:
            self._channel.send(["stand in", dict(self._stand_ins.parameters)])

    def _renew_child(self) -> None:
        if not self._is_unused:
            self.end_child()
        self._is_unused = False

    def begin_afterwork(self) -> bool:
        """Once the scores are settled: goes on with a time of its own. False if none is left."""
        if self._sealed:  # It may have seen a hidden case.
            self._renew_child()
        self.seal()
        self._afterwork = min(limits.AFTERWORK_SECONDS, (self._seconds_left() - SPARED_SECONDS) / 2)
        self._budget, self._skipped_at_first = None, dict(self._skipped)
        return self._afterwork > 0

    def restart(self, mended: Mapping[str, bytes], moved: Callable[[str, int], int]) -> None:
        """Goes on in a new child, with these in place of the files handed in. `moved` gives a line's new number."""
        self.end_child()
        self._mended, self._hung_loops = mended, HungLoops()
        self._skipped = {
            at._replace(line=moved(at.file, at.line)): why for at, why in self._skipped_at_first.items()
        }

    def inquire(self, inquiry: Inquiry, seconds: float) -> Findings | None:
        """None if the child dies, breaks a limit, or is silent for `seconds`."""
        self.load()
        if (channel := self._channel) is None:
            return None
        channel.send(["examine", inquiry.examination])
        room, asked = [max(limits.ASKED_BYTES, *inquiry.rooms)], 0
        while asked < limits.ASKED_OUTCOMES:
            reply = channel.receive(min(seconds + SEARCH_SECONDS, self._seconds_left()), room)
            if isinstance(reply, Findings):
                return reply
            if not isinstance(reply, Asked) or max(reply.cases, default=math.inf) >= len(inquiry.rooms):
                break
            asked += len(reply.cases)
            channel.send(list(map(inquiry.is_right, reply.cases, reply.outcomes)))
        self.end_child()
        return None

    def _grant(self, function: str, limit: float, waiting: int) -> float:
        return (
            self._budget.grant(function, limit, waiting) if self._budget else min(limit, self._seconds_left())
        )

    def _seconds_left(self) -> float:
        if self._budget:
            return self._budget.seconds_left()
        return self._afterwork - (self._channel.meter.charged if self._channel else 0)

    def end_child(self) -> None:
        """What is run next starts from a new import."""
        self._afterwork -= self._channel.meter.charged if self._channel else 0
        self._channel, self._is_unused = None, False
        self.close()

    def _keep(self, printed: bytes) -> None:
        if not self._sealed:
            self.printed = (self.printed + printed)[: limits.KEPT_OUTPUT]

    def _recover_from_os_error(self) -> None:
        """Files that it left open or filled must neither fail its next function nor pass for our fault."""
        self.end_child()
        if shutil.disk_usage(tempfile.gettempdir()).free < limits.SCRATCH_BYTES:
            raise SandboxFault("the temporary folder's disk is full")
