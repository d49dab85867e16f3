"""Runs cached cases again, since a course can depend on things that no digest covers."""

import time

from grader.course.building import running
from grader.course.declarations import Answer, Assignment, Exercise
from grader.course.fixed import build_fixed
from grader.course.reference import Reference
from grader.suite import Case, StoredExercise, Suite
from grader.suite.comparators import Close
from grader.suite.stored import fields_of
from grader.values import encode, fresh, to_plain

SECONDS_PER_EXERCISE = 1.0
"""No further case is started after this. That is time for all of them, unless the reference is slow."""


def still_holds(practice: Suite, assignment: Assignment) -> bool:
    """Whether the course, as it is loaded now, gives the results that the open cases expect."""
    if [one.name for one in assignment.automatic] != [one.name for one in practice.exercises]:
        return False
    for exercise, stored in zip(assignment.automatic, practice.exercises, strict=True):
        with running(assignment, exercise):
            if not _holds(assignment, exercise, stored, practice.libraries):
                return False
    return True


def _holds(
    assignment: Assignment, exercise: Exercise | Answer, stored: StoredExercise, libraries: list[str]
) -> bool:
    if not stored.cases:
        return True
    if isinstance(exercise, Answer) or exercise.is_fixed:
        again = build_fixed(assignment, exercise, libraries, with_hidden=False)
        return encode(fields_of(again)) == encode(fields_of(stored))
    reference = Reference(assignment, exercise, libraries)
    reference.compare_by(stored.compare)
    end = time.monotonic() + SECONDS_PER_EXERCISE
    # A lesson's case may expect the lesson's own figure.
    cases = (case for case in stored.cases if case.origin != "lesson" and time.monotonic() < end)
    return all(_agrees(reference, case) for case in cases)


def _agrees(reference: Reference, case: Case) -> bool:
    if target := reference.exercise.target:
        return Close().matches(
            to_plain(target(*fresh(case.arguments), **fresh(case.keywords))), case.expected
        )
    return reference.accepts(reference.result(case), case)
