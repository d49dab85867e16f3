from pathlib import Path

import click

from grader.cli.options import (
    course_option,
    current_translator,
    db_option,
    decimal_comma_option,
    incomplete_option,
    language_option,
)


@click.command()
@click.argument("assignment")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder. The default is ASSIGNMENT-feedback.",
)
@decimal_comma_option
@incomplete_option
@db_option
@language_option
@course_option
def command(assignment: str, output: Path | None, decimal_comma: bool, incomplete: bool, db: str) -> None:
    """Write each student's feedback page, a mail-merge CSV and a zip for Moodle."""
    from grader.actions.exporting import require_finished
    from grader.actions.saving import save_feedback
    from grader.cli.records import course_changes, echo_lines, open_gradebook
    from grader.reports.mailing import MAIL_MERGE, MOODLE_ZIP, Mailing
    from grader.reports.pages import Pages

    with open_gradebook(db) as book:
        assignment = book.require(assignment)
        folder = output or Path(f"{assignment}-feedback")
        mailing = Mailing(book, assignment, Pages(current_translator()))
        if not incomplete:
            require_finished(book, mailing.table)
        left_over = save_feedback(mailing.files(decimal_comma=decimal_comma), assignment, folder)
        echo_lines(course_changes(book, [assignment]), err=True)
    rows = mailing.rows
    said = [f"Feedback pages in {folder}: {len(rows)}."]
    unreachable = sum(not one.student.email for one in rows)
    said.append(
        f"For a mail merge: {folder / MAIL_MERGE}."
        + (f" Rows with no email address: {unreachable}. A roster can add them." if unreachable else "")
    )
    if mailing.in_moodle_zip:
        said.append(f'For Moodle\'s "Upload multiple feedback files in a zip": {folder / MOODLE_ZIP}.')
    said += mailing.left_out_lines()
    if held := sum(one.held_back for one in rows):
        said.append(f"Pages with a provisional score, since the policy's hold_hidden still applies: {held}.")
    if left_over:
        said.append(f"Left from an earlier run, and out of date: {', '.join(left_over)}")
    echo_lines(said)
