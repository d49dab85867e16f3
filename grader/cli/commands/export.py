from pathlib import Path
from typing import Literal

import click

from grader.cli.options import course_option, db_option, decimal_comma_option, encoding_option


@click.command()
@click.argument("assignment")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["csv", "xlsx", "json"], case_sensitive=False),
    help="The default follows the output's name, or is csv.",
)
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="The default is to print."
)
@click.option(
    "--sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The LMS's own grade sheet, CSV or xlsx, to fill in.",
)
@click.option("--column", help="The sheet's column to fill, by its heading or id.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="POINTS",
    help="The column's points, if the sheet does not give them.",
)
@decimal_comma_option
@click.option("--incomplete", is_flag=True, help="Export even while the web service has uploads to grade.")
@encoding_option
@db_option
@course_option
def command(
    assignment: str,
    kind: Literal["csv", "xlsx", "json"] | None,
    output: Path | None,
    sheet: Path | None,
    column: str | None,
    out_of: float | None,
    decimal_comma: bool,
    incomplete: bool,
    encoding: str | None,
    db: str,
) -> None:
    """Write the scores as a table, or fill them into the LMS's sheet."""
    import codecs
    import sys

    from grader.cli.records import echo_lines, link_advice, read_sheet, write_output
    from grader.errors import GraderError
    from grader.gradebook import uploads
    from grader.gradebook.book import Gradebook
    from grader.gradebook.spreadsheet import Workbook
    from grader.reports.exports import export, format_of
    from grader.reports.filling import ColumnUnclear, fill_sheet
    from grader.reports.listings import columns, filled_lines

    kind = kind or (format_of(output.name) if output else None)
    if not sheet and (column or out_of or encoding):
        raise click.UsageError("--column, --out-of and --encoding go with --sheet.")
    with Gradebook.open(db) as book:
        assignment = book.require(assignment)
        if not incomplete and (problem := uploads.unfinished(book, assignment)):
            raise GraderError(f"{problem} Let `grader serve` finish them, or give --incomplete.")
        given = read_sheet(sheet, assignment, encoding) if sheet else None
        if given:
            own = "xlsx" if isinstance(given.table, Workbook) else "csv"
            if decimal_comma or kind not in (None, own, "csv"):
                raise click.UsageError(f"A filled sheet keeps its own form, which is {own}.")
            kind = kind or ("xlsx" if own == "xlsx" else "csv")
        if kind == "xlsx" and not output and sys.stdout.isatty():
            raise click.UsageError("An xlsx file needs --output FILE.")
        said: list[str] = []
        if given:
            try:
                report = fill_sheet(book, given, column=column, out_of=out_of, to_csv=kind == "csv")
            except ColumnUnclear as unclear:
                if not (sys.stdin.isatty() and sys.stdout.isatty()):
                    raise
                choices = unclear.choices
                echo_lines(
                    [unclear.problem, *columns((str(n), one) for n, one in enumerate(choices, 1))], err=True
                )
                column = choices[click.prompt("Column", type=click.IntRange(1, len(choices)), err=True) - 1]
                report = fill_sheet(book, given, column=column, out_of=out_of, to_csv=kind == "csv")
            content, said = report.content, [*filled_lines(report)]
            if report.absent:
                said += link_advice(book, db, {one.student.id for one in report.absent})
        else:
            content = export(book.standings(assignment), kind or "csv", decimal_comma=decimal_comma)
    if output:
        write_output(output, content, db)
        echo_lines([*said, f"Wrote {output}."])
    else:
        click.echo(content if sheet else content.removeprefix(codecs.BOM_UTF8), nl=False)
        echo_lines(said, err=True)
