"""Times whole commands."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
GRADER = Path(sys.executable).with_name("grader")
# One BLAS thread is the quicker setting for every grader when two run at once.
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "LANGUAGE": "en"}


class Run(NamedTuple):
    seconds: float
    printed: str
    megabytes: float
    """The peak of the largest single process."""


def compile_project():
    """As pip does when it installs."""
    for package in ("grader", "exercises", "reference"):
        compileall.compile_dir(ROOT / package, quiet=1)


def timed(*command, cwd=None, **environment):
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env={**ENVIRONMENT, **environment}, stdout=out, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        out.seek(0), errors.seek(0)
        if status:
            raise SystemExit(f"{command[:4]} failed:\n{(out.read() + errors.read()).decode()[-3000:]}")
        return Run(seconds, out.read().decode(), usage.ru_maxrss / 1024)


def median_of(runs, *command, **options):
    return sorted(timed(*command, **options).seconds for _ in range(runs))[runs // 2]
