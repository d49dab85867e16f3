import click

from grader.cli.options import course_option, db_option, json_option


@click.command()
@click.argument("assignment", required=False)
@click.option("--missing", is_flag=True, help="List only those on the roster who have not handed in.")
@db_option
@json_option
@course_option
def command(assignment: str | None, missing: bool, db: str, as_json: bool) -> None:
    """List the scores of one assignment, or of all."""
    from grader.actions.exporting import unfinished
    from grader.actions.wording import condition_lines
    from grader.cli.records import course_changes, echo_json, echo_lines, link_advice, open_gradebook
    from grader.errors import GraderError
    from grader.reports.exports import record
    from grader.reports.listings import score_lines

    with open_gradebook(db) as book:
        names = [book.require(assignment)] if assignment else book.assignments()
        tables = [book.standings(name) for name in names]
        if missing and not any(student.enrolled for student in book.students()):
            raise GraderError("There is no roster to compare with. Import one: grader roster FILE")
        if not tables:
            click.echo("Nothing has been graded yet.", err=True)
        for table in tables:
            rows = [one for one in table.rows if not (missing and one.attempt)]
            echo_lines(filter(None, [unfinished(book, table)]), err=True)
            if as_json:
                echo_json(record(table, one) for one in rows)
            else:
                echo_lines([*([] if table is tables[0] else [""]), *score_lines(table, rows)])
        echo_lines(condition_lines(tables) + course_changes(book, names), err=True)
        strangers = {one.student.id for table in tables for one in table.rows if "not_on_roster" in one.flags}
        if strangers:
            echo_lines(link_advice(book, db, strangers), err=True)
