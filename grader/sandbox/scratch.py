"""Measures and empties the folder that a hand-in writes in, whatever it has built there."""

import contextlib
import errno
import itertools
import math
import os
from pathlib import Path
from typing import BinaryIO, NamedTuple

from grader.sandbox import limits


class Usage(NamedTuple):
    size: float
    entries: float


ENDLESS = Usage(math.inf, math.inf)


def held_by_mappings(memory_map: BinaryIO | None, folder: str) -> int:
    """A deleted file keeps its space while one page of it is mapped. Each counts as the largest file."""
    if memory_map is None:
        return 0
    held, inside = set(), os.fsencode(folder)
    with contextlib.suppress(ProcessLookupError):
        memory_map.seek(0)
        held = {line.split()[4] for line in memory_map if line.endswith(b" (deleted)\n") and inside in line}
    return len(held) * limits.FILE_BYTES


def usage(folder: str, most: Usage = ENDLESS) -> Usage:
    """What the folder holds. The count stops once it has passed `most`."""
    pending, size, entries = [folder], 0, 0
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
                    if size > most.size or entries > most.entries:
                        return Usage(size, entries)
        except (FileNotFoundError, NotADirectoryError):
            continue  # Removed while we looked.
    return Usage(size, entries)


def is_overfull(folder: str, given: Usage, unlisted: int = 0) -> bool:
    """`given` was there before the hand-in, and `unlisted` is the size of what it holds besides."""
    most = Usage(given.size + limits.SCRATCH_BYTES - unlisted, given.entries + limits.SCRATCH_ENTRIES)
    try:
        used = usage(folder, most)
    except OSError as error:
        # Unlistable or too deep, it could hide any amount. Our own lack of descriptors says nothing.
        return error.errno != errno.EMFILE
    return used.size > most.size or used.entries > most.entries


def empty(folder: Path) -> None:
    """Subfolders are moved to the top before they are opened, so neither depth nor modes can stop this."""
    spare_names = (folder / f".{number}" for number in itertools.count())
    pending = list(folder.iterdir())
    while pending:
        path = pending.pop()
        if _open_if_folder(path):
            for inner in list(path.iterdir()):
                if _open_if_folder(inner):
                    pending.append(inner.rename(next(n for n in spare_names if not os.path.lexists(n))))
                else:
                    inner.unlink()
            path.rmdir()
        else:
            path.unlink()


def remove(folder: Path) -> None:
    if _open_if_folder(folder):
        empty(folder)
        folder.rmdir()
    else:
        folder.unlink(missing_ok=True)


def _open_if_folder(path: Path) -> bool:
    if path.is_symlink() or not path.is_dir():
        return False
    path.chmod(0o700)
    return True
