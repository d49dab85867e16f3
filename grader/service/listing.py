"""Searching, filtering, sorting and paging a list of students. The address holds the choice, so it can be kept."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

from fastapi import Depends

from grader.gradebook.people.student import Student
from grader.identity import folded
from grader.service.paging import Paged

PER_PAGE = 200


class StudentRow(NamedTuple):
    student: Student
    states: Collection[str]
    values: Mapping[str, float | None]
    """What it can be sorted by."""
    shown: Any = None
    """Whatever else its template needs."""


@dataclass(frozen=True)
class Selection:
    q: str = ""
    """Words to find in a student's name and keys."""
    show: str = ""
    """Only the rows in this state."""
    sort: str = ""
    """The name of a value, with - before it for the highest first. By default, the students' names."""
    page: int = 1

    def query(self, **changes: str | int) -> str:
        """For a link. It leads to the first page unless it names another."""
        chosen = {"q": self.q, "show": self.show, "sort": self.sort} | changes
        return f"?{urlencode({name: value for name, value in chosen.items() if value})}"


Chosen = Annotated[Selection, Depends()]


class SelectedRows:
    """The `rows` that a choice leaves, of `found` that fit its search, of `everyone`."""

    def __init__(self, rows: Sequence[StudentRow], choice: Selection) -> None:
        """`rows` come in the order of their names."""
        self.choice, self.everyone = choice, len(rows)
        self._names = Counter(row.student.name for row in rows)
        words = folded(choice.q[:200]).split()
        found = [row for row in rows if _fits(row.student, words)] if words else list(rows)
        self.found = len(found)
        self.counts = Counter(state for row in found for state in row.states)
        self.rows = _sorted(
            [row for row in found if not choice.show or choice.show in row.states], choice.sort
        )
        self.paged = Paged(self.rows, choice.page, PER_PAGE)

    def has_namesake(self, student: Student) -> bool:
        """In the whole list, whatever is chosen."""
        return self._names[student.name] > 1

    def around(self, student: Student) -> tuple[Student | None, int | None, Student | None]:
        """The one before, the student's own place from 1, and the one after. If they are not listed, the first."""
        listed = [row.student for row in self.rows]
        place = next((at for at, one in enumerate(listed, 1) if one.id == student.id), 0)
        before = listed[place - 2] if place > 1 else None
        return before, place or None, listed[place] if place < len(listed) else None


def _fits(student: Student, words: Sequence[str]) -> bool:
    text = folded(" ".join([student.name, *(key.partition(":")[2] for key in student.keys)]))
    return all(word in text for word in words)


def _sorted(rows: list[StudentRow], sort: str) -> list[StudentRow]:
    """Those with no value come last, either way."""
    name, sign = sort.removeprefix("-"), -1 if sort.startswith("-") else 1
    if name in ("", "name"):
        return rows[::sign]
    return sorted(rows, key=lambda row: ((value := row.values.get(name)) is None, sign * (value or 0)))
