"""The cases that a gradebook marks an assignment by, and the change from one suite to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, bindparam, exists, insert, select, update

from grader.errors import GraderError
from grader.gradebook.storage import contents
from grader.gradebook.storage.steps import not_undone
from grader.gradebook.storage.tables import arrivals, hand_ins, now, suites


class SuiteChanged(GraderError):
    def __init__(self, assignment: str) -> None:
        super().__init__(
            f"Another regrade of {assignment} changed its cases meanwhile. Run the same command again."
        )


@dataclass(frozen=True)
class Cases:
    """A suite as the gradebook keeps it."""

    version: str
    seed: str = field(repr=False)
    points: Mapping[str, float]
    blob: bytes = field(repr=False)
    id: int = 0
    """Set once it is stored."""
    written: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The `task` and `rubric` of each question that a person marks, so that marks are read without the cases."""
    out_of: float | None = None
    """What the course scales the points to."""


_OWN = suites.c.assignment == bindparam("assignment")
_PINNED = (
    select(suites.c.id)
    .where(_OWN, suites.c.state == "pinned", not_undone(suites))
    .order_by(suites.c.id.desc())
    .limit(1)
)
_STAGED = select(suites).where(_OWN, suites.c.state == "staged")
_HAS_ARRIVALS = exists().where(
    hand_ins.c.assignment == suites.c.assignment, arrivals.c.hand_in_id == hand_ins.c.id, not_undone(arrivals)
)
_IN_USE = select(suites.c.assignment).where(suites.c.offered | _HAS_ARRIVALS).distinct()


def names(connection: Connection) -> list[str]:
    """The assignments that are open for hand-ins, or have some."""
    return sorted(connection.scalars(_IN_USE))


def pinned_id(connection: Connection, assignment: str) -> int | None:
    """Of the suite whose grades count."""
    found: int | None = connection.scalar(_PINNED, {"assignment": assignment})
    return found


def points(connection: Connection, suite_id: int) -> dict[str, float]:
    """The course's own, by exercise."""
    return dict(connection.execute(select(suites.c.points).where(suites.c.id == suite_id)).scalar_one())


def out_of(connection: Connection, suite_id: int) -> float | None:
    """What the course scales the points to, if anything."""
    found: float | None = connection.scalar(select(suites.c.out_of).where(suites.c.id == suite_id))
    return found


def version(connection: Connection, suite_id: int) -> str:
    """Of the course that the suite was drawn from."""
    return str(connection.execute(select(suites.c.version).where(suites.c.id == suite_id)).scalar_one())


def written(connection: Connection, suite_id: int) -> dict[str, Any]:
    """As in `Cases.written`."""
    return connection.scalar(select(suites.c.written).where(suites.c.id == suite_id)) or {}


def load(connection: Connection, suite_id: int) -> Cases:
    """The whole suite. The functions above read one part, without the cases."""
    row = connection.execute(select(suites).where(suites.c.id == suite_id)).one()
    blob = contents.load_one(connection, row.digest)
    return Cases(row.version, row.seed, row.points, blob, row.id, row.written or {}, row.out_of)


def pin(connection: Connection, assignment: str, cases: Cases, replacing: int | None = None) -> Cases:
    """Pins an assignment's first suite. If another grader came first, theirs is returned."""
    pinned = pinned_id(connection, assignment)
    if pinned and pinned != replacing:
        return load(connection, pinned)
    return _add(connection, assignment, cases, state="pinned", settings="")


def offer(connection: Connection, suite_id: int) -> None:
    """Keeps its assignment among `names`, even while nothing has been handed in."""
    connection.execute(update(suites).filter_by(id=suite_id).values(offered=True))


def stage(connection: Connection, assignment: str, cases: Cases, settings: str) -> Cases:
    """Begins a regrade, or goes on with the one that has the same cases and `settings`.

    Grades under a staged suite do not count until `switch`.
    """
    begun = connection.execute(_STAGED, {"assignment": assignment}).first()
    if begun and (begun.version, begun.seed, begun.settings) == (cases.version, cases.seed, settings):
        return load(connection, begun.id)
    if begun:
        connection.execute(update(suites).filter_by(id=begun.id).values(state="abandoned"))
    return _add(connection, assignment, cases, state="staged", settings=settings)


def require_current(connection: Connection, assignment: str, suite_id: int) -> None:
    """Raises unless the suite is the pinned or the staged one."""
    if suite_id != pinned_id(connection, assignment):
        staged = connection.execute(_STAGED, {"assignment": assignment}).first()
        if not staged or staged.id != suite_id:
            raise SuiteChanged(assignment)


def switch(connection: Connection, step: int, assignment: str, suite_id: int) -> None:
    """Pins the staged suite, for as long as `step` stands."""
    staged = update(suites).filter_by(id=suite_id, state="staged")
    if not connection.execute(staged.values(state="pinned", step_id=step)).rowcount:
        raise SuiteChanged(assignment)


def _add(connection: Connection, assignment: str, cases: Cases, **more: Any) -> Cases:
    (digest,) = contents.keep(connection, [cases.blob])
    row: dict[str, Any] = {"version": cases.version, "seed": cases.seed, "points": dict(cases.points)}
    row |= {"digest": digest, "assignment": assignment, "created_at": now(), "offered": False, **more}
    row |= {"written": dict(cases.written), "out_of": cases.out_of}
    suite_id = connection.execute(insert(suites).returning(suites.c.id), row).scalar_one()
    return replace(cases, id=suite_id)
