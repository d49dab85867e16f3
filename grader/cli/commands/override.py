import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("score", required=False)
@click.option("--reason", default="", help="Why. It is required, and is kept in the history.")
@click.option(
    "--exercise", default="", help="Set this exercise's points alone. A late penalty still applies."
)
@click.option("--remove", is_flag=True, help="Go back to the automatic score.")
@db_option
@course_option
def command(
    assignment: str, student: str, score: str | None, reason: str, exercise: str, remove: bool, db: str
) -> None:
    """Set a student's score by hand.

    The raw mark is kept. The override outlasts regrades and new hand-ins, and is flagged if that moves.
    """
    from grader.actions.decisions import override
    from grader.cli.records import echo_lines, echo_outcome, open_gradebook
    from grader.lms.spreadsheet import parse_number
    from grader.reports.listings import standing_lines

    if (score is not None) == remove:
        raise click.UsageError("Give either SCORE or --remove.")
    points = None if score is None else parse_number(score, small=True)
    if score is not None and points is None:
        raise click.UsageError(f"SCORE must be a number like 87.5, not {score!r}.")
    with open_gradebook(db) as book:
        assignment, person = book.require(assignment), book.student(student)
        outcome = override(book, assignment, person, points, reason, exercise)
        table = book.standings(assignment, student=person)
    echo_lines(standing_lines(table, table.rows[0]))
    echo_outcome(outcome, db)
