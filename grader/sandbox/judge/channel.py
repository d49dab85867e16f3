"""The judge's end of a child's socket. It never blocks on the child, and buffers a bounded amount."""

import selectors
from collections.abc import Sequence

from grader.sandbox.judge.launchers import Process
from grader.sandbox.judge.meter import Meter
from grader.sandbox.judge.oversight import OnCharge
from grader.sandbox.judge.replies import CRASH, Reply, Stopped, parse
from grader.sandbox.wire import HEADER, frame
from grader.values import Plain

SMALL_REPLY = 64 << 10
BYTES_PER_NUMBER = 20
"""Enough for complex numbers, even as a list of one-element arrays."""

_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Channel:
    def __init__(self, process: Process, memory: int, on_charge: OnCharge | None = None) -> None:
        self.meter = Meter(process, memory, on_charge)
        self._socket = process.channel
        self._socket.setblocking(False)
        self._selector = _Selector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._incoming = bytearray()
        self._outgoing = memoryview(b"")

    def send(self, request: Plain) -> None:
        self._outgoing = memoryview(bytes(self._outgoing) + frame(request))
        self._selector.modify(self._socket, selectors.EVENT_READ | selectors.EVENT_WRITE)

    def receive(self, seconds: float, rooms: Sequence[int] = ()) -> Reply:
        """The next reply, or why there is none after `seconds` on the meter."""
        deadline = self.meter.charged + seconds
        largest = SMALL_REPLY + BYTES_PER_NUMBER * sum(rooms)
        stop = None
        while (reply := self._buffered(largest, rooms)) is None:
            stop = stop or self.meter.check(deadline)
            events = self._selector.select(0) if stop else self.meter.wait(self._selector.select)
            # The child works ahead. If this reply is already on its way, the excess is the next function's.
            if stop and not events:
                return Stopped(stop)
            if not self._exchange(events):
                return CRASH
        return reply

    def _buffered(self, largest: int, rooms: Sequence[int]) -> Reply | None:
        if len(self._incoming) < HEADER:
            return None
        end = HEADER + int.from_bytes(self._incoming[:HEADER])
        if end > largest:
            return CRASH
        if len(self._incoming) < end:
            return None
        data = bytes(self._incoming[HEADER:end])
        del self._incoming[:end]
        return parse(data, rooms)

    def _exchange(self, ready: list[tuple[selectors.SelectorKey, int]]) -> bool:
        """False once the child has closed its end."""
        for _, events in ready:
            try:
                if events & selectors.EVENT_READ:
                    if not (received := self._socket.recv(1 << 18)):
                        return False
                    self._incoming += received
                elif events & selectors.EVENT_WRITE:
                    self._write()
            except BlockingIOError:
                pass
            except OSError:
                return False
        return True

    def _write(self) -> None:
        try:
            self._outgoing = self._outgoing[self._socket.send(self._outgoing) :]
        except ConnectionError:
            # Its last words may still be waiting to be read.
            self._outgoing = memoryview(b"")
        if not self._outgoing:
            self._selector.modify(self._socket, selectors.EVENT_READ)
