"""Every number of the lessons, under a key that says what it is.

A key such as `pca.distance_preservation.k2.mean_ratio` names the lesson, the function, its inputs and
the part of its result. The parts of one result come in the order in which the function returns them.
"""

from collections.abc import Iterable, Iterator
from typing import Any

Entries = Iterator[tuple[str, Any]]


def parts(prefix: str, names: Iterable[str], values: Iterable[Any]) -> Entries:
    for name, value in zip(names, values, strict=True):
        yield f"{prefix}.{name}", value
