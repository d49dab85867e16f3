"""Gives each student their part of an assignment's records. A group's hand-in is each member's."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from grader.gradebook.people.directory import Directory
from grader.gradebook.scoring.records import Arrival, DecisionKind, Listing, Records
from grader.lms import group_key


@dataclass(slots=True)
class Dossier:
    arrivals: list[tuple[Arrival, str | None]] = field(default_factory=list)
    """Each with the name of the group that it is by, if it is a group's."""
    listings: list[Listing] = field(default_factory=list)
    uploaders_listings: list[Listing] = field(default_factory=list)
    """Those of a classmate who handed in for both. It is their row that has the time, and says "submitted"."""
    decisions: dict[tuple[DecisionKind, str], Any] = field(default_factory=dict)
    """By kind and subject: those that hold."""
    group: str | None = None

    def decided(self, kind: DecisionKind, subject: str = "") -> Any:
        """The value of the decision that holds, or None."""
        return self.decisions.get((kind, subject))


def dossiers(records: Records, directory: Directory) -> dict[int, Dossier]:
    """By student id."""
    found: dict[int, Dossier] = defaultdict(Dossier)
    for listing in records.listings:
        if owner := directory.owners.get(listing.reference):
            dossier = found[owner.id]
            dossier.listings.append(listing)
            if listing.group is not None:  # Its sheet has a column for groups. An empty cell is no group.
                dossier.group = listing.group or None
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
    key_of = cache(group_key)
    for arrival in records.arrivals:
        if owner := directory.owners.get(arrival.reference):
            members = linked_members.get(owner.id)
            if listed_members and not members:
                members = listed_members.get(key_of(arrival.name))
            for member in members or [owner.id]:
                found[member].arrivals.append((arrival, arrival.name if members else None))
    return dict(found)
