"""Stores settings, decisions and what sheets list, and reads all that stands about an assignment."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select

from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import SHARED, Policy, Settings
from grader.gradebook.scoring.records import Arrival, Decision, DecisionKind, Listing, Records, Ruling
from grader.gradebook.scoring.rulings import standing_rulings
from grader.gradebook.storage import grades, hand_marks, suites, tables
from grader.gradebook.storage.steps import standing
from grader.gradebook.storage.suites import Cases
from grader.gradebook.storage.tables import arrivals, decisions, hand_ins, listings

# Built once: making a statement takes longer than running it.
_ASSIGNMENT, _REFERENCES = bindparam("assignment"), bindparam("references", expanding=True)  # type: ignore[var-annotated]
_SETTINGS = select(tables.settings).where(standing(tables.settings)).order_by(tables.settings.c.id)
_DECISIONS = (
    select(*decisions.c["step_id", "kind", "student", "subject", "value"])
    .where((decisions.c.assignment == _ASSIGNMENT) | (decisions.c.assignment == SHARED), standing(decisions))
    .order_by(decisions.c.id)
)
_LISTINGS = (
    select(*listings.c["after", "reference", "group_name", "submitted_at", "state", "extended_until"])
    .where(listings.c.assignment == _ASSIGNMENT, standing(listings))
    .order_by(listings.c.id)
)
_ARRIVALS = (
    select(*arrivals.c[Arrival._fields[:-2]], hand_ins.c.submitted_at, hand_ins.c.sequence)
    .join_from(arrivals, hand_ins)
    .where(hand_ins.c.assignment == _ASSIGNMENT, standing(arrivals))
    .order_by(arrivals.c.id)
)
_OWN_LISTINGS = _LISTINGS.where(listings.c.reference.in_(_REFERENCES))
_OWN_ARRIVALS = _ARRIVALS.where(arrivals.c.reference.in_(_REFERENCES))
_A_GROUP = _LISTINGS.where(listings.c.group_name != "").limit(1)


def settings(connection: Connection) -> Settings:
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
    rows = [
        {
            "step_id": step,
            "assignment": assignment,
            "name": name,
            "is_set": name in own,
            "value": own.get(name),
        }
        for assignment, name in differences(before, after)
        for own in [after.get(assignment, {})]
    ]
    connection.execute(insert(tables.settings), rows)


def differences(before: Settings, after: Settings) -> list[tuple[str, str]]:
    """The assignment and the name of each setting that differs."""
    old, new = (
        {(a, name): value for a, own in s.items() for name, value in own.items()} for s in (before, after)
    )
    return sorted(
        key for key in old.keys() | new.keys() if (key in old, old.get(key)) != (key in new, new.get(key))
    )


def decide(
    connection: Connection,
    step: int,
    assignment: str,
    student: Student | None,
    kind: DecisionKind,
    value: Any,
    subject: str = "",
) -> None:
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


def rule(connection: Connection, step: int, assignment: str, group: str, ruling: Ruling | None) -> None:
    """A decision about a group of answers, and about no student. None takes the earlier one back."""
    row = {"step_id": step, "assignment": assignment, "kind": "ruling", "student": [], "subject": group}
    connection.execute(insert(decisions), row | {"value": ruling and ruling._asdict()})


def add_listings(
    connection: Connection, step: int, assignment: str, rows: Iterable[Mapping[str, Any]]
) -> None:
    """Each row has a `reference`, `group_name`, `submitted_at`, `state` and `extended_until`."""
    after = connection.scalar(select(func.max(arrivals.c.id))) or 0
    if added := [{"step_id": step, "assignment": assignment, "after": after, **row} for row in rows]:
        connection.execute(insert(listings), added)


def has_just_listed(connection: Connection, assignment: str, rows: Sequence[Mapping[str, Any]]) -> bool:
    """Whether each row is the latest about its student already, with no hand-in imported since."""
    asked = {"assignment": assignment}
    latest = {row.reference: row._asdict() for row in connection.execute(_LISTINGS, asked)}
    imported = _ARRIVALS.where(arrivals.c.step_id.is_not(None)).subquery()
    since = connection.scalar(select(func.max(imported.c.id)), asked) or 0
    earlier = (latest.get(row["reference"]) for row in rows)
    return all(
        was and was.pop("after") >= since and was == row for was, row in zip(earlier, rows, strict=True)
    )


def authors(connection: Connection, assignment: str) -> list[tuple[str, str]]:
    """The references and names under which it has been handed in."""
    return [(row.reference, row.name) for row in connection.execute(_ARRIVALS, {"assignment": assignment})]


def group_names(connection: Connection, assignment: str) -> set[str]:
    return {
        row.group_name for row in connection.execute(_LISTINGS, {"assignment": assignment}) if row.group_name
    }


def load(
    connection: Connection, assignment: str, suite_id: int | None, student: Student | None = None
) -> Records:
    """With `student`, what concerns only others may be left out. With no suite, nothing has a grade yet."""
    asked = {"assignment": assignment, "references": list(student.references) if student else []}
    decided = list(map(Decision._make, connection.execute(_DECISIONS, asked)))
    # A group's hand-in is under another name than its members'.
    is_narrow = student and all(one.kind != "group" for one in decided)
    is_narrow = is_narrow and not connection.execute(_A_GROUP, asked).first()
    came = list(map(Arrival._make, connection.execute(_OWN_ARRIVALS if is_narrow else _ARRIVALS, asked)))
    listed = list(map(Listing._make, connection.execute(_OWN_LISTINGS if is_narrow else _LISTINGS, asked)))
    ids = {arrival.hand_in_id for arrival in came}
    examples = {ruling.example for ruling in standing_rulings(decided)}
    graded = grades.under(connection, suite_id, ids | examples if is_narrow else None) if suite_id else {}
    others = grades.under_any(connection, ids - graded.keys())
    policy, points = (
        policy_under(connection, assignment, suite_id),
        suites.points(connection, suite_id) if suite_id else {},
    )
    found = Records(assignment, policy, points, came, listed, decided, graded | others, set(others))
    if suite_id and (written := suites.written(connection, suite_id)):
        marks = (mark for grade in found.grades.values() for mark in grade.marks.values())
        own = {mark.written for mark in marks if mark.written} if is_narrow else None
        found.marking = hand_marks.load(connection, assignment, written, points, decided, own)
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
