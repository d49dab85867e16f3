"""Marking by hand: the questions, one question's rubric and answers, and one answer at a time."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from grader.actions import hand_marking
from grader.actions.hand_marking import Marker
from grader.errors import BadInput, GraderError
from grader.gradebook.scoring.hand_marks import HandMark, Item, WrittenQuestion
from grader.gradebook.storage import hand_marks
from grader.reports.marking import Pile, progress
from grader.service.context import NOT_FOUND, Assignment, Refusal, Visit, Visiting
from grader.service.forms import Form, Posted, about
from grader.service.notices import Notice, go_to, tell
from grader.service.pages.shared import tab
from grader.service.paging import Paged
from grader.service.rendering import render, session_secret

PER_PAGE = 100
COMMENTS_OFFERED = 3

router = APIRouter(prefix="/class/assignments/{assignment}")


@dataclass
class Desk:
    """One marker at one question."""

    visit: Visit
    assignment: str
    name: str
    pile: Pile
    marker: Marker
    shows_names: bool

    def address(self, below: str = "") -> str:
        """Of the question's page, or one below it."""
        query = "?names=1" if self.shows_names else ""
        return f"/class/assignments/{self.assignment}/marking/{self.name}{below}{query}"

    def question(self, answers: list[str] | None = None) -> WrittenQuestion:
        """As it is now, with the marks of these answers, or by default of all."""
        with self.visit.book.reading() as connection:
            return hand_marking.question_in(connection, self.assignment, self.name, answers)

    def open_elsewhere(self) -> dict[str, str]:
        """The other markers' names, by the answer that each has open."""
        with self.visit.book.reading() as connection:
            return hand_marks.claimed(connection, self.assignment, self.name, self.marker.key)

    def require(self, answer: str) -> None:
        """Refuses an answer that is not among those to mark."""
        if answer not in self.pile:
            raise GraderError(
                "This answer needs no mark any more: it was replaced, or an override settles it."
            )


def _desk(
    request: Request, visit: Visiting, assignment: Assignment, question: str, names: bool = False
) -> Desk:
    if (pile := visit.piles(assignment).get(question)) is None:
        raise Refusal(404, NOT_FOUND)
    key = hashlib.sha256(f"marker/{session_secret(request) or visit.holder.link_digest}".encode()).hexdigest()
    return Desk(visit, assignment, question, pile, Marker(visit.holder.name, key), names)


AtDesk = Annotated[Desk, Depends(_desk)]


@router.get("/marking")
def questions(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    marking = visit.book.marking(assignment)
    listed = [
        (marking.questions[name], progress(marking.questions[name], pile))
        for name, pile in visit.piles(assignment).items()
    ]
    return tab(request, visit, assignment, "marking.html", questions=listed, is_released=marking.is_released)


@router.post("/release")
def release(visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    outcome = hand_marking.release(visit.book, assignment, "withhold" not in form, who=visit.holder.name)
    return tell(form.request, Notice.of(outcome, visit.book.directory()).model_copy(update={"moves": None}))


@router.get("/marking/{question}")
def question_page(request: Request, desk: AtDesk, show: str = "", page: int = 1) -> Response:
    """`show` is `unmarked`, or a rubric item's id."""
    question = desk.question()
    given = {answer: question.marks[answer] for answer in desk.pile if question.score(answer) is not None}
    uses: Counter[str] = Counter()
    for answer, one in given.items():
        uses.update(dict.fromkeys(one.mark.items, len(desk.pile[answer])))

    def is_shown(answer: str) -> bool:
        if not show:
            return True
        return show in given[answer].mark.items if answer in given else show == "unmarked"

    rows = [(position, answer) for position, answer in enumerate(desk.pile, 1) if is_shown(answer)]
    shown = {
        "desk": desk,
        "question": question,
        "done": progress(question, desk.pile),
        "given": given,
        "uses": uses,
        "markers": Counter(one.who for one in given.values()).most_common(),
        "open_elsewhere": desk.open_elsewhere(),
        "paged": Paged(rows, page, PER_PAGE),
    }
    return tab(request, desk.visit, desk.assignment, "question.html", show=show, **shown)


@router.post("/marking/{question}/rubric")
def change_rubric(desk: AtDesk, form: Posted) -> Response:
    question = desk.question([])
    items = [new for old in question.items.values() if (new := _edited_item(form, old, question)) != old]
    items += _new_item(form, question)
    return form.done(
        hand_marking.change_rubric(
            desk.visit.book, desk.assignment, desk.name, items, who=desk.marker.name, seen=form.seen
        )
    )


def _edited_item(form: Form, old: Item, question: WrittenQuestion) -> Item:
    """Only the fields that were edited, so a form that was left open undoes nothing."""
    if f"remove-{old.id}" in form:
        return old._replace(is_removed=True)
    if not (edited := [part for part in ("text", "points") if form.is_edited(f"{part}-{old.id}")]):
        return old
    if old.is_removed:
        raise GraderError(hand_marking.RUBRIC_CHANGED)
    typed = _typed_item(form, old.id, question)
    return old._replace(**{part: getattr(typed, part) for part in edited})


def _new_item(form: Form, question: WrittenQuestion) -> list[Item]:
    return [_typed_item(form, "", question)] if form["text-"] or form["points-"] else []


def _typed_item(form: Form, name: str, question: WrittenQuestion) -> Item:
    if not form[f"text-{name}"]:
        raise BadInput({f"text-{name}": "Say what this item is for."})
    if (points := form.number(f"points-{name}")) is None:
        raise BadInput({f"points-{name}": "Give its points, such as 2 or -0.5."})
    with about(f"points-{name}"):
        hand_marking.require_within(points, question)
    return Item(name, form[f"text-{name}"], points)


@router.post("/marking/{question}/next")
def take_next(desk: AtDesk, form: Posted) -> Response:
    return _go_on(desk, form, form["after"])


def _go_on(desk: Desk, form: Form, after: str) -> Response:
    """To the next unmarked answer, and round again to those that were skipped."""
    answers = list(desk.pile)
    start = answers.index(after) + 1 if after in desk.pile else 0
    in_turn = answers[start:] + answers[:start]
    if found := hand_marking.take_next(desk.visit.book, desk.assignment, desk.name, in_turn, desk.marker):
        return go_to(form.request, desk.address(f"/answers/{found}"))
    done = progress(desk.question(), desk.pile)
    left = done.answers - done.marked
    said = f"Other markers have the rest open: {left}." if left else f"Every answer to {desk.name} is marked."
    return tell(form.request, Notice(lines=[said]), f"/class/assignments/{desk.assignment}/marking")


@router.get("/marking/{question}/answers/{answer}")
def answer_page(request: Request, desk: AtDesk, answer: str) -> Response:
    desk.require(answer)
    question = desk.question()
    given = question.marks.get(answer)
    own = sorted((one.id, other) for other, one in question.marks.items() if one.who == desk.marker.name)
    earlier = [other for number, other in own if other in desk.pile and (not given or number < given.id)]
    comments = Counter(one.mark.comment for one in question.marks.values() if one.mark.comment)
    shown = {
        "assignment": desk.assignment,
        "desk": desk,
        "question": question,
        "answer": answer,
        "parts": desk.visit.book.answers([answer])[answer],
        "position": list(desk.pile).index(answer) + 1,
        "done": progress(question, desk.pile),
        "given": given,
        "previous": earlier[-1] if earlier else None,
        "other_marker": desk.open_elsewhere().get(answer),
        "comments": [text for text, _ in comments.most_common(COMMENTS_OFFERED)],
    }
    return render(request, "answer.html", **shown)


@router.post("/marking/{question}/answers/{answer}")
def mark(desk: AtDesk, answer: str, form: Posted) -> Response:
    desk.require(answer)
    book, who = desk.visit.book, desk.marker.name
    given = None if form["as"] == "unmarked" else _typed_mark(desk, form)
    replacing, insist = form.count("replacing"), "force" in form
    hand_marking.mark(
        book, desk.assignment, desk.name, answer, given, who=who, replacing=replacing, insist=insist
    )
    if given is None:
        return go_to(form.request, desk.address(f"/answers/{answer}"))
    desk.pile = desk.visit.piles(desk.assignment).get(desk.name, {})  # Another attempt may count now.
    return _go_on(desk, form, answer)


def _typed_mark(desk: Desk, form: Form) -> HandMark:
    """An item that was typed beside the mark joins the rubric, and the mark."""
    question, comment = desk.question([]), form["comment"]
    if form["as"] in ("none", "full"):
        return (question.full_marks() if form["as"] == "full" else HandMark())._replace(comment=comment)
    items = [name.removeprefix("item-") for name in form.fields if name.startswith("item-")]
    adjustment, new = form.number("adjustment"), _new_item(form, question)
    with about("adjustment"):
        hand_marking.require_within(adjustment or 0, question)
    if not (items or new) and adjustment is None:
        raise BadInput({"": "Choose an item or give points. For a zero, press 0."})
    for item in new:  # It is there already if this form was refused before.
        known = next(
            (old.id for old in question.rubric if (old.text, old.points) == (item.text, item.points)), None
        )
        if not known:
            added = hand_marking.change_rubric(
                desk.visit.book, desk.assignment, desk.name, new, who=desk.marker.name
            )
            known = hand_marking.new_item_id(added.step or 0)
        items.append(known)
    return HandMark(items, adjustment or 0, comment)
