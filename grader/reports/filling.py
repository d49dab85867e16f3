"""Fills the grades into the LMS's own sheet, and changes nothing else in it."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.headings import squeezed
from grader.gradebook.roster import enroll
from grader.gradebook.sheets import GradeColumn, Sheet
from grader.gradebook.spreadsheet import Cells, TextTable, parse_number
from grader.gradebook.standing import Standing
from grader.gradebook.students import name_words

EXCUSED = ("ex", "excused", "exempt")
NO_GRADE = ("", "needsgrading", "inprogress")
LOCKED = ("no", "nei", "hayir")


class ColumnUnclear(GraderError):
    def __init__(self, problem: str, choices: list[str]) -> None:
        super().__init__(f"{problem} Name one with --column:\n" + "\n".join(f"  {one}" for one in choices))
        self.problem, self.choices = problem, choices


class Replaced(NamedTuple):
    student: str
    old: str
    new: str


@dataclass
class Filled:
    content: bytes
    column: str
    out_of: float
    filled: int = 0
    replaced: list[Replaced] = field(default_factory=list)
    kept: list[tuple[str, str]] = field(default_factory=list)
    """Students whose cell was left as it was, and why."""
    absent: list[Standing] = field(default_factory=list)
    """Students who have handed in or have a score, and have no row."""
    flagged: list[tuple[str, Standing]] = field(default_factory=list)
    """Students whose grade was filled in, and deserves a look."""
    notes: list[str] = field(default_factory=list)


def fill_sheet(
    book: Gradebook,
    sheet: Sheet,
    *,
    column: str | None = None,
    out_of: float | None = None,
    to_csv: bool = False,
    who: str | None = None,
) -> Filled:
    """The gradebook first learns the sheet's students and times. `to_csv` converts a workbook."""
    book.require(sheet.assignment)
    chosen = _named_column(sheet, column) if column else _own_column(sheet, book.assignments())
    most = out_of or _points(chosen)
    enrollment = enroll(book, sheet, rename=False, who=who)
    table = book.standings(sheet.assignment)
    if not table.max_score:
        raise GraderError(f"The policy leaves {sheet.assignment} with no points.")
    report = Filled(b"", chosen.heading, most or table.max_score, notes=enrollment.notes)
    if not most:
        report.notes.append(
            f"The sheet does not say what the column is out of, so the scores are out of {table.max_score:g}. "
            "--out-of scales them."
        )
    standings = {standing.student.id: standing for standing in table.rows}
    names, comma, cells = table.names, _uses_decimal_comma(sheet, chosen), {}
    for row, student in enrollment.students.items():
        standing, old = standings[student.id], sheet.cell(row, chosen.position)
        if squeezed(old) in EXCUSED:
            report.kept.append((names[student.id], "excused"))
        elif standing.score is None:
            report.kept.append((names[student.id], standing.status.replace("_", " ")))
        elif sheet.kind == "moodle" and squeezed(sheet.value(row, "changeable")) in LOCKED:
            report.kept.append((names[student.id], "locked in Moodle"))
        else:
            score = _scaled(standing.score / table.max_score, report.out_of)
            report.filled += 1
            if {*standing.flags} - {"extension", "override"}:
                report.flagged.append((names[student.id], standing))
            if parse_number(old) != score:
                new = cells[row, chosen.position] = f"{score:.10g}".replace(".", "," if comma else ".")
                if squeezed(old) not in NO_GRADE:
                    report.replaced.append(Replaced(names[student.id], old, new))
    listed = {student.id for student in enrollment.students.values()}
    report.absent = [
        one for one in table.rows if one.student.id not in listed and (one.attempt or one.score is not None)
    ]
    convert = to_csv and not isinstance(sheet.table, TextTable)
    report.content = _converted(sheet, cells) if convert else sheet.table.saved_with(cells)
    return report


def _scaled(share: float, most: float) -> float:
    """To two decimals, and never above the maximum, where Moodle would skip it."""
    rounded = Decimal(f"{share * most:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    return min(float(rounded), most)


def _points(column: GradeColumn) -> float | None:
    most = parse_number(column.most)
    if column.most and not (most and most > 0):
        raise GraderError(
            f"The column {column.heading} is out of {column.most!r}. Give its points with --out-of."
        )
    return most


def _columns(sheet: Sheet) -> list[GradeColumn]:
    if columns := sheet.grade_columns():
        return columns
    raise GraderError(
        "The sheet has no column for grades. Add the assignment in the LMS, and download it again."
    )


def _named_column(sheet: Sheet, name: str) -> GradeColumn:
    columns = _columns(sheet)
    named = [one for one in columns if name in (one.heading, one.id)]
    named = named or [one for one in columns if squeezed(name) in map(squeezed, (one.heading, one.title))]
    if len(named) != 1:
        problem = f"{name!r} names {'several' if named else 'none'} of the sheet's grade columns."
        raise ColumnUnclear(problem, [one.heading for one in named or columns])
    return named[0]


def _own_column(sheet: Sheet, assignments: Collection[str]) -> GradeColumn:
    """The only column with the assignment's name in it, or a sheet's only column if it is unused."""

    def mentions(column: GradeColumn, assignment: str) -> bool:
        return set(name_words(assignment)) <= set(name_words(column.title))

    columns = _columns(sheet)
    named = [one for one in columns if mentions(one, sheet.assignment)]
    if len(named) == 1:
        return named[0]
    if len(columns) == 1 and not any(mentions(columns[0], other) for other in assignments):
        cells = (squeezed(sheet.cell(entry.row, columns[0].position)) for entry in sheet.entries)
        if all(cell in NO_GRADE + EXCUSED for cell in cells):
            return columns[0]
    raise ColumnUnclear(
        f"It is not clear which column is for {sheet.assignment}.", [one.heading for one in columns]
    )


def _uses_decimal_comma(sheet: Sheet, column: GradeColumn) -> bool:
    if not isinstance(sheet.table, TextTable):
        return False
    for text in (column.most, *(sheet.cell(entry.row, column.position) for entry in sheet.entries)):
        if sign := re.fullmatch(r"\d+([.,])\d+", text):
            return sign[1] == ","
    return sheet.table.delimiter == ";"


def _converted(sheet: Sheet, cells: Cells) -> bytes:
    text, width = io.StringIO(), max(map(len, sheet.table.rows))
    csv.writer(text).writerows(
        [cells.get((number, column), cell) for column, cell in enumerate(row + [""] * (width - len(row)))]
        for number, row in enumerate(sheet.table.rows)
    )
    return text.getvalue().encode()
