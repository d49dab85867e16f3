"""Walks two values side by side, and finds their first difference: a key, a label, an item or a number."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from grader.messages import Message, message
from grader.suite.comparators.ladder import explain_kind, explain_shapes, kind_of
from grader.suite.comparators.rows import are_positions, label_key, numbered_like, paired, paired_by_contents
from grader.values import Array, Column, Labelled, Plain, Sparse, Tensor, as_array, printable, show

Difference: TypeAlias = Callable[[], Message] | None
"""None if there is none. Most are never shown, so the words are put together only on demand."""

_SETS = (set, frozenset)


@dataclass(frozen=True)
class Structure:
    """The options are those of `Close`, which also compares the numbers."""

    numbers_match: Callable[[Plain, Array], bool]
    explain_numbers: Callable[[Plain, Array], Message]
    same_type: bool
    same_dtype: bool
    same_labels: bool
    ordered: bool | None
    sorted_tables: tuple[Plain, ...] = ()
    """Those within the expected value whose order is checked afterwards, with ties free."""

    def difference(self, got: Plain, expected: Plain) -> Difference:
        if self.same_type and kind_of(got) != kind_of(expected):
            return lambda: explain_kind(got, kind_of(expected))
        if isinstance(expected, Labelled):
            return self._labelled(got, expected)
        if isinstance(expected, dict):
            return self._mapping(got, expected)
        if isinstance(expected, Sparse):
            return self._sparse(got, expected)
        if isinstance(expected, _SETS) or (self.ordered is False and _items(expected) is not None):
            return self._unordered(got, expected)
        if not _holds_labels(expected) and (numbers := as_array(expected)) is not None:
            return self._numbers(got, numbers)
        if isinstance(expected, (list, tuple)):
            return self._sequence(got, expected)
        return _single(got, expected)

    def _numbers(self, got: Plain, expected: Array) -> Difference:
        if not self.numbers_match(got, expected):
            return lambda: self.explain_numbers(got, expected)
        theirs = as_array(got)
        return self._dtypes(str(theirs.dtype), str(expected.dtype)) if theirs is not None else None

    def _dtypes(self, got: str, expected: str) -> Difference:
        if not self.same_dtype or got == expected:
            return None
        return lambda: message(
            "The values are right, but the dtype is {got}, expected {expected}.", got=got, expected=expected
        )

    def _sequence(self, got: Plain, expected: list[Plain] | tuple[Plain, ...]) -> Difference:
        if (items := _items(got)) is None:
            return lambda: explain_kind(got, kind_of(expected))
        if len(items) != len(expected):
            return lambda: message(
                "The number of items is {got}, expected {expected}.", got=len(items), expected=len(expected)
            )
        return self._first(zip(itertools.count(), items, expected))

    def _first(self, entries: Iterable[tuple[Plain, Plain, Plain]]) -> Difference:
        """Each entry is a key, and what the result and the expected value have there."""
        found = ((key, _inner(theirs, ours, self.difference(theirs, ours))) for key, theirs, ours in entries)
        key, inner = next(((key, inner) for key, inner in found if inner), (None, None))
        return inner and (lambda: _at(_brief(key), inner()))

    def _unordered(self, got: Plain, expected: Plain) -> Difference:
        theirs, ours = (list(one) if isinstance(one, _SETS) else _items(one) for one in (got, expected))
        if theirs is None or ours is None:
            return lambda: explain_kind(got, kind_of(expected))
        _, missing, extra = paired(theirs, ours)
        within, lacking = replace(self, ordered=None), []
        for place in missing:
            # What is not exactly equal may still be equal but for rounding.
            mates = (other for other in extra if not within.difference(theirs[other], ours[place]))
            if (mate := next(mates, None)) is None:
                lacking.append(ours[place])
                break
            extra.remove(mate)
        if lacking:
            return lambda: message("The result lacks {item}.", item=_brief(lacking[0]))
        if extra:
            return lambda: message("The result holds {item} once too often.", item=_brief(theirs[extra[0]]))
        return None

    def _mapping(self, got: Plain, expected: dict[Plain, Plain]) -> Difference:
        if (pairs := _pairs(got)) is None:
            return lambda: explain_kind(got, kind_of(expected))
        keys, values = pairs
        wanted = list(expected)
        places, missing, extra = paired(keys, wanted)
        if missing:
            return lambda: message("The key {key} is missing.", key=_brief(wanted[missing[0]]))
        if extra:
            return lambda: message("The key {key} should not be there.", key=_brief(keys[extra[0]]))
        entries = zip(wanted, (values[place] for place in places), expected.values(), strict=True)
        return self._first(entries) or self._order(places, wanted)

    def _order(self, places: list[int], labels: list[Plain]) -> Difference:
        if not self.ordered or places == sorted(places):
            return None
        return lambda: explain_order(labels)

    def _sparse(self, got: Plain, expected: Sparse) -> Difference:
        if not isinstance(got, Sparse):
            dense = as_array(expected)
            return (
                self._numbers(got, dense)
                if dense is not None
                else lambda: explain_kind(got, kind_of(expected))
            )
        if got.shape != expected.shape:
            return lambda: explain_shapes(got.shape, expected.shape)
        places = np.union1d(got.places, expected.places)
        theirs, ours = (np.zeros(len(places), one.entries.dtype) for one in (got, expected))
        for entries, one in ((theirs, got), (ours, expected)):
            np.add.at(entries, np.searchsorted(places, one.places), one.entries)
        if self.numbers_match(theirs, ours):
            return self._dtypes(str(theirs.dtype), str(ours.dtype))
        worst = np.abs(theirs.astype(complex) - ours).argmax()
        row, column = divmod(int(places[worst]), expected.shape[1])
        return lambda: _at(f"{row}, {column}", _unequal(theirs[worst].item(), ours[worst].item()))

    def _labelled(self, got: Plain, expected: Labelled) -> Difference:
        rows, got = expected.row_labels, self.as_table(got, expected)
        if not isinstance(got, Labelled) and _has_only_positions(expected, self.same_labels):
            return self.difference(got, expected.unlabelled())
        if not isinstance(got, Labelled) or got.kind != expected.kind:
            return lambda: explain_kind(got, kind_of(expected))

        names, their_names = expected.column_labels, got.column_labels
        columns, missing, extra = paired(their_names, names) if expected.header else ([0], [], [])
        if missing:
            return lambda: message("The column {label} is missing.", label=_brief(names[missing[0]]))
        if extra:
            return lambda: message(
                "The column {label} should not be there.", label=_brief(their_names[extra[0]])
            )

        their_rows = got.row_labels
        if not self.same_labels:
            if len(their_rows) != len(rows):
                return lambda: message(
                    "The number of rows is {got}, expected {expected}.",
                    got=len(their_rows),
                    expected=len(rows),
                )
            their_rows = rows = list(range(len(rows)))
        places, absent, surplus = paired(their_rows, rows)
        if absent:
            return lambda: message(
                "The label {label} is missing from the index, which is {index}.",
                label=_brief(rows[absent[0]]),
                index=_brief(their_rows),
            )
        if surplus:
            return lambda: message(
                "The label {label} should not be in the index.", label=_brief(their_rows[surplus[0]])
            )

        places = self.row_places(got, expected, places, columns)
        found = (
            (name, self._column(got.columns[place], ours, places, rows))
            for name, place, ours in zip(names, columns, expected.columns, strict=True)
        )
        name, inner = next(((name, inner) for name, inner in found if inner), (None, None))
        if inner and expected.header:
            return lambda: message("In the column {label}: {problem}", label=_brief(name), problem=inner())
        return inner or self._order(places, rows) or self._order(columns, names)

    def as_table(self, got: Plain, expected: Labelled) -> Plain:
        """A dict as the Series that it stands for, and so a list if its ties may swap.

        A sorted DataFrame gets the expected numbers for its rows. Anything else stays as it is.
        """
        if isinstance(got, Labelled) and self._is_sorted(expected) and not self.ordered:
            return numbered_like(got, expected)
        if expected.header is not None or isinstance(got, Labelled):
            return got
        if isinstance(got, dict):
            labels, items = list(got), list(got.values())
        elif self._is_sorted(expected) and are_positions(expected.row_labels) and (listed := _items(got)):
            labels, items = list(range(len(listed))), listed
        else:
            return got
        return Labelled([Column(None, labels, "object")], None, [Column(None, items, "object")])

    def _is_sorted(self, expected: Labelled) -> bool:
        return any(expected is table for table in self.sorted_tables)

    def row_places(
        self, got: Labelled, expected: Labelled, by_label: list[int], columns: list[int]
    ) -> list[int]:
        """Where each expected row is in `got`. Its contents decide if the labels cannot, and the order is free."""
        labels = expected.row_labels
        is_free = self.ordered is False or self._is_sorted(expected)
        if self.ordered or not (is_free or self.same_labels):
            return by_label
        if self.same_labels and not are_positions(labels):
            if len(set(map(label_key, labels))) == len(labels):
                return by_label
            places = paired_by_contents(got, expected, columns, with_labels=True)
            theirs = got.row_labels
            is_by_label = all(
                label_key(theirs[at]) == label_key(own) for at, own in zip(places, labels, strict=True)
            )
            return places if is_by_label else by_label
        # A single column is like a list: only its place tells what an entry is about.
        is_renumbered = not self.same_labels or self.ordered is False or are_positions(got.row_labels)
        if not is_renumbered or not (is_free or len(columns) > 1):
            return by_label
        pairs = zip(columns, expected.columns, strict=True)
        if not any(self._column(got.columns[place], ours, by_label, labels) for place, ours in pairs):
            return by_label
        return paired_by_contents(got, expected, columns, with_labels=False)

    def _column(self, got: Column, expected: Column, places: list[int], rows: list[Plain]) -> Difference:
        items = got.items
        theirs, ours = [items[place] for place in places], as_array(expected.entries)
        if ours is None or not self.numbers_match(theirs, ours):
            entries = replace(self, same_type=False, same_dtype=False, ordered=None)
            if inner := entries._first(zip(rows, theirs, expected.items, strict=True)):
                return inner
        return self._dtypes(got.dtype, expected.dtype)


def _at(key: str, problem: Message) -> Message:
    """A place within a place is written as Python would index it."""
    said = message("At [{key}]: {problem}", key=key, problem=problem)
    if problem.id != said.id:
        return said
    return Message(id=said.id, values=problem.values | {"key": f"{key}][{problem.values['key']}"})


def _inner(got: Plain, expected: Plain, difference: Difference) -> Difference:
    """Within a result, None is an item like any other, and no sign of a missing `return`."""
    return (lambda: _unequal(got, expected)) if difference and got is None else difference


def _single(got: Plain, expected: Plain) -> Difference:
    if type(got) is type(expected) and got == expected:
        return None
    if isinstance(got, str) and isinstance(expected, str):
        return lambda: explain_text(got, expected)
    if expected is None or type(got) is type(expected):
        return lambda: _unequal(got, expected)
    return lambda: explain_kind(got, kind_of(expected))


def _unequal(got: Plain, expected: Plain) -> Message:
    return message("The result is {got}, expected {expected}.", got=_brief(got), expected=_brief(expected))


def explain_order(labels: list[Plain]) -> Message:
    return message("The values are right, but their order must be {order}.", order=_brief(labels))


def explain_text(got: str, expected: str) -> Message:
    """Quotes the first line that differs, from a little before the first letter that does."""
    lines = itertools.zip_longest(got.splitlines(True), expected.splitlines(True), fillvalue="")
    number, (theirs, ours) = next(
        ((n, pair) for n, pair in enumerate(lines, 1) if pair[0] != pair[1]), (1, ("", ""))
    )
    same = sum(
        1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(theirs, ours, strict=False))
    )
    start = max(same - 30, 0) if max(len(theirs), len(ours)) > 80 else 0
    theirs, ours = ("…" * bool(start) + line[start : start + 80] for line in (theirs, ours))
    if "\n" not in got + expected:
        return _unequal(theirs, ours)
    return message(
        "Line {number} of the text is {got}, expected {expected}.",
        number=number,
        got=show(theirs),
        expected=show(ours),
    )


def _brief(value: Plain) -> str:
    return printable(show(value, 12), 120)


def _items(value: Plain) -> list[Plain] | None:
    if isinstance(value, Labelled):
        value = value.unlabelled()
    if isinstance(value, Tensor):
        value = value.array
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value.tolist())
    return list(value) if isinstance(value, (list, tuple)) else None


def _pairs(value: Plain) -> tuple[list[Plain], list[Plain]] | None:
    if isinstance(value, Labelled) and value.header is None:
        return value.row_labels, value.columns[0].items
    return (list(value), list(value.values())) if isinstance(value, dict) else None


def _holds_labels(value: Plain) -> bool:
    if not isinstance(value, (list, tuple)):
        return isinstance(value, Labelled)
    return bool({list, tuple, Labelled}.intersection(map(type, value))) and any(map(_holds_labels, value))


def _has_only_positions(value: Labelled, rows_count: bool) -> bool:
    """Whether its labels say nothing that a list or an array would not."""
    labels = [value.row_labels] * rows_count + [value.column_labels] * bool(value.header)
    return all(map(are_positions, labels))
