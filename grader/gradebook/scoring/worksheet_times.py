"""Orders and dates one student's attempts where they come with no time or number, as a folder's and Moodle's do.

The chronology says which downloads and worksheets came first. A hand-in's time is in the first worksheet that is
not older than the first download that held it, and is older than the first that held other work. What was known
of it while it was a draft, or before it was removed, does not date it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.records import Arrival, Chronology, Listing
from grader.gradebook.scoring.snapshots import download_key, is_earlier, real_date, span_of
from grader.gradebook.scoring.standing import Attempt, Flag
from grader.identity import kind_of


@dataclass(slots=True)
class _Stay:
    """Downloads in a row that hold the same work, with their places."""

    attempt: Attempt
    first: Arrival
    last: Arrival
    start: int
    end: int
    before: Listing | None = None
    """The newest worksheet that is older than all of them."""
    sheets: list[tuple[int, Listing]] = field(default_factory=list)
    """From the first of them, until other work came."""


def order_and_date(
    attempts: Mapping[int, Attempt],
    arrivals: Sequence[Arrival],
    listings: Sequence[Listing],
    chronology: Chronology,
    policy: Policy,
) -> tuple[list[Attempt], set[Flag]]:
    """The attempts, oldest first, and what is doubtful about the last. `attempts` are by hand-in."""
    stays = _stays(attempts, _inherit_times(attempts, arrivals, listings), chronology)
    _share_out(stays, listings, chronology)
    not_in_at = _leave_out(stays)
    last, flags = stays[-1], set[Flag]()
    for stay in stays:
        if not stay.attempt.submitted_at:  # Work that comes back keeps its earliest time.
            since = None if stay.attempt.left_out else not_in_at.get(stay.attempt.hand_in_id)
            doubts = _date(stay if since is None else _after(stay, since), stay is last, chronology, policy)
            if stay.attempt is last.attempt:
                flags |= doubts
    if _has_changed(last, policy):
        flags.add("changed_since_download")
    if _may_be_unpacked_over(last):
        flags.add("other_files")
    old_sheet = None if last.sheets or last.attempt.submitted_at else last.before
    if old_sheet and (policy.deadline or old_sheet.state == "absent"):
        flags.add("old_worksheet")
    for stay in stays:  # Work is no earlier than what an older worksheet knew of.
        time = stay.before.submitted_at if stay.before and not stay.sheets else None
        if not stay.attempt.submitted_at and _is_late(time, policy):
            stay.attempt.submitted_at, stay.attempt.may_be_later = time, True
    if len(stays) == 1:
        return [last.attempt], flags
    newest_first = {stay.attempt.hand_in_id: stay.attempt for stay in reversed(stays)}
    return list(newest_first.values())[::-1], flags | _doubts_about_order(stays, arrivals)


def _inherit_times(
    attempts: Mapping[int, Attempt], arrivals: Sequence[Arrival], listings: Sequence[Listing]
) -> Sequence[Arrival]:
    """An upgraded gradebook says whose each of its times is, but not what its downloads held.

    So this leaves out the arrivals that bring its older work back, unless a worksheet has a time for that.
    """
    times = {one.after: one.submitted_at for one in listings if one.submitted_at and not one.step_id}
    if not times:
        return arrivals
    dated = {one.hand_in_id: times[one.id] for one in arrivals if one.id in times}
    for number, time in dated.items():
        attempts[number].submitted_at = time
    newest = max(one.submitted_at for one in listings if one.submitted_at)
    if newest not in dated.values():
        return arrivals
    return [one for one in arrivals if not one.step_id or dated.get(one.hand_in_id, newest) == newest]


def _stays(
    attempts: Mapping[int, Attempt], arrivals: Sequence[Arrival], chronology: Chronology
) -> list[_Stay]:
    """Oldest first: by the chronology, then by the zips' dates, and else as they were graded."""
    placed: list[tuple[int, Arrival]] = []
    for arrival in arrivals:
        place, at = chronology.downloads.get(download_key(arrival), -1), len(placed)
        for n, (other_place, other) in enumerate(placed):
            if place < other_place or (
                place == other_place and is_earlier(arrival.fetched_at, other.fetched_at)
            ):
                at = n
                break
        placed.insert(at, (place, arrival))
    stays: list[_Stay] = []
    for place, arrival in placed:
        if stays and stays[-1].last.hand_in_id == arrival.hand_in_id:
            stays[-1].last, stays[-1].end = arrival, place
        else:
            stays.append(_Stay(attempts[arrival.hand_in_id], arrival, arrival, place, place))
    return stays


def _share_out(stays: list[_Stay], listings: Sequence[Listing], chronology: Chronology) -> None:
    by_place = {
        chronology.sheets[one.step_id]: one
        for one in listings
        if one.step_id in chronology.sheets and one.step_id and (one.state or one.submitted_at)
    }
    for place in sorted(by_place):
        for stay in reversed(stays):
            if stay.start <= place:
                stay.sheets.append((place, by_place[place]))
                break
            stay.before = by_place[place]


def _leave_out(stays: list[_Stay]) -> dict[int, int]:
    """A removal takes all earlier work with it, and a draft the earlier work that was never called submitted.

    Returns, by hand-in, the last place at which it had been removed or was yet to be submitted.
    """
    submitted, not_in_at = set[int](), {}
    for n, stay in enumerate(stays):
        follows_draft = stay.before and stay.before.state == "draft"
        stay.attempt.left_out = "draft" if follows_draft and not stay.sheets else None
        if follows_draft and stay.attempt.hand_in_id not in submitted:
            not_in_at[stay.attempt.hand_in_id] = stay.start - 1
        for place, listing in stay.sheets:
            if listing.state == "submitted":
                stay.attempt.left_out = None
                submitted.add(stay.attempt.hand_in_id)
            elif listing.state:
                for attempt in (one.attempt for one in stays[: n + 1]):
                    if listing.state == "absent":
                        attempt.left_out = "withdrawn"
                        submitted.discard(attempt.hand_in_id)
                    elif attempt is stay.attempt or attempt.hand_in_id not in submitted:
                        attempt.left_out = attempt.left_out or "draft"
                    if attempt.hand_in_id not in submitted:
                        not_in_at[attempt.hand_in_id] = place
    return not_in_at


def _after(stay: _Stay, place: int) -> _Stay:
    """The part of it that can date work which was not handed in at `place`. An earlier zip proves nothing."""
    sheets = [one for one in stay.sheets if one[0] > place]
    if sheets and sheets[0][0] <= stay.end:
        stay.attempt.fetched_at = real_date(stay.last)
        return replace(stay, sheets=sheets, start=sheets[0][0])
    stay.attempt.fetched_at = None
    return replace(stay, sheets=sheets)


def _date(stay: _Stay, is_last: bool, chronology: Chronology, policy: Policy) -> set[Flag]:
    """Gives the work the time of its first worksheet, if that is its own. Returns the doubts about it."""
    place, time = next(
        ((place, one.submitted_at) for place, one in stay.sheets if one.submitted_at), (0, None)
    )
    if not time:
        return set()
    attempt, earlier = stay.attempt, stay.before.submitted_at if stay.before else None
    is_late = _is_late(time, policy)
    if is_late and attempt.fetched_at and not _is_late(span_of(attempt.fetched_at, policy).latest, policy):
        return set()  # A zip from before the deadline had this work already.
    if place == stay.start or time == earlier:
        attempt.submitted_at = time
        is_guessed = policy.deadline and download_key(stay.first) in chronology.guessed
        return {"worksheets_differ"} if is_guessed and earlier not in (None, time) else set()
    # The worksheet is newer than the download, so the time may be that of a later upload.
    was_held_then = place <= stay.end or time < span_of(real_date(stay.last), policy).earliest
    if not (was_held_then or is_last):
        return set()
    attempt.submitted_at = time
    if not is_late or time < span_of(real_date(stay.first), policy).earliest:
        return set()
    return {"maybe_earlier" if was_held_then else "changed_since_download"}


def _has_changed(stay: _Stay, policy: Policy) -> bool:
    """Whether a worksheet shows an upload from after the newest download."""
    if not stay.sheets or stay.sheets[-1][0] <= stay.end or not (time := stay.sheets[-1][1].submitted_at):
        return False
    span = span_of(real_date(stay.last), policy)
    known = [one.submitted_at for place, one in stay.sheets if place <= stay.end and one.submitted_at]
    return time > span.latest or (time >= span.earliest and time > max(known, default=time))


def _may_be_unpacked_over(stay: _Stay) -> bool:
    """Whether a new upload changed the files in a folder, and not the one that is graded."""
    first, last = stay.first.originals, stay.last.originals
    if stay.last.fetched_at or not (first and last) or first == last:
        return False
    return len({one.submitted_at for _, one in stay.sheets if one.state == "submitted"}) > 1


def _doubts_about_order(stays: list[_Stay], arrivals: Sequence[Arrival]) -> set[Flag]:
    last, graded_last = stays[-1], arrivals[-1]
    if graded_last.hand_in_id != last.attempt.hand_in_id:
        is_known = any(one.hand_in_id == graded_last.hand_in_id for one in arrivals[:-1])
        return {"older_seen_again" if is_known else "older_download"}
    # A folder is what it holds now. An LMS's download may be an old one.
    if last.last.alone or kind_of(last.last.reference) == "folder":
        return set()
    previous, score = stays[-2], last.attempt.raw_score
    is_dated_later = last.sheets and previous.end < last.start
    if score is None or is_dated_later or is_earlier(previous.last.fetched_at, last.last.fetched_at):
        return set()
    return {"order_unknown"} if any((one.attempt.raw_score or 0) > score for one in stays) else set()


def _is_late(time: datetime | None, policy: Policy) -> bool:
    instant = policy.instant(time)
    return bool(instant and policy.deadline and lateness(instant, policy.deadline))
