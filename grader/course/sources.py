"""The files that a course is made of: its version is their digest, and no hand-in may read them."""

import hashlib
import os
import site
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

ENGINE = Path(__file__).parent.parent
SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share", "/System")


def digest(sources: Iterable[Path]) -> str:
    """The same on every machine."""
    hashed = hashlib.sha256()
    for source in sorted(sources, key=lambda path: path.name):
        for file in files_in(source):
            hashed.update(file.relative_to(source.parent).as_posix().encode())
            for chunk in _with_unix_line_ends(file):
                hashed.update(chunk)
    return hashed.hexdigest()[:12]


def files_in(source: Path) -> Iterator[Path]:
    """The file itself, or those in a folder. Translations are left out, since they change no mark."""
    for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
        if _counts(file, source) and file.is_file():
            yield file


def is_digested(file: Path, sources: Iterable[Path]) -> bool:
    """Whether a change to the file changes their digest."""
    return any(file.is_relative_to(source) and _counts(file, source) for source in sources)


def _counts(file: Path, source: Path) -> bool:
    return not any(
        part in ("__pycache__", "locale") or part[0] == "." for part in file.relative_to(source).parts
    )


def installed_versions() -> list[str]:
    """Of Python, and of each installed package, by the name of the folder that describes it."""
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    return [sys.version, *sorted(entry.name for folder in folders for entry in folder.glob("*.*-info"))]


def _with_unix_line_ends(file: Path) -> Iterator[bytes]:
    """In pieces, since data may be large."""
    with file.open("rb") as opened:
        while chunk := opened.read(1 << 20):
            if chunk.endswith(b"\r") and opened.peek(1).startswith(b"\n"):
                chunk += opened.read(1)
            yield chunk.replace(b"\r\n", b"\n")


def module_sources(names: Iterable[str]) -> set[Path]:
    """The file of each loaded module, or its folder if it is a package."""
    files = filter(None, (getattr(sys.modules.get(name), "__file__", None) for name in names))
    return {(file.parent if file.name == "__init__.py" else file).resolve() for file in map(Path, files)}


def is_within(file: Path, sources: Iterable[Path]) -> bool:
    return any(map(file.is_relative_to, sources))


def is_own(file: Path) -> bool:
    """Not Python's, a library's, the engine's or the system's."""
    return not is_within(file, _shared_folders())


@cache
def _shared_folders() -> list[Path]:
    python = (Path(os.__file__).parent, Path(sys.base_prefix, "DLLs"), site.getusersitepackages())
    # On Windows the list of site folders starts with the environment itself.
    libraries = (folder for folder in site.getsitepackages() if folder != sys.prefix)
    return [Path(str(folder)).resolve() for folder in (ENGINE, *python, *libraries, *SYSTEM_FOLDERS)]


def place_of(error: BaseException, folder: Path) -> str | None:
    """The last line of the course's own code on the way to `error`."""
    frames = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    is_installed = not is_own(folder)
    own = [
        (file, line)
        for file, line in frames
        if file.is_relative_to(folder) and (is_installed or is_own(file))
    ]
    return "{}, line {}".format(*own[-1]) if own else None


@contextmanager
def without_bytecode() -> Iterator[None]:
    """Python takes bytecode for current if the source has its old size and was saved in the same second."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
