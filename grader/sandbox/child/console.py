"""What a hand-in prints to: it keeps the start, drops the rest, and cannot be closed."""

import builtins
import contextlib
import io
import sys
from typing import Any

from grader.sandbox import limits

_print = builtins.print
_stream: "io.TextIOWrapper[Any]" = io.TextIOWrapper(io.BytesIO())
_dropped_lines = 0


class _Keeper(io.RawIOBase):
    def __init__(self) -> None:
        self.unsent = b""
        self.room = limits.KEPT_OUTPUT

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        pass

    def write(self, data: Any) -> int:
        global _dropped_lines
        if self.room:
            kept = bytes(data[: self.room])
            self.unsent += kept
            self.room = max(0, self.room - len(kept))
        else:
            builtins.print = _print_to_files_only
            _dropped_lines += bytes(data).count(b"\n")
        return len(data)


def _print_to_files_only(
    *values: object, sep: str | None = None, end: str | None = None, file: Any = None, flush: bool = False
) -> None:
    """Formatting output that nobody will see must not use up a student's time."""
    global _dropped_lines
    if (file or sys.stdout) is _stream:
        _dropped_lines += 1
    else:
        _print(*values, sep=sep, end=end, file=file, flush=flush)


class Console:
    def __init__(self) -> None:
        self._keeper = _Keeper()

    def attach(self) -> None:
        """Undoes whatever was done to the standard streams."""
        global _stream
        self._flush()
        _stream = io.TextIOWrapper(self._keeper, encoding="utf-8", errors="replace", newline="\n")
        sys.stdout = sys.stderr = _stream
        sys.stdin = io.StringIO()
        sys.breakpointhook = lambda *_, **__: None  # Nobody is there to tell the debugger to go on.

    def take(self) -> bytes:
        self._flush()
        printed, self._keeper.unsent = self._keeper.unsent, b""
        return printed

    def count_dropped(self) -> int:
        """Lines since the last count."""
        global _dropped_lines
        lines, _dropped_lines = _dropped_lines, 0
        return lines

    def _flush(self) -> None:
        with contextlib.suppress(ValueError):  # The hand-in has detached it.
            _stream.flush()
