"""Works out the standings: which attempt counts, and what the policy and the instructor make of it."""

from dataclasses import replace
from datetime import datetime

from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.dossiers import Dossier, dossiers
from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.records import Grade, RawMark, Records
from grader.gradebook.scoring.rulings import by_behavior, ruled, standing_rulings
from grader.gradebook.scoring.standing import FLAG_TEXT, WHOLE, Attempt, Flag, Override, Standing, Standings
from grader.gradebook.scoring.timeline import timeline
from grader.identity import folded
from grader.marking.by_hand import verdict
from grader.marking.result import total


def standings(
    records: Records,
    directory: Directory,
    student: Student | None = None,
    as_student_at: datetime | None = None,
) -> Standings:
    """Everyone's standing, or one student's.

    With `as_student_at`, hidden-case marks are held back if the policy holds them at that time.
    """
    table = Standings(records.assignment, records.policy, records.policy.points_for(records.points), [])
    table.rulings = by_behavior(standing_rulings(records.decisions), records.grades)
    table.marking = records.marking
    table.hides_hand_marks = bool(
        as_student_at and records.marking.questions and not records.marking.is_released
    )
    found = dossiers(records, directory)
    has_roster = not student and any(person.enrolled for person in directory.present)
    for person in [student] if student else sorted(directory.present, key=lambda s: (folded(s.name), s.id)):
        dossier = found.get(person.id) or Dossier()
        has_override = any(kind == "override" for kind, _ in dossier.decisions)
        if student or person.enrolled or dossier.arrivals or has_override:
            standing = _standing(table, records, person, dossier, as_student_at)
            standing.flags += ["not_on_roster"] if has_roster and not person.enrolled else []
            table.rows.append(standing)
    return table


def as_if_counted(table: Standings, attempt: Attempt) -> Standing:
    """For any attempt in one student's `table`. Overrides belong to the attempt that does count."""
    (real,) = table.rows
    if attempt is real.attempt:
        return real
    return _scored(table, Standing(real.student, [attempt], real.deadline, {}, real.held_back), attempt)


def _standing(
    table: Standings, records: Records, student: Student, dossier: Dossier, as_student_at: datetime | None
) -> Standing:
    policy, extension = table.policy, _extension(dossier, table.policy)
    # With no deadline for the class nobody is late, so an extension cannot make anyone so.
    deadline = max(policy.deadline, extension or policy.deadline) if policy.deadline else None
    overrides = {
        subject: Override(**value)
        for (kind, subject), value in dossier.decisions.items()
        if kind == "override"
    }
    idle = {
        name: overrides.pop(name) for name in list(overrides) if name != WHOLE and name not in table.points
    }
    order = timeline(dossier.arrivals, dossier.listings, records.grades, policy)
    standing = Standing(
        student, order.attempts, deadline, overrides, group=dossier.group, idle_overrides=idle
    )
    standing.has_own_extension = ("extension", "") in dossier.decisions
    if as_student_at and policy.hold_hidden and not (deadline and lateness(as_student_at, deadline)):
        standing.held_back = True
        for attempt in standing.attempts:
            attempt.grade = attempt.grade and _open_cases_only(attempt.grade)
    elif table.rulings:  # Who shares a behavior depends on the hidden cases too.
        for attempt in standing.attempts:
            attempt.grade = attempt.grade and ruled(attempt.grade, table.rulings)
    if table.marking.questions and not table.hides_hand_marks:
        for attempt in standing.attempts:
            attempt.grade = attempt.grade and _with_hand_marks(attempt.grade, table.marking)

    chosen = [one for one in order.attempts if one.hand_in_id == dossier.decisions.get(("attempt", ""))]
    options = (_scored(table, standing, one) for one in reversed(chosen or _candidates(standing, policy)))
    standing = max(options, key=_at_best, default=standing)
    if whole := overrides.get(WHOLE):
        standing.score, standing.penalty_percent = _rescaled(whole, table.max_score), 0

    raised = _flags(standing, policy, bool(extension))
    raised |= {"chosen_attempt"} if chosen else order.flags
    if policy.attempt == "best":
        raised -= {"order_unknown", "older_seen_again", "older_download"}
    if standing.attempt and standing.attempt.hand_in_id in records.by_other_cases:
        raised.add("other_cases")
    standing.flags = [flag for flag in FLAG_TEXT if flag in raised] if raised else []
    return standing


def _candidates(standing: Standing, policy: Policy) -> list[Attempt]:
    """The attempts that may count. One that holds no work, or has no grade yet, displaces none that has."""
    handed_in = [attempt for attempt in standing.attempts if not attempt.left_out]
    tried = [attempt for attempt in handed_in if attempt.status in ("graded", "grader_error")]
    if policy.attempt == "best":
        return tried or handed_in[-1:]
    return (tried or handed_in)[-1:]


def _extension(dossier: Dossier, policy: Policy) -> datetime | None:
    """The latest of ours, the student's extra time and the LMS's.

    A sheet that lacks the LMS's may be an old one, so it takes none away.
    """
    extra = dossier.decisions.get(("extra_time", ""))
    ours = dossier.decisions.get(("extension", ""))
    listed = [one.extended_until for one in dossier.listings if one.extended_until]
    times = (
        ours and datetime.fromisoformat(ours),
        extra and policy.deadline and policy.later(policy.deadline, **extra),
        policy.instant(listed[-1]) if listed else None,
    )
    return max(filter(None, times), default=None)


def _open_cases_only(grade: Grade) -> Grade:
    if not grade.before_hidden:
        return grade
    marks = {**grade.marks, **grade.before_hidden}
    return grade._replace(marks=marks, score=total(mark.score for mark in marks.values()))


def _with_hand_marks(grade: Grade, marking: Marking) -> Grade:
    given = {}
    for name, question in marking.questions.items():
        mark = grade.marks.get(name)
        if mark and mark.written and (score := question.score(mark.written)) is not None:
            status, credit = verdict(score, question.points, mark.written)
            given[name] = RawMark(status, score, question.points, credit, None, written=mark.written)
    if not given:
        return grade
    raw = total([grade.score or 0, *(mark.score for mark in given.values())])
    return grade._replace(marks={**grade.marks, **given}, score=raw)


def _scored(table: Standings, unscored: Standing, attempt: Attempt) -> Standing:
    """As if `attempt` counted."""
    standing, policy = replace(unscored, attempt=attempt), table.policy
    if standing.deadline and (time := policy.instant(attempt.submitted_at)):
        standing.late_by = lateness(time, standing.deadline)
        standing.penalty_percent = policy.late.percent_for(standing.late_by)
    if attempt.status == "graded":
        standing.scores, standing.unmarked, marks = {}, {}, attempt.marks
        for name, points in table.points.items():
            if not (mark := marks.get(name)):
                continue
            if name in standing.overrides:
                standing.scores[name] = _rescaled(standing.overrides[name], points)
            elif mark.status == "unmarked" and points:
                standing.unmarked[name] = points
            else:
                standing.scores[name] = policy.earned(mark.credit, mark.score, mark.max_score, points)
        standing.score = (
            None if standing.unmarked else standing.after_penalty(total(standing.scores.values()))
        )
    return standing


def _at_best(standing: Standing) -> float:
    """With full marks for what is unmarked, so that an attempt is marked for as long as it may be the best."""
    if standing.unmarked:
        return standing.after_penalty(total([*standing.scores.values(), *standing.unmarked.values()]))
    return -1 if standing.score is None else standing.score


def _rescaled(override: Override, points: float) -> float:
    return round(override.score * points / override.max_score, 9) if override.max_score else override.score


def _flags(standing: Standing, policy: Policy, is_extended: bool) -> set[Flag]:
    attempt = standing.attempt
    others = [one for one in standing.attempts if one is not attempt]
    last = standing.attempts[-1] if standing.attempts and standing.attempts[-1] is not attempt else None
    is_timed = standing.late_by is not None
    raised: dict[Flag, object] = {
        "unmarked": standing.unmarked and standing.score is None,
        "late": standing.late_by if is_timed else attempt and attempt.flagged_late and not is_extended,
        "time_unknown": attempt and standing.deadline and not is_timed,
        "extension": is_extended,
        "override": standing.overrides,
        "override_moved": not standing.held_back
        and any(one.automatic != standing.automatic_score(name) for name, one in standing.overrides.items()),
        "earlier_score": attempt
        and standing.score_so_far is None
        and any(o.status == "graded" for o in others),
        "later_unusable": attempt and last and last.status == "unreadable",
        "attempt_without_grade": any(
            one.status == "waiting" or (one.status == "grader_error" and policy.attempt == "best")
            for one in others
        ),
        "draft": last and last.left_out == "draft",
        "withdrawn": last and last.left_out == "withdrawn",
    }
    return {flag for flag, is_raised in raised.items() if is_raised}
