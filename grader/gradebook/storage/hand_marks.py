"""Stores the marks that people give, and which answer each marker has open."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from grader.gradebook.scoring.hand_marks import (
    GivenMark,
    HandMark,
    Item,
    Marking,
    WrittenQuestion,
    with_edits,
)
from grader.gradebook.scoring.records import Decision
from grader.gradebook.storage import contents
from grader.gradebook.storage.tables import claims, hand_marks, steps
from grader.written import EMPTY, EMPTY_DIGEST, Part, unpacked

CLAIM_SECONDS = 15 * 60


def load(
    connection: Connection,
    assignment: str,
    written: Mapping[str, Any],
    points: Mapping[str, float],
    decisions: Iterable[Decision],
    answers: Collection[str] | None = None,
) -> Marking:
    """`written` is `Cases.written`. With `answers`, only their marks are read."""
    if not written:
        return Marking()
    edits: dict[str, list[Item]] = {name: [] for name in written}
    is_released = False
    for decision in decisions:
        if decision.kind == "rubric" and decision.subject in edits:
            edits[decision.subject] += map(Item._make, decision.value)
        elif decision.kind == "release":
            is_released = bool(decision.value)
    questions = {
        name: WrittenQuestion(
            name, points[name], one["task"], with_edits(map(Item._make, one["rubric"]), edits[name])
        )
        for name, one in written.items()
    }
    query = (
        select(*hand_marks.c["id", "question", "answer", "items", "adjustment", "comment"], steps.c.who)
        .join_from(hand_marks, steps)
        .where(
            hand_marks.c.assignment == assignment, hand_marks.c.question.in_(list(written)), steps.c.stands
        )
        .order_by(hand_marks.c.id)
    )
    query = query if answers is None else query.where(hand_marks.c.answer.in_(list(answers)))
    rows: Sequence[Any] = connection.execute(query).all()
    for number, name, answer, items, adjustment, comment, who in rows:
        if items is None:
            questions[name].marks.pop(answer, None)
        else:
            questions[name].marks[answer] = GivenMark(
                number, who, HandMark(items.split(), adjustment, comment)
            )
    return Marking(questions, is_released)


def add(
    connection: Connection, step: int, assignment: str, question: str, answer: str, mark: HandMark | None
) -> int:
    """None takes the answer's mark away. Returns how many answers the step is about now."""
    given = (mark or HandMark())._asdict() | {"items": " ".join(mark.items) if mark else None}
    row = {"step_id": step, "assignment": assignment, "question": question, "answer": answer}
    connection.execute(insert(hand_marks), row | given)
    counted = select(func.count(hand_marks.c.answer.distinct())).where(hand_marks.c.step_id == step)
    return connection.execute(counted).scalar_one()


def questions_marked(connection: Connection, assignment: str, answer: str) -> set[str]:
    """The names of the questions under which this answer has been given a mark."""
    query = select(hand_marks.c.question).filter_by(assignment=assignment, answer=answer)
    return set(connection.scalars(query.join(steps).where(steps.c.stands)))


def parts_of(connection: Connection, answers: Collection[str]) -> dict[str, list[Part]]:
    """By digest."""
    found = {EMPTY_DIGEST: EMPTY} | contents.load(connection, answers)
    return {answer: unpacked(found[answer]) for answer in answers if answer in found}


def claimed(connection: Connection, assignment: str, question: str, but_for: str) -> dict[str, str]:
    """By answer: the name of the marker who has it open. `but_for` is one marker's key."""
    query = select(claims.c.answer, claims.c.who).filter_by(assignment=assignment, question=question)
    rows = connection.execute(query.where(claims.c.marker != but_for, claims.c.until > time.time()))
    return {row.answer: row.who for row in rows}


def claim(
    connection: Connection, assignment: str, question: str, answer: str | None, marker: str, who: str
) -> None:
    """A marker has one answer open at a time, or with None none."""
    connection.execute(delete(claims).where((claims.c.marker == marker) | (claims.c.until < time.time())))
    if answer:
        row = {"marker": marker, "who": who, "assignment": assignment, "question": question, "answer": answer}
        connection.execute(insert(claims), row | {"until": time.time() + CLAIM_SECONDS})
