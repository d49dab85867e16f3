"""Which of a workbook's formulas may give another result once some cells have changed.

It goes by whole columns, and a formula that it cannot follow depends on everything. So it may call a result
outdated that is not, but never the reverse.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

_REFERENCE = re.compile(
    r"(?:(?P<tab>[^:\[]+)!)?"
    r"(?=.*[\d:])(?P<first>[A-Z]{1,3})\d*(?::(?P<last>[A-Z]{1,3})\d*)?"
)
_COMPUTES_A_REFERENCE = re.compile("INDIRECT|OFFSET|ANCHORARRAY|:", re.IGNORECASE)


class Columns(NamedTuple):
    """Neighboring columns of one tab, whose name is in lower case."""

    tab: str
    first: int
    last: int


class Formula(NamedTuple):
    """The columns that a formula's result is in, and those that it reads, or None if that could be any."""

    fills: Columns
    reads: frozenset[Columns] | None


def column_number(letters: str) -> int:
    """0 for A."""
    from openpyxl.utils import column_index_from_string

    return column_index_from_string(letters) - 1


def columns_read(text: str, tab: str, copies: int = 0) -> frozenset[Columns] | None:
    """What a formula reads, together with its `copies` in the columns to its right."""
    from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

    try:
        tokens = Tokenizer(f"={text}").items
    except (TokenizerError, IndexError):
        return None
    found = set()
    for token in tokens:
        if token.type == Token.FUNC and _COMPUTES_A_REFERENCE.search(token.value):
            return None
        if token.subtype == Token.RANGE:
            reference = _REFERENCE.fullmatch(token.value.replace("$", ""))
            if not reference or "$" in token.value.rpartition("!")[0]:
                return None
            ends = [column_number(letters) for letters in reference.group("first", "last") if letters]
            named = (reference["tab"] or "").removeprefix("'").removesuffix("'").replace("''", "'")
            found.add(Columns((named or tab).lower(), min(ends), max(ends) + copies))
    return frozenset(found)


def outdated(formulas: Collection[Formula], changed: Iterable[Columns]) -> set[Formula]:
    """The formulas that read the changed columns, themselves or through other formulas."""
    readers: dict[Columns | None, list[Formula]] = defaultdict(list)
    for formula in formulas:
        for read in (None,) if formula.reads is None else formula.reads:
            readers[read].append(formula)
    found: set[Formula] = set()
    seen = set(changed)
    waiting = list(seen)
    while waiting:
        columns = waiting.pop()
        for read in [read for read in readers if read is None or _overlap(read, columns)]:
            for formula in readers.pop(read):
                found.add(formula)
                if formula.fills not in seen:
                    seen.add(formula.fills)
                    waiting.append(formula.fills)
    return found


def _overlap(one: Columns, other: Columns) -> bool:
    return one.tab == other.tab and one.first <= other.last and other.first <= one.last
