"""Works out the standings: which attempt counts, and what the policy and the instructor make of it."""

from dataclasses import replace
from datetime import datetime

from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student, by_name
from grader.gradebook.scoring.dossiers import Dossier, dossiers
from grader.gradebook.scoring.hand_marks import Marking
from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.records import Grade, RawMark, Records
from grader.gradebook.scoring.rulings import by_behavior, ruled, rulings_that_hold
from grader.gradebook.scoring.standing import FLAG_TEXT, WHOLE, Attempt, Flag, Override, Standing, Standings
from grader.gradebook.scoring.timeline import timeline
from grader.marking.by_hand import verdict
from grader.marking.result import total
from grader.written import EMPTY_DIGEST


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
    table.rulings = by_behavior(rulings_that_hold(records.decisions), records.grades)
    table.marking = records.marking
    table.hides_hand_marks = bool(
        as_student_at and records.marking.questions and not records.marking.is_released
    )
    found = dossiers(records, directory)
    has_roster = not student and any(person.enrolled for person in directory.present)
    for person in [student] if student else sorted(directory.present, key=by_name):
        dossier = found.get(person.id) or Dossier()
        if student or person.enrolled or dossier.arrivals or _overrides(dossier):
            standing = _standing(table, records, person, dossier, as_student_at)
            if has_roster and not person.enrolled:
                standing.flags.append("not_on_roster")
            table.rows.append(standing)
    return table


def as_if_counted(table: Standings, attempt: Attempt) -> Standing:
    """For any attempt in one student's `table`. Overrides belong to the attempt that does count."""
    (real,) = table.rows
    if attempt is real.attempt:
        return real
    supposed = Standing(real.student, [attempt], real.deadline, {}, real.held_back)
    _count(table, supposed, attempt)
    return supposed


def marks_may_choose_attempts(table: Standings) -> bool:
    """Whether a mark by hand can change which attempt counts for any student."""
    later = [attempt for row in table.rows for attempt in row.attempts[1:]]
    return any(table.policy.attempt == "best" or (one.grade and one.grade.is_like_starter) for one in later)


def _standing(
    table: Standings, records: Records, student: Student, dossier: Dossier, as_student_at: datetime | None
) -> Standing:
    policy, extension = table.policy, _extension(dossier, records.policy)
    # With no deadline for the class nobody is late, so an extension cannot make anyone so.
    deadline = max(policy.deadline, extension or policy.deadline) if policy.deadline else None
    order = timeline(dossier, records)
    standing = Standing(student, order.attempts, deadline, {}, group=dossier.group)
    standing.has_own_extension = bool(dossier.decided("extension"))
    if as_student_at and policy.hold_hidden:
        standing.held_back = not (deadline and lateness(as_student_at, deadline))
    for exercise, override in _overrides(dossier).items():
        if exercise == WHOLE or exercise in table.points:
            standing.overrides[exercise] = override
        else:
            standing.idle_overrides[exercise] = override
    for attempt in standing.attempts:
        attempt.grade = attempt.grade and _as_shown(table, attempt.grade, standing.held_back)

    chosen = [one for one in standing.attempts if one.hand_in_id == dossier.decided("attempt")]
    if candidates := chosen or _candidates(table, standing):
        _count(table, standing, _best(table, standing, candidates))
    if whole := standing.overrides.get(WHOLE):
        standing.score, standing.penalty_percent = _rescaled(whole, table.max_score), 0

    raised = _flags(standing, policy, bool(extension))
    if chosen:
        raised.add("chosen_attempt")
    elif policy.attempt == "best":  # Then it does not matter which attempt is the latest.
        raised |= order.flags - {"order_unknown", "older_seen_again", "older_download"}
    else:
        raised |= order.flags
    if not chosen:
        raised |= _starter_flags(table, standing)
    if "later_like_starter" in raised:  # Then the attempt that scores higher does count.
        raised.discard("order_unknown")
    is_alone = standing.attempt and not standing.attempt.group
    if is_alone and not chosen and any(one.group for one in standing.attempts):
        raised.add("apart_from_group")
    # Once another exercise has an override, the instructor may have set it again under a new name.
    if not standing.overrides and standing.idle_overrides.keys() - records.points.keys():
        raised.add("override_idle")
    if standing.attempt and standing.attempt.hand_in_id in records.by_other_cases:
        raised.add("other_cases")
    standing.flags = [flag for flag in FLAG_TEXT if flag in raised] if raised else []
    return standing


def _overrides(dossier: Dossier) -> dict[str, Override]:
    decided = dossier.decisions.items()
    return {subject: Override(**value) for (kind, subject), value in decided if kind == "override"}


def _as_shown(table: Standings, grade: Grade, held_back: bool) -> Grade:
    """A raw grade with the rulings and the marks by hand that this table's reader may see."""
    if held_back:  # No ruling applies, since who shares a behavior depends on the hidden cases too.
        grade = _open_cases_only(grade)
    elif table.rulings:
        grade = ruled(grade, table.rulings)
    if table.marking.questions and not table.hides_hand_marks:
        grade = _with_hand_marks(grade, table.marking)
    return grade


def _candidates(table: Standings, standing: Standing) -> list[Attempt]:
    """The attempts that may count. One that holds no work, or has no grade yet, displaces none that has."""
    handed_in = [attempt for attempt in standing.attempts if not attempt.left_out]
    tried = [attempt for attempt in handed_in if attempt.status in ("graded", "grader_error")]
    if not tried:
        return handed_in[-1:]
    if table.policy.attempt == "best":
        return tried
    worked = next((one for one in reversed(tried) if not _is_like_starter(table, standing, one)), tried[-1])
    # What is like the starter counts only if it scores no less, which is unknown while `worked` has no score.
    return [worked] if worked is tried[-1] or worked.status != "graded" else [worked, tried[-1]]


def _is_like_starter(table: Standings, standing: Standing, attempt: Attempt) -> bool:
    """Whether it earns no more than the untouched starter.

    A written answer may be stray text, such as an earlier wording of its question. It is work until it is marked 0,
    unless its mark cannot matter.
    """
    if not (attempt.grade and attempt.grade.is_like_starter):
        return False
    counted = (name for name, points in table.points.items() if points and name not in standing.overrides)
    marks = (attempt.marks[name] for name in counted if name in attempt.marks)
    written = (mark for mark in marks if mark.written not in (None, EMPTY_DIGEST))
    return not any(mark.score or mark.status == "unmarked" for mark in written)


def _starter_flags(table: Standings, standing: Standing) -> set[Flag]:
    if standing.attempt is None:
        return set()
    if _is_like_starter(table, standing, standing.attempt):
        return set() if standing.overrides else {"like_starter"}
    last = standing.attempts[-1]
    return {"later_like_starter"} if not last.left_out and _is_like_starter(table, standing, last) else set()


def _extension(dossier: Dossier, policy: Policy) -> datetime | None:
    """The latest of ours, the student's extra time and the LMS's."""
    extra = dossier.decided("extra_time")
    ours = dossier.decided("extension")
    times = (
        ours and datetime.fromisoformat(ours),
        extra and policy.deadline and policy.later(policy.deadline, **extra),
        policy.instant(dossier.extended_until),
    )
    return max(filter(None, times), default=None)


def _open_cases_only(grade: Grade) -> Grade:
    grade = grade._replace(is_like_starter=False)  # Or which attempt counts would tell of the hidden cases.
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


def _count(table: Standings, standing: Standing, attempt: Attempt) -> None:
    """Makes `attempt` the one that counts, and sets the lateness and the scores that follow from it."""
    standing.attempt, policy = attempt, table.policy
    if standing.deadline and (time := policy.instant(attempt.submitted_at)):
        standing.late_by = lateness(time, standing.deadline)
        standing.penalty_percent = policy.late.percent_for(standing.late_by)
    if attempt.status != "graded":
        return
    standing.scores, standing.unmarked, marks = {}, {}, attempt.marks
    for name, points in table.points.items():
        if name not in marks:
            continue
        mark = marks[name]
        if name in standing.overrides:
            standing.scores[name] = _rescaled(standing.overrides[name], points)
        elif mark.status == "unmarked" and points:
            standing.unmarked[name] = points
        else:
            standing.scores[name] = policy.earned(mark.credit, mark.score, mark.max_score, points)
    if not standing.unmarked:
        standing.score = standing.after_penalty(total(standing.scores.values()))


def _best(table: Standings, unscored: Standing, candidates: list[Attempt]) -> Attempt:
    """Of equal ones, the latest.

    An unmarked answer is given full marks here, so that an attempt gets marked for as long as it may be the best.
    """

    def score_at_best(attempt: Attempt) -> float:
        supposed = replace(unscored)
        _count(table, supposed, attempt)
        if supposed.unmarked:
            answered = (name for name in supposed.unmarked if attempt.marks[name].written != EMPTY_DIGEST)
            hoped_for = (supposed.unmarked[name] for name in answered)
            return supposed.after_penalty(total([*supposed.scores.values(), *hoped_for]))
        return -1 if supposed.score is None else supposed.score

    return max(reversed(candidates), key=score_at_best) if len(candidates) > 1 else candidates[0]


def _rescaled(override: Override, points: float) -> float:
    return round(override.score * points / override.max_score, 9) if override.max_score else override.score


def _flags(standing: Standing, policy: Policy, is_extended: bool) -> set[Flag]:
    attempt, raised = standing.attempt, set[Flag]()
    if is_extended:
        raised.add("extension")
    if standing.unmarked and standing.score is None:
        raised.add("unmarked")
    if standing.late_by:
        raised.add("late")
    elif attempt and standing.late_by is None:  # With no time to go by, we have only the LMS's word.
        if attempt.flagged_late and not is_extended:
            raised.add("late")
        if standing.deadline:
            raised.add("time_unknown")
    for exercise, override in standing.overrides.items():
        raised.add("override")
        if not standing.held_back and override.automatic != standing.automatic_score(exercise):
            raised.add("override_moved")
    for other in standing.attempts:
        if other is attempt:
            continue
        if attempt and other.status == "graded" and standing.score_so_far is None:
            raised.add("earlier_score")
        if other.status == "waiting" or (other.status == "grader_error" and policy.attempt == "best"):
            raised.add("attempt_without_grade")
        if other is standing.attempts[-1] and other.left_out:
            raised.add(other.left_out)
        if other is standing.attempts[-1] and attempt and other.status == "unreadable":
            raised.add("later_unusable")
    return raised
