"""A table as spreadsheets save it, which can be saved again with some cells changed and all else kept."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

from grader.errors import Advice, GraderError, Remedy
from grader.lms.table import HEAD_ROWS, Cells, Rows, limited
from grader.lms.workbook import Workbook, read_workbook

MAX_BYTES = 20_000_000


class WrongEncoding(GraderError):
    def __init__(self, problem: str) -> None:
        super().__init__(Advice(problem, Remedy.GIVE_ENCODING))


@dataclass
class TextTable:
    """A CSV file."""

    rows: Rows
    records: list[str]
    """The text of each row, as it was in the file."""
    delimiter: str
    encoding: str
    notes: list[str] = field(default_factory=list)

    def saved_with(self, cells: Cells, without: Collection[int] = ()) -> bytes:
        """The file with these cells changed, the columns `without` left out, and every other byte as it was."""
        delimiter = re.escape(self.delimiter)
        one_field = re.compile(rf'{delimiter}((?: *"(?:[^"]|"")*")?[^{delimiter}\r\n]*)')
        changes: dict[int, dict[int, str]] = {}
        for (row, column), text in cells.items():
            changes.setdefault(row, {})[column] = text
        records = list(self.records)
        for row in range(len(records)) if without else changes:
            body = records[row].rstrip("\r\n")
            fields = one_field.findall(self.delimiter + body)
            for column, text in changes.get(row, {}).items():
                fields += [""] * (column + 1 - len(fields))
                needs_quotes = self.delimiter in text or fields[column].startswith('"')
                fields[column] = f'"{text}"' if needs_quotes else text
            kept = (text for column, text in enumerate(fields) if column not in without)
            records[row] = self.delimiter.join(kept) + records[row][len(body) :]
        return "".join(records).encode(self.encoding, "surrogateescape")


def read_table(
    content: bytes, fit: Callable[[Rows], int], encoding: str | None = None, *, keep_bytes: bool = False
) -> TextTable | Workbook:
    """`fit` rates the first rows of each reading: by each delimiter, or of each tab.

    With `keep_bytes` and no encoding, bytes that are not UTF-8 pass through as lone surrogates.
    """
    if len(content) > MAX_BYTES:
        raise GraderError(f"The sheet is larger than {MAX_BYTES // 1_000_000} MB.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return read_workbook(content, fit)
    errors = "surrogateescape" if keep_bytes and not encoding else "strict"
    encoding = encoding or json.detect_encoding(content)  # Reads the byte-order mark; UTF-8 without one.
    try:
        text = content.decode(encoding, errors)
    except LookupError as error:
        raise GraderError(f"{encoding!r} is not an encoding.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise WrongEncoding(f"Line {line} of the sheet is not {encoding} text.") from error
    lines = io.StringIO(text, newline="").readlines()

    def rate(delimiter: str) -> tuple[int, int]:
        head = [row for row, _ in islice(_records(lines, delimiter), HEAD_ROWS)]
        return fit(head), sum(map(len, head))

    delimiter = max(",;\t|", key=rate)
    records = limited(_records(lines, delimiter), lambda record: len(record[0]))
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


def parse_number(text: str, small: bool = False) -> float | None:
    """With a decimal point or comma, as in 17,5 or 1,000.00. None for anything else.

    1,000 may be one or a thousand, so it is None as well, unless the number is known to be `small`.
    """
    text = text.strip()
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+", text)
    if grouped:
        text = text.replace(grouped[1], "")
    may_be_thousands = not small and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text)
    if may_be_thousands or not re.fullmatch(r"-?(\d*[.,])?\d+", text):
        return None
    return float(text.replace(",", "."))
