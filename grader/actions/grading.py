"""Grading stored hand-ins, by the cases that the gradebook has pinned."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from grader.actions.written_questions import outline, with_all_answers
from grader.course.handle import CourseHandle
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import suites
from grader.gradebook.storage.suites import Cases
from grader.marking.result import Result
from grader.suite import Suite
from grader.workers.base import Workers, as_finished

Finished: TypeAlias = Iterable[tuple[int, Result]]
"""Hand-ins' ids with their results."""


@dataclass(frozen=True)
class Grader:
    """The workers, and how one interface wants them used."""

    workers: Workers
    watch: Callable[[Finished, int], Finished] = lambda finished, _: finished
    """Passes the results on, and may show progress. It is told how many there will be."""
    ahead: int | None = None
    """The most hand-ins to have under way."""

    def grade(self, book: Gradebook, cases: Cases, ids: Sequence[int]) -> Iterator[tuple[int, Result]]:
        """In the order in which they finish. Nothing is stored."""
        if ids:
            suite, stored = Suite.from_bytes(cases.blob), zip(ids, book.hand_ins(ids), strict=True)
            work = ((number, with_all_answers(book, suite, number, one)) for number, one in stored)
            finished = as_finished(self.workers, suite, work, self.ahead)
            yield from self.watch(finished, len(ids))


def pinned_cases(book: Gradebook, course: CourseHandle, assignment: str) -> Cases:
    """The gradebook's cases for an assignment. The first call draws them from a new secret seed."""
    pinned = book.pinned(assignment)
    # Cases whose only download was undone bind nobody to the course as it was then.
    if pinned and (pinned.version == course.outline.version or assignment in book.assignments()):
        return pinned
    drawn = draw_cases(course, assignment, secrets.token_hex(16))
    with book.writing() as connection:
        return suites.pin(connection, assignment, drawn, replacing=pinned.id if pinned else None)


def offer(book: Gradebook, course: CourseHandle, assignment: str) -> Cases:
    """Pins the cases for hand-ins that will come through the service or Gradescope."""
    pinned = pinned_cases(book, course, assignment)
    with book.writing() as connection:
        suites.offer(connection, pinned.id)
    return pinned


def draw_cases(course: CourseHandle, assignment: str, seed: str, replacing: Cases | None = None) -> Cases:
    """New cases from a seed. A rubric's items keep their marks from the cases that these are `replacing`."""
    suite = course.draw(assignment, int(seed, 16))
    written = outline(suite, replacing.written if replacing else {})
    out_of = course.outline.out_of.get(assignment)
    return Cases(suite.version, seed, suite.points, suite.to_bytes(), written=written, out_of=out_of)


def outdated_note(course: CourseHandle, assignment: str, version: str) -> list[str]:
    """A line for the instructor, if the course has changed since the `version` that the gradebook marks by."""
    if version == course.outline.version:
        return []
    return [
        f"The course has changed. This gradebook marks by version {version} "
        f"until you run: grader regrade {assignment}"
    ]
