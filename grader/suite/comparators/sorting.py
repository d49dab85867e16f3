"""The order of a table's rows, where the question is to sort them."""

from typing import NamedTuple

from grader.messages import Message
from grader.model import Model
from grader.suite.comparators.rows import are_positions, label_key, paired
from grader.suite.comparators.structure import Structure, explain_order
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
    """Rows tie if they are equal in all of these."""
    ranks: tuple[int, ...] = ()
    """For one case, if the table does not hold what it is sorted by: a number for each row, shared by rows that tie."""

    def objection(self, got: Plain, expected: Plain, structure: Structure) -> Message | None:
        """For a result in which `structure` has found the right rows."""
        theirs, ours = self.within(got), self.within(expected)
        theirs = structure.as_table(theirs, ours) if isinstance(ours, Labelled) else None
        if not isinstance(theirs, Labelled):
            return None  # Without labels, the rows have been compared in order.
        labels, ranks = ours.row_labels, self._ranks(ours)
        by_label = paired(theirs.row_labels, labels)[0] if structure.same_labels else list(range(len(labels)))
        columns = paired(theirs.column_labels, ours.column_labels)[0] if ours.header else [0]
        places = structure.row_places(theirs, ours, by_label, columns)
        if [ranks[place] for place in places] == ranks:
            return None
        if structure.same_labels and not are_positions(labels):
            return explain_order(labels)
        return explain_order(self.keys[0].entries(ours) if self._has_keys(ours) else ours.columns[0].items)

    def _has_keys(self, table: Labelled) -> bool:
        """What a known mistake gives may have fewer columns."""
        return bool(self.keys) and set(self.keys) <= set(sort_keys(table))

    def _ranks(self, table: Labelled) -> list[Plain]:
        if self._has_keys(table):
            columns = [key.entries(table) for key in self.keys]
            return list(map(label_key, zip(*columns, strict=True)))
        length = len(table.row_labels)
        return list(self.ranks if len(self.ranks) == length else range(length))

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
