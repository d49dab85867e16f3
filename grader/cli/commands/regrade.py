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

    course = current_course()
    with open_gradebook(db) as book, open_workers(course, db, scheduler, jobs, time_limit) as await_workers:
        assignment = course.require(book.require(assignment))
        cases = regrading.todays_cases(book, course, assignment)
        grader = Grader(await_workers(), partial(with_progress, label=assignment))
        if preview:
            outcome = regrading.preview(book, assignment, cases, grader)
            echo_lines(move_lines(outcome.moves, "would move") + outcome.notes)
            return
        outcome = regrading.regrade(book, assignment, cases, grader)
        remarks = condition_lines([book.standings(assignment)])
    echo_lines(move_lines(outcome.moves, "moved") + remarks)  # All of them, however many.
    echo_outcome(replace(outcome, moves=[]), db)
