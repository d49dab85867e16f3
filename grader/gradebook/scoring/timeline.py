"""One student's attempts in order.

Most systems date or number their hand-ins, and then sorting is enough. A folder and Moodle do not, and
`worksheet_times.py` orders and dates their attempts.
"""

from collections import defaultdict
from dataclasses import dataclass

from grader.gradebook.scoring.dossiers import Dossier
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Arrival, Grade, Listing, Records
from grader.gradebook.scoring.snapshots import real_date
from grader.gradebook.scoring.standing import Attempt, Flag
from grader.gradebook.scoring.worksheet_times import order_and_date
from grader.identity import kind_of


@dataclass
class Timeline:
    attempts: list[Attempt]
    """Oldest first."""
    flags: set[Flag]
    """What is doubtful about the last of them."""


def timeline(dossier: Dossier, records: Records) -> Timeline:
    """Each source of attempts is put in order by itself: a system, a classmate who uploads, or the instructor."""
    if len(dossier.arrivals) == 1 and not (dossier.listings or dossier.uploaders_listings):
        [(arrival, group)] = dossier.arrivals  # Most of a class, with nothing to put in order.
        return Timeline([_attempt(arrival, group, records.grades.get(arrival.hand_in_id))], set())
    uploaders = {listing.reference for listing in dossier.uploaders_listings}

    def source_of(reference: str) -> str:
        return reference if reference in uploaders else kind_of(reference)

    sources: dict[str, _Source] = defaultdict(_Source)
    for arrival, group in dossier.arrivals:
        source = sources["alone" if arrival.alone else source_of(arrival.reference)]
        source.arrive(arrival, group, records.grades.get(arrival.hand_in_id))
    for listing in (*dossier.listings, *dossier.uploaders_listings):
        if listed := sources.get(source_of(listing.reference)):
            listed.listings.append(listing)
    lines = [(source.in_order(records), source) for source in sources.values()]
    if len(lines) == 1:
        return lines[0][0]
    lines.sort(key=lambda one: one[1].news[one[0].attempts[-1].hand_in_id])
    return _merged([line for line, _ in lines], records.policy)


def _merged(lines: list[Timeline], policy: Policy) -> Timeline:
    """By time if every attempt has one. Or else the source with the latest news, which is given last, comes last."""
    # A hand-in that two sources have keeps its later place.
    newest_first = {one.hand_in_id: one for line in lines[::-1] for one in line.attempts[::-1]}
    attempts = list(newest_first.values())[::-1]
    if all(policy.instant(one.submitted_at) for one in attempts):
        attempts.sort(key=lambda one: (policy.instant(one.submitted_at), one.sequence))
    return Timeline(attempts, lines[-1].flags if lines else set())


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
    """One student's attempts from one source."""

    def __init__(self) -> None:
        self.listings: list[Listing] = []
        self.news: dict[int, int] = {}
        """By hand-in: the arrival that last brought it as news. The same download again is no news."""
        self._arrivals: list[Arrival] = []
        self._attempts: dict[int, Attempt] = {}  # By hand-in.
        self._is_sortable = False  # Whether the system itself dates or numbers its hand-ins.

    def arrive(self, arrival: Arrival, group: str | None, grade: Grade | None) -> None:
        """A download has this hand-in, for the first time or again."""
        number = arrival.hand_in_id
        if is_new := number not in self._attempts:
            self._attempts[number] = _attempt(arrival, group, grade)
        attempt = self._attempts[number]
        attempt.flagged_late, attempt.originals = arrival.flagged_late, arrival.originals or attempt.originals
        if not is_new and (date := real_date(arrival)):
            attempt.fetched_at = min(date, attempt.fetched_at or date)
        is_sortable = bool(arrival.submitted_at or arrival.sequence)
        if is_new or arrival.alone or not (is_sortable or number == self._arrivals[-1].hand_in_id):
            self.news[number] = arrival.id
        self._is_sortable |= is_sortable
        self._arrivals.append(arrival)

    def in_order(self, records: Records) -> Timeline:
        if not self._is_sortable:
            chronology, policy = records.chronology, records.policy
            return Timeline(
                *order_and_date(self._attempts, self._arrivals, self.listings, chronology, policy)
            )
        attempts = sorted(self._attempts.values(), key=lambda one: one.sequence)
        if all(one.submitted_at for one in attempts):
            attempts.sort(key=lambda one: one.submitted_at.timestamp() if one.submitted_at else 0)
        return Timeline(attempts, set())
