"""What a system's module provides: a reader for its download, and a `Layout` for its grade sheet."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from grader.identity import Identity

if TYPE_CHECKING:  # Who only reads a download should not wait for the spreadsheet modules.
    from grader.lms.grid import Grid


@dataclass(frozen=True, eq=False)
class File:
    """A file or a folder at the top of what may be a download."""

    name: str
    is_work: bool
    """A student may have meant it as a hand-in."""
    is_program: bool
    """A module, a notebook or a zip."""
    read: Callable[[int], bytes]
    """Its content, of at most so many bytes. Raises OSError with the cause if it cannot be had."""


@dataclass
class Submission:
    """One attempt in a download."""

    students: tuple[Identity, ...]
    files: dict[File, str]
    """Each with the name that the student gave it."""
    submitted_at: datetime | None = None
    sequence: int = 0
    flagged_late: bool = False
    may_be_partial: bool = False
    """It was told from the student's other attempts by file names alone."""


@dataclass
class DownloadContents:
    """The attempts in a download, and the files that belong to none."""

    submissions: list[Submission]
    strays: list[File]


Named = tuple[re.Match[str], File]
"""A file, and the parts of its name."""


def named_like(pattern: re.Pattern[str], files: list[File]) -> tuple[list[Named], list[File]]:
    """The files whose names have this pattern, and the others."""
    matches = [(pattern.fullmatch(file.name) if len(file.name) < 500 else None, file) for file in files]
    return [(match, file) for match, file in matches if match], [file for match, file in matches if not match]


def lead_in_work(named: list[Named], strays: list[File]) -> int:
    """How much more of the students' work is named in a system's way than not."""
    return sum(file.is_work for _, file in named) - sum(file.is_work for file in strays)


def grouped(named: Iterable[Named], *parts: str) -> list[list[Named]]:
    """Together, the files that agree in these parts of their names."""
    found: dict[tuple[str, ...], list[Named]] = {}
    for match, file in named:
        found.setdefault(tuple(match[part] for part in parts), []).append((match, file))
    return list(found.values())


def own_names(named: Iterable[Named]) -> dict[File, str]:
    """Each file with the part of its name that the student chose."""
    return {file: match["file"] or file.name for match, file in named}


State = Literal["submitted", "draft", "absent"]


@dataclass(frozen=True)
class SheetRow:
    """One student's row. Its times are naive, and what the sheet does not tell is None."""

    number: int
    """Counted from 0."""
    name: str
    """Empty where it is hidden, absent or not readable."""
    keys: list[str]
    """The sheet's own key comes first."""
    group: str | None = None
    """As `group_key` gives it. Empty for a student who is in no group."""
    submitted_at: datetime | None = None
    state: State | None = None
    extended_until: datetime | None = None


class GradeColumn(NamedTuple):
    """A column that can take an assignment's grades."""

    position: int
    heading: str
    title: str
    id: str = ""
    points: str = ""
    """As the sheet writes them."""


@dataclass
class UploadRules:
    """What must change in a CSV file beside the grades, for the system to take those and nothing else."""

    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    without: set[int] = field(default_factory=set)
    """Columns to leave out."""
    notes: list[str] = field(default_factory=list)


class Layout:
    """One sheet, read by one system's rules. A system overrides what it does in its own way."""

    system: ClassVar[str]
    takes_only_csv: ClassVar[bool] = True

    def __init__(self, grid: "Grid") -> None:
        self.grid = grid
        self.notes: list[str] = []

    def recognize(self) -> bool:
        """Whether the sheet is this system's. If it is, this may settle the roles of more columns."""
        raise NotImplementedError

    def grade_columns(self) -> list[GradeColumn]:
        """The columns that take grades."""
        raise NotImplementedError

    def own_columns(self) -> set[int]:
        """The columns that the system itself writes, and that we knowingly pass over."""
        return set()

    def student_rows(self) -> list[int]:
        """The body without the rows that the system adds to it."""
        return self.grid.body

    def read_row(self, number: int) -> SheetRow:
        """Who the row is. It has no keys if it does not say."""
        return SheetRow(number, self.grid.name(number), list(self.grid.personal_keys(number).values()))

    def with_facts(self, rows: list[SheetRow]) -> list[SheetRow]:
        """The students' rows, with what the sheet says of their hand-ins."""
        return rows

    def matched(self, rows: list[SheetRow], handed_in: Mapping[str, str]) -> list[SheetRow]:
        """See `Sheet.matched`."""
        return rows

    def why_closed(self, row: int, column: GradeColumn) -> str | None:
        """Why the system takes no grade in this cell, if it does not."""
        return None

    def upload(self, column: GradeColumn, written: Iterable[int], again_at: datetime | None) -> UploadRules:
        """`again_at` is the present time, if an earlier export has filled this column.

        A system takes each cell that differs from its own as a change, so the other grades of an old sheet
        would undo newer ones.
        """
        return self.leaving_out({other.position for other in self.grade_columns()} - {column.position})

    def leaving_out(self, columns: set[int]) -> UploadRules:
        """An upload without these columns, which says so."""
        note = "The other grade columns were left out, so that uploading this file cannot change them."
        return UploadRules(without=columns, notes=[note] if columns else [])

    def columns_headed(self, pattern: re.Pattern[str]) -> list[GradeColumn]:
        """The columns whose headings have this pattern, whose groups are named as `GradeColumn`'s fields."""
        found = (pattern.fullmatch(heading[:300]) for heading in self.grid.headings)
        return [
            GradeColumn(position, self.grid.headings[position], **match.groupdict(""))
            for position, match in enumerate(found)
            if match
        ]
