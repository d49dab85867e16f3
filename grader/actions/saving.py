"""Saving an attempt's files as they came. A student chose their names, so those are not trusted."""

import re
from pathlib import Path

from grader.errors import GraderError
from grader.files import write_whole
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.standing import Attempt

_UNSAFE = re.compile(r'[\0-\x1f<>:"\\|?*]|^\.+$')


def save_originals(book: Gradebook, attempt: Attempt, folder: Path) -> int:
    """Returns how many files it has. None leaves the folder, or replaces a file that holds something else."""
    files: dict[Path, bytes] = {}
    for name, content in book.originals(attempt).items():
        file = folder.joinpath(*(_UNSAFE.sub("_", part) for part in name.split("/")))
        while file in files:  # Two names may differ only in what was replaced.
            file = file.with_name(f"_{file.name}")
        files[file] = content
    for file, content in files.items():
        if file.exists() and file.read_bytes() != content:
            raise GraderError(f"{file} exists, so nothing was saved. Give another folder.")
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, content, private=True)
    return len(files)
