"""Times whole commands."""

import compileall
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

ROOT = Path(__file__).parent.parent
SUBMISSIONS = ROOT / "submissions"
STOPWATCH = Path(__file__).with_name("stopwatch.py")
JOBS = 2
GRADER = Path(sys.executable).with_name("grader")
# One BLAS thread is the quicker setting for every grader when two run at once.
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "LANGUAGE": "en"}


class Run(NamedTuple):
    seconds: float
    printed: str
    remarks: str
    """From standard error."""
    megabytes: float
    """The peak of the largest single process."""


def compile_project():
    """As pip does when it installs."""
    for package in ("grader", "exercises", "reference"):
        compileall.compile_dir(ROOT / package, quiet=1)


def timed(*command, cwd=None, **environment):
    """Ends the benchmark if the command fails, so that no refusal is ever timed."""
    with tempfile.NamedTemporaryFile("r") as measured:
        words = list(map(str, command))
        done = subprocess.run(
            [sys.executable, "-I", STOPWATCH, measured.name, *words],
            cwd=cwd,
            env=ENVIRONMENT | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise SystemExit(f"{shlex.join(words)} failed:\n{(done.stdout + done.stderr)[-3000:]}")
        seconds, kilobytes = map(float, measured.read().split())
    return Run(seconds, done.stdout, done.stderr, kilobytes / 1024)


def median_of(runs, *command, **options):
    return sorted(timed(*command, **options).seconds for _ in range(runs))[runs // 2]


def print_heading():
    print("| What | Time | |\n|---|--:|---|", flush=True)


def print_row(what, seconds, remark=""):
    print(f"| {what} | {seconds:.3g} s | {remark} |", flush=True)


def table_of(parts, description):
    """A command that runs the parts that `--part` selects. Each is given a scratch folder and the sizes."""
    named = {part.__name__.replace("_", "-"): part for part in parts}
    summaries = "\n".join(f"{name:11} {part.__doc__.splitlines()[0]}" for name, part in named.items())

    @click.command(help=f"{description}\n\n\b\n{summaries}")
    @click.option("--part", "chosen", multiple=True, type=click.Choice(list(named)), default=list(named))
    @click.option(
        "--size", "sizes", multiple=True, default=[30, 3000], show_default=True, help="Students in a class."
    )
    def command(chosen, sizes):
        compile_project()
        print_heading()
        for name in chosen:
            with tempfile.TemporaryDirectory() as scratch:
                named[name](Path(scratch), sizes)

    return command
