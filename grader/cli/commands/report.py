from pathlib import Path

import click

from grader.cli.options import course_option, db_option, force_option


@click.command()
@click.argument("assignment")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The default is ASSIGNMENT-report.html, or ASSIGNMENT-report-no-names.html.",
)
@click.option(
    "--no-names", is_flag=True, help="Leave out all that is about one student, to show it in class."
)
@force_option
@db_option
@course_option
def command(assignment: str, output: Path | None, no_names: bool, force: bool, db: str) -> None:
    """Write the class report: scores, pass rates and the most common mistakes."""
    from grader.cli.records import open_gradebook, refuse_replacing_work, write_output
    from grader.reports.pages import Pages
    from grader.reports.summary import summarize

    if not force:
        refuse_replacing_work(output)
    with open_gradebook(db) as book:
        summary = summarize(book, book.require(assignment))
    output = output or Path(f"{summary.table.assignment}-report{'-no-names' * no_names}.html")
    page = Pages().render("report.html", summary=summary, names=not no_names)
    write_output(output, page.encode(errors="replace"), db)
    click.echo(f"Wrote {output}.")
