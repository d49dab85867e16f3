"""A roster or an LMS's grade sheet: whose each row is, and which columns take grades."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grader.errors import GraderError
from grader.gradebook.headings import header_fit, role_of, squeezed
from grader.gradebook.spreadsheet import HEAD_ROWS, Rows, TextTable, Workbook, read_table
from grader.gradebook.students import make_key, name_words
from grader.gradebook.tables import storable

Kind = Literal["canvas", "moodle", "blackboard", "brightspace", "plain"]

_PARTICIPANT = re.compile(r"([^\W\d_]{3,40}) ?(?:\S{1,3} )?(\d+)")
_FOOTERS = ("total", "sum", "average", "mean", "totalt", "gjennomsnitt", "toplam", "ortalama")
_GRADE_HEADINGS: dict[Kind, re.Pattern[str]] = {
    "canvas": re.compile(r"(?P<title>.+) \((?P<id>\d+)\)(?P<most>)"),
    "blackboard": re.compile(
        r"(?P<title>.+?) ?(?:\[[^:\]]+: ?(?P<most>[\d.,]+)[^\]]*\] ?)\| ?(?P<id>\d+)", re.I
    ),
    "brightspace": re.compile(
        r"(?P<title>.+) Points Grade(?P<id>)(?: ?<.*?MaxPoints: ?(?P<most>[\d.,]+).*| ?<.*)?", re.I
    ),
}


class GradeColumn(NamedTuple):
    position: int
    heading: str
    title: str
    id: str
    most: str
    """Its points as the sheet writes them, or ""."""


@dataclass
class Entry:
    """One student's row."""

    row: int
    name: str
    keys: list[str]


class Sheet:
    def __init__(self, content: bytes, assignment: str = "", encoding: str | None = None) -> None:
        """Moodle's ids hold for one assignment. With none, its students are known by their other columns."""
        self.table: TextTable | Workbook = read_table(content, _fit, encoding)
        self.notes = list(self.table.notes)
        self.assignment = assignment
        head = self.table.rows[:HEAD_ROWS]
        if not any(cell.strip() for row in head for cell in row):
            raise GraderError("The sheet is empty.")
        self._header = _header_row(head)
        self.headings = [_clean(cell) for cell in head[self._header]]
        self.columns: dict[str, int] = {}
        for position, heading in enumerate(self.headings):
            if role := role_of(heading):
                self.columns.setdefault(role, position)
        self._body = [
            number
            for number, row in enumerate(self.table.rows)
            if number > self._header and any(map(str.strip, row)) and row != head[self._header]
        ]
        self._points_row = next(filter(self._gives_points, self._body[:3]), None)
        self.kind = self._kind()
        self.entries = self._entries()

    def cell(self, row: int, column: int | None) -> str:
        cells = self.table.rows[row]
        return _clean(cells[column]) if column is not None and column < len(cells) else ""

    def value(self, row: int, role: str) -> str:
        return self.cell(row, self.columns.get(role))

    def _gives_points(self, row: int) -> bool:
        """Canvas's row "Points Possible". In another language, it is the row with numbers and no id."""
        if any(squeezed(cell) == "pointspossible" for cell in self.table.rows[row]):
            return True
        graded = (
            n for n, heading in enumerate(self.headings) if _GRADE_HEADINGS["canvas"].fullmatch(heading[:300])
        )
        return not self.value(row, "id") and any(self.cell(row, n)[:1].isdigit() for n in graded)

    def _has_grade_column(self, kind: Kind) -> bool:
        return any(_GRADE_HEADINGS[kind].fullmatch(heading[:300]) for heading in self.headings)

    def _kind(self) -> Kind:
        from_sis = any(squeezed(heading) in ("sisuserid", "sisloginid") for heading in self.headings)
        if "id" in self.columns and (from_sis or self._points_row or self._has_grade_column("canvas")):
            return "canvas"
        if "end" in self.columns or self._has_grade_column("brightspace"):
            return "brightspace"
        if self._has_grade_column("blackboard"):
            return "blackboard"
        return "moodle" if self._find_moodle_columns() else "plain"

    def _find_moodle_columns(self) -> bool:
        """A worksheet in a language that we have no headings for is known by its cells and their order."""
        rows = [row for row in self._body if sum(map(bool, self.table.rows[row])) > 1][:200]
        values = [[self.cell(row, column) for row in rows] for column in range(len(self.headings))]
        first = self.columns.get("identifier", next(n for n, heading in enumerate(self.headings) if heading))
        words = [found[1] for found in map(_PARTICIPANT.fullmatch, values[first]) if found]
        if len(set(words)) != 1 or 2 * len(words) <= len(rows):
            return False
        fixed = [
            n for n, own in enumerate(values) if len(set(own)) == 1 and re.fullmatch(r"\d+[.,]\d+", own[0])
        ]
        if (
            not fixed
            and "maximum" not in self.columns
            and squeezed(words[0]) not in ("participant", "katilimci", "deltaker")
        ):
            return False
        self.columns = {role: n for role, n in self.columns.items() if n != first} | {"identifier": first}
        if "maximum" in self.columns or fixed:
            most = self.columns.setdefault("maximum", fixed[-1] if fixed else 0)
            self.columns.setdefault("grade", most - 1)
            # "Last modified (submission)" comes before "Last modified (grade)".
            times = [n for n, heading in enumerate(self.headings) if n > most and heading.endswith(")")]
            if len(times) > 1:
                self.columns.setdefault("submitted", times[0])
        if mails := [n for n, own in enumerate(values) if all("@" in value for value in own)]:
            self.columns.setdefault("email", mails[0])
        if not {"name", "first"} & self.columns.keys() and self.columns.get("email", 0) > first + 1:
            self.columns["name"] = first + 1
        return True

    def _name(self, row: int) -> str:
        if "last" in self.columns and not {"first", "name"} <= self.columns.keys():
            first = self.value(row, "first") or self.value(row, "name")
            return storable(f"{first} {self.value(row, 'last')}".strip())
        return storable(self.value(row, "name") or self.value(row, "first"))

    def _id(self, row: int, role: str) -> str:
        value = unicodedata.normalize("NFKC", self.value(row, role))
        if re.fullmatch(r"\d[.,]?\d*E\+\d+|#+|#[A-Z/0]+[!?]", value):
            raise GraderError(
                f"Row {row + 1}: a spreadsheet has turned an id into {value}. Download the sheet again, "
                "or format that column as text."
            )
        value = value.removeprefix("#").removeprefix("'")
        if re.fullmatch(r"\d{1,3}([., ]\d{3})+", value):
            return re.sub(r"\D", "", value)
        value = re.sub(r'^="(.*)"$|^(\d+)[.,]00?$', r"\1\2", value)
        return "" if value.lower() in ("-", "–", "n/a", "null", "none") or value in ("NA", "NaN") else value

    def _keys(self, row: int) -> list[str]:
        """The sheet's own key comes first."""
        values = {kind: self._id(row, kind) for kind in ("number", "login", "email")}
        if self.kind == "canvas":
            values = {"canvas": self._id(row, "id"), **values}
        elif self.kind == "moodle":
            found = _PARTICIPANT.fullmatch(self.value(row, "identifier"))
            values = {"moodle": found[2] if found and self.assignment else "", **values}
        elif self.kind == "blackboard":
            values = {"login": values["login"], **values}
        elif "number" not in self.columns:
            values["number"] = self._id(row, "id")
        values["email"] = next((values[kind] for kind in ("email", "login") if "@" in values[kind]), "")
        return [make_key(kind, value, self.assignment) for kind, value in values.items() if value]

    def _entries(self) -> list[Entry]:
        has_ids = bool(self.columns.keys() & {"id", "number", "login", "email"}) or self.kind == "moodle"
        has_names = bool(self.columns.keys() & {"name", "first", "last"})
        if not has_ids and not has_names:
            raise GraderError(
                "No column of the sheet is headed Name, Email, Username or Student number. "
                f"Its headings seem to be: {', '.join(filter(None, self.headings))[:300]}"
            )
        entries = []
        for row in self._body:
            name = self._name(row)
            keys = self._keys(row) if has_ids else [make_key("folder", name)] if name else []
            alone = sum(bool(cell.strip()) for cell in self.table.rows[row]) == 1
            footer = squeezed(name) in _FOOTERS or (has_names and alone and not name)
            if keys and (not footer or any(key.startswith("email:") for key in keys)):
                entries.append(Entry(row, name, keys))
            elif row != self._points_row and (name or keys):
                text = name or next(cell for cell in self.table.rows[row] if cell.strip())
                self.notes.append(
                    f"Row {row + 1} ({text[:60]}) was left out: it is not a student with an id."
                )
        if not entries:
            raise GraderError("The sheet has no row with a student's id, username or email address.")
        self._keep_apart(entries, has_ids)
        return entries

    def _keep_apart(self, entries: list[Entry], has_ids: bool) -> None:
        first: dict[str, Entry] = {}
        for entry in entries:
            earlier = first.setdefault(entry.keys[0], entry)
            if earlier is not entry and (not has_ids or name_words(earlier.name) != name_words(entry.name)):
                raise GraderError(
                    f"Rows {earlier.row + 1} and {entry.row + 1} are both {entry.keys[0].partition(':')[2]}. "
                    "Give each student an id or an email address of their own."
                )
        uses = Counter(key for entry in first.values() for key in entry.keys)
        for entry in entries:
            entry.keys[1:] = [key for key in entry.keys[1:] if uses[key] <= 1]
        shared = [key for key, count in uses.items() if count > 1]
        self.notes += [f"Several students have {key}, so it joins none of them." for key in shared]

    def grade_columns(self) -> list[GradeColumn]:
        if self.kind == "moodle":
            if "maximum" not in self.columns:
                raise GraderError(
                    "The worksheet has no Maximum Grade. Set the assignment's grade type to Point."
                )
            position, most = self.columns["grade"], self.value(self.entries[0].row, "maximum")
            return [GradeColumn(position, self.headings[position], self.assignment, "", most)]
        columns = []
        for position, heading in enumerate(self.headings):
            if self.kind == "plain":
                if heading and role_of(heading) in (None, "grade"):
                    columns.append(GradeColumn(position, heading, heading, "", ""))
            elif found := _GRADE_HEADINGS[self.kind].fullmatch(heading[:300]):
                most = self.cell(self._points_row, position) if self._points_row else found["most"] or ""
                if squeezed(most) != "readonly":
                    columns.append(GradeColumn(position, heading, found["title"], found["id"], most))
        return columns


def _clean(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())


def _fit(head: Rows) -> int:
    return max(map(header_fit, head), default=0)


def _header_row(head: Rows) -> int:
    """The first row with the most headings that we know, or else with the most cells."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    return max(
        range(len(head)), key=lambda n: (header_fit(head[n]), filled[n] > 1 if _fit(head) else filled[n])
    )
