"""A student's own check: the real grading, without the hidden cases."""

from collections.abc import Collection
from pathlib import Path
from typing import Self

from grader.course.examples import are_examples
from grader.course.handle import CourseHandle
from grader.course.loader import all_closed_paths
from grader.errors import GraderError
from grader.intake.collect import read_one
from grader.intake.guess import guess_assignment
from grader.marking.forecast import GRADING_FILE, GradingMachine
from grader.marking.judge import Judge, wanted_for
from grader.marking.result import Result, total
from grader.sandbox.judge.pool import Sandbox


class Practice:
    def __init__(
        self,
        course: CourseHandle,
        path: Path,
        assignment: str | None = None,
        exercises: Collection[str] = (),
        time_limit: float | None = None,
        is_own: bool = False,
    ) -> None:
        """Only one's own code runs unconfined: a kit's user's, the course's examples, or if `is_own`."""
        names = [course.require(assignment)] if assignment else list(course.outline.exercises)
        candidates = [wanted_for(course, name) for name in names]
        self._wanted = candidates[0] if len(candidates) == 1 else guess_assignment(path, candidates)
        self._path, self._shown = path, set(exercises) or self._wanted.exercises
        if unknown := self._shown - self._wanted.exercises:
            known = ", ".join(course.outline.exercises[self._wanted.module])
            raise GraderError(
                f"There is no exercise {min(unknown)!r} in {self._wanted.module}. It has: {known}."
            )
        suite = course.practice(self._wanted.module).only(set(self._shown))
        self._grading = None
        if course.is_kit:
            self._grading = GradingMachine.model_validate_json((course.folder / GRADING_FILE).read_bytes())
            workspace = suite.workspace.model_copy(update={"importable": self._grading.importable})
            suite = suite.model_copy(update={"workspace": workspace})
        is_own = is_own or course.is_kit or are_examples(course, self._wanted.module, [path])
        self._judge = Judge(
            suite, Sandbox(all_closed_paths(course), course.open_data, own_code=is_own), time_limit
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._judge.sandbox.close()

    def check(self) -> Result:
        """Reads the file as it is now. Raises Unconfined rather than run a stranger's code unconfined."""
        hand_in = read_one(self._path, self._wanted, ())
        result = self._judge.grade(hand_in)
        if self._grading and hand_in.source:
            warnings = self._grading.warnings(hand_in.source, result)
            result = result.model_copy(update={"notes": (*result.notes, *warnings)})
        points = self._judge.suite.points
        marks = tuple(mark for mark in result.marks if mark.name in self._shown)
        return result.model_copy(
            update={"marks": marks, "max_score": total(points[name] for name in self._shown)}
        )
