"""What a CSV file and a workbook's tab have in common, and how large either may be."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from grader.errors import GraderError

MAX_ROWS = 100_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
HEAD_ROWS = 50
"""The header is looked for in this many rows."""

Rows = list[list[str]]
Place = tuple[int, int]
"""A row and a column, counted from 0."""
Cells = Mapping[Place, str]
Row = TypeVar("Row")


def limited(rows: Iterable[Row], width: Callable[[Row], int]) -> list[Row]:
    """All the rows, or an error as soon as they pass a limit."""
    kept, cells = [], 0
    for row in rows:
        kept.append(row)
        cells += width(row)
        if (len(kept) > MAX_ROWS and width(row)) or width(row) > MAX_COLUMNS or cells + len(kept) > MAX_CELLS:
            raise GraderError(
                f"The sheet has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
            )
    return kept
