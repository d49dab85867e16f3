"""The hand-ins that are compared: each student's counting attempt, and a group's once."""

from collections import defaultdict
from dataclasses import dataclass, field

from grader.gradebook.book import Gradebook
from grader.gradebook.people.student import Student
from grader.gradebook.storage.tables import chunks
from grader.marking.result import Mark


@dataclass
class Compared:
    hand_in_id: int
    students: list[Student] = field(default_factory=list)
    name: str = ""
    teams: set[int | str] = field(default_factory=set)
    """Its students' groups and hand-ins. Two entries that have one in common worked together by right."""
    unexplained: set[tuple[str, str]] = field(default_factory=set)
    """The exercise and the digest of each wrong answer that no known mistake explains."""
    wrong: int = 0
    missing: int = 0
    """How many of the exercises that are graded automatically fail, and how many are not written."""


def entries(book: Gradebook, assignment: str) -> list[Compared]:
    """An unreadable hand-in is left out."""
    table = book.standings(assignment)
    names = table.names
    found: dict[int, Compared] = {}
    by_result: dict[int, list[Compared]] = defaultdict(list)
    for one in table.rows:
        if one.attempt and one.status != "unreadable":
            entry = found.setdefault(one.attempt.hand_in_id, Compared(one.attempt.hand_in_id))
            entry.students.append(one.student)
            entry.name = " & ".join(names[student.id] for student in entry.students)
            entry.teams.update((a.hand_in_id for a in one.attempts), [one.group] if one.group else [])
            statuses = [mark.status for mark in one.marks.values() if not mark.written]
            entry.missing = statuses.count("missing")
            entry.wrong = sum(status not in ("passed", "missing", "unmarked") for status in statuses)
            is_unexplained = any(
                m.status == "wrong" and not (m.mistake or m.written) for m in one.marks.values()
            )
            if one.attempt.grade and is_unexplained:
                by_result[one.attempt.grade.result_id].append(entry)
    for some in chunks(list(by_result), 100):
        for result_id, result in book.results(some).items():
            for entry in by_result[result_id]:
                entry.unexplained = {
                    (mark.name, mark.answer_digest)
                    for mark in result.marks
                    if mark.answer_digest and _is_telling(mark)
                }
    return list(found.values())


def _is_telling(mark: Mark) -> bool:
    """Known mistakes, edge cases and what follows from a fault upstream give equal answers without copying."""
    follows = any("upstream" in line.values for line in mark.feedback)
    return not (mark.mistake or mark.credit == "edge" or follows)
