"""The students' JSON API, and what the staff's shares with it. A file is sent as the request's whole body."""

import tempfile
from collections.abc import AsyncIterator
from typing import IO, Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.security import HTTPBearer

from grader.gradebook.storage import uploads
from grader.service import coursework, views
from grader.service.context import Assignment, Id, Visiting

REFUSALS = {
    400: "The request cannot be carried out. `detail` says why.",
    401: "The token is missing, or not valid.",
    403: "It is for another role, or the assignment is not open yet.",
    404: "There is no such thing, or it is another student's.",
    409: "Hand-ins are still being graded, or somebody has changed the same thing since the step `seen`.",
    413: "The body is too large.",
    422: "A parameter or the body has the wrong form.",
    429: "Too many hand-ins within an hour. `Retry-After` says when to try again.",
    503: "The gradebook cannot be reached. Nothing was stored.",
}
BYTES = "application/octet-stream"
_BINARY = {"content": {BYTES: {"schema": {"type": "string", "format": "binary"}}}}
TAKES_FILE: dict[str, Any] = {"openapi_extra": {"requestBody": {"required": True, **_BINARY}}}
GIVES_FILE: dict[str, Any] = {"response_class": Response, "responses": {200: _BINARY}}

# The gate has checked the token already. This is what describes it in /openapi.json.
_token = HTTPBearer(auto_error=False, description="The part of a personal link after #.")
SHARED: dict[str, Any] = {
    "dependencies": [Depends(_token)],
    "responses": {status: {"model": views.Problem, "description": why} for status, why in REFUSALS.items()},
}
students = APIRouter(prefix="/api", tags=["students"], **SHARED)


async def _body(request: Request) -> AsyncIterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(1 << 20) as file:
        async for part in request.stream():
            file.write(part)
        file.seek(0)
        yield file


File = Annotated[IO[bytes], Depends(_body)]


def download(name: str, content: bytes) -> Response:
    """Never shown in the browser, whatever it holds."""
    saved_as = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(content, media_type=BYTES, headers={"Content-Disposition": saved_as})


@students.get("/me")
def me(visit: Visiting) -> views.Me:
    """Whose token this is, the open assignments and the limits."""
    return coursework.me(visit)


@students.get("/assignments/{assignment}")
def own_progress(visit: Visiting, assignment: Assignment) -> views.Progress:
    """The student's own score, deadline and attempts."""
    return coursework.progress(visit, assignment, visit.student)[0]


@students.get("/assignments/{assignment}/kit", **GIVES_FILE)
def kit(visit: Visiting, assignment: Assignment) -> Response:
    return download(f"{assignment}-kit.zip", visit.service.kits.of(assignment, visit.translate))


@students.post("/assignments/{assignment}/uploads", status_code=202, **TAKES_FILE)
def hand_in(
    request: Request,
    visit: Visiting,
    assignment: Assignment,
    name: Annotated[str, Query(description="Of a module, a notebook or a zip.", examples=["solution.py"])],
    file: File,
    idempotency_key: Annotated[
        str | None, Header(max_length=100, description="The same file with the same key is one hand-in.")
    ] = None,
) -> views.Receipt:
    """Answers once the file is stored. Ask for the upload until its `state` is `done`."""
    return coursework.hand_in(visit, assignment, name, file, request.state.arrived, idempotency_key)


@students.get("/assignments/{assignment}/attempts/{attempt}")
def own_attempt(visit: Visiting, assignment: Assignment, attempt: Id) -> views.AttemptDetail:
    return coursework.attempt(visit, coursework.standing(visit, assignment, visit.student), attempt).detail


@students.get("/uploads/{upload}")
def receipt(visit: Visiting, upload: Id) -> views.Receipt:
    return coursework.receipt(visit, upload)


@students.get("/uploads/{upload}/file", **GIVES_FILE)
def uploaded_file(visit: Visiting, upload: Id) -> Response:
    """Exactly as it was handed in."""
    return download(coursework.own_upload(visit, upload).name, uploads.content(visit.book, upload))
