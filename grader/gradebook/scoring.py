"""Works out the standings from raw marks, the policy, extensions and overrides."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, select

from grader.gradebook import suites, tables
from grader.gradebook.policy import Policy, lateness, stored_policy
from grader.gradebook.standing import Attempt, Flag, Override, RawMark, Standing, Standings
from grader.gradebook.students import Directory, Student, folded, group_key
from grader.gradebook.tables import authors, chunks, grades, hand_ins, marks, members
from grader.marking.result import total


def standings(
    connection: Connection,
    assignment: str,
    suite_id: int | None = None,
    student: Student | None = None,
    as_student_at: datetime | None = None,
) -> Standings:
    suite_id = suite_id or suites.pinned_id(connection, assignment)
    policy = stored_policy(connection, assignment)
    table = Standings(assignment, policy, policy.points_for(suites.points(connection, suite_id)), [])
    directory = Directory(connection, [student.key] if student else None)
    attempts = attempts_by_student(connection, assignment, suite_id, directory, policy, bool(student))

    def rows_by_student(source: Table) -> list[tuple[int, Any]]:
        query = select(source).where(source.c.assignment == assignment).order_by(source.c.id)
        found = connection.execute(query)
        return [(directory.owners[row.identity].id, row) for row in found if row.identity in directory.owners]

    extensions = {owner: row.until for owner, row in rows_by_student(tables.extensions)}
    overrides: dict[int, dict[str, Override]] = defaultdict(dict)
    for owner, row in rows_by_student(tables.overrides):
        if not row.exercise or row.exercise in table.points:
            overrides[owner][row.exercise] = Override(row.score, row.max_score, row.automatic, row.reason)

    deadlines = {
        owner: max(filter(None, (extensions.get(owner), policy.deadline)), default=None)
        for owner in directory.students
    }
    held = {
        owner
        for owner, deadline in deadlines.items()
        if as_student_at and policy.hold_hidden and not (deadline and lateness(as_student_at, deadline))
    }
    candidates = {
        owner: own if policy.attempt == "best" or student else own[-1:] for owner, own in attempts.items()
    }
    _read_marks(connection, [(one, owner in held) for owner, own in candidates.items() for one in own])

    has_roster = any(person.enrolled for person in directory.students.values())
    for person in sorted(directory.students.values(), key=lambda person: (folded(person.name), person.id)):
        if not (student or person.enrolled or person.id in attempts or person.id in overrides):
            continue
        own = attempts.get(person.id, [])
        choices: Sequence[Attempt | None] = own if policy.attempt == "best" else own[-1:]
        options = [
            standing_of(table, person, own, attempt, deadlines[person.id], overrides.get(person.id, {}))
            for attempt in choices or [None]
        ]
        standing = max(reversed(options), key=lambda one: -1 if one.score is None else one.score)
        _apply_final_override(table, standing)
        standing.held_back = person.id in held
        standing.flags = _flags(standing, policy, person.id in extensions, has_roster)
        table.rows.append(standing)
    return table


def attempts_by_student(
    connection: Connection,
    assignment: str,
    suite_id: int,
    directory: Directory,
    policy: Policy,
    few: bool = False,
) -> dict[int, list[Attempt]]:
    """Oldest first. A hand-in under the name of a group is each member's."""
    groups: dict[str, list[str]] = defaultdict(list)
    for row in connection.execute(select(members).where(members.c.assignment == assignment)):
        groups[row.group_name].append(row.identity)
    query = (
        select(
            *hand_ins.c["id", "origin", "submitted_at", "sheet_time", "sequence", "seen", "flagged_late"],
            *grades.c["id", "status", "score"],
            *authors.c["identity", "name"],
        )
        .select_from(hand_ins.join(authors))
        .outerjoin(grades, (grades.c.hand_in_id == hand_ins.c.id) & (grades.c.suite_id == suite_id))
        .where(hand_ins.c.assignment == assignment)
    )
    if few and not groups:
        query = query.where(authors.c.identity.in_(list(directory.owners)))
    found: dict[int, dict[int, Attempt]] = defaultdict(dict)
    for (
        number,
        origin,
        time,
        sheet_time,
        sequence,
        seen,
        late,
        grade,
        status,
        score,
        key,
        name,
    ) in connection.execute(query).all():
        group = (groups.get(key) or groups.get(group_key(name))) if groups else None
        for member in group or [key]:
            if owner := directory.owners.get(member):
                found[owner.id][number] = Attempt(
                    number, origin, time or sheet_time, sequence, seen, late,
                    grade, status or "grader_error", score, key, name if group else None,
                )  # fmt: skip
    return {owner: _in_order(list(own.values()), policy) for owner, own in found.items()}


def _in_order(attempts: list[Attempt], policy: Policy) -> list[Attempt]:
    """By the LMS's times or numbers where they tell, and otherwise in the order of their import."""
    if len(attempts) == 1:
        return attempts

    def imported(attempt: Attempt) -> int:
        # A folder that goes back to earlier code has changed. A Moodle download that does is an old one.
        return attempt.hand_in_id if attempt.identity.startswith("moodle/") else attempt.seen

    if all(policy.instant(attempt.submitted_at) for attempt in attempts):
        return sorted(
            attempts, key=lambda one: (policy.instant(one.submitted_at), one.sequence, imported(one))
        )

    def own_order(attempt: Attempt) -> tuple[float, int, int]:
        time = attempt.submitted_at if timed[attempt.identity] else None
        return (time.timestamp() if time else 0, attempt.sequence, imported(attempt))

    timed: dict[str, bool] = {}
    for attempt in attempts:
        timed[attempt.identity] = timed.get(attempt.identity, True) and attempt.submitted_at is not None
    attempts = sorted(attempts, key=own_order)
    latest = {attempt.identity: attempt.seen for attempt in attempts}
    return sorted(attempts, key=lambda attempt: latest[attempt.identity])


def _read_marks(connection: Connection, attempts: Sequence[tuple[Attempt, bool]]) -> None:
    """Each attempt comes with whether its hidden cases are held back."""
    whole: dict[int | None, dict[str, RawMark]] = defaultdict(dict)
    open_only: dict[int | None, dict[str, RawMark]] = defaultdict(dict)
    hiding = any(held for _, held in attempts)
    columns = [column for column in marks.c if hiding or column.name != "before_hidden"]
    for some in chunks(sorted({attempt.grade_id for attempt, _ in attempts if attempt.grade_id})):
        for row in connection.execute(select(*columns).where(marks.c.grade_id.in_(some))).all():
            whole[row[0]][row[1]] = RawMark._make(row[2:7])
            if hiding and row[7]:
                open_only[row[0]][row[1]] = RawMark._make(row[7])
    for attempt, held in attempts:
        attempt.marks = whole[attempt.grade_id]
        if held and attempt.status == "graded":
            attempt.marks = attempt.marks | open_only[attempt.grade_id]
            attempt.raw_score = total(mark.score for mark in attempt.marks.values())


def earned(mark: RawMark, points: float, policy: Policy) -> float:
    if mark.credit == "full":
        return points
    share: float | None = getattr(policy.credit, mark.credit) if mark.credit != "none" else None
    if share is None:
        share = mark.score / mark.max_score if mark.max_score else 0
    return round(share * points, 12)


def _rescaled(override: Override, points: float) -> float:
    return round(override.score * points / override.max_score, 9) if override.max_score else override.score


def standing_of(
    table: Standings,
    student: Student,
    attempts: list[Attempt],
    attempt: Attempt | None,
    deadline: datetime | None,
    overrides: dict[str, Override],
) -> Standing:
    """As if `attempt` counted."""
    standing = Standing(student, attempts, attempt, {}, None, deadline, None, 0, overrides, [])
    policy = table.policy
    if attempt and deadline and (time := policy.instant(attempt.submitted_at)):
        standing.late_by = lateness(time, deadline)
        standing.penalty_percent = policy.late.percent_for(standing.late_by)
    if attempt and attempt.status == "graded":
        standing.scores = {
            name: _rescaled(overrides[name], points)
            if name in overrides
            else earned(attempt.marks[name], points, policy)
            for name, points in table.points.items()
            if name in attempt.marks
        }
        standing.score = round(total(standing.scores.values()) * (100 - standing.penalty_percent) / 100, 9)
    return standing


def as_if_counted(table: Standings, attempt: Attempt) -> Standing:
    """For any attempt in one student's `table`. Overrides belong to the attempt that does count."""
    (real,) = table.rows
    if attempt is real.attempt:
        return real
    standing = standing_of(table, real.student, [attempt], attempt, real.deadline, {})
    standing.held_back = real.held_back
    return standing


def _apply_final_override(table: Standings, standing: Standing) -> None:
    if override := standing.overrides.get(""):
        standing.score, standing.penalty_percent = _rescaled(override, table.max_score), 0


def automatic_score(standing: Standing, exercise: str) -> float | None:
    """The raw mark that an override of `exercise`, or of the whole for "", stands in for."""
    if not exercise:
        return standing.raw_score
    return standing.marks[exercise].score if exercise in standing.marks else None


def _flags(standing: Standing, policy: Policy, extended: bool, has_roster: bool) -> list[Flag]:
    attempt, others = standing.attempt, [one for one in standing.attempts if one is not standing.attempt]
    timed = standing.late_by is not None
    raised: dict[Flag, object] = {
        "late": standing.late_by if timed else attempt and attempt.flagged_late and not extended,
        "time_unknown": attempt and standing.deadline and not timed,
        "extension": extended,
        "override": standing.overrides,
        "override_moved": not standing.held_back
        and any(one.automatic != automatic_score(standing, name) for name, one in standing.overrides.items()),
        "earlier_score": standing.score is None and any(one.status == "graded" for one in others),
        "attempt_without_grade": policy.attempt == "best"
        and any(one.status == "grader_error" for one in others),
        "older_seen_again": policy.attempt == "latest"
        and attempt
        and attempt.identity.startswith("moodle/")
        and any(one.identity == attempt.identity and one.seen > attempt.seen for one in others),
        "not_on_roster": has_roster and not standing.student.enrolled,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]
