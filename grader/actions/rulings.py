"""Naming a group of wrong answers, or accepting it. It holds for all who behave so, later hand-ins too."""

from collections.abc import Iterator
from contextlib import contextmanager

from grader.actions.steps import Draft, Outcome, new_step
from grader.errors import BadInput, GraderError, Slip
from grader.gradebook.book import Gradebook, standings
from grader.gradebook.scoring.records import Ruling
from grader.gradebook.storage import records
from grader.reports.groups import LABELS, Group, all_groups

LONGEST_NAME, LONGEST_ADVICE = 80, 2000


def name_group(
    book: Gradebook,
    assignment: str,
    group_id: str,
    name: str,
    advice: str | None = None,
    percent: float | None = None,
    *,
    insist: bool = False,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """Students see `name` and `advice`. Without `percent` of the points, each keeps what they have."""
    name, advice = " ".join(name.split()), " ".join((advice or "").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise BadInput({"name": f"A pattern needs a name, of at most {LONGEST_NAME} characters."})
    if len(advice) > LONGEST_ADVICE:
        raise BadInput({"advice": f"The advice has {len(advice)} characters. The most is {LONGEST_ADVICE}."})
    if percent is not None and not 0 <= percent <= 100:
        raise BadInput({"share": f"The share of the points must be from 0 to 100%, not {percent:g}%."})
    with _ruling_on(book, assignment, group_id, who, seen) as (step, group):
        if percent and percent <= 1 and not insist:
            raise Slip(f"The share is in percent, so this gives {percent:g}% of the points. Half is 50.")
        if percent and group.kind == "blank" and not insist:
            raise Slip(
                f"These give no real answer to {group.exercise}: an exception, None or a constant. "
                "Anyone who does the same later would get the points too."
            )
        share = None if percent is None else percent / 100
        ruling = Ruling(group.exercise, group.behavior, _example(group), name, advice, share)
        if ruling != group.ruling:
            records.decide(
                step.connection, step.number, assignment, None, "ruling", ruling._asdict(), group.id
            )
            points = "their points stay" if percent is None else f"{percent:g}% of the points"
            step.outcome.what = f"Pattern {group.id} in {group.exercise} is “{name}”: {points}"
    return step.outcome


def accept_group(
    book: Gradebook,
    assignment: str,
    group_id: str,
    advice: str | None = None,
    *,
    insist: bool = False,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """Gives a group, such as the near misses in an exercise, all the points."""
    group = _find(all_groups(book.standings(assignment)), group_id, assignment)
    name = group.ruling.name if group.ruling else LABELS[group.kind]
    return name_group(book, assignment, group_id, name, advice, 100, insist=insist, who=who, seen=seen)


def remove_ruling(
    book: Gradebook, assignment: str, group_id: str, *, who: str | None = None, seen: int | None = None
) -> Outcome:
    """The group goes back to its automatic marks."""
    with _ruling_on(book, assignment, group_id, who, seen) as (step, group):
        if not group.ruling:
            raise GraderError(f"Pattern {group.id} has not been named or accepted.")
        records.decide(step.connection, step.number, assignment, None, "ruling", None, group.id)
        step.outcome.what = f"Pattern {group.id} in {group.exercise} is no longer “{group.ruling.name}”"
    return step.outcome


@contextmanager
def _ruling_on(
    book: Gradebook, assignment: str, group_id: str, who: str | None, seen: int | None
) -> Iterator[tuple[Draft, Group]]:
    with new_step(book, who, "decision", assignment) as step:
        step.before = standings(step.connection, assignment)
        group = _find(all_groups(step.before), group_id, assignment)
        step.settles(f"ruling/{assignment}/{group.id}", seen)
        yield step, group


def _example(group: Group) -> int:
    """The id of a hand-in that behaves so. A group that is named again keeps the one that it had."""
    if group.ruling:
        return group.ruling.example
    return next(one.attempt.hand_in_id for one in group.students if one.attempt)


def _find(groups: list[Group], group_id: str, assignment: str) -> Group:
    found = [group for group in groups if group.id == group_id.strip().lower()]
    if len(found) != 1:
        raise GraderError(
            f"{assignment} has no pattern {group_id!r} now. A new hand-in or a regrade may have changed them."
        )
    return found[0]
