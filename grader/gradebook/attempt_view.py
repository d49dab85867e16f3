"""Any one of a student's attempts as they may see it, not only the one that counts."""

from grader.gradebook.book import Gradebook
from grader.gradebook.scoring import _standing
from grader.gradebook.standing import Attempt, Standing, Standings
from grader.marking.result import Result


def as_if_counted(table: Standings, attempt: Attempt) -> Standing:
    """`table` is one student's. Overrides belong to the attempt that does count."""
    (real,) = table.rows
    if attempt is real.attempt:
        return real
    standing = _standing(table, real.student, real.attempts, attempt, real.deadline, {})
    standing.held_back = real.held_back
    return standing


def result_for_student(book: Gradebook, table: Standings, standing: Standing) -> Result | None:
    """With the policy's points, and with nothing that is held back or is for instructors."""
    if not standing.attempt or not (grade_id := standing.attempt.grade_id):
        return None
    result = table.adjusted(standing, book.results([grade_id])[grade_id])
    private = {"before_hidden": None, "answer_digest": None}
    marks = tuple(mark.model_copy(update=private) for mark in result.marks)
    return result.model_copy(update={"marks": marks, "fault": None})
