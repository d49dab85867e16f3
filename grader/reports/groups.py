"""Students whose wrong answers are equal, have the same repair, or are near misses. It is for instructors."""

from collections import defaultdict
from dataclasses import dataclass, field

from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.records import Ruling
from grader.gradebook.scoring.rulings import group_id
from grader.gradebook.scoring.standing import Standing, Standings
from grader.marking.result import BehaviorKind, Mark, kind_of
from grader.reports.feedback import stored_marks

LABELS: dict[BehaviorKind, str] = {
    "near-miss": "near miss",
    "repair": "same repair",
    "answers": "equal answers",
    "blank": "no real answer",
}
"""Where two groups have the same students, the earlier kind is listed."""


@dataclass
class Group:
    """Students who share a behavior in one exercise. It has nothing to do with a group that hands in together."""

    exercise: str
    behavior: str
    ruling: Ruling | None = None
    students: list[Standing] = field(default_factory=list)
    example: Mark | None = None
    """The first student's, as it was graded."""

    @property
    def id(self) -> str:
        return group_id(self.exercise, self.behavior)

    @property
    def kind(self) -> BehaviorKind:
        return kind_of(self.behavior)

    @property
    def label(self) -> str:
        return self.ruling.name if self.ruling else LABELS[self.kind]


def all_groups(table: Standings) -> list[Group]:
    """One for each ruling, and one for each other behavior of a counting attempt. A student may be in several."""
    found = {
        (one.exercise, one.behavior): Group(one.exercise, one.behavior, one) for one in table.rulings.values()
    }
    for row in table.rows:
        for exercise, mark in row.marks.items():
            for behavior in mark.behaviors:
                ruling = table.rulings.get((exercise, behavior))
                key = (exercise, ruling.behavior if ruling else behavior)
                found.setdefault(key, Group(*key)).students.append(row)
    return [group for group in found.values() if group.exercise in table.points]


def worth_listing(table: Standings) -> list[Group]:
    """The largest first. One with no ruling is left out if its students all have one, or are in a larger group."""
    order = list(LABELS)
    groups = sorted(all_groups(table), key=lambda one: (-len(one.students), order.index(one.kind), one.id))
    listed: list[Group] = []
    listed_in: dict[tuple[str, int], set[str]] = defaultdict(set)
    for group in groups:
        members = [listed_in[group.exercise, one.student.id] for one in group.students]
        is_open = any(group.exercise not in one.rulings for one in group.students)
        if group.ruling or (is_open and (group.kind == "near-miss" or not set.intersection(*members))):
            listed.append(group)
            for own in members:
                own.add(group.id)
    return listed


def with_examples(book: Gradebook, groups: list[Group]) -> list[Group]:
    """Sets the `example` of each that has students, and returns the same groups."""
    filled = [group for group in groups if group.students]
    examples = stored_marks(book, [(group.students[0], group.exercise) for group in filled])
    for group, example in zip(filled, examples, strict=True):
        group.example = example
    return groups
