"""Sees to it that no case asks for one way to break the ties of a sort."""

from typing import Any

from grader.course.reference import Reference
from grader.course.reordering import (
    OTHER_SORTS,
    reordered,
    result_with,
    rows_of,
    sorts_of,
    tables_in,
    tied_ranks,
    with_each_close,
)
from grader.course.sorts import Sorter
from grader.suite import Case
from grader.suite.comparators import Close, Comparator
from grader.suite.comparators.parts import Parts, sorted_tables_of
from grader.values import Plain

SHUFFLES = 24
"""Where reversing may not show every tie. Each shuffle shows a given tie about every other time."""


class Ties:
    """Finds what in a case's result depends on how the reference's sorts break ties, by breaking them otherwise."""

    def __init__(self, reference: Reference) -> None:
        self._reference, self._sorts = reference, sorts_of(reference, "value_counts")

    def freed(self, case: Case) -> tuple[Case, bool]:
        """The case with its tied rows free to swap, and whether every way to break the ties is then accepted."""
        reference, compare = self._reference, self._reference.stored.compare
        is_about_tables = self._sorts - OTHER_SORTS or (self._sorts and any(tables_in(case.expected)))
        if not is_about_tables or _is_order_fixed(compare) or reference.stored.probe.repeats > 1:
            return case, True
        has_keys = all(table.keys for table in sorted_tables_of(compare))
        others = self._other_results(case, has_keys)
        if (
            not has_keys
            and (freed := with_each_close(compare, [case.expected, *others], _with_ranks)) != compare
        ):
            case = case.model_copy(update={"compare": freed})
        is_fair = all(reference.accepts(one, case) for one in others)
        # A case whose own result fails is rejected for that reason.
        return case, is_fair or not reference.accepts(case.expected, case)

    def _other_results(self, case: Case, has_keys: bool) -> list[Plain]:
        reference, sorter = self._reference, Sorter("ties reversed")
        results = [result_with(reference, case, one) for one in (Sorter("ties kept"), sorter)]
        if not has_keys and not sorter.has_sorted:
            results.append(reference.result(reordered(case)))
            if _row_orders(results[-1]) != _row_orders(case.expected):
                results += [reference.result(reordered(case, seed)) for seed in range(SHUFFLES)]
        elif not has_keys and any(len(set(rows)) < len(rows) for rows in _row_orders(case.expected)):
            # Tied rows such as a, b, a look the same when reversed.
            results += [
                result_with(reference, case, Sorter("ties shuffled", seed)) for seed in range(SHUFFLES)
            ]
        return results


def _is_order_fixed(compare: Comparator) -> bool:
    """Then the task settles the ties."""
    if isinstance(compare, Parts):
        return any(map(_is_order_fixed, compare.named.values()))
    return isinstance(compare, Close) and compare.ordered is True


def _with_ranks(close: Close, results: list[Plain]) -> Close:
    """The `results` differ only in how ties were broken."""
    tables = (
        table
        if table.keys
        else table.model_copy(update={"ranks": tied_ranks(list(map(table.within, results)))})
        for table in close.sorted_tables
    )
    return close.model_copy(update={"sorted_tables": tuple(tables)})


def _row_orders(result: Plain) -> list[list[Any]]:
    return [rows_of(table) for _, table in tables_in(result)]
