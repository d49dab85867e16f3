"""Finds fixed answers that change when the course is loaded again, as after a split with no seed."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from grader.course.building import running
from grader.course.declarations import Answer
from grader.course.fixed import build_fixed
from grader.course.handle import CourseHandle
from grader.course.source_courses import FolderCourse
from grader.suite import Suite
from grader.verification.check import CheckResult, check_of

SECTION = "answers are the same each time"
CHANGES = (
    "Its answer is another one each time the course is loaded, so right work would fail. "
    "Fix the seed of what it is computed from, or accept a range with Between(low, high)."
)


def answer_checks(course: CourseHandle, suite: Suite) -> Iterator[CheckResult]:
    """For a course folder. Only a new process runs all of its modules again."""
    assignment = course.assignment(suite.assignment)
    if not isinstance(course, FolderCourse) or not any(isinstance(a, Answer) for a in assignment.exercises):
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        again = Suite.from_bytes(process.submit(_answers_of, course.folder, suite.assignment).result())
    for other in again.exercises:
        stored = next(one for one in suite.exercises if one.name == other.name)
        is_same = all(
            (compare := stored.comparator_for(ours)).matches(
                compare.right_result(theirs.expected), ours.expected
            )
            for ours, theirs in zip(stored.cases, other.cases, strict=True)
            if ours.weight
        )
        yield check_of(SECTION, f"{suite.assignment}: {stored.name}", [] if is_same else [CHANGES])


def _answers_of(folder: Path, name: str) -> bytes:
    course = FolderCourse(folder)
    assignment, answers = course.assignment(name), []
    for answer in assignment.exercises:
        if isinstance(answer, Answer):
            with running(assignment, answer):
                answers.append(build_fixed(assignment, answer, course.libraries, with_hidden=True))
    return Suite(assignment=name, version="", libraries=list(course.libraries), exercises=answers).to_bytes()
