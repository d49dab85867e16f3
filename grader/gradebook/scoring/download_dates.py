"""What the dates of Moodle's zips say about a time that a worksheet gives. An unpacked download has no date."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Arrival
from grader.gradebook.scoring.standing import Attempt

CLOCK_SLACK = timedelta(minutes=1)
"""Two downloads that are dated within this say nothing about their order."""
_FIRST_REAL_DATE = datetime(2001, 1, 1)

Side = Literal["before", "after"] | None
"""Where a time lies from a download. None if that is not sure."""


def real_date(arrival: Arrival) -> datetime | None:
    """Of its download. Those of an upgraded gradebook have made-up dates, which give only their order."""
    return arrival.fetched_at if arrival.fetched_at and arrival.fetched_at >= _FIRST_REAL_DATE else None


@dataclass(slots=True)
class DownloadDates:
    """For each of one student's hand-ins, the dates of the oldest and the newest download that held it."""

    policy: Policy
    _oldest: dict[int, datetime] = field(default_factory=dict)
    _newest: dict[int, datetime] = field(default_factory=dict)

    def add(self, arrival: Arrival) -> None:
        if date := real_date(arrival):
            number = arrival.hand_in_id
            self._oldest[number] = min(date, self._oldest.get(number, date))
            self._newest[number] = max(date, self._newest.get(number, date))

    def side_of_oldest(self, attempt: Attempt, time: datetime) -> Side:
        """A time after the attempt's oldest download is not when it was first handed in."""
        return self._side(time, self._oldest.get(attempt.hand_in_id))

    def side_of_newest(self, attempt: Attempt, time: datetime) -> Side:
        """A time after the attempt's newest download may be that of work which we have not seen."""
        return self._side(time, self._newest.get(attempt.hand_in_id))

    def came_after(self, attempt: Attempt, other: Attempt) -> bool:
        """Whether every download of `attempt` is newer than every one of `other`."""
        came, held = self._oldest.get(attempt.hand_in_id), self._newest.get(other.hand_in_id)
        return bool(came and held and came - held > CLOCK_SLACK)

    def _side(self, time: datetime, date: datetime | None) -> Side:
        """A zip's date has no zone, and may be the class's or UTC. The side is sure if both agree."""
        if not date:
            return None
        in_zone = self.policy.instant(date)
        offset = date.replace(tzinfo=UTC) - in_zone if in_zone else timedelta()
        earliest, latest = sorted([date, date + offset])
        if time < earliest:
            return "before"
        return "after" if time > latest + CLOCK_SLACK else None
