"""The warm parent: loads the libraries once, then forks a confined child for each hand-in.

It never holds a hand-in, an input or an answer, so no child can find one in inherited memory.
It ends, and cleans up, when the judge's end of the control socket closes.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from grader.sandbox import libraries, scratch
from grader.sandbox.child import runner
from grader.sandbox.child.warm_up import warm_up, warm_up_library
from grader.sandbox.child.withheld import withhold
from grader.sandbox.kernel.confinement import Confinement
from grader.sandbox.wire import frame, receive

EXIT_MILLISECONDS = 300


def main(control_descriptor: int, *modules: str) -> None:
    """`modules` are loaded at once. Each child's request names those that it needs."""
    control = socket.socket(fileno=control_descriptor)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # Two levels, so that a child under another uid cannot move or replace its own folder.
    home = Path(tempfile.mkdtemp(prefix="lesson-grader-")).resolve()
    try:
        home.chmod(0o711 if os.geteuid() == 0 else 0o700)
        (home / "scratch").mkdir(0o700)
        warm_up()
        _load(modules)
        with contextlib.suppress(EOFError, ConnectionError):
            if confinement := _confine(control, home / "scratch"):
                while True:
                    _run_child(control, confinement)
    finally:
        scratch.remove(home)
    os._exit(0)


def _load(modules: Sequence[str]) -> str | None:
    """Returns the first library that is missing."""
    if missing := libraries.preload(modules):
        return missing
    for module in modules:
        warm_up_library(module)
    return None


def _confine(control: socket.socket, folder: Path) -> Confinement | None:
    levels, closed_paths = receive(control)
    reasons = {}
    for level in levels:
        try:
            confinement = Confinement(level, folder, [Path(os.fsdecode(path)) for path in closed_paths])
        except OSError as error:
            reasons[level] = str(error)
        else:
            control.sendall(frame([level, reasons, os.fsencode(folder)]))
            return confinement
    control.sendall(frame([None, reasons, b""]))
    return None


def _run_child(control: socket.socket, confinement: Confinement) -> None:
    _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
    if not descriptors:
        raise EOFError
    with socket.socket(fileno=descriptors[0]) as channel:
        modules, withheld, memory, data_folder = receive(control)
        if missing := _load(modules):
            control.sendall(frame(missing))
            return
        confinement.prepare(memory, os.fsdecode(data_folder))
        # A collection in the child would touch, and so copy, every inherited page.
        gc.freeze()
        if (pid := os.fork()) == 0:
            try:
                control.close()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                os.dup2(1, 2)
                # The judge could not open this once the child is confined.
                with Path("/proc/self/maps").open("rb") as memory_map:
                    socket.send_fds(channel, [b"."], [memory_map.fileno()])
                confinement.enter()
                withhold(withheld)
                runner.serve(channel, str(confinement.folder))
            finally:
                os._exit(1)
    try:
        control.sendall(frame(pid))
        has_hung_up = receive(control)
        was_killed = has_hung_up and _was_killed(pid)
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        confinement.clean_up()
    control.sendall(frame(was_killed))


def _was_killed(pid: int) -> bool:
    """A child cannot send SIGKILL, so that came from a person, or from a kernel that is out of memory."""
    for _ in range(EXIT_MILLISECONDS):
        if end := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return (end.si_code, end.si_status) == (os.CLD_KILLED, signal.SIGKILL)
        time.sleep(0.001)
    return False
