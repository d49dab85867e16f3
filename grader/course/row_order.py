"""Finds out whether a question is to sort a table, so that its rows count in order only then.

An order that pandas gives by the way, as `groupby` and `value_counts` do, is not asked for. One that the
solution's own code makes is.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import CodeType
from typing import Any

from grader.course.reach import functions_of, names_in, used_by
from grader.course.reference import Reference
from grader.suite import Case, StoredExercise
from grader.suite.comparators import Close, Comparator
from grader.suite.comparators.parts import Parts, sorted_tables_of
from grader.suite.comparators.sorting import SortedTable, SortKey, sort_keys
from grader.values import Column, Labelled, Plain, Time

SORTING = {"sort_values", "sort_index", "nlargest", "nsmallest", "argsort", "lexsort", "sorted", "sort"}
SAMPLES = 30
STEPS_BEYOND_CHANCE = 4
"""A column that rises or falls this often, and never the other way, is taken to be sorted."""

Path = tuple[int | str, ...]
Finder = Callable[[Sequence[Labelled], Sequence[Plain]], tuple[SortKey, ...] | None]
"""Gives the keys by which some tables are sorted, or None if they are not. It also gets what the reference gives
in place of each when the rows of its arguments are reversed."""


def for_reference(reference: Reference, cases: Iterator[Case]) -> Comparator:
    """The exercise's comparator, told which tables its reference sorts. `cases` are drawn only if it may."""
    solution, compare = reference.exercise.reference, reference.stored.compare
    codes = [one.__code__ for used in (solution, *used_by(solution)) for one in functions_of(used)]
    sorts = SORTING.intersection(name for code in codes for name in names_in(code))
    first = next(cases, None) if sorts and not reference.exercise.target else None
    if first is None or not any(_tables_in(first.expected)):
        return compare
    samples = [first, *itertools.islice(cases, SAMPLES)]
    named = {text for code in codes for text in _texts_in(code)}

    def find(tables: Sequence[Labelled], from_reversed: Sequence[Plain]) -> tuple[SortKey, ...] | None:
        if all(map(_has_rising_labels, tables)) and "sort_index" not in sorts:
            return None
        keys = _keys_of(tables, least_steps=1, later=named)
        return keys if keys or _is_sorted_by_absent_key(tables, from_reversed) else None

    results = [case.expected for case in samples]
    return _told(compare, results, [reference.result(_reversed(case)) for case in samples], find)


def for_answer(compare: Comparator, expected: Plain) -> Comparator:
    """For a value that comes with no code, so that only its own order can tell."""

    def find(tables: Sequence[Labelled], _: Sequence[Plain]) -> tuple[SortKey, ...] | None:
        (table,) = tables
        is_counts = table.header is None and table.column_labels[0] in ("count", "proportion")
        if is_counts or _has_rising_labels(table):
            return None
        return _keys_of(tables, STEPS_BEYOND_CHANCE, later=set()) or None

    return _told(compare, [expected], [None], find)


def depends_on_ties(reference: Reference, case: Case) -> bool:
    """Whether rows tie in a key that the result does not hold. The judge could not allow for that."""
    if all(table.keys for table in sorted_tables_of(reference.stored.compare)):
        return False
    again = reference.result(_reversed(case))
    return _label_orders(again) != _label_orders(case.expected)


def with_order_stated(stored: StoredExercise) -> StoredExercise:
    """For an exercise that has all its comparators."""
    comparators = [stored.compare, *(case.compare for case in stored.cases if case.compare)]
    return stored.model_copy(update={"sorts_rows": any(map(sorted_tables_of, comparators))})


def _told(compare: Comparator, results: list[Plain], from_reversed: list[Plain], find: Finder) -> Comparator:
    if isinstance(compare, Parts):
        absent = [None] * len(compare.named)
        ours, others = ([compare.split(one) or absent for one in side] for side in (results, from_reversed))
        named = {
            name: _told(part, [one[place] for one in ours], [one[place] for one in others], find)
            for place, (name, part) in enumerate(compare.named.items())
        }
        return compare.model_copy(update={"named": named})
    if not isinstance(compare, Close) or compare.ordered is not None or not compare.same_labels:
        return compare
    found = []
    for path, _ in _tables_in(results[0]):
        within = SortedTable(path=path).within
        places = [place for place, one in enumerate(results) if isinstance(within(one), Labelled)]
        tables = [within(results[place]) for place in places]
        if (keys := find(tables, [within(from_reversed[place]) for place in places])) is not None:
            found.append(SortedTable(path=path, keys=keys))
    return compare.model_copy(update={"sorted_tables": tuple(found)}) if found else compare


def _tables_in(result: Plain, path: Path = ()) -> Iterator[tuple[Path, Labelled]]:
    if isinstance(result, Labelled):
        yield path, result
    elif isinstance(result, (list, tuple, dict)):
        for step, item in result.items() if isinstance(result, dict) else enumerate(result):
            if isinstance(step, (int, str)):
                yield from _tables_in(item, (*path, step))


def _has_rising_labels(table: Labelled) -> bool:
    """As after `groupby`, or where the rows are as they came."""
    levels = [SortKey(True, place) for place in range(len(table.index))]
    return all(all(_moves(table, level, levels[: level.place])) for level in levels)


def _keys_of(tables: Sequence[Labelled], least_steps: int, later: set[str]) -> tuple[SortKey, ...]:
    """The first key, and after it what settles its ties: columns named in `later`, or the index's other levels."""
    common = [key for key in sort_keys(tables[0]) if all(key in sort_keys(table) for table in tables)]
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
    """Then the order of the labels follows the data, and not the order in which the rows were given."""
    pairs = {pair for table in tables for pair in itertools.pairwise(map(repr, table.row_labels))}
    is_fixed_order = not any((b, a) in pairs for a, b in pairs if a != b)
    kept = [
        _label_orders(table) == _label_orders(other)
        for table, other in zip(tables, from_reversed, strict=True)
        if len(table.row_labels) > 2
    ]
    return not is_fixed_order and sum(kept) > len(kept) / 2


def _label_orders(result: Plain) -> list[str]:
    return [repr(table.row_labels) for _, table in _tables_in(result)]


def _reversed(case: Case) -> Case:
    """With the rows of each table among its arguments in the opposite order, under their own labels."""

    def backwards(columns: list[Column]) -> list[Column]:
        return [replace(column, entries=column.entries[::-1]) for column in columns]

    def turned(value: Plain) -> Plain:
        if not isinstance(value, Labelled):
            return value
        return Labelled(backwards(value.index), value.header, backwards(value.columns))

    keywords = {name: turned(value) for name, value in case.keywords.items()}
    return case.model_copy(update={"arguments": list(map(turned, case.arguments)), "keywords": keywords})


def _texts_in(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, (CodeType, tuple)):
        for inner in constant.co_consts if isinstance(constant, CodeType) else constant:
            yield from _texts_in(inner)
