from pathlib import Path

import click

from grader.cli.options import course_option, db_option, encoding_option, json_option


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--assignment", help="The assignment that a Moodle worksheet, or a Group column, is for.")
@click.option("--replace", is_flag=True, help="Take everyone who is not in FILE off the roster.")
@encoding_option
@db_option
@json_option
@course_option
def command(
    file: Path | None, assignment: str | None, replace: bool, encoding: str | None, db: str, as_json: bool
) -> None:
    """Import the class from FILE, or list it.

    FILE is an LMS's grade sheet, or any CSV or xlsx with names and email addresses, usernames or numbers.
    """
    import json
    from dataclasses import asdict

    from grader.cli.records import assignment_named, echo_lines, link_advice, read_sheet
    from grader.gradebook.book import Gradebook
    from grader.gradebook.roster import enroll
    from grader.gradebook.students import folded
    from grader.reports.listings import columns, escaped

    if not file and (assignment or replace or encoding):
        raise click.UsageError("--assignment, --replace and --encoding go with a FILE.")
    with Gradebook.open(db, create=bool(file)) as book:
        if file:
            sheet = read_sheet(file, assignment_named(book, assignment) if assignment else "", encoding)
            enrollment = enroll(book, sheet, replace=replace)
            said = [
                f"Students in {file.name}: {len(enrollment.students)}. New on the roster: {enrollment.new}."
            ]
            echo_lines(map(escaped, said + enrollment.notes), err=as_json)
        students = sorted(book.students(), key=lambda student: (folded(student.name), student.key))
        if as_json:
            echo_lines(json.dumps(asdict(student), ensure_ascii=False) for student in students)
        elif not file:
            echo_lines(
                columns(
                    (s.name, "" if s.enrolled else "not on the roster", "  ".join(s.keys)) for s in students
                )
            )
        echo_lines(link_advice(book, db), err=as_json)
