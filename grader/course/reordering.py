"""Runs a reference with rows in other orders, and reads the tables in its results."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import CodeType
from typing import Any

import numpy as np

from grader.course.reach import functions_run_by, names_in
from grader.course.reference import Reference
from grader.course.sorts import METHODS, Sorter
from grader.suite import RAISED, Case
from grader.suite.comparators import Close, Comparator
from grader.suite.comparators.parts import Parts
from grader.suite.comparators.rows import are_positions, label_key
from grader.values import Column, Labelled, Plain

OTHER_SORTS = {"argsort", "lexsort", "sorted", "sort"}
"""A `Sorter` cannot stand in for most of these. Their ties follow the order of the arguments' rows."""

Path = tuple[int | str, ...]
Change = Callable[[Close, list[Plain]], Close]
"""Gets a comparator, and the part that it judges of each of some results."""


def codes_of(reference: Reference) -> list[CodeType]:
    """Its own code, and that of the course's functions that it uses."""
    return [one.__code__ for one in functions_run_by(reference.exercise.reference)]


def sorts_of(reference: Reference, *more: str) -> set[str]:
    """The ways to sort that its code names."""
    names = (
        () if reference.exercise.target else (name for code in codes_of(reference) for name in names_in(code))
    )
    return {*METHODS, *OTHER_SORTS, *more}.intersection(names)


def result_with(reference: Reference, case: Case, sorter: Sorter) -> Plain:
    """The case's own result, if the reference cannot go on from what `sorter` gives."""
    with sorter.standing_in():
        result = reference.result(case)
    return case.expected if result is RAISED else result


def reordered(case: Case, seed: int | None = None) -> Case:
    """With the rows of each table among its arguments reversed, or shuffled by `seed`, under their own labels."""

    def moved(column: Column) -> Column:
        entries = column.entries
        if seed is None:
            return replace(column, entries=entries[::-1])
        order = np.random.default_rng(seed).permutation(len(entries))
        return replace(
            column, entries=[entries[at] for at in order] if isinstance(entries, list) else entries[order]
        )

    def turned(value: Plain) -> Plain:
        if not isinstance(value, Labelled):
            return value
        return Labelled(list(map(moved, value.index)), value.header, list(map(moved, value.columns)))

    keywords = {name: turned(value) for name, value in case.keywords.items()}
    return case.model_copy(update={"arguments": list(map(turned, case.arguments)), "keywords": keywords})


def with_each_close(compare: Comparator, results: list[Plain], change: Change) -> Comparator:
    """With `change` made to each `Close` in it."""
    if isinstance(compare, Parts):
        split = [compare.split(one) or [None] * len(compare.named) for one in results]
        named = {
            name: with_each_close(part, [one[place] for one in split], change)
            for place, (name, part) in enumerate(compare.named.items())
        }
        return compare.model_copy(update={"named": named})
    return change(compare, results) if isinstance(compare, Close) else compare


def tables_in(result: Plain, path: Path = ()) -> Iterator[tuple[Path, Labelled]]:
    """Each with the indexes and keys that lead to it."""
    if isinstance(result, Labelled):
        yield path, result
    elif isinstance(result, (list, tuple, dict)):
        for step, item in result.items() if isinstance(result, dict) else enumerate(result):
            if isinstance(step, (int, str)):
                yield from tables_in(item, (*path, step))


def rows_of(table: Labelled) -> list[Any]:
    """What tells each row from the others: its label if that can, and else its contents too."""
    labels = list(map(label_key, table.row_labels))
    if not are_positions(labels) and len(set(labels)) == len(labels):
        return labels
    return list(map(label_key, zip(*(column.items for column in table.columns), strict=True)))


def tied_ranks(tables: list[Plain]) -> tuple[int, ...]:
    """A run of tied rows ends where all the tables have had the same rows. Empty if no rows tie."""
    if not all(isinstance(table, Labelled) for table in tables):
        return ()
    first, *others = map(rows_of, tables)
    ranks, rank, balance = [], 0, Counter[Any]()
    for row, *theirs in zip(first, *others, strict=False):
        ranks.append(rank)
        for side, other in enumerate(theirs):
            for key, step in (((side, row), 1), ((side, other), -1)):
                balance[key] += step
                if not balance[key]:
                    del balance[key]
        rank += not balance
    return () if ranks == list(range(len(ranks))) else tuple(ranks)
