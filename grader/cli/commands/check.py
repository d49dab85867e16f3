import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from grader.cli.options import (
    course_option,
    current_course,
    current_translator,
    json_option,
    junit_option,
    language_option,
    time_limit_option,
)
from grader.errors import GraderError

WATCH_SECONDS = 0.2


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--assignment", help="By default it is told by the file's name or its functions.")
@click.option("--exercise", "-e", "exercises", multiple=True, help="Check only this one. May be repeated.")
@click.option("--watch", is_flag=True, help="Check again whenever the file is saved.")
@click.option(
    "--own", "is_own", is_flag=True, help="FILE is your own work: run it even where it cannot be confined."
)
@time_limit_option
@json_option
@junit_option
@language_option
@course_option
def command(
    file: Path,
    assignment: str | None,
    exercises: tuple[str, ...],
    watch: bool,
    is_own: bool,
    time_limit: float | None,
    as_json: bool,
    junit: Path | None,
) -> None:
    """Check your own module, notebook or folder on the open cases.

    Exits with 0 only on full marks. Nothing is stored.
    """
    from grader.sandbox.judge.interpreters import start_early

    start_early()
    from grader.marking.practice import Practice
    from grader.reports.terminal import render_result
    from grader.sandbox.judge.pool import Unconfined

    translate = current_translator()
    with Practice(current_course(), file, assignment, exercises, time_limit, is_own) as practice:
        for _ in _saves(file) if watch else [None]:
            try:
                result = practice.check()
            except Unconfined as refusal:
                from grader.cli.container import container_advice

                own = "If you wrote this file yourself, add --own. It then runs with all your rights."
                raise GraderError(f"{refusal}\n{own}\n{container_advice()}") from refusal
            student = file.resolve().name if file.is_dir() else file.resolve().parent.name
            if junit:
                from grader.reports.junit import junit_cases, write_junit

                write_junit(junit, junit_cases(student, result, translate))
            if as_json:
                automatic = {"score": result.score, "max_score": result.marked_points, "practice": True}
                click.echo(json.dumps(result.as_json(student, translate) | automatic))
            else:
                if watch:
                    click.clear()
                click.echo(render_result(result, translate, practice=True))
            if result.fault:
                click.echo(result.fault, err=True)
    raise SystemExit(0 if result.score == result.marked_points else 1)


def _saves(path: Path) -> Iterator[None]:
    """At once, and then whenever the file or a module beside it has changed."""
    seen = None
    while True:
        state = _times_saved(path)
        if path in state and state != seen:  # An editor removes the file for a moment as it saves.
            seen = state
            yield
        time.sleep(WATCH_SECONDS)


def _times_saved(path: Path) -> dict[Path, int]:
    folder = path if path.is_dir() else path.parent
    in_packages = (file for start in folder.glob("*/__init__.py") for file in start.parent.rglob("*.py"))
    times = {}
    for file in (path, *folder.glob("*.py"), *folder.glob("*.ipynb"), *in_packages):
        with suppress(OSError):  # A link may lead nowhere, as Emacs's lock `.#pca.py` does.
            times[file] = file.stat().st_mtime_ns
    return times
