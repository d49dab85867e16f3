"""The marks of written answers as grading leaves them: found or not, and waiting for a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.marking.result import Credit, Mark, Result, Status
from grader.messages import Message, message
from grader.written import EMPTY, EMPTY_DIGEST, digest_of, unpacked

if TYPE_CHECKING:  # Reading a gradebook needs `verdict`, and should not wait for NumPy.
    from grader.intake.handin import Source
    from grader.suite import Suite
    from grader.suite.stored import StoredWritten


def with_written(result: Result, suite: Suite, source: Source) -> Result:
    """With a mark for each written question, in the course's order."""
    if not suite.written:
        return result
    marks = {mark.name: mark for mark in result.marks}
    marks |= {one.name: _unmarked(one, source.answers.get(one.name, EMPTY)) for one in suite.written}
    return result.model_copy(update={"marks": tuple(marks[name] for name in suite.points)})


def verdict(score: float, most: float, answer: str) -> tuple[Status, Credit]:
    """Of the answer with this digest, once a person has given it a score."""
    if round(score - most, 6) >= 0:
        return "passed", "full"
    if score:
        return "wrong", "parts"
    return "missing" if answer == EMPTY_DIGEST else "wrong", "none"


def _unmarked(question: StoredWritten, answer: bytes) -> Mark:
    return Mark(
        name=question.name,
        status="unmarked",
        score=0,
        max_score=question.points,
        credit="none",
        feedback=(_finding(question, answer),),
        written=digest_of(answer),
    )


def _finding(question: StoredWritten, answer: bytes) -> Message:
    if answer == EMPTY and question.slot.needs_a_new_cell:
        return message("No answer was found. Write it in a new cell below the question, and save.")
    if answer == EMPTY:
        return message("No answer was found. Write it where the starter has a place for it, and save.")
    if question.kind == "figure" and not any(part.kind == "image" for part in unpacked(answer)):
        return message(
            "Your answer has no figure. Run its cell and save the notebook, or hand in {file} too.",
            file=question.name + ".png",
        )
    return message("Your answer was found. It is marked by hand.")
