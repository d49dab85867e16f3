"""Finds out whether a question is to sort a table, so that its rows count in order only then.

An order that pandas gives by the way, as `groupby` and `value_counts` do, is not asked for. One that the
solution's own code makes is.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from grader.course.reach import constants_in
from grader.course.reference import Reference
from grader.course.reordering import (
    codes_of,
    reordered,
    result_with,
    rows_of,
    sorts_of,
    tables_in,
    tied_ranks,
    with_each_close,
)
from grader.course.sorts import Sorter
from grader.suite import Case, StoredExercise
from grader.suite.comparators import Close, Comparator
from grader.suite.comparators.parts import sorted_tables_of
from grader.suite.comparators.rows import are_positions, label_key
from grader.suite.comparators.sorting import SortedTable, SortKey, sort_keys
from grader.values import Labelled, Plain, Time

SAMPLES = 30
STEPS_BEYOND_CHANCE = 4
"""A column that rises or falls this often, and never the other way, is taken to be sorted."""


class _Runs(NamedTuple):
    """What the reference gives on one case, as its sorts are done in each way."""

    ties_kept: Plain
    ties_reversed: Plain
    neighbors_swapped: Plain
    backwards: Plain
    from_reversed_rows: Plain


class _Sorting(NamedTuple):
    """What the reference's code shows."""

    is_seen: bool
    """Whether it made a sort that a `Sorter` stands in for."""
    sorts_labels: bool
    groups: bool
    texts: set[str]
    """Those in its code, such as the names of columns."""


def for_reference(reference: Reference, cases: Iterator[Case]) -> Comparator:
    """The exercise's comparator, told which tables its reference sorts. `cases` are drawn only if it may."""
    compare, sorts = reference.stored.compare, sorts_of(reference)
    first = next(cases, None) if sorts else None
    if first is None or not any(tables_in(first.expected)):
        return compare
    results: list[Plain] = []
    is_seen = False
    for case in [first, *itertools.islice(cases, SAMPLES)]:
        swapper = Sorter("neighbors swapped")
        results += _Runs(
            result_with(reference, case, Sorter("ties kept")),
            result_with(reference, case, Sorter("ties reversed")),
            result_with(reference, case, swapper),
            result_with(reference, case, Sorter("backwards")),
            reference.result(reordered(case)),
        )
        is_seen |= swapper.has_sorted
    sorting = _Sorting(
        is_seen,
        sorts_labels=is_seen and "sort_index" in sorts,
        groups="groupby" in sorts_of(reference, "groupby"),
        texts=set(constants_in(codes_of(reference), str)),
    )
    return _told(compare, results, partial(_keys_asked_for, sorting))


def _keys_asked_for(sorting: _Sorting, results: list[Plain]) -> tuple[SortKey, ...] | None:
    """`results` has one table of each case's `_Runs` in turn. None if the order of its rows is not asked for."""
    size = len(_Runs._fields)
    every = (_Runs(*results[start : start + size]) for start in range(0, len(results), size))
    runs = [one for one in every if isinstance(one.ties_kept, Labelled)]
    if not runs:
        return None
    tables = [one.ties_kept for one in runs]
    keys = _keys_of(tables, least_steps=1, later=sorting.texts, retied=[one.ties_reversed for one in runs])
    if _follows_swaps(tables, [one.neighbors_swapped for one in runs]):
        return keys

    is_numbered = all(are_positions(table.row_labels) for table in tables)
    if is_numbered and sorting.is_seen:
        # The sort may only have picked the rows, or have been of something else.
        return keys if keys and _turns_round(tables, [one.backwards for one in runs], keys[0]) else None
    if is_numbered:
        is_by_the_way = sorting.groups and all(map(_has_rising_first_column, tables))
    else:
        is_by_the_way = not sorting.sorts_labels and all(map(_has_rising_labels, tables))
    if is_by_the_way:
        return None
    is_sorted = keys or _is_sorted_by_absent_key(tables, [one.from_reversed_rows for one in runs])
    return keys if is_sorted else None


def for_answer(compare: Comparator, expected: Plain) -> Comparator:
    """For a value that comes with no code, so that only its own order can tell."""

    def find(tables: list[Plain]) -> tuple[SortKey, ...] | None:
        (table,) = tables
        if are_positions(table.row_labels) and len(table.columns) > 1:
            # As after `reset_index()`, where the first column holds what were the labels.
            is_by_label, values = _has_rising_first_column(table), table.column_labels[1:]
        else:
            is_by_label, values = _has_rising_labels(table), [] if table.header else table.column_labels
        if is_by_label or values in (["count"], ["proportion"]):
            return None
        return _keys_of(tables, STEPS_BEYOND_CHANCE, later=set()) or None

    return _told(compare, [expected], find)


def with_order_stated(stored: StoredExercise) -> StoredExercise:
    """For an exercise that has all its comparators."""
    comparators = [stored.compare, *(case.compare for case in stored.cases if case.compare)]
    return stored.model_copy(update={"sorts_rows": any(map(sorted_tables_of, comparators))})


def _told(
    compare: Comparator, results: list[Plain], find: Callable[[list[Plain]], tuple[SortKey, ...] | None]
) -> Comparator:
    """`find` gets one table from each result. It gives the keys by which they are sorted, or None if they are not."""

    def tell(close: Close, own: list[Plain]) -> Close:
        if close.ordered is not None:
            return close
        found = [
            SortedTable(path=path, keys=keys)
            for path, _ in tables_in(own[0])
            if (keys := find(list(map(SortedTable(path=path).within, own)))) is not None
        ]
        return close.model_copy(update={"sorted_tables": tuple(found)}) if found else close

    return with_each_close(compare, results, tell)


def _follows_swaps(tables: Sequence[Labelled], swapped: Sequence[Plain]) -> bool:
    """Whether rows change places when neighbors in what a sort gives do. Now and then values do so by chance."""

    def has_swap(ours: list[Plain], theirs: list[Plain]) -> bool:
        pairs = zip(*(itertools.pairwise(map(label_key, side)) for side in (ours, theirs)), strict=False)
        return any(a != b and other == (b, a) for (a, b), other in pairs)

    def follows(table: Labelled, other: Labelled) -> bool:
        if are_positions(table.row_labels) and are_positions(other.row_labels):
            return any(has_swap(a.items, b.items) for a, b in zip(table.columns, other.columns, strict=False))
        return has_swap(table.row_labels, other.row_labels)

    pairs = zip(tables, swapped, strict=True)
    found = [follows(a, b) for a, b in pairs if isinstance(b, Labelled) and len(a.row_labels) > 1]
    return sum(found) > len(found) / 4


def _has_rising_labels(table: Labelled) -> bool:
    """As after `groupby`, or where the rows are as they came."""
    levels = [SortKey(True, place) for place in range(len(table.index))]
    return all(all(_moves(table, level, levels[: level.place])) for level in levels)


def _has_rising_first_column(table: Labelled) -> bool:
    """As after `groupby(..., as_index=False)`."""
    return len(table.columns) > 1 and sum(_moves(table, SortKey(False, 0))) == len(table.row_labels) - 1


def _turns_round(tables: Sequence[Labelled], backwards: Sequence[Plain], key: SortKey) -> bool:
    """Whether the key mostly runs the other way when the sorts do."""
    turned = [
        set(_moves(other, key)) == {not moves[0]}
        for table, other in zip(tables, backwards, strict=True)
        if isinstance(other, Labelled) and key in sort_keys(other) and (moves := _moves(table, key))
    ]
    return sum(turned) > len(turned) / 2


def _keys_of(
    tables: Sequence[Labelled], least_steps: int, later: set[str], retied: Sequence[Plain] = ()
) -> tuple[SortKey, ...]:
    """The first key, and after it what settles its ties: columns named in `later`, or the index's other levels.

    `retied` are the same tables with their ties broken otherwise, which cannot change a key.
    """
    common = [key for key in sort_keys(tables[0]) if all(key in sort_keys(table) for table in tables)]
    for table, other in zip(tables, retied, strict=False):
        if isinstance(other, Labelled) and sort_keys(other) == sort_keys(table):
            common = [key for key in common if label_key(key.entries(table)) == label_key(key.entries(other))]
    if all(are_positions(table.row_labels) for table in tables):
        common = [key for key in common if not key.is_index]
    steps = {key: _steps(tables, key) for key in common}
    # Of two columns that are both in order, the one with more ties allows more.
    first = min((key for key in common if steps[key] >= least_steps), key=steps.__getitem__, default=None)
    if first is None:
        return ()
    keys, names = [first], tables[0].column_labels
    candidates = [key for key in common if (first.is_index if key.is_index else names[key.place] in later)]
    while settling := [key for key in candidates if _steps(tables, key, keys) >= 2 * STEPS_BEYOND_CHANCE]:
        keys.append(settling[0])
    return tuple(keys)


def _steps(tables: Sequence[Labelled], key: SortKey, earlier: Sequence[SortKey] = ()) -> int:
    """How often the key rises or falls between rows that tie in the `earlier` keys. It is 0 if it does both."""
    moves = [_moves(table, key, earlier) for table in tables]
    # An argument may choose the direction, so each table has its own. Then its first move is no evidence.
    if any(len(set(own)) > 1 for own in moves):
        return 0
    is_one_way = len({move for own in moves for move in own}) == 1
    return sum(len(own) if is_one_way else max(len(own) - 1, 0) for own in moves)


def _moves(table: Labelled, key: SortKey, earlier: Sequence[SortKey] = ()) -> list[bool]:
    """For each two neighboring rows that tie in `earlier` but not in `key`, whether it rises."""
    rows = zip(*(_ranks(table, one) for one in (key, *earlier)), strict=True)
    present = (row for row in rows if not (isinstance(row[0], float) and math.isnan(row[0])))
    try:
        return [a[0] < b[0] for a, b in itertools.pairwise(present) if a[0] != b[0] and a[1:] == b[1:]]
    except TypeError:
        return [True, False]  # Its entries have no order.


def _ranks(table: Labelled, key: SortKey) -> list[Any]:
    column = (table.index if key.is_index else table.columns)[key.place]
    places = {category: place for place, category in enumerate(column.categories or ())}
    return [
        item.nanoseconds if isinstance(item, Time) else places.get(item, item) if places else item
        for item in column.items
    ]


def _is_sorted_by_absent_key(tables: Sequence[Labelled], from_reversed: Sequence[Plain]) -> bool:
    """Then the order of the rows follows the data, and not the order in which they were given."""
    pairs = {pair for table in tables for pair in itertools.pairwise(rows_of(table))}
    is_fixed_order = not any((b, a) in pairs for a, b in pairs if a != b)
    kept = [
        isinstance(other, Labelled)
        and Counter(rows_of(table)) == Counter(rows_of(other))
        and len(set(tied_ranks([table, other]))) != 1
        for table, other in zip(tables, from_reversed, strict=True)
        if len(table.row_labels) > 2
    ]
    return not is_fixed_order and sum(kept) > 0.9 * len(kept)
