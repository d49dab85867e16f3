"""One student's attempts in order, from replaying their downloads and worksheets as the gradebook got them.

Most systems date or number their hand-ins, and then sorting is enough. A folder and Moodle do not: `order.py` places
their attempts, and `worksheet_times.py` dates them.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from grader.gradebook.scoring.dossiers import Dossier
from grader.gradebook.scoring.download_dates import DownloadDates, real_date
from grader.gradebook.scoring.order import Order
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Arrival, Grade, Listing
from grader.gradebook.scoring.standing import Attempt, Flag
from grader.gradebook.scoring.worksheet_times import give_time, part_shared_times
from grader.identity import kind_of


@dataclass
class Timeline:
    attempts: list[Attempt]
    """Oldest first."""
    flags: set[Flag]
    """What is doubtful about the last of them."""


def timeline(dossier: Dossier, grades: Mapping[int, Grade], policy: Policy) -> Timeline:
    """Each source of attempts is put in order by itself: a system, a classmate who uploads, or the instructor."""
    if len(dossier.arrivals) == 1 and not (dossier.listings or dossier.uploaders_listings):
        [(arrival, group)] = dossier.arrivals  # Most of a class, with nothing to put in order.
        return Timeline([_attempt(arrival, group, grades.get(arrival.hand_in_id))], set())
    uploaders = {listing.reference for listing in dossier.uploaders_listings}
    sources: dict[str, _Source] = defaultdict(lambda: _Source(policy))
    for event, group in _events(dossier):
        name = event.reference if event.reference in uploaders else kind_of(event.reference)
        if isinstance(event, Arrival):
            sources["alone" if event.alone else name].arrive(event, group, grades.get(event.hand_in_id))
        else:
            sources[name].read(event)
    used = [source for source in sources.values() if source.order.attempts]
    for source in used:
        source.settle()
    return _merged(used, policy)


def _events(dossier: Dossier) -> list[tuple[Arrival | Listing, str | None]]:
    """In the order in which they were recorded. An arrival has the name of the group that it is by."""

    def position(event: Arrival | Listing) -> float:
        # A sheet was read between the arrival that it names and the next.
        return event.id if isinstance(event, Arrival) else event.after + 0.5

    listings = [(listing, None) for listing in (*dossier.listings, *dossier.uploaders_listings)]
    return sorted([*dossier.arrivals, *listings], key=lambda one: position(one[0]))


def _merged(sources: list["_Source"], policy: Policy) -> Timeline:
    """By time if every attempt has one. Or else the source with the latest news comes last."""
    orders = [source.order for source in sorted(sources, key=lambda source: source.latest_news)]
    # A hand-in that two sources have keeps its later place.
    newest_first = {one.hand_in_id: one for order in orders[::-1] for one in order.attempts[::-1]}
    attempts = list(newest_first.values())[::-1]
    if len(orders) > 1 and all(policy.instant(one.submitted_at) for one in attempts):
        attempts.sort(key=lambda one: (policy.instant(one.submitted_at), one.sequence))
    return Timeline(attempts, orders[-1].flags if orders else set())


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
        fetched_at=real_date(arrival),
    )


class _Source:
    """One student's attempts from one source. Give it each event in turn, and then call `settle`."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.order = Order(DownloadDates(policy))
        self._attempts: dict[int, Attempt] = {}  # By hand-in.
        self._news: dict[int, int] = {}  # By hand-in: the arrival that last brought it as news.
        self._is_sortable = False  # Whether the system itself dates or numbers its hand-ins.
        self._submitted: set[int] = set()  # The hand-ins that a worksheet has called submitted.
        self._state: str | None = None  # What the last worksheet said of the student.

    @property
    def latest_news(self) -> int:
        """The arrival that brought the last attempt. The same download again is no news."""
        return self._news[self.order.last.hand_in_id]

    def arrive(self, arrival: Arrival, group: str | None, grade: Grade | None) -> None:
        """A download has this hand-in, for the first time or again."""
        number = arrival.hand_in_id
        if is_new := number not in self._attempts:
            self._attempts[number] = _attempt(arrival, group, grade)
        attempt = self._attempts[number]
        attempt.flagged_late, attempt.originals = arrival.flagged_late, arrival.originals or attempt.originals
        is_sortable = bool(arrival.submitted_at or arrival.sequence)
        if is_new or arrival.alone or not (is_sortable or attempt is self.order.last):
            self._news[number] = arrival.id
        self._is_sortable |= is_sortable
        if not is_sortable:
            self.order.place(attempt, arrival, is_new)
        elif is_new:
            self.order.attempts.append(attempt)

    def read(self, listing: Listing) -> None:
        """A worksheet speaks of the student's latest hand-in as the LMS has it."""
        was_absent = self._state == "absent"
        self._state = listing.state or self._state
        if not self.order.attempts:
            return
        if listing.state == "absent":
            if not was_absent:  # If it said so before the hand-in came, this may be that same old worksheet.
                for attempt in self.order.attempts:
                    attempt.left_out = "withdrawn"
            return
        is_about_last = True
        if listing.submitted_at and not self._is_sortable:
            is_about_last = give_time(self.order, listing.submitted_at)
        if is_about_last and listing.state == "submitted":
            self.order.last.left_out = None
            self._submitted.add(self.order.last.hand_in_id)
        elif is_about_last and listing.state == "draft":
            self._leave_out_drafts()

    def _leave_out_drafts(self) -> None:
        """What was submitted before the draft stays in."""
        for attempt in self.order.attempts:
            if attempt is self.order.last or attempt.hand_in_id not in self._submitted:
                attempt.left_out = attempt.left_out or "draft"

    def settle(self) -> None:
        """Puts the attempts in their final order, and keeps only the doubts that may cost points."""
        order = self.order
        if self._is_sortable:
            order.flags.discard("old_worksheet")
            order.attempts.sort(key=lambda one: one.sequence)
            if all(one.submitted_at for one in order.attempts):
                order.attempts.sort(key=lambda one: one.submitted_at.timestamp() if one.submitted_at else 0)
            return
        part_shared_times(order, self.policy)
        if not self.policy.deadline:
            order.flags -= {"old_worksheet", "worksheets_differ"}
        score = order.last.raw_score
        is_lower = score is not None and any((one.raw_score or 0) > score for one in order.earlier)
        if is_lower and not order.is_sure:
            order.flags.add("order_unknown")
