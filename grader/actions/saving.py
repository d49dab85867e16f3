"""Writing into a folder of the instructor's: an attempt's files, and the class's feedback."""

import re
from collections.abc import Iterable
from pathlib import Path

from grader.errors import GraderError
from grader.files import write_whole
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.standing import Attempt

_UNSAFE = re.compile(r'[\0-\x1f<>:"\\|?*]|^\.+$')


def save_originals(book: Gradebook, attempt: Attempt, folder: Path) -> int:
    """Saves its files as they came, and returns how many.

    A student chose their names, so none may lead outside the folder, or replace a file that holds something else.
    """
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


def save_feedback(files: Iterable[tuple[str, bytes]], assignment: str, folder: Path) -> list[str]:
    """Saves the files of a `Mailing`. Returns the names of the pages that are left from an earlier run."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    left_over = {file.name for file in folder.glob(f"*_{assignment}.html")}
    for name, content in files:
        left_over.discard(name)
        file = folder / name
        # The disk takes longer over a page than making it does: a page can be made again, and few ever change.
        if not file.is_file() or file.read_bytes() != content:
            write_whole(file, content, private=True, wait_for_disk=False)
    return sorted(left_over)
