"""Fills one assignment's grades into a sheet, in the form that its system takes."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

from grader.errors import Advice, GraderError, Remedy
from grader.lms.grid import Grid
from grader.lms.headings import mentions, squeezed
from grader.lms.sheets import Sheet
from grader.lms.spreadsheet import TextTable, parse_number
from grader.lms.system import GradeColumn
from grader.lms.table import Cells, Place
from grader.lms.workbook import Workbook

_EXCUSED = ("ex", "excused", "exempt")
_NO_GRADE = ("", "needsgrading", "inprogress")
_GRADE_IN_WORDS = re.compile(
    r"[a-f][+−-]?|aa|ba|bb|cb|cc|dc|dd|fd|ff|(?:in)?complete|pass|fail|(?:ikke )?(?:godkjent|bestått|fullført)"
    r"|geçti|kaldı|tamamlandı|tamamlanmadı"
)


class ColumnUnclear(GraderError):
    """The instructor has to choose among the headings in `choices`."""

    def __init__(self, problem: str, choices: list[str]) -> None:
        listed = "".join(f"  {one}\n" for one in choices)
        super().__init__(Advice(f"{problem} The sheet has:\n{listed}", Remedy.NAME_COLUMN))
        self.problem, self.choices = problem, choices


@dataclass
class Filled:
    """A filled sheet, and what happened to its rows, by their numbers."""

    content: bytes
    column: str
    """Its heading."""
    out_of: float
    written: dict[int, str] = field(default_factory=dict)
    """Each grade of ours, also one that was there already."""
    replaced: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The old grade and the new."""
    kept: dict[int, str] = field(default_factory=dict)
    """Why a cell takes no grade, whether or not we have one for it."""
    notes: list[str] = field(default_factory=list)
    keeps_everything: bool = True
    """False if the content lacks anything of the sheet, and so must not be saved over it."""


def fill(
    sheet: Sheet,
    shares: Mapping[int, float],
    max_score: float,
    *,
    column: str | None = None,
    out_of: float | None = None,
    to_csv: bool = False,
    other_assignments: Collection[str] = (),
    filled_before: Collection[str] = (),
    now: datetime | None = None,
) -> Filled:
    """Writes each row's share of full marks, scaled to the column's points or else to `max_score`.

    `filled_before` has the headings that earlier exports of this assignment filled. `to_csv` converts a workbook.
    """
    if column:
        chosen = _named_column(sheet, column)
    else:
        chosen = _own_column(sheet, shares, out_of or max_score, other_assignments, filled_before)
    _require_numbers(sheet, chosen)
    points = _points(chosen, out_of)
    filled = Filled(b"", chosen.heading, points or max_score)
    if not points:
        cause = f"The sheet does not say what the column is out of, so the scores are out of {max_score:g}."
        filled.notes.append(Advice(cause, Remedy.SCALE_SCORES))
    cells = _grades(sheet, chosen, shares, filled)
    layout, table = sheet.layout, sheet.layout.grid.table
    if isinstance(table, Workbook) and not to_csv:
        filled.content = table.saved_with(cells)
        if table.unknown_results(cells):
            filled.notes.append("The workbook's formulas get their new results when a spreadsheet opens it.")
        if layout.takes_only_csv:
            filled.notes.append(
                f"{sheet.system.title()} takes no xlsx. For a file to upload, export to a .csv file."
            )
        return filled
    again_at = (now or datetime.now(UTC)) if chosen.heading in filled_before else None
    upload = layout.upload(chosen, filled.written, again_at)
    if isinstance(table, TextTable):
        filled.content = table.saved_with(cells | upload.cells, upload.without)
    else:
        filled.content = _as_csv(layout.grid, table, cells | upload.cells, upload.without)
    filled.notes += upload.notes
    filled.keeps_everything = isinstance(table, TextTable) and not upload.without
    return filled


def _grades(
    sheet: Sheet, column: GradeColumn, shares: Mapping[int, float], filled: Filled
) -> dict[Place, str]:
    """The cells that change. What happens to each row goes into `filled`."""
    cells, sign = {}, _decimal_sign(sheet, column)
    for row, old in _cells(sheet, column).items():
        if reason := _why_kept(sheet, row, column):
            filled.kept[row] = reason
        elif row in shares:
            score = _scaled(shares[row], filled.out_of)
            new = filled.written[row] = f"{score:.10g}".replace(".", sign)
            if parse_number(old) != score:
                cells[row, column.position] = new
                if squeezed(old) not in _NO_GRADE:
                    filled.replaced[row] = (old, new)
    return cells


def _cells(sheet: Sheet, column: GradeColumn) -> dict[int, str]:
    return {row.number: sheet.layout.grid.cell(row.number, column.position) for row in sheet.rows}


def _why_kept(sheet: Sheet, row: int, column: GradeColumn) -> str | None:
    grid = sheet.layout.grid
    if squeezed(grid.cell(row, column.position)) in _EXCUSED:
        return "excused"
    if isinstance(grid.table, Workbook) and grid.table.has_formula((row, column.position)):
        return "the cell holds a formula"
    return sheet.layout.why_closed(row, column)


def _scaled(share: float, points: float) -> float:
    """To two decimals, and never above the maximum, where Moodle would skip it."""
    rounded = Decimal(f"{share * points:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    return min(float(rounded), points)


def _points(column: GradeColumn, out_of: float | None) -> float | None:
    points = parse_number(column.points)
    if points and points > 0:
        if out_of and out_of != points:
            cause = (
                f'The sheet says that "{column.heading}" is out of {points:g}, not {out_of:g}. '
                "Change the points in the LMS and download the sheet again."
            )
            raise GraderError(Advice(cause, Remedy.LEAVE_OUT_OF))
        return points
    if column.points and not out_of:
        cause = f'The column "{column.heading}" is out of {column.points!r}.'
        raise GraderError(Advice(cause, Remedy.GIVE_OUT_OF))
    return out_of


def _require_numbers(sheet: Sheet, column: GradeColumn) -> None:
    """Canvas would take any score above 0 for "complete"."""
    cells = _cells(sheet, column).values()
    words = [cell for cell in cells if _GRADE_IN_WORDS.fullmatch(cell.lower())]
    # In an instructor's own table, a word among the numbers is a remark.
    is_remark = not sheet.layout.takes_only_csv and any(parse_number(cell) is not None for cell in cells)
    if words and not is_remark:
        cause = (
            f'The column "{column.heading}" holds grades such as {words[0]!r}, not points. Have the LMS show it '
            "as points and download the sheet again, unless it is the wrong column."
        )
        raise GraderError(Advice(cause, Remedy.NAME_COLUMN))


def _columns(sheet: Sheet) -> list[GradeColumn]:
    if columns := sheet.layout.grade_columns():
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


def _own_column(
    sheet: Sheet,
    shares: Mapping[int, float],
    points: float,
    others: Collection[str],
    filled_before: Collection[str],
) -> GradeColumn:
    """The column with the assignment's name, or that we filled before, or else a likely one that loses nothing."""
    assignment, columns = sheet.assignment, _columns(sheet)
    others = [other for other in others if not mentions(assignment, other)]
    free = [one for one in columns if not any(mentions(one.title, other) for other in others)]
    exact = [one for one in columns if squeezed(one.title) == squeezed(assignment)]
    earlier = [one for one in exact or columns if one.heading in filled_before]
    if len(sure := earlier or exact) == 1:
        return sure[0]
    problem = f"It is not clear which column is for {assignment}."
    likely = [one for one in free if mentions(one.title, assignment)] or (free if len(columns) == 1 else [])
    if not sure and len(likely) == 1:
        if not _has_other_grades(sheet, likely[0], shares, parse_number(likely[0].points) or points):
            return likely[0]
        problem += f' "{likely[0].heading}" already holds other grades.'
    raise ColumnUnclear(problem, [one.heading for one in columns])


def _has_other_grades(sheet: Sheet, column: GradeColumn, shares: Mapping[int, float], points: float) -> bool:
    return any(
        row not in shares or parse_number(cell) != _scaled(shares[row], points)
        for row, cell in _cells(sheet, column).items()
        if squeezed(cell) not in _NO_GRADE and not _why_kept(sheet, row, column)
    )


def _decimal_sign(sheet: Sheet, column: GradeColumn) -> str:
    table = sheet.layout.grid.table
    if not isinstance(table, TextTable):
        return "."
    for text in (column.points, *_cells(sheet, column).values()):
        if parse_number(text) is not None and (sign := re.search(r"([.,])\d+$", text)):
            return sign[1]
    return "," if table.delimiter == ";" else "."


def _as_csv(grid: Grid, workbook: Workbook, cells: Cells, without: Collection[int]) -> bytes:
    for row, column in workbook.unknown_results(cells):
        if column not in without:
            raise GraderError(
                f'Row {row + 1} has a formula under "{grid.cell(grid.header, column)}", whose result only a '
                "spreadsheet can work out. Export to an .xlsx file, open that, and save it as CSV."
            )
    text, width = io.StringIO(), max(map(len, workbook.rows))
    csv.writer(text).writerows(
        [
            cells.get((number, column)) or _as_text(cell)
            for column, cell in enumerate(row + [""] * (width - len(row)))
            if column not in without
        ]
        for number, row in enumerate(workbook.rows)
    )
    return text.getvalue().encode()


def _as_text(cell: str) -> str:
    """In a CSV file, a spreadsheet would run a name such as `=1+1` as a formula."""
    is_formula = re.match(r"\s*[=+@-].", cell, re.DOTALL) and parse_number(cell, small=True) is None
    return f"'{cell}" if is_formula else cell
