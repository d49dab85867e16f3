"""An assignment's rules for turning raw marks into a score. They apply when scores are read."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field
from sqlalchemy import Connection, select

from grader.gradebook.tables import policies
from grader.model import Model

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Percent = Annotated[float, Field(ge=0, le=100, strict=True)]
Amount = Annotated[float, Field(ge=0, le=1e6, strict=True)]


def lateness(time: datetime, deadline: datetime) -> timedelta:
    """Zero when on time. A deadline of 23:59 lasts until that minute is over."""
    time = time.replace(microsecond=0, second=time.second if deadline.second else 0)
    return max(time.astimezone(UTC) - deadline, timedelta())


class Shares(Model):
    """The share of an exercise's points for each kind of partly right answer. Unset, it is the course's."""

    edge: Share | None = None
    mistake: Share | None = None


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


class Policy(Model):
    timezone: str | None = None
    deadline: AwareDatetime | None = None
    late: LatePenalty = LatePenalty()
    attempt: Literal["latest", "best"] = "latest"
    hold_hidden: bool = False
    """Until their deadline, students of the web service see only what the open cases give."""
    points: dict[str, Amount] = {}  # noqa: RUF012
    drop: tuple[str, ...] = ()
    out_of: Annotated[Amount, Field(gt=0)] | None = None
    credit: Shares = Shares()

    def points_for(self, course_points: Mapping[str, float]) -> dict[str, float]:
        points = {
            name: self.points.get(name, own) for name, own in course_points.items() if name not in self.drop
        }
        whole = math.fsum(points.values())
        scale = self.out_of / whole if self.out_of and whole else 1
        return {name: value * scale for name, value in points.items()}

    def instant(self, time: datetime | None) -> datetime | None:
        """In UTC. A time with no zone is in the policy's, and is unknown if that has none."""
        if time and not time.tzinfo:
            time = time.replace(tzinfo=ZoneInfo(self.timezone)) if self.timezone else None
        return time.astimezone(UTC) if time else None

    def show_time(self, time: datetime) -> str:
        if time.tzinfo and self.timezone:
            time = time.astimezone(ZoneInfo(self.timezone))
        return time.strftime("%Y-%m-%d %H:%M %Z").strip()


def stored_policy(connection: Connection, assignment: str) -> Policy:
    query = select(policies.c.rules).where(policies.c.assignment.in_([assignment, ""]))
    return Policy.model_validate(connection.scalar(query.order_by(policies.c.assignment.desc())) or {})
