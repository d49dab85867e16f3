"""What lies in a course's folder. Code can depend on that without opening a file, as with `Path.exists`."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MOST_ENTRIES = 2000
"""The nearest ones are looked at, so that a term's downloads cost each command only a few milliseconds."""
GRADEBOOK_ENDINGS = (".db", ".sqlite", ".sqlite3", "-wal", "-shm", "-journal")
"""These change with every command. A course that connects to a database is not cached at all."""
MARKS_OF_OTHER_FOLDERS = {".engine", "pyvenv.cfg"}
"""Of a kit, and of a Python environment."""


def surroundings(folder: Path, cache: Path) -> bytes:
    """A digest of the names, sizes and dates in `folder`, apart from our own `cache`."""
    entries = list(itertools.islice(_entries(folder, cache), MOST_ENTRIES))
    return hashlib.sha256(ascii(entries).encode()).digest()


def _entries(top: Path, cache: Path) -> Iterator[object]:
    folders = [str(top)]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            if folder != str(top) and MARKS_OF_OTHER_FOLDERS.intersection(entries):
                continue
            for name, entry in sorted(entries.items()):
                if name == "__pycache__" or name.endswith(GRADEBOOK_ENDINGS) or entry.path == str(cache):
                    continue
                if not entry.is_dir():
                    yield entry.path, _size_and_date(entry)
                elif not name.startswith("."):
                    folders.append(entry.path)
                    yield entry.path


def _size_and_date(file: os.DirEntry[str]) -> tuple[int, int] | None:
    """None for a module, since the course's version covers those that it uses."""
    if file.name.endswith(".py") or not file.is_file():
        return None
    return file.stat().st_size, file.stat().st_mtime_ns
