from pathlib import Path

import click

from grader.cli.options import course_option, db_option, encoding_option, force_option, json_option


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--assignment", help="The assignment that a Moodle worksheet, or a Group column, is for.")
@click.option("--replace", is_flag=True, help="Take everyone who is not in FILE off the roster.")
@force_option
@encoding_option
@db_option
@json_option
@course_option
def command(
    file: Path | None,
    assignment: str | None,
    replace: bool,
    force: bool,
    encoding: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Import the class from FILE, or list it.

    FILE is an LMS's sheet, or any CSV or xlsx with names and email addresses, usernames or numbers.
    """
    from grader.actions.rosters import import_roster
    from grader.cli.records import (
        assignment_named,
        echo_json,
        echo_lines,
        echo_outcome,
        link_advice,
        open_gradebook,
        read_limited,
    )
    from grader.lms.sheets import read_sheet
    from grader.lms.spreadsheet import MAX_BYTES
    from grader.reports.roster import roster_lines, roster_records

    if not file and (assignment or replace or encoding):
        raise click.UsageError("--assignment, --replace and --encoding go with a FILE.")
    with open_gradebook(db, create=bool(file)) as book:
        if file:
            assignment = assignment_named(book, assignment) if assignment else ""
            sheet = read_sheet(read_limited(file, MAX_BYTES), assignment, encoding)
            outcome = import_roster(book, sheet, file.name, assignment, replace=replace, insist=force)
            echo_outcome(outcome, db, err=as_json)
        if as_json:
            echo_json(roster_records(book))
        elif not file:
            echo_lines(roster_lines(book))
        echo_lines(link_advice(book, db), err=as_json)
