"""The file system as a hand-in sees it: Python's libraries and the data to read, and one folder to write."""

import os
import struct
import sys
import zoneinfo
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from grader.sandbox.kernel.calls import syscall

# From linux/landlock.h. The numbers of these calls are the same on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_REG, REFER, TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}
KNOWN_RIGHTS = 16
IN_SCRATCH = (
    READ_FILE | READ_DIR | WRITE_FILE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | REFER | TRUNCATE
)

OWN_MAP = "/proc/self/maps"
SHARED_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
SYSTEM_DATA = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/sys/devices/system/cpu",
    *zoneinfo.TZPATH,  # Conda's Python has its own.
    "/usr/share/fonts",
)


def abi() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return syscall(CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


class Rulesets:
    """Two layers, of which an access must pass both.

    The first is built in the parent and opens all of /proc. The second, which each child builds, narrows that
    to its own memory map: scikit-learn reads it to find the BLAS library.
    """

    def __init__(self, scratch: Path, closed_paths: Collection[Path]) -> None:
        if not (version := abi()):
            raise OSError("this kernel has no Landlock (Linux 5.13 or newer, with Landlock enabled)")
        self._known = (1 << RIGHTS_BY_ABI.get(version, KNOWN_RIGHTS)) - 1
        imports = {Path(entry).resolve() for entry in sys.path}
        system = {Path(folder).resolve() for folder in (*SHARED_LIBRARIES, Path(sys.base_prefix, "lib"))}
        roots = [
            root for root in imports | system | {Path(p).resolve() for p in SYSTEM_DATA} if root.exists()
        ]
        # Another Python's packages may hold another copy of the course.
        others = [found for folder in system for found in folder.glob("python*")]
        others += [found for folder in imports for found in folder.glob("*-packages")]
        parts = _parts_outside(roots, {*closed_paths, *others})

        self._common = [
            (str(scratch), IN_SCRATCH),
            (os.devnull, READ_FILE | WRITE_FILE | TRUNCATE),
            ("/proc", READ_FILE),
            *((str(part), READ_FILE | READ_DIR * part.is_dir()) for part in parts),
            # Imports list their folders. That right reaches all the way down, but shows only names.
            *((str(folder), READ_DIR) for folder in imports if folder.is_dir()),
        ]
        self._shared, self._data_folder = self._ruleset(self._known, self._common), ""
        self._own = [(str(scratch), READ_FILE | REFER), (os.devnull, READ_FILE), (OWN_MAP, READ_FILE)]
        self._own += [(str(root), READ_FILE) for root in roots]

    def open_data(self, folder: str) -> None:
        """Lets children read `folder` in place of the last one. With "" they read none."""
        if folder != self._data_folder:
            os.close(self._shared)
            self._shared = self._ruleset(self._known, [*self._common, (folder, READ_FILE | READ_DIR)])
            self._data_folder = folder

    def restrict(self) -> None:
        # A rule holds for an inode, and /proc makes a new one unless the file stays open.
        os.open(OWN_MAP, os.O_PATH)
        own = self._ruleset(READ_FILE | REFER, [*self._own, (self._data_folder, READ_FILE)])
        for ruleset in (self._shared, own):
            syscall(RESTRICT_SELF, ruleset, 0)
            # Through an open descriptor, a child could widen the rules of the next.
            os.close(ruleset)

    def _ruleset(self, handled: int, rules: Iterable[tuple[str, int]]) -> int:
        ruleset = syscall(CREATE_RULESET, struct.pack("Q", handled & self._known), 8, 0)
        for path, rights in rules:
            try:
                descriptor = os.open(path, os.O_PATH)
            except OSError:
                continue
            syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & self._known, descriptor), 0)
            os.close(descriptor)
        return ruleset


def _parts_outside(roots: Iterable[Path], closed: set[Path]) -> Iterator[Path]:
    """The largest files and folders of `roots` that hold nothing closed. Landlock can only allow."""
    around_closed = {parent for path in closed for parent in path.parents}
    pending = list(roots)
    while pending:
        if (path := pending.pop()) in around_closed:
            # A rule on a link would open its target.
            pending += [entry for entry in path.iterdir() if entry not in closed and not entry.is_symlink()]
        else:
            yield path
