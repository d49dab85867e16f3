"""Finds the entries that a comparator leaves unchecked because they are much smaller than the others."""

from collections.abc import Iterator

import numpy as np

from grader.suite import StoredExercise
from grader.suite.comparators import Comparator
from grader.values import Plain, as_numbers

NOISE = 1e-12
"""An entry below this share of the largest may be a zero that was rounded."""


def unchecked_entries(exercise: StoredExercise) -> Iterator[str]:
    """Says where a zero would pass in every case, though the right number is not zero."""
    yield from _in_results(exercise.compare, [case.expected for case in exercise.cases], "the result")


def _in_results(compare: Comparator, results: list[Plain], called: str) -> Iterator[str]:
    for place, (name, part) in enumerate(compare.parts().items()):
        split = filter(None, map(compare.split, results))
        yield from _in_results(part, [parts[place] for parts in split], f"the part {name}")
    arrays = [array for array in map(as_numbers, results) if array is not None and array.size]
    floor = compare.tolerance(np.zeros(1))
    if not arrays or floor is None:
        return
    hidden = []
    for array in arrays:
        sizes = np.abs(array)
        is_real = (sizes > 100 * floor) & (sizes > NOISE * sizes.max())
        hidden.append(set(map(tuple, np.argwhere(is_real & (sizes <= compare.tolerance(array))).tolist())))
    if places := set.intersection(*hidden):
        yield (
            f"A zero at {list(min(places))} in {called} passes every case, because the tolerance follows the "
            "largest entry. Use Close(per_entry=True)."
        )
