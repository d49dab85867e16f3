"""The course verifies itself: right answers pass with room to spare, and known mistakes fail by name."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from grader.course.building import running
from grader.course.choosing import MARGIN
from grader.course.declarations import Answer, Assignment
from grader.course.examples import Loss, Outcome, declared_outcomes, example_class
from grader.course.loader import CourseHandle, all_closed_paths
from grader.course.reference import Reference
from grader.intake.collect import collect
from grader.intake.handin import HandIn, Source
from grader.marking.evidence import Answers, Evidence
from grader.marking.explaining import Setting
from grader.marking.judge import Judge, wanted_for
from grader.marking.marks import mark_exercise
from grader.marking.result import Result
from grader.marking.wording import Places
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.judge.replies import Raised
from grader.suite import RAISED, StoredExercise, StoredMistake, Suite
from grader.values import Opaque, Plain, Thrown
from grader.verification.answers import answer_checks
from grader.verification.chance import chance_checks
from grader.verification.check import Check
from grader.verification.strength import strength_check
from grader.verification.tolerances import unchecked_entries
from grader.workers.base import cores

TIME_MARGIN = 5

_NO_RUN = Setting(Places(Source(entry="", files={})), None, 0)


def course_checks(course: CourseHandle, assignments: Sequence[str], seeds: Sequence[int]) -> Iterator[Check]:
    """Everything on the first seed. On the others, all that depends on the seed."""
    with Sandbox(all_closed_paths(course), course.open_data, own_code=True) as sandbox:
        for name in assignments:
            examples = _examples(course, name)
            for seed in seeds:
                suite = course.draw(name, seed)
                label = name if len(seeds) == 1 else f"{name} (seed {seed})"
                if seed == seeds[0]:
                    yield from _reference_checks(course.assignment(name), suite)
                    yield from answer_checks(course, suite)
                yield from (
                    _mistake_check(label, stored, v)
                    for stored in suite.exercises
                    for v in stored.mistakes
                    if not v.upstream
                )
                yield from _example_checks(label, suite, sandbox, examples, hidden_only=seed != seeds[0])


def _check(section: str, name: str, problems: Sequence[str]) -> Check:
    return Check(
        section=section, name=name, outcome="failure" if problems else "ok", detail=" ".join(problems)
    )


def _answers(results: list[Plain]) -> Answers:
    """As they would come from a child."""

    def answer(result: Plain) -> Plain:
        if isinstance(result, Thrown):
            return Raised(result.kind, "", "", 0, "", counts_as=result.kind)
        return (
            Raised("Exception", "", "", 0, "") if isinstance(result, Opaque) and result == RAISED else result
        )

    return dict(enumerate(map(answer, results)))


def _reference_checks(assignment: Assignment, suite: Suite) -> Iterator[Check]:
    strengths = []
    for exercise, stored in zip(assignment.automatic, suite.exercises, strict=True):
        if isinstance(exercise, Answer):
            continue  # It has no reference, and building has put its answer to its comparator.
        with running(assignment, exercise):
            reference = Reference(assignment, exercise, suite.libraries)
            answers = _answers([reference.result(case) for case in stored.cases])
            mark = mark_exercise(stored.scaled(1 / MARGIN), answers, {}, _NO_RUN)
            if stored.survey:
                strengths.append(strength_check(assignment, reference, stored, stored.survey))
            by_chance = list(chance_checks(f"{suite.assignment}: {stored.name}", reference, stored))
        yield from by_chance
        problems = [] if mark.status == "passed" else list(map(str, mark.feedback))
        name = f"{suite.assignment}: {stored.name}"
        yield _check("reference gets full marks", name, problems)
        if problems := list(unchecked_entries(stored)):
            yield _check("every entry is checked", name, problems)
    yield from strengths


def _mistake_check(label: str, stored: StoredExercise, mistake: StoredMistake) -> Check:
    answers, problems = _answers(mistake.results), []
    with np.errstate(all="ignore"):
        caught_by = {stored.cases[i].origin for i in Evidence.of(stored.scaled(MARGIN), answers).failed}
    is_drawn = stored.cases[0].weight is None and stored.cases[-1].origin == "hidden"
    for origin in {"practice", "hidden"} - caught_by if is_drawn else ():
        problems.append(f"No {origin} case catches it at {MARGIN} times the tolerance.")
    mark = mark_exercise(stored, answers, {}, _NO_RUN)
    if mark.mistake != mistake.name:
        problems.append(f"It is diagnosed as {mark.mistake}.")
    if is_drawn and mark.before_hidden and mark.before_hidden.score != mark.score:
        problems.append(
            f"It gets {mark.before_hidden.score} points in practice, but {mark.score} when graded."
        )
    return _check("mistakes are caught and named", f"{label}: {stored.name}: {mistake.name}", problems)


def _examples(course: CourseHandle, assignment: str) -> list[tuple[str, HandIn | None, Outcome | None]]:
    if (folder := example_class(course, assignment)) is None:
        return []
    outcomes = declared_outcomes(folder)
    found = {h.students[0].name: h for h in collect([folder], wanted_for(course, assignment))}
    return [(student, found.get(student), outcomes.get(student)) for student in sorted({*found, *outcomes})]


def _example_checks(
    label: str,
    suite: Suite,
    sandbox: Sandbox,
    examples: list[tuple[str, HandIn | None, Outcome | None]],
    hidden_only: bool,
) -> Iterator[Check]:
    section = "example hand-ins get their outcomes"
    strict = Judge(
        suite.model_copy(update={"exercises": [_strict(stored, hidden_only) for stored in suite.exercises]}),
        sandbox,
    )

    def check(student: str, hand_in: HandIn | None, outcome: Outcome | None) -> Check:
        if hand_in is None or outcome is None:
            return _check(section, f"{label}: {student}", ["It needs both a hand-in and a declared outcome."])
        judge = strict if outcome.is_right else Judge(suite, sandbox, outcome.time_limit)
        return _check(section, f"{label}: {student}", list(_differences(judge.grade(hand_in), outcome)))

    wanted = [example for example in examples if not hidden_only or (example[2] and example[2].is_right)]
    with ThreadPoolExecutor(cores()) as threads:
        try:
            yield from threads.map(lambda example: check(*example), wanted)
        except BaseException:
            sandbox.abort()
            raise


def _strict(stored: StoredExercise, hidden_only: bool) -> StoredExercise:
    """With a tenth of the tolerance and a fifth of the time. Hidden cases are shown, to explain a failure."""
    cases = [
        c.model_copy(update={"origin": "practice"})
        for c in stored.scaled(1 / MARGIN).cases
        if c.origin == "hidden" or not hidden_only
    ]
    changes: dict[str, object] = {
        "cases": cases,
        "mistakes": [],
        "open_calls": None,
        "plot": None,
        "time_limit": stored.time_limit / TIME_MARGIN,
    }
    # Rules are measured on the open cases, which no seed changes.
    changes |= {"is_withheld": False, "rules": [] if hidden_only else stored.rules}
    return stored.scaled(1 / MARGIN).model_copy(update=changes)


def _differences(result: Result, outcome: Outcome) -> Iterator[str]:
    if result.status != outcome.status:
        yield f"It is {result.status}, not {outcome.status}. {result.fault or ''}"
    if result.status == "graded" and len(result.notes) != outcome.notes:
        yield f"It has {len(result.notes)} notes, not {outcome.notes}. {' '.join(map(str, result.notes))}"
    for name in sorted(set(outcome.loses) - {mark.name for mark in result.marks}):
        yield f"There is no exercise {name}."
    for mark in result.automatic_marks:
        share = round(mark.score / mark.max_score, 6)
        loss = (
            None if mark.status == "passed" else Loss(status=mark.status, mistake=mark.mistake, share=share)
        )
        if loss != (declared := outcome.loses.get(mark.name)):
            yield f"{mark.name} gets {loss or 'a pass'}, not {declared or 'a pass'}."
            yield from map(str, mark.feedback)
