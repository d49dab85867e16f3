"""The sections of `grader verify` that concern a course's lessons."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.course.lessons import Lessons
from grader.errors import GraderError
from grader.verification.check import CheckResult
from grader.verification.document import document_checks
from grader.verification.figures import claim_checks, figure_checks
from grader.verification.golden import compute_numbers, golden_checks


def require_lessons(lessons: Lessons | None) -> Lessons:
    if lessons is None:
        raise GraderError("This course declares no lessons, so it has no golden numbers, figures or tables.")
    return lessons


def lesson_checks(lessons: Lessons | None, documents: Sequence[Path] = ()) -> Iterator[CheckResult]:
    if lessons is None and not documents:
        return
    lessons = require_lessons(lessons)
    numbers = compute_numbers(lessons)
    yield from golden_checks(lessons, numbers)
    for lesson in lessons.lessons:
        yield from figure_checks(lesson, numbers)
        yield from claim_checks(lesson, numbers)
    for document in documents:
        yield from document_checks(document, lessons.lessons)
