"""What the commands that run a class's code share."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.course.loader import CourseHandle, all_closed_paths
from grader.errors import GraderError
from grader.sandbox.judge.pool import Sandbox, Unconfined

if TYPE_CHECKING:
    from grader.gradebook.grading import Graded, Workers
    from grader.marking.cluster import Cluster


def open_sandbox(
    course: CourseHandle, db: str, paths: Sequence[Path] = (), own_code: bool = False
) -> Sandbox:
    return Sandbox(
        [*all_closed_paths(course), *([] if "://" in db else [Path(db)]), *paths], own_code=own_code
    )


@contextmanager
def open_workers(
    course: CourseHandle,
    db: str,
    scheduler: str | None,
    jobs: int | None,
    time_limit: float | None,
    paths: Sequence[Path] = (),
    own_code: bool = False,
) -> Iterator[Callable[[], "Workers"]]:
    """Starts the workers. Call what it gives to wait until they are ready."""
    if scheduler is None:
        with open_sandbox(course, db, paths, own_code) as sandbox:
            yield lambda: _local_workers(sandbox, jobs, time_limit)
        return
    from grader.marking.batch import as_finished

    with open_cluster(course, scheduler, time_limit) as cluster:
        ahead = jobs or cluster.room
        yield lambda: lambda suite, work: as_finished(partial(cluster.submit, suite), work, ahead)


def open_cluster(course: CourseHandle, scheduler: str, time_limit: float | None) -> "Cluster":
    from grader.marking.cluster import Cluster

    cluster = Cluster(scheduler, course.outline.version, time_limit)
    click.echo(f"Confinement: {', '.join(sorted(cluster.levels))}. Threads: {cluster.width}", err=True)
    return cluster


def _local_workers(sandbox: Sandbox, jobs: int | None, time_limit: float | None) -> "Workers":
    """Refuses, saying how to go on, where the sandbox cannot keep its promises."""
    from grader.marking.batch import grade_all
    from grader.marking.judge import Judge

    try:
        click.echo(f"Confinement: {sandbox.level}", err=True)
    except Unconfined as refusal:
        from grader.cli.container import container_advice

        raise GraderError(f"{refusal}\n{container_advice()}") from refusal
    return lambda suite, work: grade_all(Judge(suite, sandbox, time_limit), work, jobs)


def with_progress(graded: Iterable["Graded"], length: int, label: str) -> Iterator["Graded"]:
    with click.progressbar(graded, length, label, show_pos=True, file=sys.stderr) as bar:
        yield from bar
