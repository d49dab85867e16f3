"""Grades a course's example hand-ins: each must get its declared outcome, and a right one with room to spare."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from grader.course.choosing import MARGIN
from grader.course.examples import DeclaredOutcome, Loss, declared_outcomes, example_class
from grader.course.handle import CourseHandle
from grader.intake.collect import collect
from grader.intake.handin import HandIn
from grader.marking.judge import Judge, wanted_for
from grader.marking.result import Result
from grader.sandbox.judge.pool import Sandbox
from grader.suite import StoredExercise, Suite
from grader.verification.check import CheckResult, check_of
from grader.workers.base import cores

SECTION = "example hand-ins get their outcomes"
TIME_MARGIN = 5


class Example(NamedTuple):
    student: str
    hand_in: HandIn | None
    outcome: DeclaredOutcome | None


def examples_of(course: CourseHandle, assignment: str) -> list[Example]:
    """Everyone who has a hand-in or a declared outcome."""
    if (folder := example_class(course, assignment)) is None:
        return []
    outcomes = declared_outcomes(folder)
    found = {h.students[0].name: h for h in collect([folder], wanted_for(course, assignment))}
    return [
        Example(student, found.get(student), outcomes.get(student)) for student in sorted({*found, *outcomes})
    ]


def example_checks(
    label: str,
    suite: Suite,
    sandbox: Sandbox,
    examples: list[Example],
    hidden_only: bool,
) -> Iterator[CheckResult]:
    """With `hidden_only`, just the right ones are graded, on just the cases that a seed changes."""
    strict = Judge(
        suite.model_copy(update={"exercises": [_strict(stored, hidden_only) for stored in suite.exercises]}),
        sandbox,
    )

    def check(student: str, hand_in: HandIn | None, outcome: DeclaredOutcome | None) -> CheckResult:
        if hand_in is None or outcome is None:
            return check_of(
                SECTION, f"{label}: {student}", ["It needs both a hand-in and a declared outcome."]
            )
        judge = strict if outcome.is_right else Judge(suite, sandbox, outcome.time_limit)
        return check_of(SECTION, f"{label}: {student}", list(_differences(judge.grade(hand_in), outcome)))

    wanted = [one for one in examples if not hidden_only or (one.outcome and one.outcome.is_right)]
    with ThreadPoolExecutor(cores()) as threads:
        try:
            yield from threads.map(lambda example: check(*example), wanted)
        except BaseException:
            sandbox.abort()
            raise


def _strict(stored: StoredExercise, hidden_only: bool) -> StoredExercise:
    """With a tenth of the tolerance and a fifth of the time. Hidden cases are shown, to explain a failure."""
    strict = stored.scaled(1 / MARGIN)
    cases = [case for case in strict.cases if case.origin == "hidden" or not hidden_only]
    changes = {
        "cases": [case.model_copy(update={"origin": "practice"}) for case in cases],
        "mistakes": [],
        "open_calls": None,
        "plot": None,
        "time_limit": stored.time_limit / TIME_MARGIN,
        "is_withheld": False,
        # Rules are measured on the open cases, which no seed changes.
        "rules": [] if hidden_only else stored.rules,
        # Without the open cases, the first is no example.
        "starts_tiny": stored.starts_tiny and not hidden_only,
    }
    return strict.model_copy(update=changes)


def _differences(result: Result, outcome: DeclaredOutcome) -> Iterator[str]:
    if result.status != outcome.status:
        yield f"It is {result.status}, not {outcome.status}. {result.fault or ''}"
    if result.status == "graded" and len(result.notes) != outcome.notes:
        yield f"It has {len(result.notes)} notes, not {outcome.notes}. {' '.join(map(str, result.notes))}"
    for name in sorted(set(outcome.loses) - {mark.name for mark in result.marks}):
        yield f"There is no exercise {name}."
    for mark in result.automatic_marks:
        share = round(mark.score / mark.max_score, 6) if mark.max_score else 0
        loss = (
            None if mark.status == "passed" else Loss(status=mark.status, mistake=mark.mistake, share=share)
        )
        if loss != (declared := outcome.loses.get(mark.name)):
            yield f"{mark.name} gets {loss or 'a pass'}, not {declared or 'a pass'}."
            yield from map(str, mark.feedback)
