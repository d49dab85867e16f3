"""What an instructor decides: the policy, extensions and overrides. Each change goes into the history."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Table, delete, insert, select

from grader.errors import GraderError
from grader.gradebook import scoring
from grader.gradebook.changes import log
from grader.gradebook.database import Database
from grader.gradebook.policy import Policy, stored_policy
from grader.gradebook.policy_file import describe
from grader.gradebook.students import Student, group_key
from grader.gradebook.tables import extensions, members, overrides, policies
from grader.gradebook.times import deadline_at


def stored_policies(book: Database) -> dict[str, Policy]:
    with book.reading() as connection:
        return _policies(connection)


def _policies(connection: Connection) -> dict[str, Policy]:
    rows = connection.execute(select(policies).order_by(policies.c.assignment))
    return {row.assignment: Policy.model_validate(row.rules) for row in rows}


def set_policies(
    book: Database, given: Mapping[str, Policy], *, keep_others: bool = False, who: str | None = None
) -> None:
    """By assignment, with "" for those with none. A file is the whole policy; a form keeps the others."""
    with book.writing() as connection:
        before = _policies(connection)
        after = {**before, **given} if keep_others else given
        connection.execute(delete(policies))
        for assignment, policy in after.items():
            rules = policy.model_dump(mode="json", exclude_defaults=True)
            connection.execute(insert(policies), {"assignment": assignment, "rules": rules})
        for assignment in sorted(before.keys() | after.keys()):
            old, new = (describe(one.get(assignment) or one.get("") or Policy()) for one in (before, after))
            if old != new:
                log(connection, who, f"Policy: {'; '.join(new) or 'the defaults'}", assignment or None)


def _remove(connection: Connection, table: Table, student: Student, **where: str) -> int:
    own = delete(table).where(table.c.identity.in_(student.keys))
    return connection.execute(own.filter_by(**where)).rowcount


def _refuse_group(connection: Connection, assignment: str, student: Student) -> None:
    """What is decided for a group would reach none of its members."""
    named = members.c.group_name.in_([*student.keys, group_key(student.name)])
    if not student.enrolled and connection.scalar(
        select(members.c.identity).where(members.c.assignment == assignment, named)
    ):
        raise GraderError(f"{student.name} is a group. Name each of its members instead.")


def extend(
    book: Database,
    assignment: str,
    student: Student,
    until: str | None,
    reason: str = "",
    who: str | None = None,
) -> datetime | None:
    """`until` is a time, or `+3d` or `+12h` from the deadline. None takes the extension back."""
    with book.writing() as connection:
        _refuse_group(connection, assignment, student)
        policy = stored_policy(connection, assignment)
        removed = _remove(connection, extensions, student, assignment=assignment)
        moment = None if until is None else _extended(until, policy)
        if moment:
            row = {"assignment": assignment, "identity": student.key, "until": moment}
            connection.execute(insert(extensions), row)
        elif not removed:
            raise GraderError(f"{student.name} has no extension for {assignment}.")
        what = f"Extension until {policy.show_time(moment)}" if moment else "Extension removed"
        log(connection, who, f"{what}: {reason}" if reason else what, assignment, student.key)
    return moment


def _extended(until: str, policy: Policy) -> datetime:
    span = re.fullmatch(r"\+? ?(\d{1,4}) ?(?:(d|days?)|h|hours?)", until.strip().lower())
    if not span:
        moment = deadline_at(until, policy.timezone)
        if policy.deadline and moment < policy.deadline:
            raise GraderError(
                f"{policy.show_time(moment)} is before the deadline, {policy.show_time(policy.deadline)}."
            )
        return moment
    if not policy.deadline:
        raise GraderError(f"The policy has no deadline to add {until} to. Set one, or give a date.")
    if not span[2]:
        return policy.deadline + timedelta(hours=int(span[1]))
    # Days are counted on the local calendar, so that 23:59 stays 23:59 when the clocks change.
    local = policy.deadline.astimezone(ZoneInfo(policy.timezone)) if policy.timezone else policy.deadline
    return local + timedelta(days=int(span[1]))


def override(
    book: Database,
    assignment: str,
    student: Student,
    score: float | None,
    reason: str,
    exercise: str = "",
    who: str | None = None,
) -> None:
    """Sets the final score, or one exercise's before any late penalty. None takes the override back."""
    with book.writing() as connection:
        _refuse_group(connection, assignment, student)
        table = scoring.standings(connection, assignment, student=student)
        (standing,) = table.rows
        subject = exercise or assignment
        removed = _remove(connection, overrides, student, assignment=assignment, exercise=exercise)
        if score is None:
            if not removed:
                raise GraderError(f"{student.name} has no override of {subject}.")
            what = f"Override of {subject} removed"
            log(connection, who, f"{what}: {reason}" if reason else what, assignment, student.key)
            return
        if exercise and exercise not in table.points:
            raise GraderError(
                f"{exercise!r} is not among the exercises that count: {', '.join(table.points)}."
            )
        if exercise and exercise not in standing.scores:
            raise GraderError(f"{student.name} has no graded hand-in. Override the whole score instead.")
        most = table.points[exercise] if exercise else table.max_score
        if not 0 <= score <= most:
            raise GraderError(f"The score for {subject} must be from 0 to {most:g}, not {score:g}.")
        if not reason.strip():
            raise GraderError("An override needs a reason.")
        row = {"assignment": assignment, "identity": student.key, "exercise": exercise, "reason": reason}
        automatic = scoring.automatic_score(standing, exercise)
        connection.execute(
            insert(overrides), {**row, "score": score, "max_score": most, "automatic": automatic}
        )
        was = standing.scores[exercise] if exercise else standing.score
        change = f"{'no score' if was is None else format(was, 'g')} → {score:g} of {most:g}"
        log(connection, who, f"Override of {subject}, {change}: {reason}", assignment, student.key)
