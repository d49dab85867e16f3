import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("until", nargs=-1)
@click.option("--reason", default="", help="For the history.")
@click.option("--remove", is_flag=True, help="Take the extension back.")
@db_option
@course_option
def command(
    assignment: str, student: str, until: tuple[str, ...], reason: str, remove: bool, db: str
) -> None:
    """Give a student a later deadline.

    UNTIL is a time like 2026-09-18 12:00 in the policy's zone, a whole day, or +3d or +12h from the deadline.
    """
    from grader.cli.records import assignment_named
    from grader.gradebook.book import Gradebook
    from grader.gradebook.decisions import extend
    from grader.reports.listings import escaped

    if bool(until) == remove:
        raise click.UsageError("Give either UNTIL or --remove.")
    with Gradebook.open(db) as book:
        assignment, person = assignment_named(book, assignment), book.student(student)
        moment = extend(book, assignment, person, " ".join(until) or None, reason)
        deadline = f"until {book.policy(assignment).show_time(moment)}" if moment else "no extension"
    click.echo(escaped(f"{person.name} has {deadline} for {assignment}."))
