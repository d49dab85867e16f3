"""Signing in, and the students' pages."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from grader.gradebook.people.student import Student
from grader.gradebook.storage import tokens, uploads
from grader.reports.feedback import all_feedback
from grader.service import api, coursework
from grader.service.context import Assignment, Refusal, Service, Visit, Visiting
from grader.service.gate import SIGN_IN_AGAIN
from grader.service.rendering import CHECKED, page, see, session_secret

public = APIRouter()
router = APIRouter(dependencies=[CHECKED])

router.get("/assignments/{assignment}/kit")(api.kit)
router.get("/uploads/{upload}/file")(api.uploaded_file)


@public.get("/sign-in")
def sign_in_form(request: Request) -> Response:
    """Opening a link does nothing, since mail scanners open them too."""
    return page(request, "sign_in.html")


@public.post("/sign-in")
def sign_in(request: Request, link: Annotated[str, Form()] = "") -> Response:
    service: Service = request.app.state.service
    if not (secret := tokens.open_session(service.book, link.rpartition("#")[2].strip(" \t\r\n<>\"'"))):
        raise Refusal(401, SIGN_IN_AGAIN)
    response, settings = see("/"), service.settings
    response.set_cookie(
        settings.cookie, secret, tokens.SESSION_SECONDS, secure=settings.is_secure, httponly=True
    )
    return response


@router.post("/sign-out")
def sign_out(request: Request, visit: Visiting) -> Response:
    tokens.close_session(visit.book, session_secret(request))
    response, settings = see("/sign-in"), visit.service.settings
    response.delete_cookie(settings.cookie, secure=settings.is_secure, httponly=True)
    return response


@router.get("/")
def home(request: Request, visit: Visiting) -> Response:
    if not visit.holder.student:
        return see("/class")
    rows = [
        (visit.title(name), *coursework.progress(visit, name, visit.student))
        for name in visit.service.settings.assignments
    ]
    return page(request, "home.html", rows=rows)


def work_of(visit: Visit, assignment: str, student: Student, attempt: int | None) -> dict[str, Any]:
    """For a page about one student and assignment. A student is first shown their latest attempt."""
    progress, table = coursework.progress(visit, assignment, student)
    (own,) = table.rows
    first = own.attempts[-1] if own.attempts and visit.holder.student else own.attempt
    attempt = attempt or (first.hand_in_id if first else None)
    shown = coursework.attempt(visit, table, attempt) if attempt else None
    return {
        "assignment": assignment,
        "title": visit.title(assignment),
        "progress": progress,
        "table": table,
        "detail": shown and shown.detail,
        "feedback": shown and next(all_feedback(visit.book, table, [shown.standing])),
        "upload": uploads.behind(visit.book, attempt) if attempt else None,
    }


@router.get("/assignments/{assignment}")
def own_work(
    request: Request, visit: Visiting, assignment: Assignment, attempt: int | None = None
) -> Response:
    return page(request, "assignment.html", **work_of(visit, assignment, visit.student, attempt))


@router.post("/assignments/{assignment}/uploads")
def hand_in(request: Request, visit: Visiting, assignment: Assignment, file: UploadFile) -> Response:
    try:
        coursework.hand_in(visit, assignment, file.filename or "", file.file, request.state.arrived)
    except Refusal as refusal:
        work, problem = work_of(visit, assignment, visit.student, None), visit.translate(refusal.said)
        return page(request, "assignment.html", refusal.status_code, problem=problem, **work)
    return see(f"/assignments/{assignment}")
