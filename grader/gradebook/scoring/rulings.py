"""What an instructor has said of a kind of wrong answer. It holds for every hand-in that behaves so."""

import hashlib
from collections.abc import Iterable, Mapping

from grader.gradebook.scoring.records import Decision, Grade, RawMark, Ruling
from grader.marking.result import kind_of

Rulings = Mapping[tuple[str, str], Ruling]
"""By exercise and behavior."""


def group_id(exercise: str, behavior: str) -> str:
    """What an instructor types for the students who share a behavior."""
    return hashlib.sha256(f"{exercise}/{behavior}".encode()).hexdigest()[:6]


def rulings_that_hold(decisions: Iterable[Decision]) -> list[Ruling]:
    """Oldest first."""
    latest: dict[str, Ruling] = {}
    for decision in decisions:
        if decision.kind == "ruling":
            latest.pop(decision.subject, None)
            if decision.value is not None:
                latest[decision.subject] = Ruling(**decision.value)
    return list(latest.values())


def by_behavior(rulings: Iterable[Ruling], grades: Mapping[int, Grade]) -> Rulings:
    """Other cases give other keys, so a ruling also follows what its example does after a regrade."""
    found: dict[tuple[str, str], Ruling] = {}
    for ruling in rulings:
        grade = grades.get(ruling.example)
        mark = grade.marks.get(ruling.exercise) if grade else None
        today = [one for one in (mark.behaviors if mark else ()) if kind_of(one) == kind_of(ruling.behavior)]
        found |= {(ruling.exercise, behavior): ruling for behavior in (ruling.behavior, *today)}
    return found


def ruled(grade: Grade, rulings: Rulings) -> Grade:
    """Its `score` stays the raw one. Of several rulings on one mark, the one that gives most holds."""
    marks, applied = dict(grade.marks), {}
    for exercise, mark in grade.marks.items():
        fitting = [rulings[exercise, one] for one in mark.behaviors if (exercise, one) in rulings]
        if fitting:
            options = ((_under(ruling, mark), ruling) for ruling in fitting)
            marks[exercise], applied[exercise] = max(options, key=lambda option: option[0].score)
    return grade._replace(marks=marks, rulings=applied) if applied else grade


def _under(ruling: Ruling, mark: RawMark) -> RawMark:
    if ruling.share is None:
        return mark._replace(mistake=ruling.name)
    if ruling.share == 1:
        return mark._replace(status="passed", score=mark.max_score, credit="full", mistake=None)
    score = round(mark.max_score * ruling.share, 9)
    return mark._replace(score=score, credit="ruled" if score else "none", mistake=ruling.name)
