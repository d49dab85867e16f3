"""Marking by hand: a mark, a rubric's change, the release, and which answer comes next."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from grader.actions.steps import Draft, Outcome, new_step
from grader.errors import GraderError, Slip
from grader.gradebook.book import Gradebook, marking, pinned_id, standings
from grader.gradebook.scoring import scores
from grader.gradebook.scoring.hand_marks import HandMark, Item, WrittenQuestion
from grader.gradebook.scoring.moves import Move, moves
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import hand_marks, records, steps, tables
from grader.reports.listings import number

LONGEST_COMMENT, LONGEST_ITEM, MOST_ITEMS = 5000, 300, 50
LONGEST_SITTING = timedelta(hours=2)
RUBRIC_CHANGED = "Nothing was saved, because the rubric has changed. Reload the page."


class Marker(NamedTuple):
    name: str
    key: str
    """Tells their browser from that of another who signed in under the same name."""


def question_in(
    connection: Connection, assignment: str, name: str, answers: Sequence[str] | None
) -> WrittenQuestion:
    """With the marks of these `answers`, or with None of all."""
    questions = marking(connection, assignment, answers).questions
    if name not in questions:
        raise GraderError(f"{assignment} has no question {name!r} that is marked by hand.")
    return questions[name]


def mark(
    book: Gradebook,
    assignment: str,
    question: str,
    answer: str,
    given: HandMark | None,
    *,
    who: str,
    replacing: int | None = None,
    insist: bool = False,
) -> int | None:
    """Marks every hand-in with this answer, or with None reopens it. Returns the step, if anything changed.

    `replacing` is the id of the mark that the marker saw. One person's marks in a row share a step.
    """
    with book.writing() as connection:
        asked = question_in(connection, assignment, question, [answer])
        given = given and _checked(given, asked)
        earlier = asked.marks.get(answer)
        if (earlier.mark if earlier else None) == given:
            return None
        if earlier and earlier.id != replacing and not insist:
            raise Slip(
                f"Nothing was saved, because {earlier.who} has marked this answer meanwhile, "
                f"with {number(asked.score(answer))} of {number(asked.points)}."
            )
        step = _sitting(connection, assignment, question, who)
        count = hand_marks.add(connection, step, assignment, question, answer, given)
        steps.amend(connection, step, what=f"Marked {count} answer{'s' * (count != 1)} to {question}")
    return step


def _checked(given: HandMark, question: WrittenQuestion) -> HandMark:
    if not {item.id for item in question.rubric} >= set(given.items):
        raise GraderError(RUBRIC_CHANGED)
    require_within(given.adjustment, question)
    if len(given.comment) > LONGEST_COMMENT:
        raise GraderError(f"A comment has at most {LONGEST_COMMENT} characters.")
    items = [name for name in question.items if name in given.items]
    return HandMark(items, given.adjustment, given.comment.replace("\r\n", "\n").strip())


def require_within(points: float, question: WrittenQuestion) -> None:
    """Raises if an item or an adjustment gives or takes more than the question is worth."""
    if not (math.isfinite(points) and abs(points) <= question.points):
        most = number(question.points)
        raise GraderError(f"The question has {most} points, so give a number from -{most} to {most}.")


def _sitting(connection: Connection, assignment: str, question: str, who: str) -> int:
    """This marker's latest step if only marking has happened since it began, and otherwise a new one."""
    topic, column = f"marking/{assignment}/{question}", tables.steps.c
    other = steps.last_number(connection, column.kind.not_in(["marking", "rubric", "access"]))
    for step in reversed(
        steps.where(connection, column.id > other, column.kind == "marking", column.who == who)
    ):
        if topic in step.topics and tables.now() - step.at < LONGEST_SITTING:
            return step.id
    new = steps.add(connection, who, "marking", "", assignment)
    steps.amend(connection, new, topics=[topic])
    return new


def take_next(
    book: Gradebook, assignment: str, question: str, answers: Sequence[str], marker: Marker
) -> str | None:
    """The first of these that is unmarked and that nobody else has open. It is then this marker's for a while."""
    with book.writing() as connection:
        asked = question_in(connection, assignment, question, None)
        taken = hand_marks.claimed(connection, assignment, question, marker.key)
        found = next((one for one in answers if one not in taken and asked.score(one) is None), None)
        hand_marks.claim(connection, assignment, question, found, marker.key, marker.name)
    return found


def change_rubric(
    book: Gradebook,
    assignment: str,
    question: str,
    items: Sequence[Item],
    *,
    who: str | None = None,
    seen: int | None = None,
) -> Outcome:
    """An item with no id is new, and gets `new_item_id`. Those that are not given stay as they are."""
    with new_step(book, who, "rubric", assignment, find_moves=False) as step:
        asked = question_in(step.connection, assignment, question, [])
        changed = [item for item in items if asked.items.get(item.id) != item]
        if not changed:
            return step.outcome
        step.settles(f"rubric/{assignment}/{question}", seen)
        for item in changed:
            if item.id and item.id not in asked.items:
                raise GraderError(RUBRIC_CHANGED)
            if not 0 < len(item.text.strip()) <= LONGEST_ITEM:
                raise GraderError(f"An item needs a text, of at most {LONGEST_ITEM} characters.")
            if not item.is_removed:
                require_within(item.points, asked)
        if len(asked.rubric) + sum(not item.id for item in changed) > MOST_ITEMS:
            raise GraderError(f"A rubric has at most {MOST_ITEMS} items.")
        stored = [item._replace(id=item.id or new_item_id(step.number, n)) for n, item in enumerate(changed)]
        records.decide(step.connection, step.number, assignment, None, "rubric", stored, question)
        said = (_change(asked.items.get(item.id), item) for item in changed)
        step.outcome.what = f"Rubric of {question}: {'; '.join(said)}"
        # A new item is in no mark yet, and a new wording moves no score.
        if any(
            item.id and item._replace(text="") != asked.items[item.id]._replace(text="") for item in changed
        ):
            step.outcome.moves = _moved_by_rubric(book, step, assignment)
    return step.outcome


def _moved_by_rubric(book: Gradebook, step: Draft, assignment: str) -> list[Move]:
    """Only the marking has changed, so the class's hand-ins and grades are read once for both states."""
    after = records.load(step.connection, assignment, pinned_id(step.connection, assignment))
    before = replace(
        after, marking=book.marking(assignment)
    )  # Another transaction does not see the step yet.
    directory = step.directory
    return moves(scores.standings(before, directory), scores.standings(after, directory), directory)


def new_item_id(step: int, position: int = 0) -> str:
    """Of an item that a step adds to a rubric."""
    return f"step{step}-{position}"


def _change(was: Item | None, item: Item) -> str:
    if was is None:
        return f"added “{item.text}” ({item.points:+g})"
    if item.is_removed:
        return f"removed “{was.text}”"
    reworded = f" is now “{item.text}”" if was.text != item.text else ""
    repriced = f" {was.points:+g} → {item.points:+g}" if was.points != item.points else ""
    return f"“{was.text}”{reworded}{repriced}"


def require_written(table: Standings) -> None:
    """Raises if the assignment has nothing for a person to mark."""
    if not table.marking.questions:
        raise GraderError(f"{table.assignment} has no question that is marked by hand.")


def release(book: Gradebook, assignment: str, shown: bool = True, *, who: str | None = None) -> Outcome:
    """Lets students see the marks that are given, now and later, or hides them again."""
    with new_step(book, who, "release", assignment, find_moves=False) as step:
        table = standings(step.connection, assignment)
        require_written(table)
        if table.marking.is_released != shown:
            records.decide(step.connection, step.number, assignment, None, "release", shown)
            step.outcome.what = (
                "Released the marks by hand" if shown else "Hid the marks by hand from students"
            )
            if shown and (waiting := sum("unmarked" in row.flags for row in table.rows)):
                step.outcome.notes.append(
                    f"Students with an answer that is still unmarked: {waiting}. "
                    "They see its mark as soon as it is given."
                )
    return step.outcome
