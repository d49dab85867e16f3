"""An xlsx file. It is filled by changing its cells' XML, since openpyxl would save it without its drawings."""

import html
import io
import posixpath
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple

from grader.errors import GraderError
from grader.lms.formulas import Columns, Formula, column_number, columns_read, outdated
from grader.lms.table import HEAD_ROWS, MAX_CELLS, Cells, Place, Rows, limited

MAX_UNPACKED_BYTES = 100_000_000
_ATTRIBUTES = r"""(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*"""


def _element(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"<(?P<prefix>\w+:|){name}(?P<attributes>{_ATTRIBUTES})\s*"
        rf"(?:/>|>(?P<inside>.*?)</(?P=prefix){name}\s*>)",
        re.DOTALL,
    )


_ROW, _CELL, _FORMULA, _VALUE = map(_element, ("row", "c", "f", "v"))
_SHEET, _RELATIONSHIP, _CALCULATION = map(_element, ("sheet", "Relationship", "calcPr"))
_BEFORE_CALCULATION = re.compile(
    r"<(/)?(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)\s*(?(1)|/)>"
)


class _Result(NamedTuple):
    """A cell whose value a formula gives."""

    formula: Formula
    is_saved: bool


@dataclass
class Workbook:
    """The tab that holds the students, and the file around it."""

    rows: Rows
    content: bytes
    tab: str
    notes: list[str]
    book_part: str
    parts: dict[str, str]
    """Where in the zip each tab is."""
    results: dict[str, dict[Place, _Result]]
    """By tab."""

    def has_formula(self, place: Place) -> bool:
        """Whether a formula gives this cell its value."""
        return place in self.results[self.tab]

    def unknown_results(self, cells: Cells) -> list[Place]:
        """The formulas of our tab whose results were never saved, or do not hold once these cells change."""
        return sorted(self._unknown_by_tab(cells)[self.tab])

    def saved_with(self, cells: Cells) -> bytes:
        """The file with these numbers in it. Results that they outdate are left for a spreadsheet to work out."""
        stale = self._unknown_by_tab(cells)
        saved = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self.content)) as old, zipfile.ZipFile(saved, "w") as new:
            edited = {
                part: _edited(_xml(old, part), cells if tab == self.tab else {}, stale[tab])
                for tab, part in self.parts.items()
                if stale[tab] or tab == self.tab
            }
            if any(stale.values()):
                edited[self.book_part] = _calculated_on_opening(_xml(old, self.book_part))
            for entry in old.infolist():
                text = edited.get(entry.filename)
                new.writestr(entry, old.read(entry) if text is None else text.encode())
        return saved.getvalue()

    def _unknown_by_tab(self, cells: Cells) -> dict[str, set[Place]]:
        formulas = {result.formula for results in self.results.values() for result in results.values()}
        found = outdated(formulas, {Columns(self.tab.lower(), column, column) for _, column in cells})
        return {
            tab: {
                place for place, result in results.items() if result.formula in found or not result.is_saved
            }
            for tab, results in self.results.items()
        }


def read_workbook(content: bytes, fit: Callable[[Rows], int]) -> Workbook:
    """Reads the tab whose first rows `fit` rates highest."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise GraderError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB.")
            tabs = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
            fits = {tab: fit(list(islice(_tab_rows(tab), HEAD_ROWS))) for tab in tabs}
            best = max(tabs, key=lambda tab: (fits[tab], tab.sheet_state == "visible"))
            rows = limited(_tab_rows(best), len)
            book_part, parts = _parts(archive)
            calculation = _CALCULATION.search(_xml(archive, book_part))
            is_calculated = not calculation or _attribute(calculation, "fullCalcOnLoad") not in ("1", "true")
            results = {tab: _results(_xml(archive, part), tab, is_calculated) for tab, part in parts.items()}
    except GraderError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise GraderError(
            "The sheet is damaged, has a password, or is neither CSV nor xlsx. Save it as CSV UTF-8 or xlsx."
        ) from error
    others = [tab.title for tab in tabs if tab is not best and fits[tab] == fits[best]]
    notes = [f"Only the tab {best.title} was read, not {', '.join(others)}."] if others else []
    return Workbook(rows, content, best.title, notes, book_part, parts, results)


def _tab_rows(tab: Any) -> Iterator[list[str]]:
    tab.reset_dimensions()  # Some programs write a wrong size.
    return ([_text(cell) for cell in row] for row in tab.iter_rows())


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and float(value).is_integer():
        # A student number's leading zeros may be in the cell's format alone.
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return str(int(value)).zfill(digits)
    return "" if value is None else str(value)


def _xml(archive: zipfile.ZipFile, part: str) -> str:
    return archive.read(part).decode()


def _attribute(element: re.Match[str], name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(["'])(.*?)\1""", element["attributes"])
    return html.unescape(found[2]) if found else ""


def _parts(archive: zipfile.ZipFile) -> tuple[str, dict[str, str]]:
    """The names in the zip of the workbook's own part, and of each tab's."""

    def linked(part: str, kind: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        links = _RELATIONSHIP.finditer(_xml(archive, posixpath.join(folder, "_rels", f"{name}.rels")))
        return {
            _attribute(link, "Id"): posixpath.normpath(
                posixpath.join(folder, _attribute(link, "Target"))
            ).lstrip("/")
            for link in links
            if _attribute(link, "Type").endswith(kind)
        }

    (book_part,) = linked("", "/officeDocument").values()
    paths = linked(book_part, "/worksheet")
    tabs = {
        _attribute(tab, "name"): _attribute(tab, r"\w+:id")
        for tab in _SHEET.finditer(_xml(archive, book_part))
    }
    return book_part, {tab: paths[link] for tab, link in tabs.items() if link in paths}


def _place(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, column_number(letters)


def _rows(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    """A row or a cell without a reference follows the one before it."""
    number = -1
    for row in _ROW.finditer(xml):
        number = int(_attribute(row, "r") or number + 2) - 1
        yield number, row


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    column = -1
    for cell in _CELL.finditer(row["inside"] or ""):
        reference = _attribute(cell, "r")
        column = _place(reference)[1] if reference else column + 1
        yield column, cell


def _results(xml: str, tab: str, is_calculated: bool) -> dict[Place, _Result]:
    """A program that cannot calculate saves no result, or 0, and asks for a calculation on opening."""
    results: dict[Place, _Result] = {}
    shared: dict[str, frozenset[Columns] | None] = {}
    covered = 0
    for number, row in _rows(xml) if _FORMULA.search(xml) else ():
        for column, cell in _cells(row):
            written = _FORMULA.search(cell["inside"] or "")
            if not written:
                continue
            kind, text = _attribute(written, "t"), html.unescape(written["inside"] or "")
            corner = _attribute(written, "ref").rpartition(":")[2]
            last_row, last_column = _place(corner) if corner else (number, column)
            if kind == "shared":  # Only the first of a range of copies has the text.
                if text:
                    shared[_attribute(written, "si")] = columns_read(text, tab, last_column - column)
                reads, last_row, last_column = shared.get(_attribute(written, "si")), number, column
            else:
                reads = columns_read(text, tab) if text else None
            covered += (last_row - number + 1) * (last_column - column + 1)
            if covered > MAX_CELLS:
                raise GraderError(f"The formulas of the tab {tab} fill more than {MAX_CELLS:,} cells.")
            value = _VALUE.search(cell["inside"])
            is_saved = bool(value and (value["inside"] or _attribute(cell, "t") == "str"))
            is_placeholder = bool(value and value["inside"] == "0" and not is_calculated)
            formula = Formula(Columns(tab.lower(), column, last_column), reads)
            places = product(range(number, last_row + 1), range(column, last_column + 1))
            results.update(dict.fromkeys(places, _Result(formula, is_saved and not is_placeholder)))
    return results


def _edited(xml: str, cells: Cells, stale: set[Place]) -> str:
    """A tab's XML with numbers in `cells`, and no values in the `stale` ones."""
    edits: dict[int, dict[int, str | None]] = {}
    for number, column in (*stale, *cells):
        edits.setdefault(number, {})[column] = cells.get((number, column))
    pieces, done = [], 0
    for number, row in _rows(xml):
        if number in edits:
            pieces += [xml[done : row.start()], _edited_row(row, number, edits[number])]
            done = row.end()
    return "".join(pieces) + xml[done:]


def _edited_row(row: re.Match[str], number: int, edits: Mapping[int, str | None]) -> str:
    from openpyxl.utils import get_column_letter

    prefix, old = row["prefix"], dict(_cells(row))
    new = {column: cell[0] for column, cell in old.items()}
    for column, text in edits.items():
        cell = old.get(column)
        if text is not None:
            inside = f"<{prefix}v>{text}</{prefix}v>"
        elif cell:
            formula = _FORMULA.search(cell["inside"] or "")
            inside = formula[0] if formula else ""
        else:
            continue
        reference = f' r="{get_column_letter(column + 1)}{number + 1}"'
        attributes = _without(cell["attributes"], "t|vm") if cell else reference
        new[column] = f"<{prefix}c{attributes}>{inside}</{prefix}c>"
    after_cells = _CELL.sub("", row["inside"] or "").strip()
    inside = "".join(new[column] for column in sorted(new)) + after_cells
    return f"<{prefix}row{_without(row['attributes'], 'spans')}>{inside}</{prefix}row>"


def _without(attributes: str, names: str) -> str:
    return re.sub(rf"""\s(?:{names})\s*=\s*(["']).*?\1""", "", attributes)


def _calculated_on_opening(xml: str) -> str:
    if old := _CALCULATION.search(xml):
        start, end = old.span()
        prefix, attributes = old["prefix"], _without(old["attributes"], "fullCalcOnLoad")
    else:
        *_, before = _BEFORE_CALCULATION.finditer(xml)
        start, end, prefix, attributes = before.end(), before.end(), before[2], ""
    return f'{xml[:start]}<{prefix}calcPr{attributes} fullCalcOnLoad="1"/>{xml[end:]}'
