"""The hand-ins that are compared: each student's counting attempt, and a group's once."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import select

from grader.gradebook.book import Gradebook
from grader.gradebook.students import Student
from grader.gradebook.tables import chunks, members
from grader.marking.result import Mark


@dataclass
class Entry:
    hand_in_id: int
    students: list[Student] = field(default_factory=list)
    name: str = ""
    teams: set[int | str] = field(default_factory=set)
    """Its students' groups and hand-ins. Two entries that have one in common worked together by right."""
    unexplained: set[tuple[str, str]] = field(default_factory=set)
    """The exercise and the digest of each wrong answer that no known mistake explains."""


def entries(book: Gradebook, assignment: str) -> list[Entry]:
    groups = defaultdict(set)
    with book.reading() as connection:
        for row in connection.execute(select(members).where(members.c.assignment == assignment)):
            groups[row.identity].add(row.group_name)
    table = book.standings(assignment)
    names = table.names
    found: dict[int, Entry] = {}
    by_grade: dict[int, Entry] = {}
    for one in table.rows:
        if one.attempt and one.status != "unreadable":
            entry = found.setdefault(one.attempt.hand_in_id, Entry(one.attempt.hand_in_id))
            entry.students.append(one.student)
            entry.name = " & ".join(names[student.id] for student in entry.students)
            entry.teams.update(
                (a.hand_in_id for a in one.attempts), *(groups[key] for key in one.student.keys)
            )
            if one.attempt.grade_id and any(
                m.status == "wrong" and not m.mistake for m in one.marks.values()
            ):
                by_grade[one.attempt.grade_id] = entry
    for some in chunks(list(by_grade), 100):
        for grade_id, result in book.results(some).items():
            by_grade[grade_id].unexplained = {
                (mark.name, mark.answer_digest)
                for mark in result.marks
                if mark.answer_digest and _is_telling(mark)
            }
    return list(found.values())


def _is_telling(mark: Mark) -> bool:
    """Known mistakes, edge cases and what follows from a fault upstream give equal answers without copying."""
    follows = any("upstream" in line.values for line in mark.feedback)
    return not (mark.mistake or mark.credit == "edge" or follows)
