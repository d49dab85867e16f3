"""Deadlines and late rules, in words for a student."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from babel.dates import format_date, format_timedelta

from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.standing import WHOLE, Standings
from grader.messages import Message, message


class LateWarning(NamedTuple):
    said: Message
    is_costly: bool
    """Whether a hand-in now would take the place of one with a smaller penalty."""


def with_weekday(policy: Policy, time: datetime, language: str) -> str:
    """Such as "Friday 2027-01-15 23:59 CET"."""
    local = time.astimezone(ZoneInfo(policy.timezone)) if policy.timezone else time
    return f"{format_date(local.date(), 'EEEE', language)} {policy.show_time(time)}"


def time_left(deadline: datetime, language: str) -> str:
    """Such as "in 3 days" or "2 hours ago". Below two of a unit, it takes the next smaller one."""
    now = datetime.now(UTC)
    left = deadline - now
    if now > deadline and not lateness(now, deadline):
        left += timedelta(minutes=1)  # A deadline lasts until its minute is over.
    seconds = abs(left.total_seconds())
    unit = 86_400 if seconds >= 2 * 86_400 else 3600 if seconds >= 7200 else 60
    # Rounded toward zero, so that nobody is promised more time than they have.
    whole = int(left.total_seconds() / unit) * unit or int(left.total_seconds())
    return format_timedelta(whole, threshold=2, add_direction=True, locale=language)


def counting_rule(table: Standings) -> Message:
    """Which hand-in gives the score. `table` is one student's."""
    (own,) = table.rows
    if WHOLE in own.overrides:
        return message("Your instructor has set the final score, so a new hand-in does not change it.")
    if "chosen_attempt" in own.flags:
        return message(
            "Your instructor has chosen the attempt that counts, so a new one does not replace it."
        )
    if table.policy.attempt == "best":
        return message("Your best attempt counts.")
    if "later_like_starter" in own.flags:
        return message("The last attempt does not count, since it earns no more than the untouched starter.")
    return message("Your latest attempt counts.")


def late_rule(policy: Policy) -> list[Message]:
    """What a late hand-in costs, in sentences."""
    late = policy.late
    said = []
    if late.percent:
        said.append(message("A late hand-in loses {percent}% at once.", percent=float(late.percent)))
    if daily := float(late.percent_per_day):
        said.append(message("Each day late, or part of one, costs {percent}%.", percent=daily))
    if hourly := float(late.percent_per_hour):
        said.append(message("Each hour late, or part of one, costs {percent}%.", percent=hourly))
    if not said or not late.max_percent:
        return [message("Late hand-ins are accepted, and marked as late.")]
    if late.max_percent < 100:
        said.append(message("The penalty is at most {percent}%.", percent=float(late.max_percent)))
    if late.grace_minutes:
        said.append(message("The first {minutes} min are free.", minutes=float(late.grace_minutes)))
    return said


def late_warning(table: Standings, at: datetime, has_waiting: bool) -> LateWarning | None:
    """What a hand-in at this time would cost. `table` is one student's."""
    (own,), policy = table.rows, table.policy
    percent = float(policy.late.percent_for(lateness(at, own.deadline))) if own.deadline else 0
    if not percent:
        return None
    is_settled = "chosen_attempt" in own.flags or WHOLE in own.overrides
    replaces = policy.attempt == "latest" and not is_settled
    if replaces and own.score_so_far is not None:
        said = message(
            "The deadline has passed. A hand-in now loses {percent}%, so it can get at most {most}, "
            "and it replaces your score of {score}.",
            percent=percent,
            most=round(table.max_score * (100 - percent) / 100, 2),
            score=round(float(own.score_so_far), 2),
        )
        return LateWarning(said, percent > own.penalty_percent)
    if replaces and has_waiting:
        said = message(
            "The deadline has passed. A hand-in now loses {percent}%, and it replaces the one that is being graded.",
            percent=percent,
        )
        return LateWarning(said, True)
    return LateWarning(
        message("The deadline has passed. A hand-in now loses {percent}%.", percent=percent), False
    )
