import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("assignment")
@click.option("--release/--withhold", default=None, help="Let students see the marks, or hide them again.")
@db_option
@course_option
def command(assignment: str, release: bool | None, db: str) -> None:
    """Show how far the marking by hand has come, or release its marks.

    The marking itself is done in the browser: run `grader serve`, and open the assignment's Marking tab.
    """
    from grader.actions import hand_marking
    from grader.cli.records import echo_lines, echo_outcome, open_gradebook
    from grader.reports.marking import progress_lines

    with open_gradebook(db) as book:
        assignment = book.require(assignment)
        if release is not None:
            echo_outcome(
                hand_marking.release(book, assignment, release), db, unchanged="Nothing was changed."
            )
        table = book.standings(assignment)
    hand_marking.require_written(table)
    echo_lines(progress_lines(table))
