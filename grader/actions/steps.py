"""Taking a step: one transaction that is recorded in the history, and says which scores it moved."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection

from grader.errors import GraderError
from grader.gradebook.book import Gradebook, standings
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.moves import Move, moves
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import people, steps, suites, tables
from grader.gradebook.storage.steps import Kind


class OutOfDate(GraderError):
    """Somebody else has changed the same thing since this edit began."""


@dataclass
class Outcome:
    """What an action did, for an interface to show."""

    step: int | None = None
    """None if there was nothing to change."""
    what: str = ""
    moves: list[Move] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Draft:
    """A step in the making. It is rolled back unless it is given a `what`."""

    connection: Connection
    number: int
    outcome: Outcome
    topics: list[str] = field(default_factory=list)
    before: Standings | None = None
    after: Standings | None = None
    """An action that has worked out its assignment's standings before or after its change leaves them here.

    Finding the scores that moved then does not work them out again.
    """

    @property
    def directory(self) -> Directory:
        """With what this step has changed so far."""
        return people.directory(self.connection)

    def settles(self, topic: str, seen: int | None) -> None:
        """Refuses if a step on this topic came after the step `seen`, the last that the editor knew of."""
        self.topics.append(topic)
        if seen is not None:
            later = steps.where(self.connection, tables.steps.c.id > seen)
            if other := next((step for step in reversed(later) if topic in step.topics), None):
                raise OutOfDate(
                    f"Nothing was saved, because {other.who} changed this meanwhile. Step {other.id}: {other.what}"
                )


@contextmanager
def new_step(
    book: Gradebook,
    who: str | None,
    kind: Kind,
    assignment: str | None = None,
    student: Student | None = None,
    *,
    find_moves: bool = True,
    preview: bool = False,
) -> Iterator[Draft]:
    """`who` is the local user unless given. With `student`, the step is about them alone.

    With `preview`, the outcome says what the step would do, and nothing is stored.
    """
    with book.writing() as connection:
        number = steps.add(connection, who, kind, "", assignment, student.reference if student else None)
        draft = Draft(connection, number, Outcome())
        yield draft
        if not draft.outcome.what:
            connection.rollback()
            return
        draft.outcome.step = None if preview else number
        steps.amend(connection, number, what=draft.outcome.what, topics=draft.topics)
        if find_moves:
            # Another transaction does not see this one yet, so it has the gradebook as it was.
            with book.reading() as before:
                draft.outcome.moves = _moves(before, draft, kind, assignment, student)
        if preview:
            connection.rollback()


def _moves(
    before: Connection, draft: Draft, kind: Kind, assignment: str | None, student: Student | None
) -> list[Move]:
    after, directory = draft.connection, draft.directory
    earlier, later = suites.names(before), suites.names(after)
    is_of_every_assignment = not assignment and kind in ("policy", "decision", "undo")
    reaches_all = is_of_every_assignment or _regrouped(people.directory(before), directory)
    only = student if kind == "decision" else None
    found: list[Move] = []
    for name in sorted({*earlier, *later}):
        if name != assignment and not reaches_all:
            continue
        old, new = (draft.before, draft.after) if name == assignment else (None, None)
        if not old and name in earlier:
            old = standings(before, name, only)
        if not new and name in later:
            new = standings(after, name, only)
        found += moves(old, new, directory, first_scores=kind == "undo")
    return found


def _regrouped(before: Directory, after: Directory) -> bool:
    """Whether anything that was somebody's is now another's, or nobody's."""
    return before is not after and any(
        (owner := after.owners.get(reference)) is None or (owner.id, owner.removed) != (was.id, was.removed)
        for reference, was in before.owners.items()
    )
