import click

from grader.cli.options import course_option, db_option, json_option


@click.command()
@click.argument("assignment", required=False)
@click.option("--student", help="Only what concerns this student, with each grade that they have had.")
@db_option
@json_option
@course_option
def command(assignment: str | None, student: str | None, db: str, as_json: bool) -> None:
    """List who changed what, and when."""
    import json

    from grader.cli.records import assignment_named, echo_lines
    from grader.gradebook.book import Gradebook
    from grader.reports.listings import columns

    with Gradebook.open(db) as book:
        changes = book.history(
            assignment and assignment_named(book, assignment), book.student(student) if student else None
        )
    if as_json:
        echo_lines(
            json.dumps({**one._asdict(), "at": one.at.isoformat()}, ensure_ascii=False) for one in changes
        )
    elif changes:
        echo_lines(
            columns(
                (f"{at.astimezone():%Y-%m-%d %H:%M %Z}", who, name or "", person or "", what)
                for at, who, name, person, what in changes
            )
        )
    else:
        click.echo("Nothing has been changed.")
