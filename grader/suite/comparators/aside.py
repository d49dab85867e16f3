"""Runs a course's checks in a process beside the judge, which ends itself if one of them takes too long.

A student's numbers can make a check loop for ever, fill the memory or crash a library. No thread can be stopped
then. The process is trusted as the judge is: it gets plain values and the course's code, and never a student's.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

Outcome = TypeVar("Outcome")

_idle: list["subprocess.Popen[bytes]"] = []


class CheckFailed(Exception):
    """A course's check or comparator raised, crashed or ran out of time. That is never the student's fault."""


def run_aside(seconds: float, function: Callable[..., Outcome], *arguments: Any) -> Outcome:
    """`function(*arguments)`, for a function that can be imported. Safe from any thread."""
    request = pickle.dumps((seconds, function, arguments))
    try:
        process = _idle.pop()
    except IndexError:
        process = _start()
    assert process.stdin and process.stdout
    try:
        process.stdin.write(request)
        process.stdin.flush()
        outcome, problem = pickle.load(process.stdout)
    except BaseException as error:
        _end(process)
        if isinstance(error, (EOFError, OSError, pickle.UnpicklingError)):
            raise CheckFailed(
                f"the course's checker or comparator crashed, or took more than {seconds:g} s"
            ) from None
        raise
    _idle.append(process)
    if problem:
        failure = CheckFailed(f"the course's checker or comparator raised {problem[-1].strip()}")
        failure.add_note("".join(problem))
        raise failure
    return outcome  # type: ignore[no-any-return]


def _start() -> "subprocess.Popen[bytes]":
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **one_thread, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError):
        process.communicate()


@atexit.register
def _end_all() -> None:
    while _idle:
        _end(_idle.pop())


def serve() -> None:
    """Answers requests until the judge hangs up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    np.seterr(all="ignore")
    warnings.simplefilter("ignore")
    replies, nowhere = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # A check may print.
    with suppress(EOFError, BrokenPipeError):
        while True:
            seconds, function, arguments = pickle.load(sys.stdin.buffer)
            # Its watchdog needs no lock of the interpreter, so it also ends a long call into C.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                reply = pickle.dumps((function(*arguments), None))
            except BaseException as error:
                reply = pickle.dumps((None, traceback.format_exception(error)))
            faulthandler.cancel_dump_traceback_later()
            replies.write(reply)
            replies.flush()
