"""A table with its header found: cells by the role of their column, and the names and ids in them."""

import re
import unicodedata

from grader.errors import GraderError
from grader.identity import make_key, storable
from grader.lms.headings import header_fit, qualified_role_of, role_of
from grader.lms.spreadsheet import WrongEncoding, read_table
from grader.lms.table import HEAD_ROWS, Rows

_UNDECODED = re.compile("[\udc80-\udcff]")
# Bytes that are not UTF-8 are read this way only to compare them with words that we know, such as headings and
# months. cp1254 has the Norwegian letters where cp1252 has them. No name or id is ever read like this.
_TIDY = {0xDC00 + byte: bytes([byte]).decode("cp1254", "replace") for byte in range(128, 256)}
_TIDY |= {0xFEFF: "", 0x200B: ""}


class Grid:
    """`columns` has the position of each role in `headings.py`, and `body` the rows below the header."""

    def __init__(self, content: bytes, assignment: str, encoding: str | None, *, needs_names: bool) -> None:
        self.table = read_table(content, _fit, encoding, keep_bytes=not needs_names)
        self.assignment = assignment
        head = self.table.rows[:HEAD_ROWS]
        if not any(cell.strip() for row in head for cell in row):
            raise GraderError("The sheet is empty.")
        self.header = _header_row(head)
        self.headings = [_tidy(cell) for cell in head[self.header]]
        self.columns: dict[str, int] = {}
        for find_role in (role_of, qualified_role_of):
            for position, heading in enumerate(self.headings):
                if (role := find_role(heading)) and position not in self.columns.values():
                    self.columns.setdefault(role, position)
        self.body = [
            number
            for number, row in enumerate(self.table.rows)
            if number > self.header and any(map(str.strip, row)) and row != head[self.header]
        ]

    def cell(self, row: int, column: int | None) -> str:
        """A cell's text without stray spaces, or "" if there is no such cell."""
        return _tidy(self._raw(row, column))

    def value(self, row: int, role: str) -> str:
        """The row's cell in the column with this role."""
        return self.cell(row, self.columns.get(role))

    def is_readable(self, row: int, *roles: str) -> bool:
        """False if one of these cells has bytes in an encoding that we were not told."""
        return not any(_UNDECODED.search(self._raw(row, self.columns.get(role))) for role in roles)

    def require_readable(self, row: int, *roles: str) -> None:
        """Asks for the encoding, for cells that we cannot do without."""
        if not self.is_readable(row, *roles):
            raise WrongEncoding(f"Row {row + 1} of the sheet is not UTF-8 text.")

    def name(self, row: int) -> str:
        """The row's name, or "" if it has none that can be read."""
        if not self.is_readable(row, "name", "first", "last"):
            return ""
        if "last" in self.columns and not {"first", "name"} <= self.columns.keys():
            first = self.value(row, "first") or self.value(row, "name")
            return storable(f"{first} {self.value(row, 'last')}".strip())
        return storable(self.value(row, "name") or self.value(row, "first"))

    def id(self, row: int, role: str) -> str:
        """An id as it was before a spreadsheet took it for a number, or ""."""
        if not self.is_readable(row, role):
            return ""
        value = unicodedata.normalize("NFKC", self.value(row, role))
        if re.fullmatch(r"\d[.,]?\d*E\+\d+|##+|#[A-Z/0]+[!?]", value):
            raise GraderError(
                f"Row {row + 1}: a spreadsheet has turned an id into {value}. Download the sheet again, "
                "or format that column as text."
            )
        value = value.removeprefix("#").removeprefix("'")
        if re.fullmatch(r"\d{1,3}([., ]\d{3})+", value):
            return re.sub(r"\D", "", value)
        value = re.sub(r'^="(.*)"$|^(\d+)[.,]00?$', r"\1\2", value)
        is_blank = value.lower() in ("-", "–", "n/a", "#n/a", "null", "none") or value in ("NA", "NaN")
        return "" if is_blank else value

    def personal_keys(self, row: int) -> dict[str, str]:
        """By kind, the row's keys that hold in every system."""
        values = {kind: self.id(row, kind) for kind in ("number", "login", "email")}
        values["email"] = next((values[kind] for kind in ("email", "login") if "@" in values[kind]), "")
        return {kind: make_key(kind, value) for kind, value in values.items() if value}

    def _raw(self, row: int, column: int | None) -> str:
        cells = self.table.rows[row]
        return cells[column] if column is not None and column < len(cells) else ""


def _tidy(cell: str) -> str:
    return " ".join((cell if cell.isascii() else unicodedata.normalize("NFC", cell.translate(_TIDY))).split())


def _row_fit(row: list[str]) -> int:
    return header_fit([_tidy(cell[:200]) for cell in row])


def _fit(head: Rows) -> int:
    return max(map(_row_fit, head), default=0)


def _header_row(head: Rows) -> int:
    """The first row with the most headings that we know, or else with the most cells."""
    fits = [_row_fit(row) for row in head]
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    return max(range(len(head)), key=lambda n: (fits[n], filled[n] > 1 if any(fits) else filled[n]))
