"""Scores whose late penalty is unknown, since no worksheet of the download's own moment has dated the hand-in."""

from datetime import UTC, datetime, timedelta

from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.standing import WHOLE, Attempt, Standing
from grader.lms import is_dated_by_sheet

_WIDEST_ZONE = timedelta(hours=14)


def awaits_its_time(standing: Standing, policy: Policy, now: datetime) -> bool:
    """Whether a new download and its worksheet could change the penalty of the attempt that counts."""
    attempt = standing.attempt
    if not (attempt and standing.deadline and standing.score) or WHOLE in standing.overrides:
        return False
    if "changed_since_download" in standing.flags and "chosen_attempt" not in standing.flags:
        return policy.late.percent_for(lateness(now, standing.deadline)) > 0
    if {"time_unknown", "old_worksheet"}.isdisjoint(standing.flags):
        return False
    # A worksheet has only the time of each student's latest hand-in.
    if [attempt] != [one for one in standing.attempts if is_dated_by_sheet(one.reference)][-1:]:
        return False
    at_worst = lateness(min(now, _downloaded_by(attempt, policy) or now), standing.deadline)
    return policy.late.percent_for(at_worst) > standing.penalty_percent


def _downloaded_by(attempt: Attempt, policy: Policy) -> datetime | None:
    """The latest instant that its zip's date can mean: it may be in the class's zone, or in UTC."""
    if not attempt.fetched_at:
        return None
    in_utc = attempt.fetched_at.replace(tzinfo=UTC)
    return max(in_utc, policy.instant(attempt.fetched_at) or in_utc + _WIDEST_ZONE)
