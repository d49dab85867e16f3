"""Puts an assignment's Moodle downloads and worksheets in the order in which they were made.

What they hold decides that, and the order in which they were given settles the rest. The worksheets get the places
0, 2, 4 and so on. A download has the place of the worksheet that shows the same moment, or else an odd one.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import cache

from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.records import Arrival, Chronology, Listing
from grader.gradebook.scoring.snapshots import Download, Worksheet, is_earlier, snapshots

# How much speaks against a download's place. The arrangement with the least in all is taken.
_IMPOSSIBLE = 100_000
_LACKS_SOMEONE = 1_000  # Not impossible, since a download may be of selected students.
_FETCHED_AGAIN_IN_VAIN = 100
_SEVERAL_REMOVED = 20
_NO_SHEET, _OTHER_SHEET, _SHEET_GIVEN_BEFORE = 6, 5, 2
_OUT_OF_TURN = _APART_FROM_ITS_COPY = 1
_ARRANGEMENTS_KEPT = 16


def chronology(arrivals: Sequence[Arrival], listings: Sequence[Listing], policy: Policy) -> Chronology:
    """From all that stands about one assignment."""
    downloads, given = snapshots(arrivals, listings, policy)
    sheets = _in_order(given, downloads)
    found = Chronology({step: 2 * n for n, sheet in enumerate(sheets) for step in sheet.steps})
    if sheets and downloads:
        (least, best), *others = _Evidence(downloads, sheets).arrangements()
        found.downloads = {download.key: place for download, place in zip(downloads, best, strict=True)}
        for against, places in others:
            if against == least:
                found.guessed |= {one.key for n, one in enumerate(downloads) if places[n] != best[n]}
    return found


def _in_order(given: list[Worksheet], downloads: list[Download]) -> list[Worksheet]:
    """Oldest first. Those that agree become one: the same file again, or the sheets of two sections."""
    ordered: list[Worksheet] = []
    for sheet in given:
        before = [one for one in downloads if one.step < sheet.steps[0]]
        removed = _removed(sheet, ordered[-1], before[-1]) if ordered and before else set()
        newer = (n for n, other in enumerate(ordered) if _is_older(sheet, other, removed))
        place = next(newer, len(ordered))
        alike = [one for one in ordered if _agree(sheet, one)]
        if alike and not (removed and place == len(ordered)):
            same = alike[-1]
            is_old = _has_old_terms(sheet, same, before)
            same.steps = sheet.steps + same.steps if is_old else same.steps + sheet.steps
            same.rows |= sheet.rows
            same.terms |= sheet.terms
        else:
            ordered.insert(place, sheet)
    return ordered


def _agree(sheet: Worksheet, other: Worksheet) -> bool:
    return all(other.rows.get(author, row) == row for author, row in sheet.rows.items())


def _has_old_terms(sheet: Worksheet, same: Worksheet, before: list[Download]) -> bool:
    """Whether its groups or extensions are outdated, where its times are the `same` as those of earlier ones.

    It is as old as a download that came with it. With none, it is old if we have read it before.
    """
    (terms,) = sheet.terms.values()
    holding = {who: own for step in same.steps for who, own in same.terms[step].items()}
    if all(holding.get(who, own) == own for who, own in terms.items()):
        return False
    if before and before[-1].step > max(same.steps):
        return any(is_earlier(before[-1].date, other.date) for other in before)
    return terms in same.terms.values()


def _removed(sheet: Worksheet, newest: Worksheet, download: Download) -> set[str]:
    """Those who have taken back their hand-in since the newest worksheet, as a new download bears out."""
    times = newest.times
    if download.step <= min(newest.steps) or download.span.latest < max(times.values(), default=datetime.min):
        return set()
    return (sheet.who_is("absent") & times.keys()) - download.work.keys()


def _is_older(sheet: Worksheet, other: Worksheet, removed: set[str]) -> bool:
    """Whether `other` knows of a hand-in that `sheet` does not know of yet."""
    times, absent = sheet.times, sheet.who_is("absent") - removed
    latest = max(times.values(), default=datetime.min)
    return any(
        time >= latest if author in absent else time > times.get(author, time)
        for author, time in other.times.items()
    )


class _Evidence:
    """What speaks against each place of each download. Downloads and worksheets go by their index."""

    def __init__(self, downloads: list[Download], sheets: list[Worksheet]) -> None:
        self.downloads, self.sheets = downloads, sheets
        self.places = range(-1, 2 * len(sheets))
        self.times = [sheet.times for sheet in sheets]
        self.latest = [max(times.values(), default=datetime.min) for times in self.times]
        self.absent = [sheet.who_is("absent") for sheet in sheets]
        self.first_change = [
            min(
                (time for who, time in new.items() if who in old.rows and old.rows[who][1] != time),
                default=None,
            )
            for old, new in zip(sheets, self.times[1:], strict=False)
        ]
        """After each worksheet but the last: the earliest hand-in that the next one adds."""
        read = [step for sheet in sheets for step in sheet.steps]
        ends = [*(one.step for one in downloads[1:]), float("inf")]
        self.fetched_again = {
            n
            for n, download in enumerate(downloads)
            if n
            and download.work == downloads[n - 1].work
            and any(download.step <= one < ends[n] for one in read)
        }
        """The downloads that repeat the one before and were given with a worksheet, as we advise when in doubt."""
        without_files = self._without_files()
        self.submitted = [sheet.who_is("submitted") - without_files for sheet in sheets]
        self.differing, self.unchanged = cache(self._differing), cache(self._unchanged)
        self.against_pair = cache(self._against_pair)

    def arrangements(self) -> list[tuple[int, tuple[int, ...]]]:
        """The likeliest places for all downloads, best first, each with what speaks against it.

        Of equal ones the later comes first: a download that is taken for too new only has to wait for its times.
        """
        kept: list[tuple[int, tuple[int, ...]]] = [(0, ())]
        for n, download in enumerate(self.downloads):
            copy = next((m for m in reversed(range(n)) if self.downloads[m].work == download.work), None)
            own = {
                place: self._against_content(n, place) + self._against_pairing(n, place)
                for place in self.places
            }
            longer = [
                (
                    so_far
                    + against
                    + sum(self.against_pair(m, earlier, n, place) for m, earlier in enumerate(places))
                    + _APART_FROM_ITS_COPY * (copy is not None and places[copy] != place),
                    (*places, place),
                )
                for so_far, places in kept
                for place, against in own.items()
            ]
            longer.sort(key=lambda one: (-one[0], one[1]), reverse=True)
            kept = longer[:_ARRANGEMENTS_KEPT]
        return kept

    def _without_files(self) -> set[str]:
        """Those whom a worksheet calls submitted, and whom no download holds although it was fetched again."""
        first, last = self.downloads[0].step, self.downloads[-1].step
        between = [one for one in self.sheets if any(first <= step < last for step in one.steps)]
        listed = {author for sheet in between for author in sheet.who_is("submitted")}
        return listed.difference(*(download.work for download in self.downloads))

    def _against_content(self, n: int, place: int) -> int:
        download, against = self.downloads[n], 0
        before, after = place // 2, (place + 1) // 2  # The worksheets around it, or twice its own.
        gone = self.absent[after] & download.work.keys() if after < len(self.sheets) else set()
        if before == after:
            change = self.first_change[before] if before < len(self.first_change) else None
            against += _IMPOSSIBLE * bool(gone or (change and change < download.span.earliest))
        elif gone:
            against += self._against_removals(n, gone.difference(*self.times[: before + 1]), after)
        elif after < len(self.sheets):
            against += _IMPOSSIBLE * (self.latest[after] < download.span.earliest)
        if before >= 0:
            against += _IMPOSSIBLE * (self.latest[before] > download.span.latest)
            against += _LACKS_SOMEONE * self._lacks_someone(download, before, after)
        return against

    def _against_removals(self, n: int, removed: set[str], after: int) -> int:
        """These would have handed in and taken it back, and no worksheet saw it. A later download must bear it out."""
        date = self.downloads[n].date
        later = [one for one in self.downloads[n + 1 :] if not is_earlier(one.date, date)]
        for author in removed:
            if all(author in one.work for one in later) or any(author in one for one in self.times[after:]):
                return _IMPOSSIBLE
        return _SEVERAL_REMOVED * (len(removed) > 1)

    def _lacks_someone(self, download: Download, before: int, after: int) -> bool:
        """Whether it seems older than a hand-in in the worksheet `before`.

        If nearly all of its own hand-ins are later than that one, it is rather a download of part of the class.
        """
        times, missing = self.times[before], self.submitted[before] - download.work.keys()
        if after < len(self.sheets):
            missing -= self.absent[after]
        first = min((times[author] for author in missing if author in times), default=None)
        if not first:
            return False
        return 4 * sum(times.get(author, first) < first for author in download.work) >= len(download.work)

    def _against_pairing(self, n: int, place: int) -> int:
        """A download's own worksheet is usually given after it, and sometimes just before."""
        steps = [-1, *sorted({one.step for one in self.downloads}), float("inf")]
        step = self.downloads[n].step
        previous, following = steps[steps.index(step) - 1], steps[steps.index(step) + 1]
        read = [] if place % 2 else self.sheets[place // 2].steps
        if any(step <= one < following for one in read):
            return 0
        if n in self.fetched_again:
            return _FETCHED_AGAIN_IN_VAIN
        if any(previous <= one < step for one in read):
            return _SHEET_GIVEN_BEFORE
        return _OTHER_SHEET if read else _NO_SHEET

    def _against_pair(self, m: int, place: int, n: int, later_place: int) -> int:
        """The download `m` was given before the download `n`."""
        (low, older), (high, newer) = sorted([(place, m), (later_place, n)])
        if low < high and is_earlier(self.downloads[newer].date, self.downloads[older].date):
            return _IMPOSSIBLE
        before, after = low // 2, (high + 1) // 2
        is_enclosed = before >= 0 and after < len(self.sheets)
        if is_enclosed and not self.differing(m, n).isdisjoint(self.unchanged(before, after)):
            return _IMPOSSIBLE  # New work would have got a new time.
        if later_place < place and n in self.fetched_again:
            return _FETCHED_AGAIN_IN_VAIN
        return _OUT_OF_TURN * (m == n - 1 and later_place < place)

    def _differing(self, m: int, n: int) -> set[str]:
        other = self.downloads[n].work
        return {author for author, work in self.downloads[m].work.items() if other.get(author, work) != work}

    def _unchanged(self, before: int, after: int) -> set[str]:
        return {author for author, _ in self.times[before].items() & self.times[after].items()}
