"""One student's work in one assignment, and what staff decide about it."""

from fastapi import APIRouter, Request, Response

from grader.actions import decisions
from grader.errors import BadInput, GraderError
from grader.gradebook.storage import tables
from grader.service import class_table, coursework
from grader.service.context import Assignment, Member, Visiting
from grader.service.forms import Posted, about
from grader.service.listing import Chosen
from grader.service.pages.history import changes
from grader.service.pages.shared import work_of
from grader.service.rendering import render

router = APIRouter(prefix="/class/assignments/{assignment}/students/{student}")


@router.get("")
def work(
    request: Request,
    visit: Visiting,
    assignment: Assignment,
    member: Member,
    choice: Chosen,
    attempt: int | None = None,
) -> Response:
    """Next and previous follow the class table as it was searched, filtered and sorted."""
    shown = work_of(visit, assignment, member, attempt)
    step = tables.steps.c
    here = (step.assignment == assignment) | step.assignment.is_(None)
    shown |= {
        "listing": class_table.of_assignment(visit.standings(assignment), choice),
        "states": class_table.states(shown["own"]),
        "changes": changes(visit, visit.book.steps(step.reference.in_(member.references), here)),
        "extra_time": (span := visit.book.extra_times().get(member.id)) and decisions.span_text(span),
    }
    return render(request, "work.html", **shown)


@router.post("/extension")
def extend(visit: Visiting, assignment: Assignment, member: Member, form: Posted) -> Response:
    until, who = None if "remove" in form else form["until"], visit.holder.name
    with about("until"):
        outcome = decisions.extend(
            visit.book,
            assignment,
            member,
            until,
            form["reason"],
            who=who,
            seen=form.seen,
            may_shorten="force" in form,
        )
    return form.done(outcome)


@router.post("/override")
def override(
    visit: Visiting, assignment: Assignment, member: Member, form: Posted, exercise: str = ""
) -> Response:
    score = None if "remove" in form else form.number("score")
    if "remove" not in form:
        if score is None:
            raise BadInput({"score": "An override needs a score."})
        counting = coursework.standing(visit, assignment, member).rows[0].attempt
        if counting and form.count("attempt") != counting.hand_in_id:
            raise GraderError(
                "Nothing was saved, because an override goes to the attempt that counts, and this page shows "
                "another. Reload it, and open that attempt."
            )
    with about("score"):
        outcome = decisions.override(
            visit.book,
            assignment,
            member,
            score,
            form["reason"],
            exercise,
            who=visit.holder.name,
            seen=form.seen,
        )
    return form.done(outcome)


@router.post("/counting")
def choose_attempt(visit: Visiting, assignment: Assignment, member: Member, form: Posted) -> Response:
    number, who = form.count("number"), visit.holder.name
    return form.done(
        decisions.choose_attempt(visit.book, assignment, member, number, who=who, seen=form.seen)
    )
