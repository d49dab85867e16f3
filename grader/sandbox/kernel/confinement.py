"""One level of confinement: prepared once in the warm parent, entered by each child. Linux only."""

import contextlib
import os
import pwd
import resource
import signal
import socket
import stat
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from grader.sandbox import limits, scratch
from grader.sandbox.kernel import calls, landlock, seccomp

SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
# Within the 65,536 ids that a container maps, and above those of people.
FIRST_UID, UIDS = 40_000, 20_000


class Confinement:
    def __init__(self, level: str, folder: Path, closed_paths: Collection[Path]) -> None:
        """Raises OSError, with the reason, if this machine cannot give `level`."""
        self.folder, self.memory = folder, limits.MEMORY
        self.uid = _unused_uid() if os.geteuid() == 0 else None
        self.rules, self.capabilities = None, 0
        if level == "landlock":
            self.rules = landlock.Rulesets(folder, closed_paths)
            # Root's Python may lie in root's home. Landlock, not the file modes, decides what is read.
            held = calls.permitted_capabilities() if self.uid else 0
            self.capabilities = held & calls.CAP_DAC_READ_SEARCH or held & calls.CAP_DAC_OVERRIDE
        elif self.uid is None:
            raise OSError("only root can run hand-ins under another uid")
        try:
            self.filter = seccomp.build_filter()
        except (ImportError, RuntimeError) as error:
            raise OSError(f"libseccomp is missing ({error})") from error
        if self.uid is not None:
            os.chown(folder, self.uid, self.uid)
        if self.rules is None:
            # Touch no modes where the level is out of reach anyway.
            self._probe([])
            for closed in closed_paths:
                _close_to_others(closed)
        self._probe(list(filter(None, map(_sample_file, list(closed_paths)[:50]))))

    def prepare(self, memory: int, data_folder: str) -> None:
        """For the next child: how much it may allocate, and the one folder of data, if any, that it may read."""
        self.memory = memory
        if self.rules is not None:
            self.rules.open_data(data_folder)

    def enter(self) -> None:
        parent = os.getppid()
        mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        for kind, most in (
            (resource.RLIMIT_AS, mapped + self.memory),
            (resource.RLIMIT_FSIZE, limits.FILE_BYTES),
            (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            _lower_limit(kind, most)
        os.umask(0o077)
        if self.uid is not None:
            _lower_limit(resource.RLIMIT_NPROC, 4 * limits.THREADS)
            calls.prctl(calls.PR_SET_KEEPCAPS, 1)
            os.setgroups([])
            os.setresgid(self.uid, self.uid, self.uid)
            os.setresuid(self.uid, self.uid, self.uid)
        calls.keep_capabilities(self.capabilities)
        calls.prctl(calls.PR_SET_DUMPABLE, 0)
        # A change of uid clears this, so it comes after.
        calls.prctl(calls.PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            raise OSError("the warm parent has gone")
        calls.prctl(calls.PR_SET_NO_NEW_PRIVS, 1)
        if self.rules is not None:
            self.rules.restrict()
        calls.install_filter(self.filter)

    def clean_up(self) -> None:
        """Leaves nothing of one child for the next."""
        if self.rules is None and self.uid is not None:
            # Without Landlock the child could write where everyone can.
            for shared in filter(Path.is_dir, {*map(Path, SHARED_FOLDERS), self.folder.parent.parent}):
                for entry in shared.iterdir():
                    with contextlib.suppress(FileNotFoundError):
                        if entry.lstat().st_uid == self.uid:
                            scratch.remove(entry)
        scratch.empty(self.folder)

    def _probe(self, samples: list[Path]) -> None:
        """Confines a child for real, and has it try what it must and must not be able to do."""
        reader, writer = os.pipe()
        if (pid := os.fork()) == 0:
            try:
                self.enter()
                self._try_everything(samples)
                os.write(writer, b"held")
            except BaseException as error:
                os.write(writer, str(error).encode(errors="replace"))
            finally:
                os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            report = pipe.read().decode()
        os.waitpid(pid, 0)
        if report != "held":
            raise OSError(report or "the probe died")

    def _try_everything(self, samples: list[Path]) -> None:
        for needed in (os.__file__, sys.modules["numpy"].__file__):
            if _is_refused(Path(str(needed)).open):
                raise OSError(f"a confined process cannot read Python's library ({needed})")
        (self.folder / "probe").write_bytes(b"")
        (self.folder / "probe").unlink()
        forbidden: dict[str, Callable[[], object]] = {
            "open a socket": socket.socket,
            "start a process": lambda: os.fork() or os._exit(0),
            "signal its parent": lambda: os.kill(os.getppid(), 0),
            **{f"read {sample}": sample.open for sample in samples},
        }
        for what, attempt in forbidden.items():
            if not _is_refused(attempt):
                raise OSError(f"a confined process could still {what}")


def _unused_uid() -> int:
    """One for each warm parent. Never an account's: its files would be open, and would be cleaned away."""
    for step in range(UIDS):
        uid = FIRST_UID + (os.getpid() + step * 7919) % UIDS
        try:
            pwd.getpwuid(uid)
        except KeyError:
            return uid
    raise OSError("no uid is free")


def _is_refused(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return True
    return False


def _lower_limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def _holds_python(folder: Path) -> list[Path]:
    return [path for path in (Path(entry).resolve() for entry in sys.path) if path.is_relative_to(folder)]


def _sample_file(closed: Path) -> Path | None:
    libraries = _holds_python(closed)
    files = (path for path in ([closed] if closed.is_file() else closed.rglob("*")) if path.is_file())
    return next((f for f in files if not f.is_symlink() and not any(map(f.is_relative_to, libraries))), None)


def _close_to_others(closed: Path) -> None:
    if not closed.exists() or any(not folder.stat().st_mode & stat.S_IXOTH for folder in closed.parents):
        return
    mode = closed.stat().st_mode
    # Closing /tmp, or a folder with Python in it, would break more than this grader. The probe then refuses.
    if mode & stat.S_IRWXO and not mode & stat.S_ISVTX and not _holds_python(closed):
        closed.chmod(stat.S_IMODE(mode) & ~stat.S_IRWXO)
