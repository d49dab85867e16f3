import click

from grader.cli.options import (
    course_option,
    current_course,
    db_option,
    jobs_option,
    scheduler_option,
    time_limit_option,
)


@click.command()
@click.argument("assignment")
@click.option("--preview", is_flag=True, help="Show whose score would move, and change none.")
@db_option
@jobs_option
@scheduler_option
@time_limit_option
@course_option
def command(
    assignment: str, preview: bool, db: str, jobs: int | None, scheduler: str | None, time_limit: float | None
) -> None:
    """Grade the stored hand-ins again, by today's version of the course.

    The new grades take effect together, once every hand-in has one. Overrides stand.
    """
    from dataclasses import replace
    from functools import partial

    from grader.actions import regrading
    from grader.actions.grading import Grader
    from grader.actions.wording import condition_lines, move_lines
    from grader.cli.records import echo_lines, echo_outcome, open_gradebook
    from grader.cli.running import open_workers, with_progress
    from grader.reports.listings import escaped

    course = current_course()
    with open_gradebook(db) as book, open_workers(course, db, scheduler, jobs, time_limit) as await_workers:
        assignment = course.require(book.require(assignment))
        cases = regrading.todays_cases(book, course, assignment)
        grader = Grader(await_workers(), partial(with_progress, label=assignment))
        outcome = (regrading.preview if preview else regrading.regrade)(book, assignment, cases, grader)
        remarks = [] if preview else condition_lines([book.standings(assignment)])
    echo_lines(map(escaped, move_lines(outcome.moves, "would move" if preview else "moved") + remarks))
    echo_outcome(replace(outcome, moves=[]), db)
