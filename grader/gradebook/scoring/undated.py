"""Scores whose late penalty is unknown, since no worksheet of the download's own moment has dated the hand-in."""

from datetime import UTC, datetime, timedelta

from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.standing import WHOLE, Attempt, Standing
from grader.lms import is_dated_by_sheet

_WIDEST_ZONE = timedelta(hours=14)


def awaits_its_time(standing: Standing, policy: Policy, now: datetime) -> bool:
    """Whether the worksheet of its download could change the penalty of the attempt that counts."""
    attempt = standing.attempt
    if not (attempt and standing.deadline and standing.score) or WHOLE in standing.overrides:
        return False
    if "changed_since_download" in standing.flags and "chosen_attempt" not in standing.flags:
        return policy.late.percent_for(lateness(now, standing.deadline)) > 0
    if not is_dated_by_sheet(attempt.reference):
        return False
    if not (attempt.may_be_later or "time_unknown" in standing.flags):
        return False
    later = (policy.instant(one.submitted_at) for one in replacements(standing) if not one.may_be_later)
    at_worst = min(filter(None, (now, _downloaded_by(attempt, policy), *later)))
    return policy.late.percent_for(lateness(at_worst, standing.deadline)) > standing.penalty_percent


def replacements(standing: Standing) -> list[Attempt]:
    """What came in Moodle after the attempt that counts. A new worksheet has only the last one's time."""
    own = [one for one in standing.attempts if is_dated_by_sheet(one.reference)]
    return own[own.index(standing.attempt) + 1 :] if standing.attempt in own else []


def _downloaded_by(attempt: Attempt, policy: Policy) -> datetime | None:
    """The latest instant that its zip's date can mean: it may be in the class's zone, or in UTC."""
    if not attempt.fetched_at:
        return None
    in_utc = attempt.fetched_at.replace(tzinfo=UTC)
    return max(in_utc, policy.instant(attempt.fetched_at) or in_utc + _WIDEST_ZONE)
