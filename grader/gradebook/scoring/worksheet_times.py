"""Gives a worksheet's time to the attempt that it belongs to.

A worksheet has one time for each student: that of their latest hand-in when the worksheet was fetched. It does not say
which hand-in that was, and it may be older or newer than the download. In the examples, Kari hands in A on Monday and
B on Wednesday.
"""

from datetime import datetime
from itertools import combinations

from grader.gradebook.scoring.order import Order
from grader.gradebook.scoring.policy import Policy, lateness
from grader.gradebook.scoring.standing import Attempt


def give_time(order: Order, time: datetime) -> bool:
    """Takes in one worksheet's time, which may also reorder the attempts. False if it is about an earlier attempt."""
    if older := _older_attempt_at(order, time):
        _date_older(order, older, time)
        return False
    order.flags.discard("changed_since_download")
    if own := _own_time(order):
        _date_last_again(order, own, time)
    else:
        _date_last(order, time)
    if order.downloads.side_of_newest(order.last, time) == "after":
        order.flags.add("changed_since_download")
    return True


def part_shared_times(order: Order, policy: Policy) -> None:
    """After the last worksheet: of two attempts with one time, only one keeps it.

    Where no download's date says whose it is, it makes neither look later nor more punctual than it was.
    """
    for older, newer in combinations([one for one in order.attempts if one.submitted_at], 2):
        time = older.submitted_at
        if not time or time != newer.submitted_at:
            continue
        side = order.downloads.side_of_oldest(older, time)
        instant = policy.instant(time)
        is_late = instant and policy.deadline and lateness(instant, policy.deadline)
        if side == "after" or (is_late and not side):
            older.submitted_at = None
        else:
            newer.submitted_at = None
        if newer is order.last and side != "after":
            order.flags.add("old_worksheet")


def _own_time(order: Order) -> datetime | None:
    """The last attempt's. One that it shares came from a worksheet that was older or newer than its download."""
    time = order.last.submitted_at
    return None if any(one.submitted_at == time for one in order.earlier) else time


def _still_held_after(order: Order, time: datetime) -> Attempt | None:
    """The earlier attempt that Moodle still had after this time: Tuesday's zip has A, so Monday is not B's time."""
    downloads = order.downloads
    for attempt in order.earlier:
        if downloads.came_after(order.last, attempt) and downloads.side_of_newest(attempt, time) == "before":
            return attempt
    return None


def _older_attempt_at(order: Order, time: datetime) -> Attempt | None:
    """The attempt that an old worksheet speaks of. None if it may speak of the last."""
    own, held = _own_time(order), _still_held_after(order, time)
    # A zip that was packed anew has too late a date, so it alone never denies a second hand-in its time.
    if held and (own or not held.submitted_at or time <= held.submitted_at):
        return None if time == own else held
    if own and (time < own or order.is_sure):
        for attempt in order.earlier:
            known = attempt.submitted_at
            if known and (time == known or time < known < own):
                return attempt
    return None


def _date_older(order: Order, attempt: Attempt, time: datetime) -> None:
    """Monday's worksheet is read after B has come. A takes its time if it has none, or one from after its download."""
    if not _own_time(order):
        order.flags.add("old_worksheet")
    known = attempt.submitted_at
    if not known or order.downloads.side_of_oldest(attempt, known) == "after":
        attempt.submitted_at = min(time, known or time)


def _date_last(order: Order, time: datetime) -> None:
    """The last attempt has no time of its own yet."""
    last, dated = order.last, _earlier_by_time(order)
    shared = last.submitted_at
    if dated and time < max(dated) and time not in dated:
        if shared or order.is_sure:  # The time is from before that of an earlier attempt.
            order.flags.add("old_worksheet")
        else:  # B was graded with Wednesday's worksheet, and then A with Monday's.
            last.submitted_at = time
            _reorder(order, dated[max(dated)])
        return
    last.submitted_at = time
    _set_worksheet_old(order, _still_held_after(order, time) is not None)
    if dated and time > max(dated):
        order.is_sure = True


def _date_last_again(order: Order, own: datetime, time: datetime) -> None:
    """An earlier worksheet gave the last attempt the time `own`."""
    dated = _earlier_by_time(order)
    if time in dated:  # The latest hand-in is one that we took for an earlier one.
        _reorder(order, dated[time])
    elif time > own and order.may_be_back:  # Kari has handed in A again, on Friday.
        order.make_last(order.may_be_back)
        order.came_back = order.is_sure = True
    elif order.came_back:  # Code keeps the earliest time at which it is known to have been handed in.
        order.last.submitted_at = min(own, time)
        order.is_sure = order.is_sure or time > own
    elif time != own:
        _choose_time(order, own, time)


def _choose_time(order: Order, own: datetime, time: datetime) -> None:
    """Two worksheets differ on the last attempt. Its time is the latest from before it was first downloaded."""
    last, earlier = order.last, order.earlier
    early, late = sorted([own, time])
    side = order.downloads.side_of_oldest(last, late)
    if side == "after":
        last.submitted_at = early
    elif earlier and not earlier[-1].submitted_at:  # There is an attempt for each of the two times.
        earlier[-1].submitted_at, last.submitted_at = early, late
    elif side == "before":
        last.submitted_at = late
    else:  # Nothing tells, so the worksheet that was given last holds.
        last.submitted_at = time
    _set_worksheet_old(order, not side and last.submitted_at < late)
    if not side:
        order.flags.add("worksheets_differ")


def _earlier_by_time(order: Order) -> dict[datetime, Attempt]:
    return {one.submitted_at: one for one in order.earlier if one.submitted_at}


def _reorder(order: Order, latest: Attempt) -> None:
    order.make_last(latest)
    order.downloaded_at, order.is_sure = None, True


def _set_worksheet_old(order: Order, is_old: bool) -> None:
    if is_old:
        order.flags.add("old_worksheet")
    else:
        order.flags.discard("old_worksheet")
