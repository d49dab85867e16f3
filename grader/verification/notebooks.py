"""What an instructor should know of a notebook's tests, and would not learn from otter or nbgrader."""

import re
from collections.abc import Collection, Iterator

from grader.course.loader import all_closed_paths
from grader.course.notebooks.course import NotebookCourse
from grader.course.notebooks.trial import source_of
from grader.intake.handin import HandIn
from grader.marking.judge import Judge
from grader.marking.result import Result
from grader.sandbox.judge.pool import Sandbox
from grader.verification.check import CheckResult, DeclaredOutcome

_OF_A_TYPE = re.compile(r"assert(?: |\w+\()(?:(?:isinstance|type|callable)\(.*|.* is not None(?:,.*)?)")
"""A check that has no answer to hold."""


def is_gradable(course: NotebookCourse, name: str) -> bool:
    return not any(fault.costs_points for fault in course.trial(name).faults)


def notebook_checks(course: NotebookCourse, name: str, seed: int) -> Iterator[CheckResult]:
    read, trial = course.read(name), course.trial(name)
    for fault in trial.faults:
        section = "saved outputs are the solution's" if fault.is_stale else "the solution passes its tests"
        outcome: DeclaredOutcome = "failure" if fault.costs_points else "note"
        effect = "" if fault.costs_points else " It is worth no points, and is left out."
        yield CheckResult(section=section, name=fault.place, outcome=outcome, detail=fault.text + effect)
    if not is_gradable(course, name):
        return
    with Sandbox(all_closed_paths(course), course.open_data, own_code=True) as sandbox:
        judge = Judge(course.draw(name, seed), sandbox)
        solved, untouched = (
            judge.grade(HandIn(students=(), origin=name, source=source))
            for source in (read.solved, source_of(read.masters, name, solved=False))
        )
    yield from _solution_checks(name, solved, read.slots)
    for mark in (one for one in untouched.marks if one.name not in read.slots):
        earns = f"It gets {mark.score:g} of {mark.max_score:g} with nothing written." if mark.score else ""
        outcome = "ok" if not mark.score else "failure" if mark.score == mark.max_score else "note"
        if mark.max_score:
            yield CheckResult(
                section="untouched notebook earns nothing",
                name=f"{name}: {mark.name}",
                outcome=outcome,
                detail=earns,
            )
    for exercise, tests in trial.tests.items():
        checks = dict.fromkeys(code for test in tests for code in test.in_child)
        is_held = all(map(_OF_A_TYPE.fullmatch, checks))
        yield CheckResult(
            section="answers stay in the judge",
            name=f"{name}: {exercise}",
            outcome="ok" if is_held else "note",
            detail="\n".join(["These comparisons run in the student's process:", *checks]) if checks else "",
        )
    for question in (one for master in read.masters for one in master.questions):
        if not (question.tests or question.points):
            detail = "It is for a person to mark, but has no points, so its answers are not kept."
            yield CheckResult(
                section="written answers", name=f"{name}: {question.label}", outcome="note", detail=detail
            )


def _solution_checks(name: str, solved: Result, written: Collection[str]) -> Iterator[CheckResult]:
    section = "the solution passes its tests"
    if solved.fault:
        yield CheckResult(section=section, name=name, outcome="failure", detail=solved.fault)
    for mark in (one for one in solved.marks if one.name not in written):
        if mark.status == "passed":
            yield CheckResult(section=section, name=f"{name}: {mark.name}", outcome="ok")
        else:
            detail = " ".join(["It does not pass in every run.", *map(str, mark.feedback)])
            yield CheckResult(section=section, name=f"{name}: {mark.name}", outcome="failure", detail=detail)
