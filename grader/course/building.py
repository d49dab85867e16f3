"""Runs a course's code, once, to make a suite."""

import inspect
import itertools
import threading
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np

from grader.course.data import workspace_of
from grader.course.declarations import Assignment, Edge, Exercise, Function, Mistake
from grader.course.drawing import fair_cases, make_case
from grader.course.sources import place_of
from grader.course.upstream import Upstream
from grader.suite import RAISED, Case, StoredExercise, StoredMistake, Suite
from grader.values import Plain, count, fresh, to_plain

PRACTICE_SEED = 1
DRAWS_PER_EDGE = 2
EXTRA_DRAWS = 300
MARGIN = 10

# Mistakes are swapped into the reference's module, which all threads share.
_course_code = threading.RLock()


def build_practice(assignment: Assignment, version: str, libraries: Sequence[str]) -> Suite:
    """The open cases: examples, the lesson's computations, and practice cases from a public seed."""
    exercises = []
    for exercise in assignment.exercises:
        with running(assignment, exercise):
            cases = _examples(exercise) + [
                make_case(exercise, case.arguments, "lesson", case.edge, case.expected)
                for case in (exercise.lesson() if exercise.lesson else ())
            ]
            _check_declared(exercise, cases)
            mistakes = _mistakes(assignment, exercise, cases, _own_results(exercise, cases))
            stored = StoredExercise(
                name=exercise.name,
                points=exercise.points,
                time_limit=exercise.time_limit,
                compare=exercise.compare,
                builds_on=[earlier.name for earlier in assignment.upstream(exercise)],
                cases=cases,
                mistakes=mistakes,
                plot=exercise.plot() if exercise.plot else None,
            )
            exercises.append(_with_draws(assignment, exercise, stored, "practice", PRACTICE_SEED))
    return Suite(
        assignment=assignment.name,
        version=version,
        libraries=list(libraries),
        exercises=exercises,
        workspace=workspace_of(assignment),
    )


def add_hidden(practice: Suite, assignment: Assignment, seed: int) -> Suite:
    exercises = []
    for exercise, stored in zip(assignment.exercises, practice.exercises, strict=True):
        with running(assignment, exercise):
            exercises.append(_with_draws(assignment, exercise, stored, "hidden", seed))
    return practice.model_copy(update={"exercises": exercises})


@contextmanager
def running(assignment: Assignment, exercise: Exercise) -> Iterator[None]:
    """Around any use of an exercise's code: its faults name the file and the exercise."""
    with _course_code, np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        try:
            yield
        except Exception as error:
            place = place_of(error, Path(assignment.file).parent)
            problem = f"{type(error).__name__}: {error}" + (f" (at {place})" if place else "")
            raise assignment.error(exercise, problem) from error


def result_of(function: Function, case: Case) -> Plain:
    try:
        return to_plain(function(*fresh(case.arguments)), case.room)
    except NameError:
        raise  # A slip of the author's, never the mistake that was meant.
    except Exception:
        return RAISED


def _rng(exercise: Exercise, seed: int, hidden: bool = False) -> np.random.Generator:
    """A stream for each exercise, so that editing one leaves the others' cases alone."""
    return np.random.default_rng([seed, zlib.crc32(exercise.name.encode()), hidden])


def _examples(exercise: Exercise) -> list[Case]:
    if exercise.examples or exercise.target:
        return [
            make_case(exercise, example.source, "example", example.about)  # type: ignore[arg-type]
            if isinstance(example, Edge)
            else make_case(exercise, example, "example")
            for example in exercise.examples
        ]
    source = next(source for source in exercise.sources if not isinstance(source, Edge))
    drawn = itertools.islice(fair_cases(exercise, source, "practice", _rng(exercise, 0)), 30)
    smallest = sorted(drawn, key=lambda case: count(case.arguments))[:3]
    return [case.model_copy(update={"origin": "example"}) for case in smallest]


def _check_declared(exercise: Exercise, cases: list[Case]) -> None:
    for case in cases:
        if not exercise.target and not exercise.compare.matches(case.expected, case.expected):
            raise ValueError(
                f"the answer to one of its {case.origin} cases is not finite numbers that fit the comparator"
            )
        for mistake in exercise.mistakes:
            try:
                inspect.signature(mistake.function).bind(*case.arguments)
            except TypeError:
                raise TypeError(f"the mistake {mistake.name} must take the reference's parameters") from None


def _own_results(exercise: Exercise, cases: list[Case]) -> list[list[Plain]]:
    return [[result_of(mistake.function, case) for case in cases] for mistake in exercise.mistakes]


def _with_draws(
    assignment: Assignment,
    exercise: Exercise,
    stored: StoredExercise,
    origin: Literal["practice", "hidden"],
    seed: int,
) -> StoredExercise:
    """Adds drawn cases, and more of them until each known mistake fails one by a wide margin."""
    rng = _rng(exercise, seed, origin == "hidden")
    streams = [(source, fair_cases(exercise, source, origin, rng)) for source in exercise.sources]
    ordinary = [stream for source, stream in streams if not isinstance(source, Edge)]
    edges = [stream for source, stream in streams if isinstance(source, Edge)]
    turns = itertools.islice(itertools.cycle(ordinary), max(exercise.draws, len(ordinary)))
    cases = [next(stream) for stream in (*turns, *edges * DRAWS_PER_EDGE)]
    results = _own_results(exercise, cases)

    loose = exercise.compare.scaled(MARGIN)
    for mistake, outputs in zip(exercise.mistakes, results, strict=True):
        if not all(loose.matches(output, case.expected) for output, case in zip(outputs, cases, strict=True)):
            continue
        candidates = map(next, itertools.islice(itertools.cycle(ordinary + edges), EXTRA_DRAWS))
        catching = (c for c in candidates if not loose.matches(result_of(mistake.function, c), c.expected))
        case = next(catching, None)
        if case is None:
            raise ValueError(f"none of {EXTRA_DRAWS} drawn cases catches the mistake {mistake.name}")
        cases.append(case)
        for other, other_outputs in zip(exercise.mistakes, results, strict=True):
            other_outputs.append(result_of(other.function, case))

    added = _mistakes(assignment, exercise, cases, results)
    mistakes = [
        known.model_copy(update={"results": known.results + new.results})
        for known, new in zip(stored.mistakes, added, strict=True)
    ]
    return StoredExercise(**{**dict(stored), "cases": stored.cases + cases, "mistakes": mistakes})


def _mistakes(
    assignment: Assignment, exercise: Exercise, cases: list[Case], own: list[list[Plain]]
) -> list[StoredMistake]:
    def as_stored(mistake: Mistake, results: list[Plain], upstream: str | None = None) -> StoredMistake:
        return StoredMistake(
            name=mistake.name,
            advice=mistake.advice,
            credit=mistake.credit,
            upstream=upstream,
            results=results,
        )

    mistakes = list(map(as_stored, exercise.mistakes, own))
    upstream = Upstream(assignment, exercise)
    # A result that is marked by its quality cannot be traced to a mistake upstream.
    for earlier in () if exercise.target else assignment.upstream(exercise):
        for mistake in earlier.mistakes:
            with upstream.mistaken(earlier, mistake):
                results = [result_of(exercise.reference, case) for case in cases]
            mistakes.append(as_stored(mistake, results, earlier.name))
    return mistakes
