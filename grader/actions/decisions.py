"""What an instructor decides for one student: an extension, an override, and the attempt that counts.

`seen` is the last step that the editor knew of. If another has settled the same thing since, they are told.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from grader.actions.steps import Draft, Outcome, new_step
from grader.errors import BadInput, GraderError, Slip
from grader.gradebook.book import Gradebook, groups, standings
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.dossiers import Dossier, dossiers
from grader.gradebook.scoring.policy import SHARED, Policy
from grader.gradebook.scoring.records import DecisionKind
from grader.gradebook.scoring.standing import WHOLE, Override
from grader.gradebook.storage import records, steps, tables
from grader.lms.times import deadline_at
from grader.reports.listings import number


@dataclass
class _Deciding:
    step: Draft
    assignment: str
    student: Student
    kind: DecisionKind
    subject: str
    dossier: Dossier

    @property
    def earlier(self) -> Any:
        """The decision that holds so far."""
        return self.dossier.decided(self.kind, self.subject)

    def settle(self, value: Any, what: str, reason: str) -> None:
        """Stores the decision, and names the step that it replaces."""
        step = self.step
        if self.earlier is not None and value is not None:
            decided = steps.where(step.connection, tables.steps.c.kind == "decision", tables.steps.c.stands)
            replaced = [one for one in decided if step.topics[0] in one.topics][-1:]
            step.outcome.notes += [
                f"This replaces step {one.id} by {one.who}: {one.what}" for one in replaced
            ]
        records.decide(
            step.connection, step.number, self.assignment, self.student, self.kind, value, self.subject
        )
        step.outcome.what = f"{what}: {reason}" if reason else what


@contextmanager
def _deciding(
    book: Gradebook,
    assignment: str,
    student: Student,
    kind: DecisionKind,
    subject: str,
    who: str | None,
    seen: int | None,
) -> Iterator[_Deciding]:
    with new_step(book, who, "decision", assignment, student) as step:
        step.settles(f"{kind}/{assignment}/{student.id}/{subject}", seen)
        if not student.enrolled and any(one.id == student.id for one in groups(step.connection, assignment)):
            # What is decided for a group would reach none of its members.
            raise GraderError(f"{student.name} is a group. Name each of its members instead.")
        found = records.load(step.connection, assignment, suite_id=None, student=student)
        dossier = dossiers(found, step.directory).get(student.id, Dossier())
        yield _Deciding(step, assignment, student, kind, subject, dossier)


def extend(
    book: Gradebook,
    assignment: str,
    student: Student,
    until: str | None,
    reason: str = "",
    *,
    who: str | None = None,
    seen: int | None = None,
    may_shorten: bool = True,
) -> Outcome:
    """`until` is a time, or `+3d` or `+12h` from the class's deadline. None takes the extension back."""
    with _deciding(book, assignment, student, "extension", "", who, seen) as deciding:
        policy = Policy.of(records.settings(deciding.step.connection), assignment)
        if until is None:
            if not deciding.earlier and deciding.dossier.extended_until:
                raise GraderError(
                    f"{student.name}'s extension for {assignment} comes from Moodle. Remove it there, "
                    "and export into a new grading worksheet."
                )
            if not deciding.earlier:
                raise GraderError(f"{student.name} has no extension for {assignment} that was given here.")
            deciding.settle(None, "Extension removed", reason)
            return deciding.step.outcome
        moment, notes = _extended(until, policy), deciding.step.outcome.notes
        if deciding.earlier and moment < (earlier := datetime.fromisoformat(deciding.earlier)):
            was, now = map(policy.show_time, (earlier, moment))
            shortens = f"This shortens the extension, from {was} to {now}."
            if not may_shorten:
                raise Slip(shortens)
            notes.append(shortens)
        deciding.settle(moment.isoformat(), f"Extension until {policy.show_time(moment)}", reason)
        if policy.deadline and _span(until):
            notes.append(
                f"{until} counts from the class's deadline, {policy.show_time(policy.deadline)}, and not from an "
                "earlier extension. The new time stays if that deadline moves."
            )
        if not policy.deadline:
            notes.append(f"{assignment} has no deadline, so nobody is late until it has.")
    return deciding.step.outcome


def _span(text: str) -> dict[str, int] | None:
    """`+3d` → 3 `days` and 0 `hours`."""
    found = re.fullmatch(r"\+? ?(\d{1,4}) ?(d|days?|h|hours?)", text.strip().lower())
    if not found:
        return None
    count = int(found[1])
    return {"days": count, "hours": 0} if found[2].startswith("d") else {"days": 0, "hours": count}


def span_text(span: dict[str, int]) -> str:
    """Extra time in words, such as "3 days"."""
    count, unit = (span["days"], "day") if span["days"] else (span["hours"], "hour")
    return f"{count} {unit}{'s' * (count != 1)}"


def _extended(until: str, policy: Policy) -> datetime:
    if not (span := _span(until)):
        moment = deadline_at(until, policy.timezone)
        if policy.deadline and moment < policy.deadline:
            raise GraderError(
                f"{policy.show_time(moment)} is before the deadline, {policy.show_time(policy.deadline)}."
            )
        return moment
    if not policy.deadline:
        raise GraderError(f"The policy has no deadline to add {until} to. Set one, or give a date.")
    return policy.later(policy.deadline, **span).astimezone(policy.deadline.tzinfo)


def give_extra_time(
    book: Gradebook,
    student: Student,
    time: str | None,
    reason: str = "",
    *,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """Adds `3d` or `12h` to every deadline, also those set later. None takes it back."""
    span = _span(time) if time is not None else None
    if time is not None and not (span and any(span.values())):
        raise GraderError(f"Extra time is a number of days or hours, like 2d or 36h, not {time!r}.")
    with new_step(book, who, "decision", student=student) as step:
        step.settles(f"extra_time/{student.id}", seen)
        earlier = records.extra_times(step.connection, step.directory).get(student.id)
        if span != earlier:
            records.decide(step.connection, step.number, SHARED, student, "extra_time", span)
            what = f"Extra time of {span_text(span)} for every assignment" if span else "Extra time removed"
            what += f" (was {span_text(earlier)})" if earlier else ""
            step.outcome.what = f"{what}: {reason}" if reason else what
    return step.outcome


def override(
    book: Gradebook,
    assignment: str,
    student: Student,
    score: float | None,
    reason: str,
    exercise: str = WHOLE,
    *,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """Sets the final score, or one exercise's before any late penalty. None takes the override back."""
    subject = exercise or assignment
    with _deciding(book, assignment, student, "override", exercise, who, seen) as deciding:
        if score is None:
            if not deciding.earlier:
                raise GraderError(f"{student.name} has no override of {subject}.")
            deciding.settle(None, f"Override of {subject} removed", reason)
            return deciding.step.outcome
        table = standings(deciding.step.connection, assignment, student)
        (standing,) = table.rows
        if exercise and exercise not in table.points:
            raise GraderError(
                f"{exercise!r} is not among the exercises that count: {', '.join(table.points)}."
            )
        if exercise and exercise not in standing.marks:
            raise GraderError(f"{student.name} has no graded hand-in. Override the whole score instead.")
        most = table.points[exercise] if exercise else table.max_score
        # Points that a policy has scaled are shown with two decimals, and 8.89 then means all of 8.888….
        score = most if score == round(most, 2) else score
        if not 0 <= score <= most:
            raise GraderError(f"The score for {subject} must be from 0 to {round(most, 2):g}, not {score:g}.")
        if not reason.strip():
            raise BadInput({"reason": "An override needs a reason."})
        was = standing.scores.get(exercise) if exercise else standing.score
        change = f"{'no score' if was is None else number(was)} → {number(score)} of {number(most)}"
        value = Override(score, most, standing.automatic_score(exercise), reason)
        deciding.settle(value._asdict(), f"Override of {subject}, {change}", reason)
    return deciding.step.outcome


def choose_attempt(
    book: Gradebook,
    assignment: str,
    student: Student,
    position: int | None,
    reason: str = "",
    *,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """Makes an attempt count, by its number from 1, whatever comes later. None leaves it to the policy again."""
    with _deciding(book, assignment, student, "attempt", "", who, seen) as deciding:
        if position is None:
            if not deciding.earlier:
                raise GraderError(f"No attempt has been chosen for {student.name} in {assignment}.")
            deciding.settle(None, "The policy chooses the attempt again", reason)
            return deciding.step.outcome
        attempts = standings(deciding.step.connection, assignment, student).rows[0].attempts
        if not 1 <= position <= len(attempts):
            raise GraderError(
                f"{student.name} has no attempt {position}. Attempts in {assignment}: {len(attempts)}."
            )
        attempt = attempts[position - 1]
        if attempt.status != "graded":
            raise GraderError(f"Attempt {position} ({attempt.origin}) has no score, so it cannot count.")
        deciding.settle(attempt.hand_in_id, f"Attempt {position} ({attempt.origin}) counts", reason)
    return deciding.step.outcome
