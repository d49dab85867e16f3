"""An unconfined child in an interpreter of its own, for one's own code where there is no confinement."""

import json
import os
import socket
import sys

from grader.sandbox import child, libraries
from grader.sandbox.wire import frame


def main() -> None:
    port, token, folder, modules = json.loads(sys.stdin.readline())
    channel = socket.create_connection(("127.0.0.1", port))
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.sendall(token.encode())
    missing = libraries.preload(modules)
    channel.sendall(frame(missing or os.getpid()))
    if not missing:
        child.serve(channel, folder)
