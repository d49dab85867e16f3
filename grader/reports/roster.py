"""Who the gradebook knows: the students, and apart from them the groups that have handed in."""

from collections.abc import Iterator
from typing import Any

from grader.gradebook.book import Gradebook
from grader.gradebook.people.student import Student
from grader.identity import folded
from grader.reports.listings import columns


def roster_lines(book: Gradebook) -> Iterator[str]:
    """Each with the keys that commands take for them."""
    students = sorted(book.students(), key=_place)
    yield from columns(
        (s.name, "" if s.enrolled else "not on the roster", "  ".join(s.keys)) for s in students
    )
    if groups := book.groups():
        yield from ["", "Groups, whose hand-ins count for their members:"]
        yield from columns((group.name, "  ".join(group.keys)) for group in groups)


def roster_records(book: Gradebook) -> Iterator[dict[str, Any]]:
    """One line of JSON for each student and each group."""
    group_ids = {group.id for group in book.groups()}
    for one in sorted(book.directory().present, key=_place):
        is_group = one.id in group_ids
        yield {
            "id": one.id,
            "name": one.name,
            "enrolled": one.enrolled,
            "keys": one.keys,
            "is_group": is_group,
        }


def _place(student: Student) -> tuple[str, str]:
    return folded(student.name), student.key
