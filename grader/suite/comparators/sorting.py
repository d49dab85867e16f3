"""The order of a table's rows, where the question is to sort them."""

from typing import NamedTuple

from grader.messages import Message
from grader.model import Model
from grader.suite.comparators.structure import explain_order, label_key, paired
from grader.values import Labelled, Plain


class SortKey(NamedTuple):
    """A column of a table or a level of its index, by its place in the expected table."""

    is_index: bool
    place: int

    def entries(self, table: Labelled) -> list[Plain]:
        return (table.index if self.is_index else table.columns)[self.place].items


class SortedTable(Model):
    """A table in a result whose rows must come in the expected order, but for those that tie."""

    path: tuple[int | str, ...] = ()
    """The indexes and keys that lead to it, if the result holds more than the table."""
    keys: tuple[SortKey, ...] = ()
    """Rows tie if they are equal in all of these. With none, no rows tie."""

    def objection(self, got: Plain, expected: Plain) -> Message | None:
        """For a result that has the right rows."""
        theirs, ours = self.within(got), self.within(expected)
        if not isinstance(ours, Labelled) or not isinstance(theirs, (Labelled, dict)):
            return None  # Without labels, the rows have been compared in order.
        their_labels = list(theirs) if isinstance(theirs, dict) else theirs.row_labels
        places, _, _ = paired(ours.row_labels, their_labels)
        columns = [key.entries(ours) for key in self.keys if key in sort_keys(ours)]
        ranks = list(map(label_key, zip(*columns, strict=True) if columns else ours.row_labels))
        return None if [ranks[place] for place in places] == ranks else explain_order(ours.row_labels)

    def within(self, result: Plain) -> Plain:
        """What `path` leads to, or None."""
        for step in self.path:
            try:
                result = result[step]
            except (LookupError, TypeError):
                return None
        return result


def sort_keys(table: Labelled) -> list[SortKey]:
    """All that it could be sorted by: its columns, and then the levels of its index."""
    columns = [SortKey(False, place) for place in range(len(table.columns))]
    return columns + [SortKey(True, place) for place in range(len(table.index))]
