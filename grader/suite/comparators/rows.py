"""Pairs the labels, the items or the rows of two values."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable

from grader.values import Column, Labelled, Plain, Sparse, Tensor, encode


def label_key(value: Plain) -> Hashable:
    """Equal for labels that are the same but for rounding, and for all that are missing."""
    if isinstance(value, float):
        return None if math.isnan(value) else value if value.is_integer() else float(f"{value:.12g}")
    if isinstance(value, (tuple, list)):
        return tuple(map(label_key, value))
    if isinstance(value, int) and value.bit_length() > 60:
        return "whole", hex(value)  # Long numbers can be chosen to share a hash.
    is_hashable = isinstance(value, Hashable) and not isinstance(value, (Labelled, Sparse, Tensor))
    return value if is_hashable else ("encoded", encode(value))


def paired(got: list[Plain], expected: list[Plain]) -> tuple[list[int], list[int], list[int]]:
    """Where each expected label is in `got`, the places of those that are not, and those left over in `got`."""
    wanted = list(map(label_key, expected))
    needed = Counter(wanted)
    places: defaultdict[Hashable, list[int]] = defaultdict(list)
    extra: list[int] = []
    for place, key in enumerate(map(label_key, got)):
        (places[key] if key in needed and len(places[key]) < needed[key] else extra).append(place)
    waiting = {key: iter(found) for key, found in places.items()}
    mates = [next(waiting[key], None) if key in waiting else None for key in wanted]
    missing = [place for place, mate in enumerate(mates) if mate is None]
    return [mate for mate in mates if mate is not None], missing, extra


def are_positions(labels: list[Plain]) -> bool:
    """Whether they are 0, 1, 2 and so on."""
    return all(label_key(label) == place for place, label in enumerate(labels))


def paired_by_contents(got: Labelled, expected: Labelled, columns: list[int], with_labels: bool) -> list[int]:
    """Where each expected row is in `got`, which has as many. `columns` says where each expected column is."""
    pairs = [
        (got.columns[place].items, own.items) for place, own in zip(columns, expected.columns, strict=True)
    ]
    # Rounding could change the order of floats, so they are the last to decide it.
    pairs.sort(key=lambda pair: any(isinstance(item, float) for item in pair[1]))
    if with_labels or not pairs:
        pairs.insert(0, (got.row_labels, expected.row_labels))
    theirs, ours = (list(zip(*side, strict=True)) for side in zip(*pairs, strict=True))
    equal, missing, extra = paired(theirs, ours)
    # What is not exactly equal may be equal but for rounding. Then it has the same place in sorted order.
    missing.sort(key=lambda place: list(map(_rank, ours[place])))
    extra.sort(key=lambda place: list(map(_rank, theirs[place])))
    near, exact = dict(zip(missing, extra, strict=True)), iter(equal)
    return [near[place] if place in near else next(exact) for place in range(len(ours))]


def numbered_like(got: Labelled, expected: Labelled) -> Labelled:
    """After a sort, an index of unnamed numbers only tells where rows once stood, or that it was reset."""
    columns, missing, _ = paired(got.column_labels, expected.column_labels)
    labels = expected.row_labels
    if missing or len(columns) < 2 or len(got.row_labels) != len(labels):
        return got
    if not (_has_row_numbers(got) and _has_row_numbers(expected)):
        return got
    places = paired_by_contents(got, expected, columns, with_labels=False)
    numbers = [label for _, label in sorted(zip(places, labels, strict=True))]
    return Labelled([Column(None, numbers, "int64")], got.header, got.columns)


def _has_row_numbers(table: Labelled) -> bool:
    is_unnamed = len(table.index) == 1 and table.index[0].name is None
    return is_unnamed and all(type(label) is int for label in table.row_labels)


def _rank(item: Plain) -> tuple[int, Plain]:
    """Puts items of any kinds in one order."""
    if isinstance(item, int):
        return 0, item
    if isinstance(item, float):
        return (1, 0) if math.isnan(item) else (0, item if item.is_integer() else float(f"{item:.9g}"))
    return (2, item) if isinstance(item, str) else (3, encode(item))
