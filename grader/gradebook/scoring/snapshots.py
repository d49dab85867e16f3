"""A Moodle download and a worksheet each show the whole class at one moment. This gathers them from the records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Arrival, Listing
from grader.lms import group_key, is_dated_by_sheet

CLOCK_SLACK = timedelta(minutes=1)
"""Two downloads that are dated within this say nothing about their order."""
_FIRST_REAL_DATE = datetime(2001, 1, 1)


def real_date(arrival: Arrival) -> datetime | None:
    """Of its download. Those of an upgraded gradebook have made-up dates, which give only their order."""
    return arrival.fetched_at if arrival.fetched_at and arrival.fetched_at >= _FIRST_REAL_DATE else None


def is_earlier(date: datetime | None, other: datetime | None) -> bool:
    """Whether two downloads' dates say that the first is the older."""
    return bool(date and other and other - date > CLOCK_SLACK)


class Span(NamedTuple):
    """When a download may have been made, by the clock of the worksheets."""

    earliest: datetime = datetime.min
    latest: datetime = datetime.max


def span_of(date: datetime | None, policy: Policy) -> Span:
    """A zip's date has no zone, and may be the class's or UTC. An unpacked download has no date."""
    if not date:
        return Span()
    in_zone = policy.instant(date)
    other = date + (date.replace(tzinfo=UTC) - in_zone) if in_zone else date
    return Span(min(date, other), max(date, other) + CLOCK_SLACK)


@dataclass(eq=False)
class Download:
    key: tuple[int, datetime | None]
    """The step that brought it, and its zip's date."""
    span: Span
    work: dict[str, int] = field(default_factory=dict)
    """The hand-in of each author, who is a student or a group."""

    @property
    def step(self) -> int:
        return self.key[0]

    @property
    def date(self) -> datetime | None:
        return self.key[1]


@dataclass(eq=False)
class Worksheet:
    steps: list[int]
    """Those that read it, with the newest `terms` last."""
    rows: dict[str, tuple[str | None, datetime | None]] = field(default_factory=dict)
    """By author: the state and the time of their latest hand-in."""
    terms: dict[int, dict[str, tuple[str | None, datetime | None]]] = field(default_factory=dict)
    """By step and student: the group and the extension, which change without a trace in the times."""

    @property
    def times(self) -> dict[str, datetime]:
        return {author: time for author, (_, time) in self.rows.items() if time}

    def who_is(self, state: str) -> set[str]:
        return {author for author, row in self.rows.items() if row[0] == state}


def download_key(arrival: Arrival) -> tuple[int, datetime | None]:
    """All that an upgraded gradebook held is one download, of step 0."""
    return arrival.step_id or 0, real_date(arrival)


def snapshots(
    arrivals: Sequence[Arrival], listings: Sequence[Listing], policy: Policy
) -> tuple[list[Download], list[Worksheet]]:
    """Each in the order in which they were given."""
    arrivals = [one for one in arrivals if is_dated_by_sheet(one.reference) and not one.alone]
    listed_groups = {one.group for one in listings if one.group}
    named = {name: group_key(name) for name in {one.name for one in arrivals}} if listed_groups else {}
    groups = {name: key for name, key in named.items() if key in listed_groups}
    downloads: dict[tuple[int, datetime | None], Download] = {}
    for arrival in arrivals:
        if (key := download_key(arrival)) not in downloads:
            downloads[key] = Download(key, span_of(key[1], policy))
        downloads[key].work[groups.get(arrival.name, arrival.reference)] = arrival.hand_in_id
    sheets: dict[int, Worksheet] = {}
    for listing in listings:
        if listing.state or listing.submitted_at:
            if (step := listing.step_id or 0) not in sheets:
                sheets[step] = Worksheet([step], terms={step: {}})
            sheets[step].terms[step][listing.reference] = listing.group, listing.extended_until
            author = listing.group if groups and listing.group else listing.reference
            if listing.submitted_at or author not in sheets[step].rows:
                sheets[step].rows[author] = listing.state, listing.submitted_at
    return list(downloads.values()), list(sheets.values())
