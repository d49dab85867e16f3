"""Measures and empties the folder that a hand-in writes in, whatever it has built there."""

import itertools
import os
from pathlib import Path

from grader.sandbox import limits


def is_overfull(folder: str) -> bool:
    pending, entries, size = [folder], 0, 0
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
                    if entries > limits.SCRATCH_ENTRIES or size > limits.SCRATCH_BYTES:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue  # Removed while we looked.
        except OSError:
            return True  # Unlistable or too deep: it could hide any amount.
    return False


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
