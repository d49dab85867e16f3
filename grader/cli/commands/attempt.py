import click

from grader.cli.options import course_option, db_option, reason_option


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("position", metavar="[NUMBER]", required=False, type=click.IntRange(1))
@reason_option
@click.option("--remove", is_flag=True, help="Leave it to the policy again.")
@db_option
@course_option
def command(assignment: str, student: str, position: int | None, reason: str, remove: bool, db: str) -> None:
    """Choose which of a student's attempts counts.

    NUMBER is as `grader show` lists them. The choice outlasts new hand-ins.
    """
    from grader.actions.decisions import choose_attempt
    from grader.cli.records import echo_lines, echo_outcome, open_gradebook
    from grader.reports.listings import standing_lines

    if bool(position) == remove:
        raise click.UsageError("Give either NUMBER or --remove.")
    with open_gradebook(db) as book:
        assignment, person = book.require(assignment), book.student(student)
        outcome = choose_attempt(book, assignment, person, position, reason)
        table = book.standings(assignment, student=person)
    echo_lines(standing_lines(table, table.rows[0]))
    echo_outcome(outcome, db)
