"""Starts the sandbox's Python processes. It imports nothing slow, so that one can start before the judge has."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

import platformdirs

from grader.sandbox import libraries

LEVEL_VARIABLE = "GRADER_CONFINEMENT"

# The engine is importable only while the runner loads, so a project folder never becomes a library.
BOOTSTRAP = """\
import sys
engine, *libraries = sys.argv[1:]
sys.path += libraries
sys.path.insert(0, engine)
import grader
del sys.path[0]
from grader.sandbox.child.{module} import main
main(*{arguments!r})
"""


class Started(NamedTuple):
    process: "subprocess.Popen[bytes]"
    control: socket.socket
    errors: IO[bytes]


_early: list[Started] = []


def command(module: str, *arguments: int | str) -> list[str]:
    engine = Path(__file__).parents[3]
    bootstrap = BOOTSTRAP.format(module=module, arguments=arguments)
    # -S: path files would put editable projects, a course among them, within reach.
    return [sys.executable, "-S", "-P", "-c", bootstrap, str(engine), *libraries.folders()]


def environment() -> dict[str, str]:
    needed = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT", "USERPROFILE", "WINDIR")
    return {
        **{name: os.environ[name] for name in needed if name in os.environ},
        **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
        "VECLIB_MAXIMUM_THREADS": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("lesson-grader") / "matplotlib"),
        # Conda finds its DLLs on the path.
        "PATH": os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TMPDIR": tempfile.gettempdir(),
        # Otherwise glibc gives each temporary array back to the kernel, and reserves 64 MiB for each thread.
        "MALLOC_ARENA_MAX": "1",
        "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
        # Huge pages halve a child's page faults.
        "GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:glibc.malloc.top_pad={4 << 20}",
    }


def start_parent(modules: Sequence[str] = ()) -> Started:
    if _early:
        return _early.pop()
    control, theirs = socket.socketpair()
    errors = tempfile.TemporaryFile()  # noqa: SIM115
    with theirs:
        process = subprocess.Popen(
            command("parent", theirs.fileno(), *modules),
            env=environment(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            pass_fds=[theirs.fileno()],
            # Ctrl-C goes to the judge alone, and the parent lives to clean up.
            start_new_session=True,
        )
    return Started(process, control, errors)


def start_early() -> None:
    """Gives the first warm parent a head start. If it is never used, it ends with this process."""
    if sys.platform == "linux" and os.environ.get(LEVEL_VARIABLE, "").lower() != "none":
        _early.append(start_parent())
