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
    from grader.cli.records import echo_lines
    from grader.cli.running import open_workers, with_progress
    from grader.gradebook.book import Gradebook
    from grader.gradebook.regrading import regrade
    from grader.reports.listings import columns, number

    course = current_course()
    with Gradebook.open(db) as book, open_workers(course, db, scheduler, jobs, time_limit) as await_workers:
        assignment = course.require(book.require(assignment))
        outcome = regrade(
            book,
            course,
            assignment,
            await_workers(),
            time_limit=time_limit,
            preview=preview,
            watch=lambda graded, length: with_progress(graded, length, assignment),
        )
    rows = [(move.student, number(move.before), number(move.after), move.remark) for move in outcome.moves]
    echo_lines(columns([("Student", "Before", "After", ""), *rows], numeric=(1, 2)) if rows else [])
    outcome.require_no_faults()
    click.echo(outcome.summary(preview))
