"""What a course's code asks of the machine, so that its cases are cached only if a change there would be noticed."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from grader.course.sources import is_digested, is_own

OPENING = {"open", "sqlite3.connect"}
LISTING = {"os.listdir", "os.scandir"}
STARTING = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"}
_HEARD = OPENING | LISTING | STARTING

_records: list["OpenedFiles"] = []
"""Those that are being made now."""


@cache
def _listen() -> None:
    """Only an audit hook hears of every open. It cannot be removed, so there is one, which mostly idles."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: Sequence[Any]) -> None:
    if _records and event in _HEARD:
        for record in _records:
            record.note(event, arguments, sys._getframe().f_back)


class OpenedFiles:
    """A record of the files that Python opens inside `recording`, the folders it lists and the processes it starts."""

    def __init__(self) -> None:
        self._opened: set[str] = set()
        self._searched: set[str] = set()
        """Folders that were listed, and files that were not there."""
        self._has_started_process = False

    @contextmanager
    def recording(self) -> Iterator[None]:
        _listen()
        _records.append(self)
        try:
            yield
        finally:
            _records.pop()

    def note(self, event: str, arguments: Sequence[Any], caller: FrameType | None) -> None:
        """Takes one of Python's audit events."""
        if event in STARTING:
            self._has_started_process |= _is_the_courses(caller)
        elif not isinstance(arguments[0], int):
            name = os.fsdecode(arguments[0] or ".")
            if event in OPENING:
                self._opened.add(name)
            is_missing = event == "open" and not arguments[2] & os.O_CREAT and not Path(name).exists()
            if (event in LISTING or is_missing) and _is_the_courses(caller):
                self._searched.add(name)

    def are_within(self, sources: Sequence[Path], folder: Path) -> bool:
        """Whether it has read only what is in the digest of `sources`, and searched only there and in `folder`.

        What is Python's, a library's or the system's does not count.
        """
        files = (_source_of(Path(name).resolve()) for name in self._opened if ".hypothesis" not in name)
        places = (Path(name).resolve() for name in self._searched)
        used = [*filter(Path.is_file, files), *(one for one in places if not one.is_relative_to(folder))]
        return not self._has_started_process and all(
            is_digested(one, sources) for one in filter(is_own, used)
        )


def _is_the_courses(frame: FrameType | None) -> bool:
    """Whether the course made this call. Imports and libraries search and start things for their own ends."""
    while frame is not None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if "importlib" in package:
            return False
        if package not in sys.stdlib_module_names:
            return is_own(Path(frame.f_code.co_filename).resolve())
        frame = frame.f_back
    return False


def _source_of(file: Path) -> Path:
    """The module whose bytecode this is, or else the file itself."""
    if file.parent.name == "__pycache__":
        return file.parent.with_name(f"{file.name.partition('.')[0]}.py")
    return file
