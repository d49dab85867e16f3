"""Finds the entries that a comparator leaves unchecked because they are much smaller than the others."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.suite import StoredExercise
from grader.suite.comparators import Comparator
from grader.values import Array, Labelled, Plain, as_numbers

NOISE = 1e-12
"""An entry below this share of the largest may be a zero that was rounded."""


def unchecked_entries(exercise: StoredExercise) -> Iterator[str]:
    """Says where a zero would pass in every case, though the right number is not zero."""
    yield from _in_results(exercise.compare, [case.expected for case in exercise.cases], "the result")


def _in_results(compare: Comparator, results: list[Plain], called: str) -> Iterator[str]:
    for place, (name, part) in enumerate(compare.parts().items()):
        split = filter(None, map(compare.split, results))
        yield from _in_results(part, [parts[place] for parts in split], f"the part {name}")
    floor = compare.tolerance(np.zeros(1))
    if floor is None:
        return
    hidden = []
    for result in results:
        if (array := as_numbers(result)) is not None and array.size:
            sizes = np.abs(array)
            is_real = (sizes > 100 * floor) & (sizes > NOISE * sizes.max())
            is_within = sizes <= _tolerances(compare, result, array)
            hidden.append(set(map(tuple, np.argwhere(is_real & is_within).tolist())))
    if hidden and (places := set.intersection(*hidden)):
        yield (
            f"A zero at {list(min(places))} in {called} passes every case, because the tolerance follows the "
            "largest entry. Use Close(per_entry=True)."
        )


def _tolerances(compare: Comparator, result: Plain, numbers: Array) -> Any:
    """Each column of a DataFrame is compared by itself."""
    if isinstance(result, Labelled) and result.header:
        own: list[Any] = [compare.tolerance(column) for column in numbers.T]
        return np.column_stack([np.broadcast_to(one, len(numbers)) for one in own])
    return compare.tolerance(numbers)
