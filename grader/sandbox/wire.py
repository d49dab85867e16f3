"""Frames on a socket: four bytes of length, then one plain value."""

import socket

from grader.values import Plain, decode, encode

HEADER = 4


def frame(value: Plain) -> bytes:
    body = encode(value)
    return len(body).to_bytes(HEADER) + body


def receive(channel: socket.socket) -> Plain:
    """Waits for a frame from a trusted peer. Raises EOFError if the peer has gone."""
    return decode(_exactly(channel, int.from_bytes(_exactly(channel, HEADER))))


def _exactly(channel: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        piece = channel.recv(size - len(data), socket.MSG_WAITALL)
        if not piece:
            raise EOFError
        data += piece
    return data
