"""What to run instead, where this machine cannot confine hand-ins."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

IMAGE = "lesson-grader"


def container_advice(paths: Sequence[Path]) -> str:
    """This very command in a container that sees the current folder and `paths`, and no network."""
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    here = Path.cwd()
    mounts, inside = ["-v", f"{here}:/class"], {}
    for number, path in enumerate(paths):
        if path.resolve().is_relative_to(here):
            inside[str(path)] = path.resolve().relative_to(here).as_posix()
        else:
            inside[str(path)] = f"/given/{number}/{path.resolve().name}"
            mounts += ["-v", f"{path.resolve()}:{inside[str(path)]}"]
    arguments = [inside.get(str(Path(argument)), argument) for argument in sys.argv[1:]]
    run = ["docker", "run", "--rm", "--network", "none", *mounts, IMAGE, *arguments]
    return (
        "Grade in a container instead. Build it once, in a clone of lesson-grader, and then run it here:\n"
        f"  docker build -t {IMAGE} .\n  {quoted(run)}"
    )
