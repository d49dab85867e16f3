"""An assignment's rules for turning raw marks into a score. They apply when scores are read."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field

from grader.marking.weights import Amount, Weights
from grader.model import Model

Percent = Annotated[float, Field(ge=0, le=100, strict=True)]

Settings: TypeAlias = dict[str, dict[str, Any]]
"""What has been set, by assignment and then by a name such as `late.percent`."""
SHARED = ""
"""In place of an assignment: the settings that hold wherever an assignment has none of its own."""
TIMES = ("opens", "deadline")
"""The settings that are instants."""


def lateness(time: datetime, deadline: datetime) -> timedelta:
    """Zero when on time. A deadline of 23:59 lasts until that minute is over."""
    time = time.replace(microsecond=0, second=time.second if deadline.second else 0)
    return max(time.astimezone(UTC) - deadline, timedelta())


class LatePenalty(Model):
    """In percent of the student's own score."""

    percent: Percent = 0
    percent_per_day: Percent = 0
    percent_per_hour: Percent = 0
    max_percent: Percent = 100
    grace_minutes: Amount = 0

    def percent_for(self, late_by: timedelta) -> float:
        if late_by <= timedelta(minutes=self.grace_minutes):
            return 0
        days, hours = (math.ceil(late_by / unit) for unit in (timedelta(days=1), timedelta(hours=1)))
        return min(
            self.max_percent, self.percent + days * self.percent_per_day + hours * self.percent_per_hour
        )


class Policy(Weights):
    timezone: str | None = None
    opens: AwareDatetime | None = None
    """Before this, the web service shows students neither the task nor the kit, and takes no hand-in."""
    deadline: AwareDatetime | None = None
    late: LatePenalty = LatePenalty()
    attempt: Literal["latest", "best"] = "latest"
    hold_hidden: bool = False
    """Until their deadline, students of the web service see only what the open cases give."""

    @classmethod
    def of(cls, settings: Mapping[str, Mapping[str, Any]], assignment: str) -> Self:
        rules: dict[str, Any] = {}
        for name, value in {**settings.get(SHARED, {}), **settings.get(assignment, {})}.items():
            table, dot, part = name.partition(".")
            rules[table] = {**rules.get(table, {}), part: value} if dot else value
        return cls.model_validate(rules)

    def instant(self, time: datetime | None) -> datetime | None:
        """In UTC. A time with no zone is in the policy's, and is unknown if that has none."""
        if time and not time.tzinfo:
            time = time.replace(tzinfo=ZoneInfo(self.timezone)) if self.timezone else None
        return time.astimezone(UTC) if time else None

    def later(self, time: datetime, days: int, hours: int) -> datetime:
        """Days are counted on the local calendar, so that 23:59 stays 23:59 when the clocks change."""
        local = time.astimezone(ZoneInfo(self.timezone)) if self.timezone else time
        return (local + timedelta(days=days)).astimezone(UTC) + timedelta(hours=hours)

    def show_time(self, time: datetime) -> str:
        if time.tzinfo and self.timezone:
            time = time.astimezone(ZoneInfo(self.timezone))
        return time.strftime("%Y-%m-%d %H:%M %Z").strip()

    def typed_time(self, time: datetime) -> str:
        """As the instructor would type it: with no offset where the policy's zone says it all."""
        if self.timezone:
            local = time.astimezone(ZoneInfo(self.timezone))
            is_clear = local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset()
            time = local.replace(tzinfo=None) if is_clear else local
        return time.isoformat(" ", "seconds" if time.second else "minutes")
