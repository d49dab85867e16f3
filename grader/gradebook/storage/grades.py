"""Storing what hand-ins got under a suite. Equal results are stored once."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, insert, select

from grader.gradebook.scoring.records import Grade, RawMark
from grader.gradebook.storage import contents, suites, tables
from grader.gradebook.storage.steps import not_undone
from grader.gradebook.storage.tables import chunks, grades, now, results
from grader.marking.conditions import Conditions
from grader.marking.result import Mark, Result

# Built once: making a statement takes longer than running it.
_EARLIER = (
    select(grades.c.id, results.c.status)
    .join_from(grades, results)
    .where(grades.c.suite_id == bindparam("suite"), grades.c.hand_in_id == bindparam("hand_in"))
    .where(grades.c.step_id.is_(None))
)
_RESULT_ID = select(results.c.id).where(results.c.digest == bindparam("digest"))
_ADD_RESULT, _ADD_GRADE = insert(results).returning(results.c.id), insert(grades)


def record(
    connection: Connection,
    assignment: str,
    suite_id: int,
    hand_in_id: int,
    result: Result,
    replacing_step: int | None = None,
) -> None:
    """Under one suite a hand-in's first grade stands, unless it is a fault of ours or a step replaces it."""
    suites.require_current(connection, assignment, suite_id)
    if not replacing_step:
        earlier = connection.execute(_EARLIER, {"suite": suite_id, "hand_in": hand_in_id}).first()
        if earlier and earlier.status != "grader_error":
            return
        if earlier:
            connection.execute(delete(grades).filter_by(id=earlier.id))
    grade = {"suite_id": suite_id, "hand_in_id": hand_in_id, "result_id": _keep(connection, result)}
    connection.execute(_ADD_GRADE, grade | {"step_id": replacing_step, "graded_at": now()})


def _keep(connection: Connection, result: Result) -> int:
    # Python's JSON keeps what pydantic's refuses or drops: lone surrogates, and infinity in a figure.
    whole = json.dumps(result.model_dump(exclude_defaults=True), separators=(",", ":")).encode()
    digest = contents.digest_of(whole)
    if known := connection.scalar(_RESULT_ID, {"digest": digest}):
        return int(known)
    contents.keep(connection, [whole])
    row = {"digest": digest, "status": result.status, "score": result.score, "numbers": _numbers(result)}
    return int(connection.execute(_ADD_RESULT, row).scalar_one())


def _numbers(result: Result) -> dict[str, Any]:
    """What `GradeReader` makes a `Grade` from."""

    def listed(marks: Iterable[Mark]) -> list[list[Any]]:
        return [[mark.name, *(getattr(mark, name) for name in RawMark._fields)] for mark in marks]

    return {
        "marks": listed(result.marks),
        "before_hidden": listed(mark.before_hidden for mark in result.marks if mark.before_hidden),
        "conditions": result.conditions and result.conditions.model_dump_json(),
        "missing_imports": result.missing_imports,
        "costly_imports": result.costly_imports,
        "is_like_starter": result.is_like_starter,
    }


class GradeReader:
    """Makes grades that share their equal parts, since a large class has few different ones."""

    def __init__(self) -> None:
        self._marks: dict[tuple[Any, ...], RawMark] = {}
        self._conditions: dict[str | None, Conditions | None] = {None: None}

    def of_result(self, result: Result) -> Grade:
        """For a result that is not stored."""
        return self._grade(0, result.status, result.score, _numbers(result))

    def by_result_id(self, connection: Connection, ids: Collection[int]) -> dict[int, Grade]:
        """The grades of stored results."""
        query = select(*results.c["id", "status", "score", "numbers"])
        return {
            row.id: self._grade(*row)
            for some in chunks(list(ids))
            for row in connection.execute(query.where(results.c.id.in_(some)))
        }

    def _grade(self, result_id: int, status: Any, score: float | None, numbers: dict[str, Any]) -> Grade:
        if (conditions := numbers["conditions"]) not in self._conditions:
            self._conditions[conditions] = Conditions.model_validate_json(conditions)
        marks, before_hidden = (dict(map(self._mark, numbers[part])) for part in ("marks", "before_hidden"))
        imports = tuple(numbers["missing_imports"]), tuple(numbers["costly_imports"])
        return Grade(
            result_id,
            status,
            score,
            marks,
            before_hidden,
            self._conditions[conditions],
            *imports,
            numbers["is_like_starter"],
        )

    def _mark(self, listed: list[Any]) -> tuple[str, RawMark]:
        """`listed` is the exercise's name, and then the fields of `RawMark`."""
        name, status, score, max_score, credit, mistake, behaviors, written = listed
        fields = (status, score, max_score, credit, mistake, tuple(behaviors), written)
        if fields not in self._marks:
            self._marks[fields] = RawMark(*fields)
        return name, self._marks[fields]


def under(connection: Connection, suite_id: int, ids: Collection[int] | None = None) -> dict[int, Grade]:
    """By hand-in: the grades of these, or of all."""
    query = select(grades.c.hand_in_id, grades.c.result_id).where(grades.c.suite_id == suite_id)
    return _latest(connection, query, ids)


def under_any(connection: Connection, ids: Collection[int]) -> dict[int, Grade]:
    """By hand-in: the latest grades of these under any suite that has been pinned."""
    query = select(grades.c.hand_in_id, grades.c.result_id).join_from(grades, tables.suites)
    return _latest(connection, query.where(tables.suites.c.state == "pinned"), ids)


def _latest(connection: Connection, query: Select[Any], ids: Collection[int] | None) -> dict[int, Grade]:
    query = query.where(not_undone(grades)).order_by(grades.c.id)
    queries = [query] if ids is None else [query.where(grades.c.hand_in_id.in_(s)) for s in chunks(list(ids))]
    result_ids = {row.hand_in_id: row.result_id for one in queries for row in connection.execute(one)}
    found = GradeReader().by_result_id(connection, set(result_ids.values()))
    return {hand_in: found[result] for hand_in, result in result_ids.items()}


def whole_results(connection: Connection, result_ids: Collection[int]) -> dict[int, Result]:
    """With their feedback, by `Grade.result_id`."""
    query = select(results.c.id, results.c.digest)
    digests = {
        number: digest
        for some in chunks(list(result_ids))
        for number, digest in connection.execute(query.where(results.c.id.in_(some)))
    }
    stored = contents.load(connection, digests.values())
    return {number: Result.model_validate(json.loads(stored[digest])) for number, digest in digests.items()}
