import codecs
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from grader.cli.options import (
    course_option,
    db_option,
    decimal_comma_option,
    encoding_option,
    force_option,
    incomplete_option,
)

if TYPE_CHECKING:
    from grader.actions.exporting import FilledSheet, Filling
    from grader.gradebook.book import Gradebook
    from grader.lms.sheets import Sheet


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
    help="The LMS's sheet, CSV or xlsx, to fill in.",
)
@click.option("--column", help="The sheet's column to fill, by its heading or id.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="POINTS",
    help="The column's points, if the sheet does not give them.",
)
@decimal_comma_option
@incomplete_option
@force_option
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
    force: bool,
    encoding: str | None,
    db: str,
) -> None:
    """Write the scores as a table, or fill them into the LMS's sheet."""
    from grader.actions.exporting import Filling, require_finished
    from grader.cli.records import (
        course_changes,
        echo_lines,
        echo_outcome,
        link_advice,
        open_gradebook,
        read_limited,
        refuse_replacing_work,
    )
    from grader.lms.sheets import read_sheet
    from grader.lms.spreadsheet import MAX_BYTES
    from grader.reports.exports import export, format_of

    kind = kind or (format_of(output.name) if output else None)
    if not sheet and (column or out_of or encoding):
        raise click.UsageError("--column, --out-of and --encoding go with --sheet.")
    if not force:
        refuse_replacing_work(output, is_table=True)
        if output and not sheet:
            _refuse_replacing_sheet(output)
    with open_gradebook(db) as book:
        assignment = book.require(assignment)
        echo_lines(course_changes(book, [assignment]), err=True)
        if sheet:
            given = read_sheet(read_limited(sheet, MAX_BYTES), assignment, encoding, needs_names=False)
            own = "xlsx" if given.is_workbook else "csv"
            if decimal_comma or kind not in (None, own, "csv"):
                raise click.UsageError(f"A filled sheet keeps its own form, which is {own}.")
            _require_printable(kind or own, output)
            in_place = bool(output and output.exists() and output.samefile(sheet))
            filling = Filling(column, out_of, (kind or own) == "csv", in_place, incomplete)
            filled = _fill(book, db, assignment, given, sheet, filling, force)
            _deliver(filled.content, output, db)
            echo_lines(filled.lines, err=not output)
            if filled.absent:
                echo_lines(link_advice(book, db, {one.student.id for one in filled.absent}), err=not output)
            echo_outcome(filled.outcome, db, err=not output)
        else:
            _require_printable(kind, output)
            table = book.standings(assignment)
            if not incomplete:
                require_finished(book, table)
            content = export(table, kind or "csv", decimal_comma=decimal_comma)
            _deliver(content if output else content.removeprefix(codecs.BOM_UTF8), output, db)
    if output:
        echo_lines([f"Wrote {output}."])


def _refuse_replacing_sheet(output: Path) -> None:
    """A table of ours replaces no other table, since --sheet may have been forgotten."""
    from grader.cli.records import SHEET_SUFFIXES, read_limited
    from grader.errors import Slip
    from grader.lms.spreadsheet import MAX_BYTES
    from grader.reports.exports import is_export

    if output.is_file() and output.suffix.lower() in SHEET_SUFFIXES:
        content = read_limited(output, MAX_BYTES)
        if content and not is_export(content):
            raise Slip(
                f"{output} exists and is not a table of scores from this command, so it was not replaced. "
                "If it is the LMS's sheet, give it as --sheet, with another name as --output."
            )


def _require_printable(kind: str | None, output: Path | None) -> None:
    if kind == "xlsx" and not output and sys.stdout.isatty():
        raise click.UsageError("An xlsx file needs --output FILE.")


def _deliver(content: bytes, output: Path | None, db: str) -> None:
    from grader.cli.records import echo_file, write_output

    if output:
        write_output(output, content, db)
    else:
        echo_file(content)


def _fill(
    book: "Gradebook", db: str, assignment: str, sheet: "Sheet", file: Path, filling: "Filling", force: bool
) -> "FilledSheet":
    """On a terminal, asks for the column if that is unclear."""
    from grader.actions.exporting import Unfinished, fill_sheet
    from grader.cli.records import command_for, echo_lines
    from grader.lms.filling import ColumnUnclear
    from grader.reports.listings import columns

    try:
        return fill_sheet(book, assignment, sheet, file.name, filling, insist=force)
    except Unfinished as unfinished:
        reading = command_for(db, "roster", str(file), "--assignment", assignment)
        raise Unfinished(
            f"{unfinished}\nThe sheet was not read. To use its students, addresses and times now: {reading}"
        ) from None
    except ColumnUnclear as unclear:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise
        choices = unclear.choices
        echo_lines([unclear.problem, *columns((str(n), one) for n, one in enumerate(choices, 1))], err=True)
        column = choices[click.prompt("Column", type=click.IntRange(1, len(choices)), err=True) - 1]
        return fill_sheet(book, assignment, sheet, file.name, filling._replace(column=column), insist=force)
