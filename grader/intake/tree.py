"""Folders on disk and zip archives as one lazy tree. Nothing is ever unpacked under its own name."""

import errno
import io
import os
import re
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from grader.errors import GraderError
from grader.intake import limits
from grader.intake.limits import MB, Refused
from grader.messages import Message, message

TOO_MANY_NAMES = message("The zip file lists too many files. Hand in only your own work.")
_OUR_FAULTS = (errno.ENOSPC, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
# Should a file be swapped for a link or a pipe after it was listed, opening it neither follows nor waits.
_CAUTIOUS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


@dataclass(slots=True, eq=False)
class Node:
    """A file (`opener`), a folder (`lister`), or something that is neither (`fault`)."""

    name: str
    origin: str
    size: int = 0
    opener: Callable[[], IO[bytes]] | None = None
    lister: "Callable[[], list[Node]] | None" = None
    fault: Message | None = None
    archived: bool = False
    packed_at: datetime | None = None
    """For a folder in a zip: the newest date in that zip."""

    @property
    def is_folder(self) -> bool:
        return self.lister is not None

    @property
    def is_zip(self) -> bool:
        return self.opener is not None and self.name.lower().endswith(".zip")

    def renamed(self, name: str) -> "Node":
        return replace(self, name=name)

    def children(self) -> "list[Node]":
        with self._reading():
            return sorted(self.lister(), key=lambda child: child.name) if self.lister else []

    def open(self, limit: int) -> IO[bytes]:
        if self.opener is None:
            raise Refused(self.fault or message("{file} is a folder, not a file.", file=self.name))
        if self.size > limit:
            raise Refused(
                message("{file} is larger than the limit of {limit} MB.", file=self.name, limit=limit // MB)
            )
        return self.opener()

    def read(self, limit: int) -> bytes:
        with self._reading(), self.open(limit) as stream:
            # Asking for a byte more makes a zip check its checksum, and never inflates more than it declared.
            return stream.read(self.size + 1)

    def head(self) -> bytes:
        """Its first few bytes, which tell a zip or a notebook under another name."""
        with suppress(Refused), self._reading(), self.open(self.size) as stream:
            return stream.read(4)
        return b""

    def unzip(self, stack: ExitStack, *, whole_class: bool = False, origin: str = "") -> "Node":
        """The archive as a folder, readable until `stack` is closed. Its size is its number of names.

        The files of a `whole_class` have no limit of size, and are said to lie in `origin`.
        """
        with self._reading():
            stream = stack.enter_context(self.open(self.size if whole_class else limits.ARCHIVE_BYTES))
            if self.archived:  # Seeking back in a compressed member would inflate it again each time.
                spool = stack.enter_context(tempfile.SpooledTemporaryFile(16 * MB))  # noqa: SIM115
                shutil.copyfileobj(stream, spool)
                stream = spool
            guard = _IndexGuard(stream, limits.CLASS_INDEX_BYTES if whole_class else limits.INDEX_BYTES)
            archive = stack.enter_context(zipfile.ZipFile(guard))
            guard.limit = None
        members = [(_member_path(info), info) for info in archive.infolist()]
        origin = origin if whole_class else self.origin
        packed_at = _newest_date(archive)
        lister = partial(_list_zip, archive, members, origin, packed_at)
        return Node(self.name, origin, len(members), lister=lister, archived=True, packed_at=packed_at)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE:
            raise Refused(_damaged(self.name)) from None
        except OSError as error:
            if error.errno in _OUR_FAULTS:
                raise GraderError(f"Could not read {self.origin or self.name}: {error.strerror}.") from error
            if self.archived or error.filename is None:
                raise Refused(_damaged(self.name)) from None
            cause = message("{file} could not be opened: {why}.", file=self.name, why=str(error.strerror))
            raise Refused(cause) from None


class _IndexGuard:
    """Refuses a huge list of names before zipfile parses it, which it fetches in one read."""

    def __init__(self, stream: IO[bytes], limit: int | None) -> None:
        self._stream, self.limit = stream, limit

    def read(self, size: int = -1) -> bytes:
        if self.limit is not None and size > self.limit:
            raise Refused(TOO_MANY_NAMES)
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def clean(name: str) -> str:
    """In NFC, and with no undecodable bytes or control characters to trip a database or a terminal."""
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", name))


def from_path(path: Path) -> Node:
    """The path that a user gave. It alone may be a link."""
    try:
        real = path.resolve(strict=True)
        status = real.stat()
    except (OSError, RuntimeError) as error:
        raise GraderError(f"Cannot open {path}: {getattr(error, 'strerror', error)}.") from error
    name = clean(real.name if path.name in ("", "..") else path.name)
    return _on_disk(str(real), name, "" if stat.S_ISDIR(status.st_mode) else name, status)


def without(node: Node, path: Path, files: Collection[Path]) -> Node:
    """The folder at this resolved path, as if these files were not in it."""
    below = (file.relative_to(path) for file in files if path in file.parents)
    inside = {path.joinpath(*map(clean, file.parts)) for file in below}
    if not inside or not node.is_folder:
        return node

    def rest() -> list[Node]:
        places = ((child, path / child.name) for child in node.children())
        return [without(child, place, inside) for child, place in places if place not in inside]

    return replace(node, lister=rest)


def from_bytes(name: str, content: bytes) -> Node:
    name = clean(re.split(r"[/\\]", name)[-1])
    return Node(name, name, len(content), partial(io.BytesIO, content))


def _on_disk(path: str, name: str, origin: str, status: os.stat_result) -> Node:
    if stat.S_ISREG(status.st_mode):
        return Node(name, origin, status.st_size, partial(_open_file, path))
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # Windows' link to a folder
    if stat.S_ISDIR(status.st_mode) and not junction:
        return Node(name, origin, lister=partial(_list_disk, path, origin))
    return Node(name, origin, fault=_not_a_file(name))


def _open_file(path: str) -> IO[bytes]:
    return open(path, "rb", opener=lambda file, flags: os.open(file, flags | _CAUTIOUS))


def _list_disk(path: str, origin: str) -> list[Node]:
    with os.scandir(path) as listing:
        named = [(clean(found.name), found) for found in listing]
    return [
        _on_disk(found.path, name, _join(origin, name), found.stat(follow_symlinks=False))
        for name, found in named
    ]


def _newest_date(archive: zipfile.ZipFile) -> datetime | None:
    """A tool that has no date writes 1980 or 2000, or 1970, which a zip can only hold as 2098."""
    dates = {info.date_time for info in archive.infolist() if 2000 < info.date_time[0] < 2098}
    for date in sorted(dates, reverse=True):
        with suppress(ValueError):
            return datetime(*date)
    return None


def _member_path(info: zipfile.ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & _UTF8_FLAG:  # macOS and Canvas write UTF-8 without saying so.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode("utf-8")
    return clean(path).replace("\\", "/")


def _list_zip(
    archive: zipfile.ZipFile,
    members: list[tuple[str, zipfile.ZipInfo]],
    origin: str,
    packed_at: datetime | None,
) -> list[Node]:
    entries: list[Node] = []
    folders: dict[str, list[tuple[str, zipfile.ZipInfo]]] = {}
    for path, info in members:
        name, slash, rest = re.sub(r"^(?:\./+)+", "", path).partition("/")
        if name == ".." or (not name and rest) or re.fullmatch("[A-Za-z]:", name):
            fault = message("The zip file holds {file}, which points outside its folder.", file=path[:200])
            entries.append(Node(path[:200], _join(origin, path[:200]), fault=fault, archived=True))
        elif name and slash:
            folders.setdefault(name, []).append((rest.lstrip("/"), info))
        elif name:
            fault_in_file = _member_fault(name, info)
            opener = None if fault_in_file else partial(archive.open, info)
            entries.append(Node(name, _join(origin, name), info.file_size, opener, None, fault_in_file, True))
    for name, inside in folders.items():
        place = _join(origin, name)
        lister = partial(_list_zip, archive, inside, place, packed_at)
        entries.append(Node(name, place, lister=lister, archived=True, packed_at=packed_at))
    return entries


def _member_fault(name: str, info: zipfile.ZipInfo) -> Message | None:
    if stat.S_ISLNK(info.external_attr >> 16):
        return _not_a_file(name)
    if info.flag_bits & _ENCRYPTED_FLAG:
        return message("{file} is locked with a password. Zip it again without one.", file=name)
    # zipfile puts no bound on what one read of bzip2 or LZMA inflates to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return message(
            "{file} is compressed in an unusual way. Zip it with the standard settings.", file=name
        )
    return None


def _join(origin: str, name: str) -> str:
    return f"{origin}/{name}" if origin else name


def _not_a_file(name: str) -> Message:
    return message("{file} is a link or a special file. Hand in the file itself.", file=name)


def _damaged(name: str) -> Message:
    return message("{file} is damaged and could not be unpacked. Zip your work again.", file=name)
