"""Who changed what, and undoing it."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from grader.actions import undoing
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.policy import SHARED, Policy
from grader.gradebook.storage import tables
from grader.gradebook.storage.steps import Step
from grader.service import roles, teaching
from grader.service.context import Id, Visit, Visiting
from grader.service.forms import Posted
from grader.service.notices import came_from
from grader.service.paging import Paged
from grader.service.rendering import render

PER_PAGE = 100

router = APIRouter(prefix="/class")


class ShownStep(NamedTuple):
    step: Step
    when: str
    student: Student | None
    may_undo: bool


def changes(visit: Visit, steps: Sequence[Step]) -> list[ShownStep]:
    """Newest first, for the `changes` macro. Times are in the course's zone."""
    owners, settings = visit.book.directory().owners, visit.book.settings()
    zones = (own.get("timezone") for own in [settings.get(SHARED, {}), *settings.values()])
    clock = Policy(timezone=next(filter(None, zones), None))
    return [
        ShownStep(
            step,
            clock.show_time(step.at),
            owners.get(step.reference or ""),
            undoing.can_be_undone(step) and roles.may_undo(visit.holder, step),
        )
        for step in sorted(steps, key=lambda step: -step.id)
    ]


@router.get("/history")
def history(
    request: Request, visit: Visiting, assignment: str = "", links: bool = False, page: int = 1
) -> Response:
    """A class's links would bury all else, so they are listed apart."""
    column = tables.steps.c
    wanted = [(column.kind == "access") if links else (column.kind != "access")]
    if assignment:
        assignment = visit.offered(assignment)
        wanted.append((column.assignment == assignment) | column.assignment.is_(None))
    paged = Paged(visit.book.steps(*wanted)[::-1], page, PER_PAGE)
    listed = changes(visit, paged.items)
    return render(request, "history.html", changes=listed, only=assignment, links=links, paged=paged)


@router.post("/steps/{step}/undo")
def undo(visit: Visiting, step: Id, form: Posted) -> Response:
    """Where who is who may change, the student whose page this came from may be gone."""
    stays = undoing.to_undo(visit.book, step).kind in ("policy", "decision", "regrade")
    is_a_students_page = "/students/" in came_from(form.request)
    return form.done(
        teaching.undo(visit, step), "/class/history" if is_a_students_page and not stays else None
    )
