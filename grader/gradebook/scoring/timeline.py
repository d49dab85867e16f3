"""The order of one student's attempts, and the times that a worksheet gives them.

Most systems date or number their hand-ins. A folder and Moodle do not, so there we go by what came last,
unless the downloads' own dates or a worksheet know better.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.gradebook.scoring.dossiers import Dossier
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Arrival, Grade, Listing
from grader.gradebook.scoring.standing import Attempt, Flag
from grader.identity import kind_of

CLOCK_SLACK = timedelta(minutes=1)
"""Two downloads that are dated within this say nothing about their order."""


@dataclass
class Timeline:
    attempts: list[Attempt]
    """Oldest first."""
    flags: set[Flag]
    """What is doubtful about the last of them."""


def timeline(dossier: Dossier, grades: Mapping[int, Grade], policy: Policy) -> Timeline:
    """Each source of attempts is put in order by itself: a system, a classmate who uploads, or the instructor."""
    arrivals, listings = dossier.arrivals, [*dossier.listings, *dossier.uploaders_listings]
    if len(arrivals) == 1 and not listings:  # Most of a class, with nothing to put in order.
        arrival, group = arrivals[0]
        return Timeline([_attempt(arrival, group, grades.get(arrival.hand_in_id))], set())
    uploaders = {listing.reference for listing in dossier.uploaders_listings}
    sources: dict[str, _Source] = defaultdict(_Source)
    events: list[tuple[float, Arrival | Listing, str | None]] = [(a.id, a, group) for a, group in arrivals]
    # A sheet was read between the arrival that it names and the next.
    events += [(listing.after + 0.5, listing, None) for listing in listings]
    for _, event, group in sorted(events, key=lambda one: one[0]):
        origin = event.reference if event.reference in uploaders else kind_of(event.reference)
        source = sources["alone" if isinstance(event, Arrival) and event.alone else origin]
        if isinstance(event, Arrival):
            source.arrive(event, group, grades.get(event.hand_in_id))
        else:
            source.read(event)
    used = [source for source in sources.values() if source.attempts]
    for source in used:
        source.settle()
    # The source with the latest news comes last. A hand-in that two sources have keeps its later place.
    used.sort(key=lambda source: source.became_last[source.attempts[-1].hand_in_id])
    newest_first = {one.hand_in_id: one for source in used[::-1] for one in source.attempts[::-1]}
    attempts = list(newest_first.values())[::-1]
    if len(used) > 1 and all(policy.instant(one.submitted_at) for one in attempts):
        attempts.sort(key=lambda one: (policy.instant(one.submitted_at), one.sequence))
    return Timeline(attempts, used[-1].flags if used else set())


def _attempt(arrival: Arrival, group: str | None, grade: Grade | None) -> Attempt:
    return Attempt(
        hand_in_id=arrival.hand_in_id,
        origin=arrival.origin,
        submitted_at=arrival.submitted_at,
        sequence=arrival.sequence,
        flagged_late=arrival.flagged_late,
        originals=arrival.originals,
        reference=arrival.reference,
        group=group,
        grade=grade,
    )


def _looks_outdated(returned: Attempt, last: Attempt) -> bool:
    """Whether code that comes back would cost points, against what the worksheets have said so far."""
    is_older = returned.submitted_at and last.submitted_at and returned.submitted_at < last.submitted_at
    return bool(is_older) and (returned.raw_score or 0) < (last.raw_score or 0)


@dataclass(slots=True)
class _Source:
    """One student's attempts from one system."""

    attempts: list[Attempt] = field(default_factory=list)
    flags: set[Flag] = field(default_factory=set)
    became_last: dict[int, int] = field(default_factory=dict)
    """By hand-in: the arrival that last brought it as news. The same download again brings none."""
    _known: dict[int, Attempt] = field(default_factory=dict)
    _is_ordered: bool = False
    """Whether the system itself dates or numbers its hand-ins."""
    _fetched_at: datetime | None = None
    """Of the download that the last attempt came in."""
    _came_back: bool = False
    """Whether the last attempt is code that the student had handed in before another."""
    _in_doubt: Attempt | None = None
    """It came back, and counts only if a worksheet says that the student has handed in again."""
    _is_order_sure: bool = True
    _submitted: set[int] = field(default_factory=set)
    """The hand-ins that a worksheet has called submitted. A later draft leaves them in."""
    _state: str | None = None
    """What the last worksheet said of the student."""

    def arrive(self, arrival: Arrival, group: str | None, grade: Grade | None) -> None:
        is_new = arrival.hand_in_id not in self._known
        if is_new:
            self._known[arrival.hand_in_id] = _attempt(arrival, group, grade)
        attempt = self._known[arrival.hand_in_id]
        attempt.flagged_late, attempt.originals = arrival.flagged_late, arrival.originals or attempt.originals
        is_ordered = arrival.submitted_at or arrival.sequence
        if is_new or arrival.alone or not (is_ordered or attempt is self.attempts[-1]):
            self.became_last[arrival.hand_in_id] = arrival.id
        if is_ordered:
            self._is_ordered = True
            self.attempts += [attempt] if is_new else []
        else:
            self._place(attempt, is_new, arrival)

    def _place(self, attempt: Attempt, is_new: bool, arrival: Arrival) -> None:
        """Puts an attempt that has no date or number last, unless its download looks like an old one."""
        fetched_at = arrival.fetched_at
        gap = fetched_at - self._fetched_at if fetched_at and self._fetched_at else timedelta()
        if self.attempts and attempt is self.attempts[-1]:
            self._fetched_at = max(filter(None, (fetched_at, self._fetched_at)), default=None)
            self._in_doubt = None
            self.flags -= {"older_seen_again", "older_download"}
        elif gap < -CLOCK_SLACK:
            self.flags.add("older_download" if is_new else "older_seen_again")
            if is_new:
                self.attempts.insert(len(self.attempts) - 1, attempt)
        elif gap <= CLOCK_SLACK and not is_new and _looks_outdated(attempt, self.attempts[-1]):
            self.flags.add("older_seen_again")
            self._in_doubt = attempt
        else:
            self._make_last(attempt)
            self._fetched_at, self._came_back = fetched_at, not is_new
            # A folder is what it holds now. An LMS's download may be an old one.
            self._is_order_sure = gap > CLOCK_SLACK or arrival.alone or kind_of(attempt.reference) == "folder"

    def _make_last(self, attempt: Attempt) -> None:
        self.attempts = [*(other for other in self.attempts if other is not attempt), attempt]
        self._in_doubt = None
        self.flags.clear()

    def read(self, listing: Listing) -> None:
        """A worksheet speaks of the student's latest hand-in as the LMS has it."""
        state, earlier_state = listing.state, self._state
        self._state = state or earlier_state
        if not self.attempts:
            return
        if state == "absent":
            # If it said so before the hand-in came, this may be that same old worksheet.
            for attempt in self.attempts if earlier_state != "absent" else ():
                attempt.left_out = "withdrawn"
            return
        if listing.submitted_at and not self._is_ordered:
            self._date(listing.submitted_at)
        last = self.attempts[-1]
        if state == "submitted":
            last.left_out = None
            self._submitted.add(last.hand_in_id)
        elif state == "draft":
            for attempt in self.attempts:
                if attempt is last or attempt.hand_in_id not in self._submitted:
                    attempt.left_out = attempt.left_out or "draft"

    def _date(self, time: datetime) -> None:
        """Code keeps the earliest time at which it is known to have been handed in."""
        *earlier, last = self.attempts
        times = {one.submitted_at: one for one in earlier if one.submitted_at}
        # A time that two attempts share came from a worksheet that was older or newer than its download.
        own = None if last.submitted_at in times else last.submitted_at
        self.flags.discard("changed_since_download")
        if own and time in times:
            if time > own:
                self._make_last(times[time])
                self._fetched_at, self._is_order_sure = None, True
        elif own:
            last.submitted_at = min(own, time)
            if time > own and self._in_doubt:
                self._make_last(self._in_doubt)
                self._came_back = self._is_order_sure = True
            elif time > own and self._came_back:
                self._is_order_sure = True
            elif time > own:
                self.flags.add("changed_since_download")
        else:
            is_first_time, last.submitted_at = last.submitted_at is None, time
            if times and time > max(times):
                self._is_order_sure = True
            elif times and time not in times and is_first_time and not self._is_order_sure:
                self._make_last(times[max(times)])
                self._fetched_at, self._is_order_sure = None, True

    def settle(self) -> None:
        """Call it after the last event."""
        if self._is_ordered:
            is_dated = all(one.submitted_at for one in self.attempts)
            self.attempts.sort(
                key=lambda one: (
                    one.submitted_at.timestamp() if is_dated and one.submitted_at else 0,
                    one.sequence,
                )
            )
            return
        taken: set[datetime | None] = set()
        for attempt in reversed(self.attempts):
            if attempt.submitted_at in taken:
                attempt.submitted_at = None
            taken.add(attempt.submitted_at)
        *earlier, last = self.attempts
        is_lower = last.raw_score is not None and any((a.raw_score or 0) > last.raw_score for a in earlier)
        if is_lower and not self._is_order_sure:
            self.flags.add("order_unknown")
