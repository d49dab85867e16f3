"""The answers that a class has given to each written question, and how far their marking has come."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from grader.gradebook.people.student import Student
from grader.gradebook.scoring.hand_marks import WrittenQuestion
from grader.gradebook.scoring.standing import WHOLE, Standings
from grader.reports.listings import columns, number
from grader.written import EMPTY_DIGEST

Pile: TypeAlias = Mapping[str, Sequence[Student]]
"""Who gave each answer, by its digest. The empty one and the most common come first, in no order of names."""


def piles(table: Standings) -> dict[str, Pile]:
    """For each question that counts. What an override has settled needs no mark."""
    found: dict[str, dict[str, list[Student]]] = {
        name: {} for name in table.marking.questions if name in table.points
    }
    for row in table.rows:
        marks = {} if WHOLE in row.overrides else row.marks
        for name, pile in found.items():
            if name not in row.overrides and name in marks and (answer := marks[name].written):
                pile.setdefault(answer, []).append(row.student)
    return {
        name: dict(sorted(pile.items(), key=lambda one: (one[0] != EMPTY_DIGEST, -len(one[1]), one[0])))
        for name, pile in found.items()
    }


class Progress(NamedTuple):
    answers: int
    marked: int
    students: int
    students_marked: int
    mean: float | None
    """Over the students whose answer is marked."""


def progress(question: WrittenQuestion, pile: Pile) -> Progress:
    """How far the marking of one question has come."""
    scores = ((question.score(answer), len(students)) for answer, students in pile.items())
    marked = [(score, count) for score, count in scores if score is not None]
    settled = sum(count for _, count in marked)
    mean = sum(score * count for score, count in marked) / settled if settled else None
    return Progress(len(pile), len(marked), sum(map(len, pile.values())), settled, mean)


def progress_lines(table: Standings) -> Iterator[str]:
    """A table of the written questions, and whether their marks are released."""
    rows = [("Question", "Answers marked", "Students", "Mean")]
    for name, pile in piles(table).items():
        question = table.marking.questions[name]
        done = progress(question, pile)
        counts = f"{done.marked} of {done.answers}", f"{done.students_marked} of {done.students}"
        rows.append((name, *counts, f"{number(done.mean)} / {number(question.points)}"))
    yield from columns(rows, numeric=(1, 2, 3))
    yield "Students see these marks." if table.marking.is_released else "Students do not see these marks yet."
