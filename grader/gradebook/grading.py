"""Grading into a gradebook: what is new, by the cases that it has pinned."""

import itertools
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grader.course.loader import CourseHandle
from grader.gradebook.book import Gradebook
from grader.gradebook.suites import Pinned
from grader.identity import Identity
from grader.intake.handin import HandIn
from grader.marking.result import Result
from grader.suite import Suite
from grader.workers.base import Workers, as_finished

LOOKUP_BYTES = 20_000_000
LOOKUP_HAND_INS = 200


class Graded(NamedTuple):
    position: int
    hand_in: HandIn
    result: Result
    is_new: bool

    @property
    def problem(self) -> str | None:
        """Why it has no score."""
        result = self.result
        return None if result.status == "graded" else result.fault or str(result.notes[0])


@dataclass
class Tally:
    """What became of a batch."""

    total: int = 0
    new: int = 0
    faults: int = 0

    def add(self, one: Graded) -> None:
        self.total += 1
        self.new += one.is_new
        self.faults += one.result.status == "grader_error"

    def summary(self, book_name: str) -> str:
        known = self.total - self.new
        return f"Hand-ins: {self.total}. Graded now: {self.new}. Already in {book_name}: {known}."

    def fault_line(self, advice: str) -> str:
        return f"Not graded through a fault of the grader: {self.faults}. {advice}"


def pinned_suite(book: Gradebook, course: CourseHandle, assignment: str) -> Pinned:
    """The gradebook's cases for an assignment. The first call draws them from a new secret seed."""
    if pinned := book.pinned(assignment):
        return pinned
    seed = secrets.token_hex(16)
    suite = course.draw(assignment, int(seed, 16))
    return book.pin(assignment, version=suite.version, seed=seed, points=suite.points, blob=suite.to_bytes())


def grade_into(
    book: Gradebook,
    assignment: str,
    pinned: Pinned,
    hand_ins: Iterable[HandIn],
    workers: Workers,
    *,
    reuse: bool = True,
    ahead: int | None = None,
) -> Iterator[Graded]:
    """Each hand-in's result, once it is committed. With `reuse`, stored grades are not made again."""
    stored: deque[Graded] = deque()
    repeaters: dict[tuple[Identity, ...], HandIn] = {}

    def ungraded() -> Iterator[tuple[tuple[int, HandIn], HandIn]]:
        positions, previous = itertools.count(), None
        for some in _in_lookups(hand_ins):
            results = book.recognize(assignment, pinned.id, some) if reuse else [None] * len(some)
            for hand_in, result, position in zip(some, results, positions, strict=False):
                if hand_in.students == previous and not (hand_in.submitted_at or hand_in.sequence):
                    repeaters[hand_in.students] = hand_in
                previous = hand_in.students
                if result is None:
                    yield (position, hand_in), hand_in
                else:
                    stored.append(
                        Graded(position, hand_in.model_copy(update={"source": None}), result, False)
                    )

    work = ungraded()
    # With nothing to grade, no worker starts.
    if first := next(work, None):
        suite = Suite.from_bytes(pinned.blob)
        for (position, hand_in), result in as_finished(workers, suite, itertools.chain([first], work), ahead):
            book.record(assignment, pinned.id, hand_in, result)
            yield Graded(position, hand_in, result, True)
            while stored:
                yield stored.popleft()
    if reuse and repeaters:
        # Undated attempts count in the order given, not in the order in which they finished.
        book.recognize(assignment, pinned.id, list(repeaters.values()))
    yield from stored


def _in_lookups(hand_ins: Iterable[HandIn]) -> Iterator[list[HandIn]]:
    some, size = [], 0
    for hand_in in hand_ins:
        some.append(hand_in)
        size += sum(map(len, hand_in.source.files.values())) if hand_in.source else 0
        if len(some) >= LOOKUP_HAND_INS or size >= LOOKUP_BYTES:
            yield some
            some, size = [], 0
    if some:
        yield some
