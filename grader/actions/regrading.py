"""Grades stored hand-ins again. The class changes over to the new grades at once, or not at all."""

import hashlib
import json
import platform
from dataclasses import replace

from sqlalchemy import Connection

from grader import __version__
from grader.actions.grading import Grader, draw_cases
from grader.actions.steps import Outcome, new_step
from grader.course.handle import CourseHandle
from grader.errors import GraderError
from grader.gradebook.book import Gradebook, pinned_id
from grader.gradebook.book import standings as current_standings
from grader.gradebook.scoring.moves import moves
from grader.gradebook.scoring.scores import standings
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import grades, hand_ins, people, records, suites
from grader.gradebook.storage.suites import Cases
from grader.marking.conditions import installed_versions
from grader.suite.upgrades import FORMAT
from grader.values import decode_shared


def todays_cases(book: Gradebook, course: CourseHandle, assignment: str) -> Cases:
    """The pinned ones, or the same seed's under a new version of the course or of the suite's format."""
    with book.reading() as connection:
        pinned = suites.load(connection, pinned_id(connection, assignment))
    is_current = pinned.version == course.outline.version and decode_shared(pinned.blob)[0] == FORMAT
    return pinned if is_current else draw_cases(course, assignment, pinned.seed, pinned)


def preview(book: Gradebook, assignment: str, cases: Cases, grader: Grader) -> Outcome:
    """Whose score a regrade would move. Nothing is stored, so the regrade itself grades afresh."""
    with book.reading() as connection:
        before = records.load(connection, assignment, pinned_id(connection, assignment))
        directory, marking = people.directory(connection), records.marking(connection, assignment, cases)
    reader, graded, faults = grades.GradeReader(), {}, []
    for number, result in grader.grade(book, cases, sorted({one.hand_in_id for one in before.arrivals})):
        graded[number] = reader.of_result(result)
        faults += [result.fault] if result.fault else []
    _require_none(faults)
    after = replace(before, grades=graded, points=dict(cases.points), by_other_cases=set(), marking=marking)
    old, new = standings(before, directory), standings(after, directory)
    return Outcome(moves=moves(old, new, directory), notes=_left_behind(old, cases))


def _left_behind(before: Standings, cases: Cases) -> list[str]:
    """Overrides and marks by hand go by an exercise's name, so they do not follow it to a new one."""
    notes, names = [], before.names
    for exercise in (name for name in before.points if name not in cases.points):
        gone = f"The course no longer has {exercise}, so"
        if students := [names[row.student.id] for row in before.rows if exercise in row.overrides]:
            notes.append(
                f"{gone} its override stops applying for {'; '.join(students)}. If you renamed it, give it "
                "its old name and regrade, or set the override again under the new name."
            )
        if (question := before.marking.questions.get(exercise)) and question.marks:
            notes.append(
                f"{gone} its marks by hand stop applying: {len(question.marks)}. They are kept. If you renamed "
                "it, give it its old name and regrade, or mark the answers again."
            )
    return notes


def regrade(
    book: Gradebook, assignment: str, cases: Cases, grader: Grader, who: str | None = None
) -> Outcome:
    """Goes on from where an interrupted regrade stopped, if nothing that a grade depends on has changed."""
    facts = [grader.workers.time_limit, __version__, platform.python_version(), installed_versions()]
    settings = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
    with book.writing() as connection:
        staged = suites.stage(connection, assignment, cases, settings)
    faults: dict[int, str] = {}
    while True:  # Hand-ins may arrive meanwhile.
        with new_step(book, who, "regrade", assignment) as step:
            left = _unsettled(step.connection, assignment, staged.id)
            if left <= faults.keys():
                # Our own fault must not take a grade away, but a hand-in that never had one holds nobody up.
                unsettled_before = _unsettled(
                    step.connection, assignment, pinned_id(step.connection, assignment)
                )
                _require_none([faults[number] for number in left - unsettled_before])
                step.before = current_standings(step.connection, assignment)
                step.outcome.notes += _left_behind(step.before, cases)
                suites.switch(step.connection, step.number, assignment, staged.id)
                step.outcome.what = f"Regraded under course version {cases.version}"
        if step.outcome.step:
            return step.outcome
        for number, result in grader.grade(book, staged, sorted(left - faults.keys())):
            with book.writing() as connection:
                grades.record(connection, assignment, staged.id, number, result)
            if result.status == "grader_error":
                faults[number] = result.fault or ""


def _unsettled(connection: Connection, assignment: str, suite_id: int) -> set[int]:
    """The hand-ins that have no grade under a suite, or only a fault of ours."""
    graded = grades.under(connection, suite_id)
    return {
        number
        for number in connection.scalars(hand_ins.that_stand(assignment))
        if number not in graded or graded[number].status == "grader_error"
    }


def _require_none(faults: list[str]) -> None:
    if faults:
        problem = f"No grade has changed, because the grader had a fault with {len(faults)} of the hand-ins:"
        raise GraderError("\n".join([problem, *dict.fromkeys(faults)]))
