"""The steps as people read them."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from grader.gradebook.people.student import Student
from grader.gradebook.storage import people, steps, tables
from grader.gradebook.storage.tables import arrivals, grades, hand_ins, results, suites


class HistoryLine(NamedTuple):
    at: datetime
    who: str
    assignment: str | None
    student: str | None
    what: str
    step: int | None = None
    """None for a grade, which is no step."""
    undone: bool = False


def history(connection: Connection, assignment: str | None, student: Student | None) -> list[HistoryLine]:
    """Oldest first. Changes to the whole course are part of every assignment's history."""
    owners = people.directory(connection).owners
    own = [tables.steps.c.reference.in_(student.references)] if student else []
    found = list(_grades(connection, student)) if student else []
    for step in steps.where(connection, *own):
        name = owners[step.reference].name if step.reference in owners else step.reference
        found.append(
            HistoryLine(step.at, step.who, step.assignment, name, step.what, step.id, not step.stands)
        )
    wanted = [one for one in found if not assignment or one.assignment in (assignment, None)]
    return sorted(wanted, key=lambda one: one.at) if student else wanted


def _grades(connection: Connection, student: Student) -> Iterator[HistoryLine]:
    """Under every suite, whether it counts or not."""
    first = select(func.min(arrivals.c.id)).where(arrivals.c.reference.in_(student.references))
    query = (
        select(grades.c.graded_at, *results.c["status", "score"], hand_ins.c.assignment)
        .add_columns(arrivals.c.origin, suites.c.version)
        .select_from(grades.join(results).join(suites, grades.c.suite_id == suites.c.id))
        .join(hand_ins, grades.c.hand_in_id == hand_ins.c.id)
        .join(arrivals, arrivals.c.hand_in_id == hand_ins.c.id)
        .where(arrivals.c.id.in_(first.group_by(arrivals.c.hand_in_id)))
        .order_by(grades.c.id)
    )
    for row in connection.execute(query):
        outcome = row.status if row.score is None else f"raw {row.score:g}"
        what = f"{row.origin}: {outcome}, course version {row.version}"
        yield HistoryLine(row.graded_at, "grader", row.assignment, student.name, what)
