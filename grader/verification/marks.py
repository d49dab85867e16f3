"""The course verifies itself: right answers pass with room to spare, and known mistakes fail by name."""

from collections.abc import Iterator, Sequence

import numpy as np

from grader.course.building import running
from grader.course.choosing import MARGIN
from grader.course.declarations import Answer, Assignment
from grader.course.handle import CourseHandle
from grader.course.loader import all_closed_paths
from grader.course.reference import Reference
from grader.intake.handin import Source
from grader.marking.evidence import Answers, Evidence
from grader.marking.explaining import Setting
from grader.marking.marks import mark_exercise
from grader.marking.wording import Places
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.judge.replies import Raised
from grader.suite import RAISED, StoredExercise, StoredMistake, Suite
from grader.values import Opaque, Plain, Thrown
from grader.verification.answers import answer_checks
from grader.verification.chance import chance_checks
from grader.verification.check import CheckResult, check_of
from grader.verification.hand_ins import example_checks, examples_of
from grader.verification.strength import strength_check
from grader.verification.tolerances import unchecked_entries

_NO_RUN = Setting(Places(Source(entry="", files={})), None, 0)


def course_checks(
    course: CourseHandle, assignments: Sequence[str], seeds: Sequence[int]
) -> Iterator[CheckResult]:
    """Everything on the first seed. On the others, all that depends on the seed."""
    with Sandbox(all_closed_paths(course), course.open_data, own_code=True) as sandbox:
        for name in assignments:
            examples = examples_of(course, name)
            for seed in seeds:
                suite = course.draw(name, seed)
                label = name if len(seeds) == 1 else f"{name} (seed {seed})"
                if seed == seeds[0]:
                    yield from _reference_checks(course.assignment(name), suite)
                    yield from answer_checks(course, suite)
                for stored in suite.exercises:
                    own = (mistake for mistake in stored.mistakes if not mistake.upstream)
                    yield from (_mistake_check(label, stored, mistake) for mistake in own)
                yield from example_checks(label, suite, sandbox, examples, hidden_only=seed != seeds[0])


def _answers(results: list[Plain]) -> Answers:
    """As they would come from a child."""

    def answer(result: Plain) -> Plain:
        if isinstance(result, Thrown):
            return Raised(result.kind, "", "", 0, "", counts_as=result.kind)
        return (
            Raised("Exception", "", "", 0, "") if isinstance(result, Opaque) and result == RAISED else result
        )

    return dict(enumerate(map(answer, results)))


def _reference_checks(assignment: Assignment, suite: Suite) -> Iterator[CheckResult]:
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
        yield check_of("reference gets full marks", name, problems)
        if problems := list(unchecked_entries(stored)):
            yield check_of("every entry is checked", name, problems)
    yield from strengths


def _mistake_check(label: str, stored: StoredExercise, mistake: StoredMistake) -> CheckResult:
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
    return check_of("mistakes are caught and named", f"{label}: {stored.name}: {mistake.name}", problems)
