"""Gives each student their part of an assignment's records. A group's hand-in is each member's."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from grader.gradebook.people.directory import Directory
from grader.gradebook.scoring.records import Arrival, DecisionKind, Listing, Records
from grader.lms import group_key

_Sheet = tuple[int | None, int]


@dataclass(slots=True)
class Dossier:
    arrivals: list[tuple[Arrival, str | None]] = field(default_factory=list)
    """Each with the name of the group that it is by, if it is a group's."""
    listings: list[Listing] = field(default_factory=list)
    """A group's member has those of their present group, also from before they joined it."""
    uploaders_listings: list[Listing] = field(default_factory=list)
    """Those of a classmate who handed in for both. It is their row that has the time, and says "submitted"."""
    decisions: dict[tuple[DecisionKind, str], Any] = field(default_factory=dict)
    """By kind and subject: those that hold."""
    group: str | None = None
    extended_until: datetime | None = None
    """By the LMS's newest sheet."""

    def decided(self, kind: DecisionKind, subject: str = "") -> Any:
        """The value of the decision that holds, or None."""
        return self.decisions.get((kind, subject))


def dossiers(records: Records, directory: Directory) -> dict[int, Dossier]:
    """By student id."""
    found: dict[int, Dossier] = defaultdict(Dossier)
    listings = _oldest_first(records)
    for listing in listings:
        if owner := directory.owners.get(listing.reference):
            dossier = found[owner.id]
            dossier.listings.append(listing)
            if listing.group is not None:  # Its sheet has a column for groups. An empty cell is no group.
                dossier.group = listing.group or None
            if listing.state or listing.extended_until:  # Its sheet has the column that tells of extensions.
                dossier.extended_until = listing.extended_until
    for decision in records.decisions:
        if owner := directory.first_owner(decision.references):
            decided, key = found[owner.id].decisions, (decision.kind, decision.subject)
            if decision.value is None:
                decided.pop(key, None)
            else:
                decided[key] = decision.value

    listed_members: dict[str, list[int]] = defaultdict(list)  # By a group's key, as sheets give it.
    linked_members: dict[int, list[int]] = {}  # By the id of who handed in, as the instructor gave them.
    for student_id, dossier in found.items():
        if dossier.group:
            listed_members[dossier.group].append(student_id)
        if members := dossier.decided("group"):
            linked_members[student_id] = [one.id for one in map(directory.first_owner, members) if one]
    for uploader, members in linked_members.items():
        for member in set(members) - {uploader}:
            found[member].uploaders_listings += found[uploader].listings
    key_of, with_hand_ins = cache(group_key), set[str]()
    for arrival in records.arrivals:
        if owner := directory.owners.get(arrival.reference):
            members = linked_members.get(owner.id)
            if listed_members and not members and (members := listed_members.get(key_of(arrival.name))):
                with_hand_ins.add(key_of(arrival.name))
            for member in members or [owner.id]:
                found[member].arrivals.append((arrival, arrival.name if members else None))
    for group, rows in _rows_of_groups(listings, with_hand_ins).items():
        for member in listed_members[group]:
            dossier = found[member]
            own = {_sheet(one): one for one in dossier.listings if one.group in (None, group)}
            dossier.listings = list((rows | own).values())
    return dict(found)


def _oldest_first(records: Records) -> list[Listing]:
    """Moodle's worksheets change places by the chronology. Any other sheet stays where it was given."""
    ranks: dict[int | None, int] = {step: rank for rank, step in enumerate(records.chronology.sheets)}
    worksheets = (one for one in records.listings if one.step_id in ranks)
    ordered = iter(sorted(worksheets, key=lambda one: ranks[one.step_id]))
    return [next(ordered) if one.step_id in ranks else one for one in records.listings]


def _sheet(listing: Listing) -> _Sheet:
    """The sheets of an upgraded gradebook have no step."""
    return listing.step_id, listing.after


def _rows_of_groups(listings: list[Listing], groups: set[str]) -> dict[str, dict[_Sheet, Listing]]:
    """By group and sheet: a member's row, since each has the state and the time of the group's hand-in."""
    rows: dict[str, dict[_Sheet, Listing]] = defaultdict(dict)
    for one in listings:
        if one.group in groups and (one.submitted_at or _sheet(one) not in rows[one.group]):
            rows[one.group][_sheet(one)] = one
    return rows
