import click

from grader.cli.options import course_option, db_option, reason_option


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("until", nargs=-1)
@reason_option
@click.option("--remove", is_flag=True, help="Take the extension back.")
@db_option
@course_option
def command(
    assignment: str, student: str, until: tuple[str, ...], reason: str, remove: bool, db: str
) -> None:
    """Give a student a later deadline.

    UNTIL is a time like 2026-09-18 12:00 in the policy's zone, a whole day, or +3d or +12h.
    Those count from the class's deadline, so they do not add up. The time then stays if that deadline moves.
    """
    from grader.actions.decisions import extend
    from grader.cli.records import assignment_named, echo_lines, echo_outcome, open_gradebook

    if bool(until) == remove:
        raise click.UsageError("Give either UNTIL or --remove.")
    with open_gradebook(db) as book:
        assignment, person = assignment_named(book, assignment), book.student(student)
        outcome = extend(book, assignment, person, " ".join(until) or None, reason)
    echo_lines([f"{person.name} ({person.key}), {assignment}"])
    echo_outcome(outcome, db)
