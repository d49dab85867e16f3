"""Stores settings, decisions and what sheets list, and reads all that stands about an assignment."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select

from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.chronology import chronology
from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import SHARED, Policy, Settings
from grader.gradebook.scoring.records import Arrival, Decision, DecisionKind, Listing, Records
from grader.gradebook.scoring.rulings import rulings_that_hold
from grader.gradebook.storage import chronologies, grades, hand_marks, suites, tables
from grader.gradebook.storage.steps import not_undone
from grader.gradebook.storage.suites import Cases
from grader.gradebook.storage.tables import arrivals, decisions, hand_ins, listings
from grader.lms import is_dated_by_sheet

# Built once: making a statement takes longer than running it.
_ASSIGNMENT, _REFERENCES = bindparam("assignment"), bindparam("references", expanding=True)  # type: ignore[var-annotated]
_SETTINGS = select(tables.settings).where(not_undone(tables.settings)).order_by(tables.settings.c.id)
_DECISIONS = (
    select(*decisions.c["step_id", "kind", "student", "subject", "value"])
    .where(
        (decisions.c.assignment == _ASSIGNMENT) | (decisions.c.assignment == SHARED), not_undone(decisions)
    )
    .order_by(decisions.c.id)
)
_LISTINGS = (
    select(
        *listings.c["after", "reference", "group_name", "submitted_at", "state", "extended_until", "step_id"]
    )
    .where(listings.c.assignment == _ASSIGNMENT, not_undone(listings))
    .order_by(listings.c.id)
)
_ARRIVALS = (
    select(*(arrivals.c[name] if name in arrivals.c else hand_ins.c[name] for name in Arrival._fields))
    .join_from(arrivals, hand_ins)
    .where(hand_ins.c.assignment == _ASSIGNMENT, not_undone(arrivals))
    .order_by(arrivals.c.id)
)
_OWN_LISTINGS = _LISTINGS.where(listings.c.reference.in_(_REFERENCES))
_OWN_ARRIVALS = _ARRIVALS.where(arrivals.c.reference.in_(_REFERENCES))
_LISTED_ASSIGNMENTS = select(listings.c.assignment).distinct()
_A_LISTED_GROUP = _LISTINGS.where(listings.c.group_name != "").limit(1)
_A_LINKED_GROUP = _DECISIONS.where(decisions.c.kind == "group").limit(1)


def settings(connection: Connection) -> Settings:
    """The policy's settings, for every assignment, as the steps that stand have left them."""
    found: Settings = {}
    for row in connection.execute(_SETTINGS):
        own = found.setdefault(row.assignment, {})
        if row.is_set:
            own[row.name] = row.value
        else:
            own.pop(row.name, None)
    return {assignment: own for assignment, own in found.items() if own}


def policy_under(connection: Connection, assignment: str, suite_id: int | None) -> Policy:
    """The settings, over what the course says in this suite."""
    total = suites.out_of(connection, suite_id) if suite_id else None
    return Policy.of(settings(connection), assignment).by_default_out_of(total)


def change_settings(connection: Connection, step: int, before: Settings, after: Settings) -> None:
    """Stores only what differs, so that undoing the step leaves later changes alone."""
    rows = []
    for assignment, name in differences(before, after):
        own = after.get(assignment, {})
        setting = {"assignment": assignment, "name": name, "is_set": name in own, "value": own.get(name)}
        rows.append({"step_id": step, **setting})
    connection.execute(insert(tables.settings), rows)
    if any(row["name"] == "timezone" for row in rows):
        work_out_chronology(connection)


def differences(before: Settings, after: Settings) -> list[tuple[str, str]]:
    """The assignment and the name of each setting that differs."""
    found = []
    for assignment in sorted(before.keys() | after.keys()):
        old, new = before.get(assignment, {}), after.get(assignment, {})
        same = {name for name in old.keys() & new.keys() if old[name] == new[name]}
        found += [(assignment, name) for name in sorted((old.keys() | new.keys()) - same)]
    return found


def decide(
    connection: Connection,
    step: int,
    assignment: str,
    student: Student | None,
    kind: DecisionKind,
    value: Any,
    subject: str = "",
) -> None:
    """Stores a decision about a student, or with None about the class. A `value` of None takes one back."""
    row = {"step_id": step, "assignment": assignment, "kind": kind, "subject": subject, "value": value}
    connection.execute(insert(decisions), row | {"student": student.all_references if student else []})


def extra_times(connection: Connection, directory: Directory) -> dict[int, dict[str, int]]:
    """By student id: the `days` and `hours` that are added to each of their deadlines."""
    decided = map(Decision._make, connection.execute(_DECISIONS, {"assignment": SHARED}))
    latest = {
        owner.id: one.value
        for one in decided
        if one.kind == "extra_time" and (owner := directory.first_owner(one.references))
    }
    return {number: span for number, span in latest.items() if span}


def add_listings(
    connection: Connection, step: int, assignment: str, rows: Iterable[Mapping[str, Any]]
) -> None:
    """Each row has a `reference`, `group_name`, `submitted_at`, `state` and `extended_until`."""
    after = connection.scalar(select(func.max(arrivals.c.id))) or 0
    if added := [{"step_id": step, "assignment": assignment, "after": after, **row} for row in rows]:
        connection.execute(insert(listings), added)
        work_out_chronology(connection, assignment)


def work_out_chronology(connection: Connection, assignment: str | None = None) -> None:
    """Call it when downloads, sheets or the time zone have changed. With no assignment, it does them all."""
    for name in [assignment] if assignment else connection.scalars(_LISTED_ASSIGNMENTS).all():
        asked = {"assignment": name}
        listed = list(map(Listing._make, connection.execute(_LISTINGS, asked)))
        came = list(map(Arrival._make, connection.execute(_ARRIVALS, asked))) if listed else []
        chronologies.store(connection, name, chronology(came, listed, policy_under(connection, name, None)))


def is_outdated(connection: Connection, step: int, assignment: str) -> bool:
    """Whether another worksheet is newer than the one that this step read."""
    places = chronologies.load(connection, assignment).sheets
    return step in places and step != list(places)[-1]


def repeats_last_download(connection: Connection, assignment: str, hand_in_ids: Collection[int]) -> bool:
    """Whether it held just these hand-ins, and no worksheet's times have been read since."""
    asked, last = {"assignment": assignment}, _last_imported(connection, assignment)
    timed = _LISTINGS.where(listings.c.after >= last, listings.c.submitted_at.is_not(None))
    if connection.execute(timed.limit(1), asked).first():
        return False
    step = connection.scalar(select(arrivals.c.step_id).filter_by(id=last)) or 0
    return set(connection.scalars(select(arrivals.c.hand_in_id).filter_by(step_id=step))) == set(hand_in_ids)


def _last_imported(connection: Connection, assignment: str) -> int:
    imported = _ARRIVALS.where(arrivals.c.step_id.is_not(None), ~arrivals.c.alone).subquery()
    return connection.scalar(select(func.max(imported.c.id)), {"assignment": assignment}) or 0


def has_just_listed(connection: Connection, assignment: str, rows: Sequence[Mapping[str, Any]]) -> bool:
    """Whether each row is the latest about its student already, with no hand-in imported since."""
    asked = {"assignment": assignment}
    latest = {row.reference: row._asdict() for row in connection.execute(_LISTINGS, asked)}
    since = _last_imported(connection, assignment)
    for row in rows:
        earlier = latest.get(row["reference"])
        if not earlier or earlier["after"] < since or earlier != {**earlier, **row}:
            return False
    return True


def authors(connection: Connection, assignment: str) -> list[tuple[str, str]]:
    """The references and names under which it has been handed in."""
    return [(row.reference, row.name) for row in connection.execute(_ARRIVALS, {"assignment": assignment})]


def group_names(connection: Connection, assignment: str) -> set[str]:
    """The groups that its sheets have named."""
    return {
        row.group_name for row in connection.execute(_LISTINGS, {"assignment": assignment}) if row.group_name
    }


def has_groups(connection: Connection, assignment: str) -> bool:
    """Whether a sheet or the instructor has put anyone in a group for it."""
    asked = {"assignment": assignment}
    return any(connection.execute(query, asked).first() for query in (_A_LINKED_GROUP, _A_LISTED_GROUP))


def load(
    connection: Connection, assignment: str, suite_id: int | None, student: Student | None = None
) -> Records:
    """With `student`, what concerns only others may be left out. With no suite, no grades are read."""
    asked = {"assignment": assignment, "references": list(student.references) if student else []}
    decided = list(map(Decision._make, connection.execute(_DECISIONS, asked)))
    # A group's hand-in is under another name than its members', so with groups everyone's are read.
    is_narrow = student and not has_groups(connection, assignment)
    came = list(map(Arrival._make, connection.execute(_OWN_ARRIVALS if is_narrow else _ARRIVALS, asked)))
    listed = list(map(Listing._make, connection.execute(_OWN_LISTINGS if is_narrow else _LISTINGS, asked)))
    found = Records(assignment, policy_under(connection, assignment, suite_id), came, listed, decided)
    if listed or any(is_dated_by_sheet(one.reference) for one in came):
        found.chronology = chronologies.load(connection, assignment)
    if not suite_id:
        return found

    ids = {arrival.hand_in_id for arrival in came}
    examples = {ruling.example for ruling in rulings_that_hold(decided)}
    graded = grades.under(connection, suite_id, ids | examples if is_narrow else None)
    others = grades.under_any(connection, ids - graded.keys())
    found.grades, found.by_other_cases = graded | others, set(others)
    found.points = suites.points(connection, suite_id)
    if written := suites.written(connection, suite_id):
        marks = (mark for grade in found.grades.values() for mark in grade.marks.values())
        answers = {mark.written for mark in marks if mark.written} if is_narrow else None
        found.marking = hand_marks.load(connection, assignment, written, found.points, decided, answers)
    return found


def marking(
    connection: Connection, assignment: str, cases: Cases | int, answers: Collection[str] | None = None
) -> Marking:
    """By these cases, or by the suite with this id. With `answers`, only their marks are read."""
    if isinstance(cases, int):
        written, points = suites.written(connection, cases), suites.points(connection, cases)
    else:
        written, points = dict(cases.written), dict(cases.points)
    query = _DECISIONS.where(decisions.c.kind.in_(["rubric", "release"]))
    decided = map(Decision._make, connection.execute(query, {"assignment": assignment}).all())
    return hand_marks.load(connection, assignment, written, points, decided, answers)
