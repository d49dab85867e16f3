import click

from grader.cli.options import course_option, db_option, json_option


@click.command()
@click.argument("assignment", required=False)
@click.option("--student", help="Only what concerns this student, with each grade that they have had.")
@db_option
@json_option
@course_option
def command(assignment: str | None, student: str | None, db: str, as_json: bool) -> None:
    """List the steps: who changed what, and when. `undo` takes one back."""
    from grader.cli.records import assignment_named, echo_json, echo_lines, open_gradebook
    from grader.reports.listings import history_lines

    with open_gradebook(db) as book:
        lines = book.history(
            assignment and assignment_named(book, assignment), book.student(student) if student else None
        )
    if as_json:
        echo_json({**one._asdict(), "at": one.at.isoformat()} for one in lines)
    else:
        echo_lines(history_lines(lines) if lines else ["Nothing has been changed."])
