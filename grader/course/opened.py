"""Which files a course's code opens, so that its cases are cached only if its version covers them all."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from grader.course.sources import is_digested, is_own

_records: list[set[str]] = []
"""Those that are being made now."""


@cache
def _listen() -> None:
    """Only an audit hook hears of every open. It cannot be removed, so there is one, which mostly idles."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: Sequence[Any]) -> None:
    if event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
        for names in _records:
            names.add(os.fsdecode(arguments[0]))


class OpenedFiles:
    """A record of the files that Python opens inside `recording`."""

    def __init__(self) -> None:
        self._names: set[str] = set()

    @contextmanager
    def recording(self) -> Iterator[None]:
        _listen()
        _records.append(self._names)
        try:
            yield
        finally:
            _records.pop()

    def outside(self, sources: Sequence[Path]) -> list[Path]:
        """Those that are neither in the digest of `sources` nor Python's, a library's or the system's."""
        files = (_source_of(Path(name).resolve()) for name in self._names if ".hypothesis" not in name)
        return [file for file in files if is_own(file) and file.is_file() and not is_digested(file, sources)]


def _source_of(file: Path) -> Path:
    """The module whose bytecode this is, or else the file itself."""
    if file.parent.name == "__pycache__":
        return file.parent.with_name(f"{file.name.partition('.')[0]}.py")
    return file
