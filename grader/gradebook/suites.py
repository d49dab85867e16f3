"""The cases that a gradebook marks an assignment by, and the change from one suite to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Select, bindparam, insert, select, update

from grader.errors import GraderError
from grader.gradebook.changes import log
from grader.gradebook.tables import assignments, grades, hand_ins, now, suites


class SuiteChanged(GraderError):
    def __init__(self, assignment: str) -> None:
        super().__init__(
            f"Another regrade of {assignment} changed its cases meanwhile. Run the same command again."
        )


@dataclass(frozen=True)
class Pinned:
    id: int
    version: str
    seed: str = field(repr=False)
    points: dict[str, float]
    blob: bytes = field(repr=False)
    settings: str = ""
    """What else the grades of a regrade depend on, such as its time limit."""


_IN_USE = select(assignments.c.pinned_id, assignments.c.staged_id).where(
    assignments.c.name == bindparam("assignment")
)


def in_use(connection: Connection, assignment: str) -> tuple[int | None, int | None]:
    """The ids of the pinned suite and of the staged one."""
    row = connection.execute(_IN_USE, {"assignment": assignment}).first()
    return (row.pinned_id, row.staged_id) if row else (None, None)


def names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(assignments.c.name).order_by(assignments.c.name)))


def pinned_id(connection: Connection, assignment: str) -> int:
    found = in_use(connection, assignment)[0]
    if found is None:
        held = ", ".join(names(connection)) or "no assignment yet"
        raise GraderError(f"Nothing has been graded for {assignment!r}. This gradebook holds {held}.")
    return found


def points(connection: Connection, suite_id: int) -> dict[str, float]:
    return dict(connection.execute(select(suites.c.points).where(suites.c.id == suite_id)).scalar_one())


def load(connection: Connection, suite_id: int | None) -> Pinned | None:
    row = connection.execute(select(suites).where(suites.c.id == suite_id)).first()
    return Pinned(row.id, row.version, row.seed, row.points, row.blob, row.settings) if row else None


def _add(connection: Connection, assignment: str, **suite: Any) -> Pinned:
    row = {"assignment": assignment, "created_at": now(), **suite}
    return Pinned(connection.execute(insert(suites).returning(suites.c.id), row).scalar_one(), **suite)


def pin(
    connection: Connection, assignment: str, version: str, seed: str, points: Mapping[str, float], blob: bytes
) -> Pinned:
    if winner := load(connection, in_use(connection, assignment)[0]):
        return winner
    suite = _add(
        connection, assignment, version=version, seed=seed, points=dict(points), blob=blob, settings=""
    )
    connection.execute(insert(assignments), {"name": assignment, "pinned_id": suite.id})
    return suite


def stage(
    connection: Connection,
    assignment: str,
    version: str,
    seed: str,
    points: Mapping[str, float],
    blob: bytes,
    settings: str,
) -> Pinned:
    pinned_id(connection, assignment)
    begun = load(connection, in_use(connection, assignment)[1])
    if begun and (begun.version, begun.seed, begun.settings) == (version, seed, settings):
        return begun
    suite = _add(
        connection, assignment, version=version, seed=seed, points=dict(points), blob=blob, settings=settings
    )
    connection.execute(update(assignments).where(assignments.c.name == assignment).values(staged_id=suite.id))
    return suite


def settled(suite_id: int) -> Select[Any]:
    """The hand-ins that need no more grading under a suite."""
    return select(grades.c.hand_in_id).where(grades.c.suite_id == suite_id, grades.c.status != "grader_error")


def switch(connection: Connection, assignment: str, suite_id: int, who: str | None) -> bool:
    pinned, staged = in_use(connection, assignment)
    if suite_id == pinned:
        return True
    if pinned is None or suite_id != staged:
        raise SuiteChanged(assignment)
    tried = select(grades.c.hand_in_id).where(grades.c.suite_id == suite_id)
    # Our own fault must not take a grade away, but a hand-in that never had one holds nobody up.
    would_lose = hand_ins.c.id.in_(settled(pinned)) & hand_ins.c.id.not_in(settled(suite_id))
    behind = select(hand_ins.c.id).where(
        hand_ins.c.assignment == assignment, hand_ins.c.id.not_in(tried) | would_lose
    )
    if connection.execute(behind.limit(1)).first():
        return False
    connection.execute(
        update(assignments).where(assignments.c.name == assignment).values(pinned_id=suite_id, staged_id=None)
    )
    version = connection.scalar(select(suites.c.version).where(suites.c.id == suite_id))
    log(connection, who, f"Regraded under course version {version}", assignment)
    return True
