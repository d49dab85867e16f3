"""The order of one student's attempts, and the times that a worksheet gives them.

Most systems date or number their hand-ins. A folder and Moodle do not, so there we go by what came last,
unless the downloads' own dates or a worksheet know better.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import Literal

from grader.gradebook.scoring.dossiers import Dossier
from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.records import Arrival, Grade, Listing
from grader.gradebook.scoring.standing import Attempt, Flag
from grader.identity import kind_of

CLOCK_SLACK = timedelta(minutes=1)
"""Two downloads that are dated within this say nothing about their order."""
FIRST_REAL_DATE = datetime(2001, 1, 1)
"""The downloads of an upgraded gradebook have made-up dates before this, which give only their order."""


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
    sources: dict[str, _Source] = defaultdict(lambda: _Source(policy))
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
    fetched_at = arrival.fetched_at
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
        fetched_at=fetched_at if fetched_at and fetched_at >= FIRST_REAL_DATE else None,
    )


def _looks_outdated(returned: Attempt, last: Attempt) -> bool:
    """Whether code that comes back would cost points, against what the worksheets have said so far."""
    is_older = returned.submitted_at and last.submitted_at and returned.submitted_at < last.submitted_at
    return bool(is_older) and (returned.raw_score or 0) < (last.raw_score or 0)


@dataclass(slots=True)
class _Source:
    """One student's attempts from one system."""

    policy: Policy
    attempts: list[Attempt] = field(default_factory=list)
    flags: set[Flag] = field(default_factory=set)
    became_last: dict[int, int] = field(default_factory=dict)
    """By hand-in: the arrival that last brought it as news. The same download again brings none."""
    _known: dict[int, Attempt] = field(default_factory=dict)
    _is_ordered: bool = False
    """Whether the system itself dates or numbers its hand-ins."""
    _fetched_at: datetime | None = None
    """Of the download that the last attempt came in."""
    _first_fetched: dict[int, datetime] = field(default_factory=dict)
    _last_fetched: dict[int, datetime] = field(default_factory=dict)
    """By hand-in: the dates of the oldest and the newest download that held it."""
    _has_old_time: bool = False
    """Whether the worksheets so far seem to be from before the last attempt."""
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
            self._note_download(attempt, arrival.fetched_at)
            self._place(attempt, is_new, arrival)

    def _note_download(self, attempt: Attempt, fetched_at: datetime | None) -> None:
        number = attempt.hand_in_id
        if fetched_at and fetched_at >= FIRST_REAL_DATE:
            self._first_fetched[number] = min(fetched_at, self._first_fetched.get(number, fetched_at))
            self._last_fetched[number] = max(fetched_at, self._last_fetched.get(number, fetched_at))

    def _place(self, attempt: Attempt, is_new: bool, arrival: Arrival) -> None:
        """Puts an attempt that has no date or number last, unless its download looks like an old one."""
        fetched_at = arrival.fetched_at
        gap = fetched_at - self._fetched_at if fetched_at and self._fetched_at else timedelta()
        if self.attempts and attempt is self.attempts[-1]:
            if gap > CLOCK_SLACK:
                self.flags.discard("changed_since_download")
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
            for other in self.attempts:  # A time from after its download was that of later work.
                time = other.submitted_at
                if time and self._side(time, self._last_fetched.get(other.hand_in_id)) == "after":
                    other.submitted_at = None
            self._make_last(attempt)
            self._fetched_at, self._came_back = fetched_at, not is_new
            # A folder is what it holds now. An LMS's download may be an old one.
            self._is_order_sure = gap > CLOCK_SLACK or arrival.alone or kind_of(attempt.reference) == "folder"

    def _make_last(self, attempt: Attempt) -> None:
        self.attempts = [*(other for other in self.attempts if other is not attempt), attempt]
        self._in_doubt, self._has_old_time = None, False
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
        if (time := listing.submitted_at) and not self._is_ordered:
            if older := self._older_attempt_at(time):
                self._date_older(older, time)
                return
            self._date_last(time)
        last = self.attempts[-1]
        if state == "submitted":
            last.left_out = None
            self._submitted.add(last.hand_in_id)
        elif state == "draft":
            for attempt in self.attempts:
                if attempt is last or attempt.hand_in_id not in self._submitted:
                    attempt.left_out = attempt.left_out or "draft"

    def _side(self, time: datetime, fetched_at: datetime | None) -> Literal["before", "after"] | None:
        """Of a download, if that is sure. A zip's date has no zone, and may be the class's or UTC."""
        if not fetched_at:
            return None
        in_zone = self.policy.instant(fetched_at)
        offset = fetched_at.replace(tzinfo=UTC) - in_zone if in_zone else timedelta()
        earliest, latest = sorted([fetched_at, fetched_at + offset])
        return "before" if time < earliest else "after" if time > latest + CLOCK_SLACK else None

    def _held_after(self, time: datetime) -> Attempt | None:
        """The earlier attempt that a download still held after this time, so that the last was yet to come."""
        *earlier, last = self.attempts
        came = self._first_fetched.get(last.hand_in_id)
        for attempt in earlier:
            held = self._last_fetched.get(attempt.hand_in_id)
            if came and held and came - held > CLOCK_SLACK and self._side(time, held) == "before":
                return attempt
        return None

    def _own_time(self) -> datetime | None:
        """The last attempt's. One that it shares came from a worksheet that was older or newer than its download."""
        *earlier, last = self.attempts
        return None if any(one.submitted_at == last.submitted_at for one in earlier) else last.submitted_at

    def _older_attempt_at(self, time: datetime) -> Attempt | None:
        """The attempt that an old worksheet speaks of. None if it may speak of the last."""
        own, held = self._own_time(), self._held_after(time)
        # A zip that was packed anew has too late a date, so it alone never denies a second hand-in its time.
        if held and (own or not held.submitted_at or time <= held.submitted_at):
            return None if time == own else held
        if own and (time < own or self._is_order_sure):
            for attempt in self.attempts[:-1]:
                known = attempt.submitted_at
                if known and (time == known or time < known < own):
                    return attempt
        return None

    def _date_older(self, attempt: Attempt, time: datetime) -> None:
        """It takes the time if it has none, or has one from after its download."""
        self._has_old_time = self._has_old_time or not self._own_time()
        known = attempt.submitted_at
        if not known or self._side(known, self._first_fetched.get(attempt.hand_in_id)) == "after":
            attempt.submitted_at = min(time, known or time)

    def _date_last(self, time: datetime) -> None:
        """The time may also show that the attempts are in the wrong order."""
        *earlier, last = self.attempts
        times = {one.submitted_at: one for one in earlier if one.submitted_at}
        own = self._own_time()
        self.flags.discard("changed_since_download")
        if not own:
            shared, last.submitted_at = last.submitted_at, time
            self._has_old_time = bool(self._held_after(time))
            if times and time > max(times):
                self._is_order_sure = True
            elif times and time < max(times) and time not in times:
                if not shared and not self._is_order_sure:
                    self._reorder(times[max(times)])
                else:
                    last.submitted_at, self._has_old_time = shared, True
        elif time in times:
            self._reorder(times[time])
        elif time > own and self._in_doubt:
            self._make_last(self._in_doubt)
            self._came_back = self._is_order_sure = True
        elif self._came_back:  # Code keeps the earliest time at which it is known to have been handed in.
            last.submitted_at = min(own, time)
            self._is_order_sure = self._is_order_sure or time > own
        elif time != own:
            self._choose_time(own, time)
        if self._side(time, self._last_fetched.get(self.attempts[-1].hand_in_id)) == "after":
            self.flags.add("changed_since_download")

    def _reorder(self, latest: Attempt) -> None:
        self._make_last(latest)
        self._fetched_at, self._is_order_sure = None, True

    def _choose_time(self, own: datetime, time: datetime) -> None:
        """Two worksheets differ on the last attempt. Its time is the latest from before it was first downloaded."""
        *earlier, last = self.attempts
        early, late = sorted([own, time])
        side = self._side(late, self._first_fetched.get(last.hand_in_id))
        if side == "after":
            last.submitted_at = early
        elif earlier and not earlier[-1].submitted_at:
            earlier[-1].submitted_at, last.submitted_at = early, late
        elif side == "before":
            last.submitted_at = late
        else:
            last.submitted_at = time
        self._has_old_time = not side and last.submitted_at < late
        if not side:
            self.flags.add("worksheets_differ")

    def _part_shared_time(self, older: Attempt, newer: Attempt, time: datetime) -> None:
        """Where no download's date says whose it is, it makes neither look later nor more punctual than it was."""
        side = self._side(time, self._first_fetched.get(older.hand_in_id))
        instant, deadline = self.policy.instant(time), self.policy.deadline
        is_late = instant and deadline and lateness(instant, deadline)
        (older if side == "after" or (is_late and not side) else newer).submitted_at = None
        if newer is self.attempts[-1] and side != "after":
            self._has_old_time = True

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
        for older, newer in combinations([one for one in self.attempts if one.submitted_at], 2):
            if older.submitted_at and older.submitted_at == newer.submitted_at:
                self._part_shared_time(older, newer, older.submitted_at)
        if self._has_old_time:
            self.flags.add("old_worksheet")
        if not self.policy.deadline:  # Then the time costs nothing.
            self.flags -= {"old_worksheet", "worksheets_differ"}
        *earlier, last = self.attempts
        is_lower = last.raw_score is not None and any((a.raw_score or 0) > last.raw_score for a in earlier)
        if is_lower and not self._is_order_sure:
            self.flags.add("order_unknown")
