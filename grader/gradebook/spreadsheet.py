"""A table as spreadsheets save it, which can be saved again with some cells changed and all else kept."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from grader.errors import GraderError

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_ROWS = 100_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
HEAD_ROWS = 50
"""The header is looked for in this many rows."""

Rows = list[list[str]]
Cells = Mapping[tuple[int, int], str]
"""Numbers as text, by row and column."""


@dataclass
class TextTable:
    rows: Rows
    records: list[str]
    """The text of each row, as it was in the file."""
    delimiter: str
    encoding: str
    notes: list[str] = field(default_factory=list)

    def saved_with(self, cells: Cells) -> bytes:
        records = list(self.records)
        delimiter = re.escape(self.delimiter)
        one_field = re.compile(rf'{delimiter}((?: *"(?:[^"]|"")*")?[^{delimiter}\r\n]*)')
        for (row, column), text in cells.items():
            body = records[row].rstrip("\r\n")
            fields = one_field.findall(self.delimiter + body)
            fields += [""] * (column + 1 - len(fields))
            fields[column] = f'"{text}"' if self.delimiter in text or fields[column].startswith('"') else text
            records[row] = self.delimiter.join(fields) + records[row][len(body) :]
        return "".join(records).encode(self.encoding)


@dataclass
class Workbook:
    rows: Rows
    content: bytes
    tab: str
    notes: list[str] = field(default_factory=list)

    def saved_with(self, cells: Cells) -> bytes:
        workbook = _load(self.content, rich_text=True)
        for (row, column), text in cells.items():
            workbook[self.tab].cell(row + 1, column + 1).value = float(text.replace(",", "."))
        saved = io.BytesIO()
        workbook.save(saved)
        return saved.getvalue()


def read_table(
    content: bytes, fit: Callable[[Rows], int], encoding: str | None = None
) -> TextTable | Workbook:
    """`fit` rates the first rows of each reading: by each delimiter, or of each tab."""
    if len(content) > MAX_BYTES:
        raise GraderError(f"The sheet is larger than {MAX_BYTES // 1_000_000} MB.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(content, fit)
    encoding = encoding or json.detect_encoding(content)  # Reads the byte-order mark; UTF-8 without one.
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise GraderError(f"{encoding!r} is not an encoding.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise GraderError(
            f"Line {line} of the sheet is not {encoding} text. Save it as CSV UTF-8 or xlsx, or give its "
            "encoding: --encoding cp1254 for Turkish, --encoding cp1252 for Norwegian and English."
        ) from error
    lines = io.StringIO(text, newline="").readlines()

    def rate(delimiter: str) -> tuple[int, int]:
        head = [row for row, _ in islice(_records(lines, delimiter), HEAD_ROWS)]
        return fit(head), sum(map(len, head))

    delimiter = max(",;\t|", key=rate)
    records = _limited(_records(lines, delimiter), lambda record: len(record[0]))
    if records and records[-1][1].count('"') % 2 and len(records[-1][1].strip().splitlines()) > 1:
        raise GraderError(f"Row {len(records)} of the sheet opens a quotation that never ends.")
    return TextTable([row for row, _ in records], [text for _, text in records], delimiter, encoding)


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[list[str], str]]:
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for row in reader:
            yield row, "".join(lines[start : reader.line_num])
            start = reader.line_num
    except csv.Error as error:
        raise GraderError(f"Line {start + 1} of the sheet cannot be read: {error}.") from error


def _limited(rows: Iterator[Any], width: Callable[[Any], int]) -> list[Any]:
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        cells += width(row)
        if (len(kept) > MAX_ROWS and width(row)) or width(row) > MAX_COLUMNS or cells + len(kept) > MAX_CELLS:
            raise GraderError(
                f"The sheet has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
            )
    return kept


def _load(content: bytes, **options: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(content), **options)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and float(value).is_integer():
        # A student number's leading zeros may be in the cell's format alone.
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(digits)
    return "" if value is None else str(value)


def _tab_rows(tab: Any) -> Iterator[list[str]]:
    tab.reset_dimensions()  # Some programs write a wrong size.
    return ([_text(cell) for cell in row] for row in tab.iter_rows())


def _read_workbook(content: bytes, fit: Callable[[Rows], int]) -> Workbook:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise GraderError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB.")
        tabs = _load(content, read_only=True, data_only=True).worksheets
        fits = {tab: fit(list(islice(_tab_rows(tab), HEAD_ROWS))) for tab in tabs}
        best = max(tabs, key=lambda tab: (fits[tab], tab.sheet_state == "visible"))
        rows = _limited(_tab_rows(best), len)
    except GraderError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise GraderError(
            "The sheet is damaged, has a password, or is neither CSV nor xlsx. Save it as CSV UTF-8 or xlsx."
        ) from error
    others = [tab.title for tab in tabs if tab is not best and fits[tab] == fits[best]]
    notes = [f"Only the tab {best.title} was read, not {', '.join(others)}."] if others else []
    return Workbook(rows, content, best.title, notes)


def parse_number(text: str, small: bool = False) -> float | None:
    """With a decimal point or comma. None for anything else, and for 1,000 unless it is `small`."""
    text = text.strip()
    may_be_thousands = not small and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text)
    if may_be_thousands or not re.fullmatch(r"-?(\d*[.,])?\d+", text):
        return None
    return float(text.replace(",", "."))
