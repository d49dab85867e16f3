"""An unconfined child in an interpreter of its own, for one's own code where there is no confinement."""

import json
import os
import shutil
import socket
import sys
import threading

import psutil

from grader.sandbox import libraries
from grader.sandbox.child import runner
from grader.sandbox.child.withheld import withhold
from grader.sandbox.wire import frame


def main() -> None:
    judge, port, token, folder, modules, withheld = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with, args=(psutil.Process(judge), folder), daemon=True).start()
    channel = socket.create_connection(("127.0.0.1", port))
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.sendall(token.encode())
    missing = libraries.preload(modules)
    channel.sendall(frame(missing or os.getpid()))
    if not missing:
        withhold(withheld)
        runner.serve(channel, folder)


def _end_with(judge: psutil.Process, folder: str) -> None:
    """An endless loop must not outlive a grader that was killed."""
    judge.wait()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
