"""The process that runs a hand-in. Once that is imported, the judge trusts nothing sent from here."""

import _thread
import os
import random
import signal
import socket
import sys
import tempfile
import time
import warnings
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import numpy as np
import numpy.random

from grader.sandbox import limits, scratch
from grader.sandbox.child.console import Console
from grader.sandbox.child.endless.loops import Loop
from grader.sandbox.child.endless.watch import Watch
from grader.sandbox.child.replaying import stand_in_for
from grader.sandbox.child.run_all import RunAll
from grader.sandbox.child.script import Script
from grader.sandbox.child.search.examining import Examiner
from grader.sandbox.orders import Examination, Load
from grader.sandbox.wire import frame, receive
from grader.values import Plain, Probe, decode_shared, step_of, to_plain

_exit, _seed_python, _seed_numpy, _seterr = os._exit, random.seed, np.random.seed, np.seterr
_now = time.monotonic

SHORTEST_LAP_SECONDS = 0.02
"""Quicker laps are not worth a message."""


def serve(channel: socket.socket, folder: str) -> NoReturn:
    """Loads the hand-in that the judge sends, then answers calls until the judge hangs up."""
    try:
        _Child(channel, folder).run()
    finally:
        _exit(1)


class _Child:
    def __init__(self, channel: socket.socket, folder: str) -> None:
        self.channel, self.folder = channel, folder
        self.given = scratch.usage(folder)
        self.console = Console()
        self.filters = list(warnings.filters)
        self.is_in_first_call = False

    def run(self) -> None:
        os.chdir(self.folder)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = self.folder
        sys.dont_write_bytecode = True
        order = Load(*receive(self.channel))
        sys.argv = [order.entry]
        _lay_out(order.files)
        self.script = self.script_for(order)
        self.watch = Watch(self.script.folder, self.script.loops, self.stop, self.report_round)
        self.send("ready")
        try:
            module = self.load(order)
            examiner = Examiner(module, self.script.folder, order.exercises, self.ask, self.reset)
            while True:
                self.obey(module, examiner, *receive(self.channel))
        except MemoryError:
            self.channel.sendall(_OUT_OF_MEMORY)

    def script_for(self, order: Load) -> Script:
        usual = (order.exercises, set(order.skipped), order.is_lean, self.announce)
        if not order.placed_tests:
            return Script(*usual, order.variables)
        plans, tests = decode_shared(order.placed_tests)
        return RunAll(*usual, plans=plans, tests=tests, send=self.send)

    def load(self, order: Load) -> ModuleType:
        """Imports the hand-in, and tells the judge what it defines."""
        self.reset()
        self.watch.restart()
        module = self.script.load(order.entry, order.module)
        self.stop_if_overfull()
        present = {name: one for name in order.exercises if callable(one := getattr(module, name, None))}
        stubs = [name for name, one in present.items() if any(one is stub for stub in self.script.stubs)]
        own = [name[:100] for name in self.script.own_functions(module)[:200]]
        setbacks, unlisted = self.script.setbacks.report(order.exercises)
        self.send("loaded", list(present), stubs, own, setbacks, unlisted, self.console.take())
        return module

    def obey(self, module: ModuleType, examiner: Examiner, order: str, payload: Plain) -> None:
        if order == "answer":
            for batch in decode_shared(payload):
                self.answer(module, *batch)
        elif order == "stand in":
            stand_in_for(module, self.script.folder, payload, self.call_judge)
        else:
            self.watch.pause()  # The search counts steps, and needs the timer.
            self.send("findings", *examiner.examine(Examination(*payload)))

    def send(self, *message: Plain) -> None:
        self.channel.sendall(frame(list(message)))

    def ask(self, cases: list[int], outcomes: list[Plain]) -> list[bool]:
        self.send("asked", cases, outcomes)
        return list(receive(self.channel))

    def call_judge(self, name: str, form: bytes, numbers: list[float]) -> list[Plain]:
        self.send("called", name, form, numbers)
        return list(receive(self.channel))

    def announce(self, file: str, line: int, column: int, is_import: bool) -> None:
        self.stop_if_overfull()
        self.send("at", file, line, column, is_import)
        self.watch.restart()

    def report_round(self, loop: Loop, seconds: float) -> None:
        if self.is_in_first_call:
            self.send("looping", loop.file.removeprefix(self.script.folder), loop.tree.lineno, seconds)

    def stop(self, reason: str) -> None:
        self.send("stopped", reason)
        _exit(1)

    def stop_if_overfull(self) -> None:
        """The judge looks only now and then, and might blame what runs next."""
        if scratch.is_overfull(self.folder, self.given):
            self.stop("disk")

    def reset(self) -> None:
        """Every function starts from the same state, whatever the others did."""
        self.console.attach()
        os.chdir(self.folder)
        _seterr(divide="ignore", over="ignore", under="ignore", invalid="ignore")
        if warnings.filters != self.filters:
            warnings.resetwarnings()
            warnings.filters[:] = self.filters  # type: ignore[index]
        if sys.getrecursionlimit() < 1000:
            sys.setrecursionlimit(1000)
        if sys.platform != "win32":
            signal.alarm(0)
        _seed_python(0)
        _seed_numpy(0)

    def answer(self, module: ModuleType, usual: Probe, calls: list[list[Plain]], lap: int | None) -> None:
        self.reset()
        self.watch.restart()
        threads, lap_start = _thread._count(), _now()
        outcomes: list[Plain] = []
        for arguments, keywords, room, own in calls:
            probe, self.is_in_first_call = own or usual, not outcomes
            try:
                outcomes.append([to_plain(probe.run(module, arguments, keywords), room)])
            except MemoryError:
                raise
            except BaseException as error:
                outcomes.append([*self.script.describe(error), step_of(error), probe.counts_as(error)])
            if (lines := self.console.count_dropped()) > 1000:
                self.send("flooded", min(lines, limits.REFUNDED_LINES))
            if lap and len(outcomes) % lap == 0 and _now() - lap_start > SHORTEST_LAP_SECONDS:
                self.send("lap")
                lap_start = _now()
        self.is_in_first_call = False
        self.stop_if_overfull()
        # A thread left running would be charged to the next function.
        self.send("answered", outcomes, self.console.take(), _thread._count() > threads)


_OUT_OF_MEMORY = frame(["stopped", "memory"])


def _lay_out(files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(name)
        if len(path.parts) > 1:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # A module to be graded may have the name of a file of the course.
        path.write_bytes(content)
        # As in a fresh interpreter, the student's `statistics.py` wins over one that we loaded early.
        if path.suffix == ".py" and name[:-3] in sys.stdlib_module_names:
            sys.modules.pop(name[:-3], None)
