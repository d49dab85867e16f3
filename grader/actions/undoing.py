"""Taking a step back. That is a step too, so it can be taken back in turn."""

from sqlalchemy import Connection

from grader.actions.steps import Outcome, new_step
from grader.errors import Advice, GraderError, Remedy
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import people, records, steps, tables
from grader.gradebook.storage.steps import Step

_FINAL = {
    "access": "A personal link that has ended never works again. `grader token` gives or ends one.",
    "earlier": "It was taken before this gradebook was upgraded, when steps could not be undone.",
}


def can_be_undone(step: Step) -> bool:
    """Whether `undo` would take it."""
    return step.stands and step.kind not in _FINAL


def to_undo(book: Gradebook, number: int | None = None) -> Step:
    """The step with this number, or else the last one. Raises if it cannot be undone."""
    with book.reading() as connection:
        return _target(connection, number)


def before(book: Gradebook, number: int) -> Step | None:
    """The last step before this one that stands, and is no undo."""
    column = tables.steps.c
    with book.reading() as connection:
        found = steps.where(
            connection, column.id < number, column.stands, column.kind.not_in([*_FINAL, "undo"])
        )
    return found[-1] if found else None


def undo(book: Gradebook, number: int | None = None, who: str | None = None) -> Outcome:
    """Leaves the gradebook as if the step had never been taken. Later steps stand."""
    target = to_undo(book, number)
    with new_step(book, who, "undo", target.assignment) as step:
        connection = step.connection
        target = origin = _target(connection, target.id)
        steps.void(connection, target.id, by=step.number)
        steps.amend(connection, step.number, reference=target.reference)
        people.work_out_again(connection)
        records.work_out_chronology(connection, target.assignment or None)
        while origin.undoes:
            (origin,) = steps.where(connection, tables.steps.c.id == origin.undoes)
        step.topics += target.topics
        if origin is target:
            step.outcome.what = f"Undid step {target.id} ({target.what})"
        else:
            state = "stands again" if origin.stands else "is undone"
            step.outcome.what = f"Undid step {target.id}, so step {origin.id} {state} ({origin.what})"
    return step.outcome


def _target(connection: Connection, number: int | None) -> Step:
    column = tables.steps.c
    found = steps.where(connection, column.kind.not_in(_FINAL) if number is None else column.id == number)
    if not found:
        raise GraderError(
            "There is no step to undo."
            if number is None
            else Advice(f"There is no step {number}.", Remedy.SEE_HISTORY)
        )
    step = found[-1]
    if step.kind in _FINAL:
        raise GraderError(f"Step {step.id} ({step.what}) cannot be undone. {_FINAL[step.kind]}")
    if not step.stands:
        by = steps.where(connection, column.undoes == step.id, column.stands)[-1]
        raise GraderError(f"Step {step.id} is undone already. To bring it back, undo step {by.id}.")
    return step
