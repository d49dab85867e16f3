"""Which pairs an instructor should read first."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from grader.gradebook.book import Gradebook
from grader.similarity.course import CourseCode
from grader.similarity.entries import Compared, entries
from grader.similarity.fragments import MOST_BYTES, fragments, is_too_long, texts_of
from grader.similarity.identical import Identical
from grader.similarity.overlap import Overlap

REFERENCE = "the reference solution"
ANSWER_BONUS, ANSWERS_COUNTED = 0.1, 3
"""What each equal unusual wrong answer adds to a pair's place in the ranking, and for how many."""
NEAREST = 10
"""Of a hand-in's matches, only the closest are candidates."""
SMALL_RING = 4


class Pair(NamedTuple):
    first: Compared
    second: Compared | None
    """None is the reference solution."""
    share: float
    same_answers: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, str]:
        return self.first.name, self.second.name if self.second else REFERENCE

    def as_json(self) -> dict[str, Any]:
        return {
            "first": self.names[0],
            "second": self.names[1],
            "first_keys": [student.key for student in self.first.students],
            "second_keys": [student.key for student in self.second.students] if self.second else [],
            "reference": self.second is None,
            "shared_code": round(self.share, 4),
            "same_wrong_answers": self.same_answers,
        }


class Ranking:
    """All of an assignment's hand-ins against each other and the reference. `pairs` has the closest first."""

    def __init__(self, book: Gradebook, assignment: str, course: CourseCode, least: float) -> None:
        self.assignment, self.course, self.least = assignment, course, least
        self.entries = entries(book, assignment)
        self.starter = fragments({"": course.starter}, course.names)
        self.notes: list[str] = []
        """What the ranking cannot show."""
        reference = self._own({"": course.reference})
        self._identical = Identical(reference)
        self.overlap = Overlap(self._read(book))
        if alike := self.overlap.all_common:
            self.notes.append(f"Hand-ins that are nearly all common code, which no pair shows: {alike}.")
        self._closest: list[float] = []
        with_reference = self.overlap.shares_with(reference).tolist()
        copies = (Pair(entry, None, share) for entry, share in zip(self.entries, with_reference, strict=True))
        self.pairs = list(
            heapq.merge(
                _without_repeats(sorted(self._candidates(), key=_place)),
                sorted((pair for pair in copies if pair.share >= least), key=_place),
                key=_place,
            )
        )

    @property
    def usual(self) -> float:
        """The median of each hand-in's closest match: what the assignment gives by itself, if most did not copy."""
        return median(self._closest) if self._closest else 0

    def _read(self, book: Gradebook) -> Iterator[set[str]]:
        hand_ins = book.hand_ins([entry.hand_in_id for entry in self.entries])
        for at, (entry, hand_in) in enumerate(zip(self.entries, hand_ins, strict=True)):
            source = hand_in.source
            if source and is_too_long(source):
                self.notes.append(
                    f"Only the first {MOST_BYTES // 1000} kB of code was compared: {entry.name}."
                )
            own = self._own(texts_of(source) if source else {})
            if source:
                self._identical.add(at, entry, source, own)
            yield own

    def _own(self, texts: dict[str, str]) -> set[str]:
        return fragments(texts, self.course.names) - self.starter

    def _candidates(self) -> Iterator[Pair]:
        same_answers, teams = _same_answers(self.entries), defaultdict(list)
        for at, entry in enumerate(self.entries):
            for team in entry.teams:
                teams[team].append(at)
        found, identical = {}, self._identical.groups(len(self.entries))
        for at, shares in enumerate(self.overlap.shares()):
            shares[identical.get(at, [])] = 1
            shares[[mate for team in self.entries[at].teams for mate in teams[team]]] = -1
            self._closest.append(max(float(shares.max()), 0))
            nearest = np.argsort(-shares, kind="stable")[:NEAREST].tolist()
            for other in nearest + list(same_answers[at]):
                if shares[other] >= (0 if other in same_answers[at] else self.least):
                    found[min(at, other), max(at, other)] = float(shares[other])
        for (one, other), share in sorted(found.items()):
            answers = tuple(sorted(same_answers[one].get(other, ())))
            yield Pair(self.entries[one], self.entries[other], share, answers)


def _place(pair: Pair) -> float:
    return -(pair.share + ANSWER_BONUS * min(len(pair.same_answers), ANSWERS_COUNTED))


def _same_answers(compared: list[Compared]) -> dict[int, dict[int, list[str]]]:
    """By both positions, the exercises with an equal wrong answer that hardly anyone else gave."""
    holders = defaultdict(list)
    for at, entry in enumerate(compared):
        for answer in entry.unexplained:
            holders[answer].append(at)
    same: dict[int, dict[int, list[str]]] = defaultdict(dict)
    for (exercise, _), positions in holders.items():
        if len(positions) <= min(max(3, len(compared) // 50), NEAREST):
            for one, other in combinations(positions, 2):
                same[one].setdefault(other, []).append(exercise)
                same[other].setdefault(one, []).append(exercise)
    return same


def _without_repeats(ranked: Iterable[Pair]) -> Iterator[Pair]:
    """Thirty copies of one file are 435 pairs. In a large ring, only the pairs that add a member are kept."""
    rings: dict[int, set[int]] = {}
    for pair in ranked:
        ids = [entry.hand_in_id for entry in (pair.first, pair.second) if entry]
        small, large = sorted((rings.setdefault(one, {one}) for one in ids), key=len)
        if small is not large:
            large |= small
            rings.update(dict.fromkeys(small, large))
        elif len(large) > SMALL_RING and not pair.same_answers:
            continue
        yield pair
