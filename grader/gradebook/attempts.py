"""Storing hand-ins with their grades, and reading them back."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from grader.gradebook import suites
from grader.gradebook.students import keys_of, register
from grader.gradebook.tables import authors, chunks, files, grades, hand_ins, marks, now
from grader.intake.handin import HandIn
from grader.marking.result import Mark, Result

# Built once: making a statement takes longer than running it.
_STORED = (
    select(
        hand_ins.c.fingerprint, hand_ins.c.id, hand_ins.c.seen, grades.c.id.label("grade_id"), grades.c.status
    )
    .outerjoin(grades, (grades.c.hand_in_id == hand_ins.c.id) & (grades.c.suite_id == bindparam("suite")))
    .where(hand_ins.c.assignment == bindparam("assignment"))
    .where(hand_ins.c.fingerprint.in_(bindparam("fingerprints", expanding=True)))
)
_LAST_SEEN = select(func.coalesce(func.max(hand_ins.c.seen), 0))
_ADD_HAND_IN = insert(hand_ins).returning(hand_ins.c.id)
_ADD_GRADE = insert(grades).returning(grades.c.id)
_ADD_AUTHORS, _ADD_FILES, _ADD_MARKS = insert(authors), insert(files), insert(marks)


def fingerprint(assignment: str, hand_in: HandIn) -> str:
    """Equal for the same attempt, wherever it was found."""
    facts = [
        sorted(keys_of(student, assignment)[0] for student in hand_in.students),
        hand_in.source.digest if hand_in.source else str(hand_in.problem),
        hand_in.submitted_at and hand_in.submitted_at.isoformat(),
        hand_in.sequence,
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _stored(connection: Connection, assignment: str, suite_id: int, prints: Sequence[str]) -> dict[str, Any]:
    asked = {"assignment": assignment, "suite": suite_id}
    return {
        row.fingerprint: row
        for some in chunks(prints)
        for row in connection.execute(_STORED, {**asked, "fingerprints": some})
    }


def record(
    connection: Connection, assignment: str, suite_id: int, graded: Sequence[tuple[HandIn, Result]]
) -> list[int]:
    if suite_id not in suites.in_use(connection, assignment):
        raise suites.SuiteChanged(assignment)
    prints = [fingerprint(assignment, hand_in) for hand_in, _ in graded]
    stored = _stored(connection, assignment, suite_id, prints)
    register(connection, assignment, [student for hand_in, _ in graded for student in hand_in.students])
    seen = connection.execute(_LAST_SEEN).scalar_one()
    ids: dict[str, int] = {}
    for print_, (hand_in, result) in zip(prints, graded, strict=True):
        if print_ in ids:
            continue
        known = stored.get(print_)
        seen += 1
        ids[print_] = known.id if known else _add_hand_in(connection, assignment, hand_in, print_, seen)
        if known and known.status == "grader_error":
            connection.execute(delete(marks).where(marks.c.grade_id == known.grade_id))
            connection.execute(delete(grades).where(grades.c.id == known.grade_id))
        elif known and known.status:
            continue
        _add_grade(connection, suite_id, ids[print_], result)
    return [ids[print_] for print_ in prints]


def _add_hand_in(connection: Connection, assignment: str, hand_in: HandIn, print_: str, seen: int) -> int:
    columns = {"origin", "submitted_at", "sequence", "flagged_late"}
    detail = hand_in.model_dump(mode="json", exclude={"source": {"files"}, **dict.fromkeys(columns, True)})
    row = {name: getattr(hand_in, name) for name in columns}
    row.update(assignment=assignment, fingerprint=print_, seen=seen, stored_at=now(), detail=detail)
    hand_in_id: int = connection.execute(_ADD_HAND_IN, row).scalar_one()
    names = {keys_of(student, assignment)[0]: student.name for student in hand_in.students}
    rows: list[dict[str, Any]]
    if rows := [{"hand_in_id": hand_in_id, "identity": key, "name": name} for key, name in names.items()]:
        connection.execute(_ADD_AUTHORS, rows)
    if rows := [
        {"hand_in_id": hand_in_id, "position": position, "name": name, "content": content}
        for position, (name, content) in enumerate(hand_in.source.files.items() if hand_in.source else ())
    ]:
        connection.execute(_ADD_FILES, rows)
    return hand_in_id


def _numbers(mark: Mark) -> dict[str, Any]:
    return {name: getattr(mark, name) for name in ("status", "score", "max_score", "credit", "mistake")}


def _add_grade(connection: Connection, suite_id: int, hand_in_id: int, result: Result) -> None:
    grade = {
        "suite_id": suite_id,
        "hand_in_id": hand_in_id,
        "status": result.status,
        "score": result.score,
        "confinement": result.confinement,
        "graded_at": now(),
        "result": result.model_dump(exclude_defaults=True),
    }
    grade_id = connection.execute(_ADD_GRADE, grade).scalar_one()
    if rows := [
        {
            "grade_id": grade_id,
            "exercise": mark.name,
            **_numbers(mark),
            "before_hidden": list(_numbers(mark.before_hidden).values()) if mark.before_hidden else None,
        }
        for mark in result.marks
    ]:
        connection.execute(_ADD_MARKS, rows)


def recognize(
    connection: Connection, assignment: str, suite_id: int, batch: Sequence[HandIn]
) -> list[int | None]:
    """The id of each hand-in's grade, if it needs no grading. Notes the hand-ins that have come back."""
    prints = [fingerprint(assignment, hand_in) for hand_in in batch]
    stored = _stored(connection, assignment, suite_id, prints)
    # Where an LMS gives neither time nor number, all we know is which hand-in we were shown last.
    shown_last = {
        keys_of(student, assignment)[0]: stored.get(print_)
        for hand_in, print_ in zip(batch, prints, strict=True)
        if not hand_in.submitted_at and not hand_in.sequence
        for student in hand_in.students
    }
    newest = (
        select(authors.c.identity, func.max(hand_ins.c.seen))
        .join_from(authors, hand_ins)
        .where(hand_ins.c.assignment == assignment)
        .group_by(authors.c.identity)
    )
    for key, seen in connection.execute(newest).all() if any(shown_last.values()) else ():
        if (row := shown_last.get(key)) and row.seen < seen:
            after = connection.execute(_LAST_SEEN).scalar_one() + 1
            connection.execute(update(hand_ins).where(hand_ins.c.id == row.id).values(seen=after))
    rows = map(stored.get, prints)
    return [row.grade_id if row and row.status != "grader_error" else None for row in rows]


def results(connection: Connection, grade_ids: Sequence[int]) -> dict[int, Result]:
    return {
        grade_id: Result.model_validate(result)
        for some in chunks(grade_ids)
        for grade_id, result in connection.execute(
            select(grades.c.id, grades.c.result).where(grades.c.id.in_(some))
        )
    }


def hand_in_ids(connection: Connection, assignment: str, ungraded_under: int | None) -> list[int]:
    query = select(hand_ins.c.id).where(hand_ins.c.assignment == assignment).order_by(hand_ins.c.id)
    if ungraded_under is not None:
        query = query.where(hand_ins.c.id.not_in(suites.settled(ungraded_under)))
    return list(connection.scalars(query))


def load(connection: Connection, ids: Sequence[int]) -> list[HandIn]:
    rows = {row.id: row for row in connection.execute(select(hand_ins).where(hand_ins.c.id.in_(ids)))}
    contents: dict[int, dict[str, bytes]] = {hand_in_id: {} for hand_in_id in ids}
    for file in connection.execute(
        select(files).where(files.c.hand_in_id.in_(ids)).order_by(files.c.position)
    ):
        contents[file.hand_in_id][file.name] = file.content
    return [
        HandIn.model_validate(
            {
                **row.detail,
                "source": row.detail["source"] and {**row.detail["source"], "files": contents[row.id]},
                "origin": row.origin,
                "submitted_at": row.submitted_at,
                "sequence": row.sequence,
                "flagged_late": row.flagged_late,
            }
        )
        for row in map(rows.__getitem__, ids)
    ]
