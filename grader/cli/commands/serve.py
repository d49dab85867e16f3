import contextlib
import socket
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import click

from grader.cli.options import (
    course_option,
    current_course,
    db_option,
    jobs_option,
    language_option,
    named_course,
    scheduler_option,
    time_limit_option,
)
from grader.errors import GraderError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from grader.gradebook.book import Gradebook
    from grader.workers.base import Workers


@click.command()
@db_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--url", envvar="GRADER_URL", help="The TLS proxy's address, for links. Also $GRADER_URL.")
@click.option("--assignment", "assignments", multiple=True, help="Open only this one. May be repeated.")
@click.option(
    "--max-upload",
    type=click.FloatRange(0.001, 250),
    default=25,
    show_default=True,
    metavar="MB",
    help="The largest hand-in.",
)
@click.option(
    "--per-hour",
    type=click.IntRange(1),
    default=30,
    show_default=True,
    help="Hand-ins within an hour, for each student and assignment.",
)
@jobs_option
@click.option(
    "--under-way",
    type=click.IntRange(1, 1024),
    help="Hand-ins in memory at once, with paused ones. The default is one for each 320 MB, up to 128.",
)
@scheduler_option
@time_limit_option
@language_option
@course_option
def command(
    db: str,
    port: int,
    host: str,
    url: str | None,
    assignments: tuple[str, ...],
    max_upload: float,
    per_hour: int,
    jobs: int | None,
    under_way: int | None,
    scheduler: str | None,
    time_limit: float | None,
) -> None:
    """Run the web service, where students hand in and instructors follow the class.

    Without --lang, each student reads their browser's language.
    """
    from grader.actions.grading import offer
    from grader.cli.records import open_gradebook
    from grader.cli.running import open_workers
    from grader.marking.addresses import is_loopback
    from grader.service.settings import MB, Settings, public_url

    try:
        from grader.service.app import running
    except ModuleNotFoundError as error:
        raise GraderError(f"{error}. Install lesson-grader with its `service` extra.") from error

    if not url and not is_loopback(host):
        raise GraderError(f"With --host {host}, give --url too: the https:// address of your TLS proxy.")
    url, course = url and public_url(url), current_course()
    offered = tuple(dict.fromkeys(map(course.require, assignments or course.outline.exercises)))
    for name in offered:
        course.assignment(name)  # Now, so that a later edit cannot mix two versions of it.
    starting = open_workers(course, db, scheduler, jobs, time_limit, take_turns=True, room=under_way)
    with _listening(host, port) as listener, starting as await_workers:
        workers = _if_confined(await_workers)
        here = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        settings = Settings(
            url=url or here,
            assignments=offered,
            upload_bytes=round(max_upload * MB),
            uploads_per_hour=per_hour,
            language=click.get_current_context().meta.get("lang"),
        )
        with open_gradebook(db, create=True) as book:
            _say_what_is_left_out(book.assignments(), course.outline.exercises)
            for assignment in offered:
                offer(book, course, assignment)
            with running(book, course, settings, workers) as app:
                click.echo(_how_to_sign_in(book, settings.url))
                click.echo(f"Serving {', '.join(offered)} on {here}")
                _serve(app, listener)


def _say_what_is_left_out(graded: list[str], in_course: Collection[str]) -> None:
    """Refuses a gradebook that is plainly another course's, unless the course was asked for by name."""
    others = [name for name in graded if name not in in_course]
    if not others:
        return
    said = f"The gradebook has {', '.join(others)}, which this course does not have"
    if others == graded and not named_course():
        raise GraderError(f"{said}. Give the same --course as you gave `grader grade`.")
    click.echo(f"{said}. That work is left out, unless you serve with its own --course.", err=True)


def _if_confined(await_workers: Callable[[], "Workers"]) -> "Workers | None":
    """None where nothing can be confined, so that no student's code runs."""
    from grader.sandbox.judge.pool import Unconfined

    try:
        return await_workers()
    except Unconfined:
        click.echo(
            "This machine cannot confine hand-ins, so this server takes none and grades nothing. All else works. "
            "`grader grade` shows how to grade a download in a container.",
            err=True,
        )
        return None


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise GraderError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _how_to_sign_in(book: "Gradebook", url: str) -> str:
    """A link is shown only on a terminal, since other output ends up in a log."""
    import shlex
    import sys

    from grader.gradebook.storage import tokens
    from grader.service.settings import link_for

    again = shlex.join(["grader", "token", "--db", book.label, "--url", url])
    if "instructor" in tokens.staff(book).values():
        return f"Sign in with your link. If it is lost, get another with: {again}"
    if not sys.stdout.isatty():
        return f"To sign in as the instructor, get a link with: {again}"
    link = link_for(url, tokens.issue(book, ["instructor"])[0])
    return f"Sign in as the instructor with this link. Keep it, since it is not shown again:\n\n  {link}\n"


def _serve(app: "FastAPI", listener: socket.socket) -> None:
    import gc
    import logging
    import signal

    import uvicorn

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("grader").setLevel(logging.INFO)
    # There is no access log, where a token that was pasted into an address would be kept.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=10,
    )
    # uvicorn raises the signal again once it has stopped, and the workers have yet to be closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.freeze()  # Collections need not walk through the libraries while requests wait.
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
