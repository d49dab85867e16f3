"""Puts the course's data beside a hand-in: one checked, read-only copy for the run, and links to it."""

import contextlib
import hashlib
import os
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import BinaryIO, TypeAlias

from grader.sandbox.judge.faults import DataChanged
from grader.suite.workspace import DataFile

OpenData: TypeAlias = Callable[[str, str], BinaryIO]
"""Opens a data file that is too large for a suite to hold, given the assignment's name and the file's path."""

MOST_LINKS = 200
"""For each child. A folder with more entries than are left gets one link, and so takes no new files."""
CHUNK = 1 << 20


class Copies:
    """The data files that one sandbox has written, so that each is read from the course and checked once."""

    def __init__(self, open_data: OpenData | None) -> None:
        self._open_data = open_data
        self._written: dict[str, list[Path]] = {}
        self._lock = threading.Lock()

    def share(self, assignment: str, file: DataFile, target: Path) -> None:
        """As `write`, but as one more name for an earlier copy if one is left."""
        with self._lock:
            earlier = self._written.setdefault(file.sha256, [])
            while earlier and not target.exists():
                try:
                    target.hardlink_to(earlier[-1])
                except OSError:
                    earlier.pop()  # It went with its warm parent.
            if not earlier:
                self.write(assignment, file, target)
            earlier.append(target)

    def write(self, assignment: str, file: DataFile, target: Path) -> None:
        """Raises DataChanged if the course no longer has the very file that the suite was built with."""
        if file.content is not None:
            target.write_bytes(file.content)
        elif self._fetch(assignment, file, target) != file.sha256:
            raise DataChanged(
                f"the data file {file.path} is missing, or has changed since the cases were made. Put it back. "
                f"An instructor who has changed it on purpose runs: grader regrade {assignment}"
            )
        target.chmod(0o444)

    def _fetch(self, assignment: str, file: DataFile, target: Path) -> str | None:
        """The digest of what was copied, or None if there is no such file."""
        if self._open_data is not None:
            with contextlib.suppress(FileNotFoundError), self._open_data(assignment, file.path) as source:
                hashed = hashlib.sha256()
                with target.open("wb") as copy:
                    while chunk := source.read(CHUNK):
                        hashed.update(chunk)
                        copy.write(chunk)
                return hashed.hexdigest()
        return None


class Data:
    """One assignment's data files, and their layout in a working folder."""

    def __init__(self, assignment: str, files: tuple[DataFile, ...], copies: Copies) -> None:
        self.files, self._assignment, self._copies = files, assignment, copies
        entries: dict[str, set[str]] = {".": set()}
        for file in files:
            path = PurePosixPath(file.path)
            for folder, entry in zip(path.parents, (path, *path.parents), strict=False):
                entries.setdefault(str(folder), set()).add(str(entry))
        self._all_folders = sorted(entries.keys() - {"."})
        self._open_folders: list[str] = []
        self._links: set[str] = set()
        room, waiting = MOST_LINKS, deque(sorted(entries["."]))
        while waiting:
            if (name := waiting.popleft()) in entries and len(entries[name]) <= room:
                room -= len(entries[name])
                self._open_folders.append(name)
                waiting += sorted(entries[name])
            else:
                self._links.add(name)

    def covers(self, path: str) -> bool:
        """Whether a hand-in's own file at `path` would be in the way of the course's."""
        places = map(str, (PurePosixPath(path), *PurePosixPath(path).parents))
        return path in self._open_folders or not self._links.isdisjoint(places)

    def stage(self, folder: Path) -> None:
        """Makes `folder`, which holds these files and no other. Every uid that is told its name can read it."""
        for inner in (folder, *map(folder.joinpath, self._all_folders)):
            inner.mkdir()
            inner.chmod(0o755)
        for file in self.files:
            self._copies.share(self._assignment, file, folder / file.path)

    def link(self, staged: Path, working_folder: Path) -> None:
        """Folders are the hand-in's own, so that it can save its results beside the data."""
        owner = working_folder.stat()
        for name in self._open_folders:
            (working_folder / name).mkdir(0o700)
            os.chown(working_folder / name, owner.st_uid, owner.st_gid)
        for name in self._links:
            (working_folder / name).symlink_to(staged / name)

    def copy(self, working_folder: Path) -> None:
        """For an unconfined child, which could write through a link. On Windows, too, few may make one."""
        for name in self._all_folders:
            (working_folder / name).mkdir()
        for file in self.files:
            self._copies.write(self._assignment, file, working_folder / file.path)
