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
    import json

    from grader.cli.records import echo_lines, link_advice
    from grader.errors import GraderError
    from grader.gradebook import uploads
    from grader.gradebook.book import Gradebook
    from grader.reports.exports import record
    from grader.reports.listings import score_lines

    with Gradebook.open(db) as book:
        tables = [
            book.standings(name)
            for name in ([book.require(assignment)] if assignment else book.assignments())
        ]
        if missing and not any(student.enrolled for student in book.students()):
            raise GraderError("There is no roster to compare with. Import one: grader roster FILE")
        if not tables:
            click.echo("Nothing has been graded yet.", err=True)
        for table in tables:
            rows = [one for one in table.rows if not (missing and one.attempts)]
            echo_lines(filter(None, [uploads.unfinished(book, table.assignment)]), err=True)
            if as_json:
                echo_lines(json.dumps(record(table, one), ensure_ascii=False) for one in rows)
            else:
                echo_lines([*([] if table is tables[0] else [""]), *score_lines(table, rows)])
        if strangers := {
            one.student.id for table in tables for one in table.rows if "not_on_roster" in one.flags
        }:
            echo_lines(link_advice(book, db, strangers), err=True)
