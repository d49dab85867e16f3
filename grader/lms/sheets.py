"""A roster or an LMS's grade sheet: whose each row is, and what it says of their hand-in."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from grader.errors import GraderError
from grader.identity import kind_of, name_words, storable, value_of
from grader.lms.blackboard import BlackboardSheet
from grader.lms.brightspace import BrightspaceSheet
from grader.lms.canvas import CanvasSheet
from grader.lms.grid import Grid
from grader.lms.groups import group_key
from grader.lms.headings import ID_ROLES, NAME_ROLES, looks_like_id, squeezed
from grader.lms.moodle import MoodleSheet
from grader.lms.plain import PlainSheet
from grader.lms.system import Layout, SheetRow
from grader.lms.workbook import Workbook

__all__ = ["Sheet", "SheetRow", "read_sheet"]

_LAYOUTS = (CanvasSheet, BrightspaceSheet, BlackboardSheet, MoodleSheet, PlainSheet)
_FOOTERS = ("total", "sum", "average", "mean", "totalt", "gjennomsnitt", "toplam", "ortalama")


@dataclass(frozen=True)
class Sheet:
    """The students of a sheet, and what the instructor should know about how it was read."""

    layout: Layout
    rows: list[SheetRow]
    notes: list[str]

    @property
    def system(self) -> str:
        """canvas, moodle, blackboard, brightspace or plain."""
        return self.layout.system

    @property
    def assignment(self) -> str:
        """The assignment that it was read for, or ""."""
        return self.layout.grid.assignment

    @property
    def is_workbook(self) -> bool:
        """Whether it is an xlsx file."""
        return isinstance(self.layout.grid.table, Workbook)

    def matched(self, handed_in: Mapping[str, str]) -> "Sheet":
        """The sheet with the keys that join its rows to the assignment's hand-ins, or an error if none can.

        `handed_in` has each key under which the assignment was handed in, with the name there, or "" for an
        anonymous one.
        """
        return replace(self, rows=self.layout.matched(self.rows, handed_in))


def read_sheet(
    content: bytes, assignment: str = "", encoding: str | None = None, *, needs_names: bool = True
) -> Sheet:
    """Reads a CSV or xlsx file. Without `needs_names`, a CSV file's names may be in an unknown encoding."""
    grid = Grid(content, assignment, encoding, needs_names=needs_names)
    layout = next(layout for kind in _LAYOUTS if (layout := kind(grid)).recognize())
    _require_formula_results(grid)
    rows, left_out = _students(layout)
    rows, shared = _kept_apart(grid, rows)
    rows = layout.with_facts(_with_groups(grid, rows))
    notes = [*grid.table.notes, *_unused_ids(layout, rows), *left_out, *shared, *layout.notes]
    return Sheet(layout, rows, notes)


def _require_formula_results(grid: Grid) -> None:
    if isinstance(grid.table, Workbook):
        needed = {grid.columns.get(role) for role in (*ID_ROLES, "identifier", "group")}
        for row, column in grid.table.unknown_results({}):
            if column in needed and row > grid.header:
                raise GraderError(
                    f'Row {row + 1} has a formula under "{grid.headings[column]}" whose result is not in the '
                    "file. Open the workbook in a spreadsheet, and save it again."
                )


def _students(layout: Layout) -> tuple[list[SheetRow], list[str]]:
    """The students' rows, and a note for each other row that might be taken for one."""
    grid = layout.grid
    has_names = bool(grid.columns.keys() & NAME_ROLES)
    rows, notes = [], []
    for number in layout.student_rows():
        row = layout.read_row(number)
        if not row.keys:
            grid.require_readable(number, *ID_ROLES)
        cells = [column for column, cell in enumerate(grid.table.rows[number]) if cell.strip()]
        name = row.name or grid.value(number, "name") or grid.value(number, "last")
        label = name or (value_of(row.keys[0]) if row.keys else "")
        is_footer = squeezed(label) in _FOOTERS or (has_names and len(cells) == 1 and not name)
        if row.keys and (not is_footer or "email" in map(kind_of, row.keys)):
            rows.append(row)
        elif name or row.keys:
            text = name or grid.cell(number, cells[0])
            notes.append(f"Row {number + 1} ({text[:60]}) was left out: it is not a student with an id.")
    if rows:
        return rows, notes
    if has_names or grid.columns.keys() & ID_ROLES:
        raise GraderError("The sheet has no row with a student's id, username or email address.")
    raise GraderError(
        "No column of the sheet is headed Name, Email, Username or Student number. "
        f"Its headings seem to be: {', '.join(filter(None, grid.headings))[:300]}"
    )


def _kept_apart(grid: Grid, rows: list[SheetRow]) -> tuple[list[SheetRow], list[str]]:
    """The rows without the keys that several students have, and a note for each of those."""
    first: dict[str, SheetRow] = {}
    for row in rows:
        key = row.keys[0]
        earlier = first.setdefault(key, row)
        if earlier is not row and not _is_repeated(grid, earlier, row):
            raise GraderError(
                f"Rows {earlier.number + 1} and {row.number + 1} are both {value_of(key)}. "
                "Give each student an id or an email address of their own."
            )
    uses = Counter(key for row in first.values() for key in row.keys)
    rows = [
        replace(row, keys=[row.keys[0], *(key for key in row.keys[1:] if uses[key] <= 1)]) for row in rows
    ]
    return rows, [f"Several students have {key}, so it joins none of them." for key in uses if uses[key] > 1]


def _is_repeated(grid: Grid, first: SheetRow, second: SheetRow) -> bool:
    """Whether two rows with one id are one student. Names that cannot be read can still be compared."""
    ours, theirs = (
        name_words(" ".join(grid.value(row.number, role) for role in NAME_ROLES)) for row in (first, second)
    )
    if kind_of(first.keys[0]) == "folder" or ours != theirs:
        return False
    return bool(ours) or set(first.keys) <= set(second.keys) or set(second.keys) <= set(first.keys)


def _with_groups(grid: Grid, rows: list[SheetRow]) -> list[SheetRow]:
    if "group" not in grid.columns:
        return rows
    names = [storable(grid.value(row.number, "group")) for row in rows]
    if grid.assignment:
        for row in rows:
            grid.require_readable(row.number, "group")
        spellings = Counter(map(group_key, set(names) - {""}))
        if clash := sorted(name for name in set(names) - {""} if spellings[group_key(name)] > 1):
            raise GraderError(
                f"The groups {' and '.join(clash)} cannot be told apart in file names. Rename one."
            )
    return [replace(row, group=group_key(name)) for row, name in zip(rows, names, strict=True)]


def _unused_ids(layout: Layout, rows: list[SheetRow]) -> Iterator[str]:
    grid = layout.grid
    used = {*grid.columns.values(), *layout.own_columns()}
    for column, heading in enumerate(grid.headings):
        cells = [] if column in used else [grid.cell(row.number, column) for row in rows[:50]]
        has_addresses = 2 * sum("@" in cell for cell in cells) > len(cells)
        if any(cells) and (has_addresses or looks_like_id(heading)):
            yield (
                f'The column "{heading[:80]}" was not used to tell who is who. If it should be, make it the '
                "only one that is headed Email, Username or Student number."
            )
    if "email" in grid.columns:
        cells = [grid.id(row.number, "email") for row in rows]
        if wrong := [cell for cell in cells if cell and "@" not in cell]:
            heading = grid.headings[grid.columns["email"]]
            yield f'What is no address under "{heading}" was not used: {", ".join(wrong)[:100]}.'
