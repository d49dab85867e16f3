"""Grades stored hand-ins again. The class changes over to the new grades at once, or not at all."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from grader.course.loader import CourseHandle
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.grading import Graded, grade_into, pinned_suite
from grader.gradebook.standing import Standings
from grader.gradebook.suites import Pinned
from grader.workers.base import Workers


class Move(NamedTuple):
    student: str
    before: float | None
    after: float | None
    remark: str


class Regrade(NamedTuple):
    moves: list[Move]
    faults: list[str]
    """If there are any, nothing has changed."""

    def require_no_faults(self) -> None:
        if self.faults:
            problem = "No grade has changed, because of faults of the grader:"
            raise GraderError("\n".join([problem, *self.faults]))

    def summary(self, preview: bool) -> str:
        return f"Scores that {'would move' if preview else 'moved'}: {len(self.moves)}."


def regrade(
    book: Gradebook,
    course: CourseHandle,
    assignment: str,
    workers: Workers,
    *,
    time_limit: float | None = None,
    preview: bool = False,
    who: str | None = None,
    ahead: int | None = None,
    watch: Callable[[Iterable[Graded], int], Iterable[Graded]] = lambda graded, _: graded,
) -> Regrade:
    """Goes on from where a preview or an interrupted regrade stopped. `watch` may show progress."""
    staged = _stage(book, course, assignment, time_limit)
    tried: set[int] = set()
    faults: list[str] = []
    while True:
        # Hand-ins may arrive meanwhile.
        ids = [
            found for found in book.hand_in_ids(assignment, ungraded_under=staged.id) if found not in tried
        ]
        tried.update(ids)
        for one in watch(
            grade_into(book, assignment, staged, book.hand_ins(ids), workers, reuse=False, ahead=ahead),
            len(ids),
        ):
            faults += [f"{one.hand_in.origin}: {one.result.fault}"] if one.result.fault else []
        moves = _moves(book.standings(assignment), book.standings(assignment, suite_id=staged.id))
        if not preview and book.switch(assignment, staged.id, who):
            return Regrade(moves, [])
        if preview or faults or not ids:
            return Regrade(moves, faults if preview or faults else ["some hand-ins could not be graded"])


def _stage(book: Gradebook, course: CourseHandle, assignment: str, time_limit: float | None) -> Pinned:
    """The same cases, or the same seed's under a new version of the course."""
    pinned = pinned_suite(book, course, book.require(assignment))
    version, points, blob = pinned.version, pinned.points, pinned.blob
    if version != course.outline.version:
        suite = course.draw(assignment, int(pinned.seed, 16))
        version, points, blob = suite.version, suite.points, suite.to_bytes()
    settings = f"time limit {time_limit}" if time_limit else ""
    return book.stage(
        assignment, version=version, seed=pinned.seed, points=points, blob=blob, settings=settings
    )


def _moves(before: Standings, after: Standings) -> list[Move]:
    old = {row.student.id: row for row in before.rows}
    moves = []
    for new in after.rows:
        was = old.get(new.student.id, new)
        if (was.score, was.raw_score) != (new.score, new.raw_score):
            remark = f"the override stands; the raw mark goes from {was.raw_score} to {new.raw_score}"
            moves.append(Move(new.student.name, was.score, new.score, remark if new.overrides else ""))
    return moves
