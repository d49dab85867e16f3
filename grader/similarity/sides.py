"""A pair's code side by side: each function beside the one that it has most in common with."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.gradebook.book import Gradebook
from grader.similarity.entries import Compared
from grader.similarity.fragments import FragmentedBlock, parts, texts_of
from grader.similarity.ranking import Pair, Ranking

MOST_BLOCKS, MOST_CHARACTERS = 40, 6000
LEAST_SHARED = 3


class Side(NamedTuple):
    file: str
    line: int
    pieces: list[tuple[str, bool]]
    """The code, cut where it changes between shared and not."""


def side_by_side(book: Gradebook, comparison: Ranking, pair: Pair) -> list[tuple[Side, Side]]:
    """Those with the most shared code come first, after the exercises that have equal wrong answers."""

    def parts_of(entry: Compared | None) -> list[FragmentedBlock]:
        source = next(book.hand_ins([entry.hand_in_id])).source if entry else None
        texts = texts_of(source) if source else {"reference": comparison.course.reference}
        return list(parts(texts, comparison.course.names))

    def weight(fragment: str) -> int:
        return comparison.overlap.weight(fragment) if pair.second else fragment not in comparison.starter

    matched = sorted(
        _matched(parts_of(pair.first), parts_of(pair.second), weight, pair.same_answers), key=lambda m: -m[0]
    )
    rows = []
    for _, left, right in matched[:MOST_BLOCKS]:
        shared = set(filter(weight, left.fragments & right.fragments))
        rows.append((_side(left, shared), _side(right, shared)))
    return rows


def _matched(
    lefts: list[FragmentedBlock],
    rights: list[FragmentedBlock],
    weight: Callable[[str], int],
    always: tuple[str, ...],
) -> Iterator[tuple[float, FragmentedBlock, FragmentedBlock]]:
    holders: dict[str, list[int]] = defaultdict(list)
    for at, right in enumerate(rights):
        for fragment in filter(weight, right.fragments):
            if len(holders[fragment]) < MOST_BLOCKS:
                holders[fragment].append(at)
    by_name = {right.block.name: right for right in rights}
    for left in lefts:
        name, own = left.block.name, left.fragments
        if name in always and name in by_name:
            yield float("inf"), left, by_name[name]
            continue
        counts = Counter(at for fragment in own for at in holders.get(fragment, ()))
        best = min(counts, key=lambda at: (-counts[at], rights[at].block.name != name, at), default=None)
        # A line or two in common with some other function is an idiom.
        if best is not None and counts[best] >= (1 if rights[best].block.name == name else LEAST_SHARED):
            yield sum(weight(one) for one in own if best in holders.get(one, ())), left, rights[best]


def _side(part: FragmentedBlock, shared: set[str]) -> Side:
    start, end = part.block.start, min(part.block.end, part.block.start + MOST_CHARACTERS)
    spans: list[list[int]] = []
    for low, high in sorted(span for fragment, span in part.places if fragment in shared and span[1] <= end):
        if spans and low <= spans[-1][1] + 1:
            spans[-1][1] = max(spans[-1][1], high)
        else:
            spans.append([low, high])
    cuts = [start, *(cut for span in spans for cut in span), end]
    pieces = [(part.text[cuts[at] : cuts[at + 1]], at % 2 == 1) for at in range(len(cuts) - 1)]
    pieces += [(" …", False)] if end < part.block.end else []
    return Side(part.file, part.text.count("\n", 0, start) + 1, pieces)
