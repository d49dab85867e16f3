"""An assignment's scores as CSV, xlsx or JSON, with a column for each exercise."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any, Literal, get_args

from grader.errors import GraderError
from grader.gradebook.scoring.standing import FLAG_TEXT, Standing, Standings

Format = Literal["csv", "xlsx", "json"]
Cell = str | float | None

COLUMNS = (
    *("student", "key", "email", "student_number", "status", "score", "max_score", "raw_score"),
    *("submitted_at", "late_minutes", "penalty_percent", "attempts", "group", "flags"),
)
# A spreadsheet in another locale starts a new cell at a semicolon or a tab.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]{0,20}[=+\-@])')


def format_of(file_name: str) -> Format | None:
    """The format that a file's ending names, if any."""
    return next((format for format in get_args(Format) if file_name.lower().endswith(f".{format}")), None)


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(float(score), 4)


def record(table: Standings, standing: Standing) -> dict[str, Any]:
    """One student's line of JSON. It is for instructors."""
    grade = standing.attempt.grade if standing.attempt else None
    student, attempt, late_by = standing.student, standing.attempt, standing.late_by
    return {
        "student": student.name,
        "key": student.key,
        "email": student.email,
        "student_number": student.value("number"),
        "assignment": table.assignment,
        "status": standing.status,
        "score": _rounded(standing.score),
        "max_score": _rounded(table.max_score),
        "raw_score": _rounded(standing.raw_score),
        "submitted_at": attempt.submitted_at.isoformat() if attempt and attempt.submitted_at else None,
        "late_minutes": None if late_by is None else -(-late_by // timedelta(minutes=1)),
        "penalty_percent": standing.penalty_percent,
        "attempts": len(standing.attempts),
        "group": attempt.group if attempt else None,
        "flags": standing.flags,
        "score_so_far": _rounded(standing.score_so_far),
        "unmarked_points": _rounded(sum(standing.unmarked.values())),
        "conditions": grade.conditions.model_dump() if grade and grade.conditions else None,
        "exercises": {name: _rounded(standing.scores.get(name)) for name in table.points},
    }


def export(table: Standings, format: Format, *, decimal_comma: bool = False) -> bytes:
    """The whole file: a row or a record for each student."""
    records = [record(table, standing) for standing in table.rows]
    if format == "json":
        return json.dumps(records, ensure_ascii=False, indent=1).encode() + b"\n"
    rows: list[Sequence[Cell]] = [[*COLUMNS, *table.points]]
    for one in records:
        one["flags"] = "; ".join(FLAG_TEXT[flag] for flag in one["flags"])
        rows.append([*(one[column] for column in COLUMNS), *one["exercises"].values()])
    return as_xlsx(rows, table.assignment) if format == "xlsx" else as_csv(rows, decimal_comma=decimal_comma)


def is_export(content: bytes) -> bool:
    """Whether `export` wrote this file."""
    from grader.lms.spreadsheet import read_table

    def fit(rows: list[list[str]]) -> bool:
        return bool(rows) and tuple(rows[0][: len(COLUMNS)]) == COLUMNS

    try:
        return content.startswith(b"[") or fit(read_table(content, fit, keep_bytes=True).rows)
    except GraderError:
        return False


def as_csv(rows: Iterable[Sequence[Cell]], *, decimal_comma: bool = False) -> bytes:
    """Text that starts like a formula gets an apostrophe. The byte-order mark tells Excel the encoding."""

    def written(cell: Cell) -> str:
        if isinstance(cell, str):
            return _FORMULA_START.sub("'", cell)
        number = "" if cell is None else f"{cell:.10g}"
        return number.replace(".", ",") if decimal_comma else number

    text = io.StringIO()
    csv.writer(text, delimiter=";" if decimal_comma else ",").writerows(map(written, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(rows: Iterable[Sequence[Cell]], title: str) -> bytes:
    """A workbook with one tab, in which no text is a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    tab = workbook.create_sheet(title[:31])
    tab.freeze_panes = "B2"
    tab.column_dimensions["A"].width = 28

    def written(cell: Cell) -> Any:
        if not isinstance(cell, str) or not cell:
            return None if cell == "" else cell
        # XML has none of these.
        text = WriteOnlyCell(tab, re.sub(r"[\0-\x08\x0b-\x1f\ufffe\uffff]", " ", cell))
        text.data_type = "s"
        return text

    for row in rows:
        tab.append([written(cell) for cell in row])
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()
