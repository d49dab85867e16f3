"""Finds the instructor's cells in a student's notebook, in which cells may be added, moved, copied or edited."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from grader.intake.scan import LABEL_MARKER

_STUB_LINES = frozenset({"", "...", "pass", "# YOUR CODE HERE", "raise NotImplementedError()"})
_SAME_LINES, _LABEL_WORTH = 1.5, 2


class Text(NamedTuple):
    """What a cell is known by."""

    label: str
    lines: frozenset[str]

    @classmethod
    def of(cls, code: str, label: str = "") -> "Text":
        lines = {line.strip() for line in code.split("\n")} - _STUB_LINES
        marks = {line for line in lines if line.startswith(LABEL_MARKER)}
        return cls(label or max(marks, default="").removeprefix(LABEL_MARKER), frozenset(lines - marks))


def align(given: Sequence[Text], found: Sequence[Text]) -> dict[int, int]:
    """For as many of the `given` cells as can be told, the index of that cell among those `found`."""
    likeness = [
        {at: score for at, theirs in enumerate(found) if (score := _likeness(ours, theirs))} for ours in given
    ]
    matched = _in_order(likeness, len(found))
    for index, scores in enumerate(likeness):  # What is left was moved.
        free = [
            (score, at) for at, score in scores.items() if score >= _SAME_LINES and at not in matched.values()
        ]
        if free and index not in matched:
            matched[index] = max(free)[1]
    return matched


def added_cells(matched: dict[int, int], given: Sequence[int], found: Sequence[int]) -> Iterator[int]:
    """Those of the `found` cells that stand for none of the `given` ones. `matched` is what `align` gave.

    A cell that was filled in may no longer be known by its text. So between two matched cells, only those
    that are too many count as added, and they are taken to be the first.
    """
    anchors = [(-1, -1), *sorted((at, index) for index, at in matched.items()), (inf, inf)]
    for (start, first_given), (end, last_given) in pairwise(anchors):
        between = [at for at in found if start < at < end]
        lost = sum(first_given < index < last_given and index not in matched for index in given)
        yield from between[: max(len(between) - lost, 0)]


def _likeness(ours: Text, theirs: Text) -> float:
    """`_SAME_LINES` for the same lines, and more for the same label. 0 unless it has the label or most of the lines."""
    has_label = bool(ours.label) and ours.label == theirs.label
    if not has_label and ours.lines.isdisjoint(theirs.lines):
        return 0
    shared = len(ours.lines & theirs.lines)
    kept = shared / len(ours.lines) if ours.lines else 0
    score = kept + 0.5 * (shared / len(theirs.lines) if theirs.lines else not ours.lines)
    return score + _LABEL_WORTH if has_label else score * (kept > 0.5)


def _in_order(likeness: list[dict[int, float]], size: int) -> dict[int, int]:
    """The best matching that keeps the order. Of two copies of a cell it takes the later."""
    chains: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())] * (size + 1)
    for index, scores in enumerate(likeness):
        for at in sorted(scores, reverse=True):
            total, pairs = max(chains[: at + 1])
            chains[at + 1] = max(chains[at + 1], (round(total + scores[at], 6), (*pairs, (index, at))))
    return dict(max(chains)[1])
