"""Giving and ending one person's link to the web service."""

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.people.student import Student
from grader.gradebook.storage import tokens


def give_link(book: Gradebook, owner: Student | str, *, assistant: bool = False) -> str:
    """The token for a student, or a member of staff by name. A forgotten flag makes nobody an instructor."""
    if isinstance(owner, str) and not assistant and tokens.staff(book).get(owner) == "assistant":
        raise GraderError(
            f"{owner} is an assistant. Add --assistant, or to make them an instructor, --revoke first."
        )
    return tokens.issue(book, [owner], assistant=assistant)[0]


def end_link(book: Gradebook, owner: Student | str) -> None:
    """Their sessions end too. Raises if they have no link."""
    if not tokens.revoke(book, owner):
        raise GraderError(f"{owner if isinstance(owner, str) else owner.name} has no personal link.")
