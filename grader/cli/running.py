"""What the commands that run a class's code share."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from grader.course.handle import CourseHandle
from grader.course.loader import all_closed_paths
from grader.sandbox.judge.pool import Sandbox, Unconfined

if TYPE_CHECKING:
    from grader.workers.base import Workers

Item = TypeVar("Item")


@contextmanager
def open_workers(
    course: CourseHandle,
    db: str,
    scheduler: str | None,
    jobs: int | None,
    time_limit: float | None,
    paths: Sequence[Path] = (),
    own_code: bool = False,
    *,
    take_turns: bool = False,
    room: int | None = None,
) -> Iterator[Callable[[], "Workers"]]:
    """Starts the workers, here or on a cluster. Call what it gives to wait until they are ready.

    No hand-in can read the course, `db` or `paths`. Leaving ends what is under way.
    `take_turns` and `room` are as for `LocalWorkers`.
    """
    if scheduler is not None:
        from grader.workers.cluster import ClusterWorkers

        with closing(ClusterWorkers(scheduler, course.outline.version, time_limit, room or jobs)) as cluster:
            click.echo(
                f"Confinement: {', '.join(sorted(cluster.levels))}. Threads: {cluster.width}", err=True
            )
            yield lambda: cluster
        return
    closed_paths = [*all_closed_paths(course), *([] if "://" in db else [Path(db)]), *paths]
    with Sandbox(closed_paths, course.open_data, own_code=own_code) as sandbox:
        # This loads while the sandbox starts.
        from grader.workers.local import LocalWorkers

        with closing(LocalWorkers(sandbox, jobs, time_limit, take_turns=take_turns, room=room)) as workers:

            def await_workers() -> "Workers":
                click.echo(f"Confinement: {_confinement(sandbox)}", err=True)
                return workers

            yield await_workers


def _confinement(sandbox: Sandbox) -> str:
    """Refuses, saying how to go on, where the sandbox cannot keep its promises."""
    try:
        return sandbox.level
    except Unconfined as refusal:
        from grader.cli.container import container_advice

        raise Unconfined(f"{refusal}\n{container_advice()}") from refusal


def with_progress(graded: Iterable[Item], length: int, label: str) -> Iterator[Item]:
    """Shows a progress bar on a terminal."""
    with click.progressbar(graded, length, label, show_pos=True, file=sys.stderr) as bar:
        yield from bar
