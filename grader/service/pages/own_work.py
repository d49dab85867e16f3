"""A student's own pages."""

import secrets
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from grader.gradebook.storage import uploads
from grader.service import api, coursework, deadlines
from grader.service.context import Assignment, Refusal, Visiting
from grader.service.forms import Posted
from grader.service.notices import go_to
from grader.service.pages.shared import work_of
from grader.service.rendering import render

router = APIRouter()

router.get("/assignments/{assignment}/kit")(api.kit)
router.get("/uploads/{upload}/file")(api.uploaded_file)


@router.get("/")
def home(request: Request, visit: Visiting) -> Response:
    if not visit.holder.student:
        return go_to(request, "/class")
    rows = [
        (visit.title(name), visit.closed_until(name), *coursework.progress(visit, name, visit.student))
        for name in visit.service.settings.assignments
    ]
    return render(request, "home.html", rows=rows)


@router.get("/assignments/{assignment}")
def own_work(
    request: Request, visit: Visiting, assignment: Assignment, attempt: int | None = None
) -> Response:
    if not visit.holder.student:
        return go_to(request, f"/class/assignments/{assignment}")
    work = work_of(visit, assignment, visit.student, attempt)
    more = {"task": visit.service.course.assignment(assignment), "no_hand_ins": coursework.NO_HAND_INS}
    return render(request, "assignment.html", once=secrets.token_hex(8), **work, **more)


@router.post("/assignments/{assignment}/uploads")
def hand_in(request: Request, visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    """The deadline may have passed since the page was drawn, so what lateness costs is checked here too."""
    file, arrived, student = form.file, request.state.arrived, visit.student
    if "force" not in form:
        has_waiting = bool(uploads.pending(visit.book, assignment, student))
        table = coursework.standing(visit, assignment, student)
        warning = deadlines.late_warning(table, datetime.fromtimestamp(arrived, UTC), has_waiting)
        if warning and warning.is_costly:
            raise Refusal(409, warning.said, field="force")
    coursework.hand_in(visit, assignment, file.filename or "", file.file, arrived, form["once"][:100] or None)
    return go_to(request, f"/assignments/{assignment}")
