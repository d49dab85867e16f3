from typing import Any

import click

from grader.cli.options import course_option, current_course, json_option

BOTH, LANDLOCK = ("landlock", "uid"), ("landlock",)
PROMISES = {
    "read the answers, the gradebook or other hand-ins": BOTH,
    "read your environment or private files": BOTH,
    "read files that every user of this machine may read": LANDLOCK,
    "write outside its scratch folder": LANDLOCK,
    "use the network": BOTH,
    "start, signal or trace a process, or outlive its grading": BOTH,
    "pass its limits of time, memory and output": BOTH,
}


@click.command()
@json_option
@course_option
def command(as_json: bool) -> None:
    """Show what this machine enforces on hand-ins, by confining a process for real.

    Exits with 1 if a class could not be graded here.
    """
    import json

    found = _examine()
    click.echo(json.dumps(found) if as_json else "\n".join(_lines(found)))
    if found["problems"]:
        raise SystemExit(1)


def _examine() -> dict[str, Any]:
    import importlib.util
    import platform
    import shutil
    import tempfile
    from pathlib import Path

    from grader.sandbox import limits
    from grader.sandbox.judge.pool import Sandbox, Unconfined

    problems = []
    # A stand-in for the answers: probing the uid level changes the modes of what it protects.
    with tempfile.NamedTemporaryFile() as closed, Sandbox([Path(closed.name)]) as sandbox:
        try:
            level = sandbox.level
        except Unconfined:
            level = "none"
            problems.append("`grader grade` will refuse a class, and print a container command to use.")
    for library in current_course().libraries:
        if importlib.util.find_spec(library) is None:
            problems.append(f"The course promises the library {library}, which is not installed.")
    if shutil.disk_usage(tempfile.gettempdir()).free < limits.SCRATCH_BYTES:
        problems.append(f"The disk of {tempfile.gettempdir()} is full. Free some space, or set $TMPDIR.")
    return {
        "system": f"{platform.system()} {platform.release()}, Python {platform.python_version()}",
        "confinement": level,
        "out_of_reach": sandbox.reasons,
        "prevents": {promise: level in levels for promise, levels in PROMISES.items()},
        "limits": {
            "memory_mib": limits.MEMORY // limits.MIB,
            "scratch_mib": limits.SCRATCH_BYTES // limits.MIB,
            "threads": limits.THREADS,
        },
        "problems": problems,
    }


def _lines(found: dict[str, Any]) -> list[str]:
    limits = "Limits: {memory_mib} MiB of memory, {scratch_mib} MiB of scratch files, {threads} threads"
    return [
        found["system"],
        f"Confinement: {found['confinement']}",
        *(f"  {level}: {reason}" for level, reason in found["out_of_reach"].items()),
        *(
            f"✓ A hand-in cannot {promise}" if kept else f"✗ A hand-in could {promise}"
            for promise, kept in found["prevents"].items()
        ),
        limits.format_map(found["limits"]),
        *(found["problems"] or ["Ready to grade."]),
    ]
