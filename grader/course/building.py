"""Runs a course's code, once, to make a suite."""

import inspect
import io
import itertools
import re
import threading
import traceback
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from grader.course import row_order
from grader.course.capturing import CannotStore
from grader.course.choosing import CaseChooser
from grader.course.data import workspace_of
from grader.course.declarations import Answer, Assignment, Edge, Exercise
from grader.course.drawing import fair_cases, made_fair, own_objection, require_repeatable
from grader.course.fixed import build_fixed
from grader.course.needs import modules_needed
from grader.course.recording import recorded_calls
from grader.course.reference import Reference, Ungradable, stored_mistake
from grader.course.sources import place_of
from grader.course.ties import Ties
from grader.course.upstream import Upstream
from grader.suite import Case, StoredExercise, StoredMistake, Suite
from grader.suite.stored import StoredWritten
from grader.values import Plain, is_empty

if TYPE_CHECKING:
    from grader.course.reuse import Reuse

PRACTICE_SEED = 1
CASES_PER_LAP = 10
"""Where we choose the number of cases, the time limit is for this many."""

# Mistakes are swapped into the reference's module, which all threads share.
_course_code = threading.RLock()


def build_practice(
    assignment: Assignment, version: str, libraries: Sequence[str], reuse: "Reuse | None" = None
) -> Suite:
    """The open cases: examples, the lesson's computations, and practice cases from a public seed."""
    exercises = []
    for exercise in assignment.automatic:
        build = partial(_open_part, assignment, exercise, libraries)
        with running(assignment, exercise):
            exercises.append(reuse.stored(exercise, build) if reuse else build())
    suite = Suite(
        assignment=assignment.name,
        version=version,
        written=_written(assignment, with_rubrics=False),
        libraries=list(libraries),
        exercises=exercises,
        workspace=workspace_of(assignment).open_part(),
        line_hints=assignment.line_hints,
    )
    return _with_needs(suite, assignment)


def _open_part(
    assignment: Assignment, exercise: Exercise | Answer, libraries: Sequence[str]
) -> StoredExercise:
    if isinstance(exercise, Answer) or exercise.is_fixed:
        return build_fixed(assignment, exercise, libraries, with_hidden=False)
    return _open_cases(assignment, Reference(assignment, exercise, libraries))


def add_hidden(practice: Suite, assignment: Assignment, seed: int) -> Suite:
    """The practice suite with hidden cases from `seed`, and with the answers to fixed questions."""
    exercises = []
    for exercise, stored in zip(assignment.automatic, practice.exercises, strict=True):
        with running(assignment, exercise):
            if isinstance(exercise, Answer) or exercise.is_fixed:
                exercises.append(build_fixed(assignment, exercise, practice.libraries, with_hidden=True))
            else:
                reference = Reference(assignment, exercise, practice.libraries)
                reference.compare_by(stored.compare)
                exercises.append(_with_draws(assignment, reference, stored, "hidden", seed))
    workspace = workspace_of(assignment) if assignment.notebooks else practice.workspace
    whole = {
        "exercises": exercises,
        "workspace": workspace,
        "written": _written(assignment, with_rubrics=True),
        "unsolved": _unsolved(assignment, exercises),
    }
    return _with_needs(practice.model_copy(update=whole), assignment)


def _unsolved(assignment: Assignment, exercises: list[StoredExercise]) -> dict[str, bytes]:
    """The starter, unless its results are known without running it."""
    if assignment.notebooks or not (assignment.starter or any(map(_runs_on_its_stub, assignment.automatic))):
        return dict(assignment.unsolved)
    from grader.course.starters import generated, unsolved

    return unsolved(assignment) if assignment.starter else generated(assignment, exercises)


def _runs_on_its_stub(exercise: Exercise | Answer) -> bool:
    """The stub of a function or of a plain variable is always marked as missing. A probe may make anything of one."""
    if isinstance(exercise, Answer):
        return bool(exercise.probe or exercise.tests)
    return inspect.isclass(exercise.reference)


def _written(assignment: Assignment, with_rubrics: bool) -> list[StoredWritten]:
    """A rubric tells the answer, so no kit holds one."""
    names = [exercise.name for exercise in assignment.exercises]
    return [
        StoredWritten(
            slot=slot,
            position=names.index(one.name),
            points=one.points,
            kind=one.kind,
            task=inspect.cleandoc(one.task),
            rubric=dict(one.rubric) if with_rubrics else {},
        )
        for one, slot in zip(assignment.written, assignment.slots, strict=True)
    ]


def _with_needs(suite: Suite, assignment: Assignment) -> Suite:
    """A library that the cases are made of must be there, or its absence would look like the student's error."""
    needed: set[str] = set()
    for exercise, stored in zip(assignment.automatic, suite.exercises, strict=True):
        needed |= modules_needed(stored)
        if absent := {module.partition(".")[0] for module in needed} - set(suite.libraries):
            raise assignment.error(
                exercise, f"its cases need {min(absent)}. Add that to the course's `libraries`"
            )
    variables = tuple(stored.name for stored in suite.exercises if not stored.needs_definition)
    workspace = suite.workspace.model_copy(
        update={"preloaded": tuple(sorted(needed)), "variables": variables}
    )
    return suite.model_copy(update={"workspace": workspace})


@contextmanager
def running(assignment: Assignment, exercise: Exercise | Answer) -> Iterator[None]:
    """Around any use of an exercise's code: its faults name the file and the exercise. What it prints is dropped."""
    with (
        _course_code,
        redirect_stdout(io.StringIO()),
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            yield
        except (Ungradable, CannotStore) as refusal:
            raise assignment.error(exercise, str(refusal).removesuffix(".")) from refusal
        except Exception as error:
            place = place_of(error, Path(assignment.file).parent)
            problem = f"{type(error).__name__}: {error}" + (f" (at {place})" if place else "")
            if isinstance(exercise, Exercise) and _is_raised_on_purpose(error, exercise):
                problem += f". If students must raise it too, add raises={type(error).__name__}"
            raise assignment.error(exercise, problem) from error


def _is_raised_on_purpose(error: Exception, exercise: Exercise) -> bool:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return last.name == exercise.name and re.search(r"\braise\b", last.line or "") is not None


def _rng(exercise: Exercise, seed: int, hidden: bool = False) -> np.random.Generator:
    """A stream for each exercise, so that editing one leaves the others' cases alone."""
    return np.random.default_rng([seed, zlib.crc32(exercise.name.encode()), hidden])


def _open_cases(assignment: Assignment, reference: Reference) -> StoredExercise:
    exercise = reference.exercise
    reference.compare_by(row_order.for_reference(reference, _samples(reference)))
    cases = _examples(reference) + [
        reference.case(case.arguments, "lesson", case.edge, case.expected)
        for case in (exercise.lesson() if exercise.lesson else ())
    ]
    _check_declared(reference, cases)
    declared = {
        "cases": cases,
        "mistakes": _mistakes(assignment, reference, cases, _own_results(reference, cases)),
        "plot": exercise.plot() if exercise.plot else None,
    }
    stored = row_order.with_order_stated(reference.stored.model_copy(update=declared))
    stored = _with_draws(assignment, reference, stored, "practice", PRACTICE_SEED)
    mistakes = [_unless_empty(mistake, stored.cases) for mistake in stored.mistakes]
    return reference.with_rules_measured(stored.model_copy(update={"mistakes": mistakes}))


def _samples(reference: Reference) -> Iterator[Case]:
    """Ordinary cases to learn from, drawn as they are asked for."""
    exercise = reference.exercise
    if not exercise.sources:
        yield reference.case((), "example")
    sources, rng = [one for one in exercise.sources if not isinstance(one, Edge)], _rng(exercise, 0)
    streams = [fair_cases(reference, source, "practice", rng, as_drawn=True) for source in sources]
    yield from map(next, itertools.cycle(streams))


def _unless_empty(mistake: StoredMistake, cases: list[Case]) -> StoredMistake:
    """A mistake that gives only zeros is named, but earns nothing unless the author has said what."""
    results = (result for result, case in zip(mistake.results, cases, strict=True) if case.edge is None)
    is_unearned = not mistake.holds_on_edges and all(map(is_empty, results))
    return mistake.model_copy(update={"credit": 0.0}) if is_unearned else mistake


def _examples(reference: Reference) -> list[Case]:
    exercise, make_fair = reference.exercise, partial(made_fair, reference, Ties(reference))
    if exercise.examples or exercise.target:
        declared = (
            reference.case(example.source, "example", example.about)  # type: ignore[arg-type]
            if isinstance(example, Edge)
            else reference.case(example, "example")
            for example in exercise.examples
        )
        return [make_fair(case)[0] for case in declared]
    if not exercise.sources:
        case = reference.case((), "example")
        require_repeatable(reference, case)
        return [make_fair(case)[0]]
    source = next(source for source in exercise.sources if not isinstance(source, Edge))
    kept, among = (3, 30) if reference.stored.probe.repeats == 1 else (1, 3)
    rng = _rng(exercise, 0)
    drawn = itertools.islice(fair_cases(reference, source, "practice", rng, as_drawn=True), among)
    by_size = map(make_fair, sorted(drawn, key=lambda case: case.input_size))
    fair = (case for case, objection in by_size if not objection)
    smallest = itertools.islice(itertools.chain(fair, fair_cases(reference, source, "practice", rng)), kept)
    return [case.model_copy(update={"origin": "example"}) for case in smallest]


def _check_declared(reference: Reference, cases: list[Case]) -> None:
    exercise = reference.exercise
    for case in cases:
        if objection := own_objection(reference, case):
            raise Ungradable(f"in one of its {case.origin} cases, {objection}")
        for mistake in () if exercise.probe else exercise.mistakes:
            try:
                inspect.signature(mistake.function).bind(*case.arguments, **case.keywords)
            except TypeError:
                raise Ungradable(f"the mistake {mistake.name} must take the reference's parameters") from None


def _own_results(reference: Reference, cases: list[Case]) -> list[list[Plain]]:
    return [[reference.result(case, one.function) for case in cases] for one in reference.exercise.mistakes]


def _with_draws(
    assignment: Assignment,
    reference: Reference,
    stored: StoredExercise,
    origin: Literal["practice", "hidden"],
    seed: int,
) -> StoredExercise:
    """Adds drawn cases, with what each known mistake gives on them."""
    exercise = reference.exercise
    if origin == "hidden" and not exercise.sources:
        return stored
    chooser = CaseChooser(assignment, reference, stored, origin, _rng(exercise, seed, origin == "hidden"))
    survey = chooser.choose() or stored.survey
    added = _mistakes(assignment, reference, chooser.cases, chooser.results)
    mistakes = [
        known.model_copy(update={"results": known.results + new.results})
        for known, new in zip(stored.mistakes, added, strict=True)
    ]
    calls = None
    if assignment.called_by(exercise):
        cases = chooser.cases if origin == "hidden" else stored.cases + chooser.cases
        calls = recorded_calls(assignment, chooser.trials, cases)
    return stored.model_copy(
        update={
            "cases": stored.cases + chooser.cases,
            "hidden_calls" if origin == "hidden" else "open_calls": calls,
            "mistakes": mistakes,
            "survey": survey,
            "starts_tiny": chooser.starts_tiny() if origin == "practice" else stored.starts_tiny,
            "lap": None if exercise.draws else CASES_PER_LAP,
        }
    )


def _mistakes(
    assignment: Assignment, reference: Reference, cases: list[Case], own: list[list[Plain]]
) -> list[StoredMistake]:
    exercise = reference.exercise
    mistakes = list(map(stored_mistake, exercise.mistakes, own))
    upstream = Upstream(assignment, reference)
    # A result that is marked by its quality cannot be traced to a mistake upstream.
    for earlier in () if exercise.target else assignment.upstream(exercise):
        for mistake, results in upstream.results(earlier, cases):
            mistakes.append(stored_mistake(mistake, results, earlier.name))
    return mistakes
