"""The JSON API. A file is sent as the request's whole body."""

import tempfile
from collections.abc import AsyncIterator
from typing import IO, Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.security import HTTPBearer

from grader.actions import decisions
from grader.actions.steps import Outcome
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.storage import jobs, uploads
from grader.reports import exports
from grader.service import coursework, teaching, views
from grader.service.context import Assignment, Id, Visiting

REFUSALS = {
    400: "The request cannot be carried out. `detail` says why.",
    401: "The token is missing, or not valid.",
    403: "It is for the other role.",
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
_shared: dict[str, Any] = {
    "dependencies": [Depends(_token)],
    "responses": {status: {"model": views.Problem, "description": why} for status, why in REFUSALS.items()},
}
students = APIRouter(prefix="/api", tags=["students"], **_shared)
instructors = APIRouter(prefix="/api/class", tags=["instructors"], **_shared)


async def _body(request: Request) -> AsyncIterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(1 << 20) as file:
        async for part in request.stream():
            file.write(part)
        file.seek(0)
        yield file


def _student(visit: Visiting, student: Id) -> Student:
    return teaching.student_by_id(visit, student)


File = Annotated[IO[bytes], Depends(_body)]
Member = Annotated[Student, Depends(_student)]
Encoding = Annotated[str | None, Query(description="Of a CSV that is not Unicode, such as cp1254.")]
Incomplete = Annotated[bool, Query(description="Go ahead although hand-ins are still being graded.")]
Force = Annotated[bool, Query(description="Go ahead with what looks like a slip.")]
Seen = Annotated[
    int | None,
    Query(
        ge=0,
        lt=2**31,
        description="The last step that you know of. If a later one changed the same thing: 409.",
    ),
]


def _tell(response: Response, outcome: Outcome) -> None:
    """Says in headers which step was taken, and what it replaced."""
    if outcome.step:
        response.headers["Grader-Step"] = str(outcome.step)
        response.headers["Grader-Change"] = quote(
            " ".join([outcome.what, *outcome.notes])[:1000], " :,()=", errors="replace"
        )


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
    return download(f"{assignment}-kit.zip", coursework.kit(visit, assignment))


@students.post("/assignments/{assignment}/uploads", status_code=202, **TAKES_FILE)
def hand_in(
    request: Request,
    visit: Visiting,
    assignment: Assignment,
    name: Annotated[str, Query(description="Ends in .py, .ipynb or .zip.", examples=["solution.py"])],
    file: File,
) -> views.Receipt:
    """Answers once the file is stored. Ask for the upload until its `state` is `done`."""
    return coursework.hand_in(visit, assignment, name, file, request.state.arrived)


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


@instructors.get("/students")
def list_students(visit: Visiting) -> list[views.Person]:
    return teaching.people(visit)


@instructors.post("/roster", **TAKES_FILE)
def import_roster(visit: Visiting, file: File, encoding: Encoding = None) -> views.Remarks:
    """An LMS's grade sheet, or any CSV or xlsx with names and email addresses, usernames or numbers."""
    return teaching.import_roster(visit, "the upload", file.read(), encoding)


@instructors.post("/links", **GIVES_FILE)
def issue_links(visit: Visiting, replace: bool = False) -> Response:
    """A mail-merge CSV with a link for each student who has none, or with `replace` for everyone."""
    return download("links.csv", teaching.mail_merge(visit, replace))


@instructors.post("/students/{student}/link")
def issue_link(visit: Visiting, member: Member) -> views.Link:
    """The student's earlier link and sessions end."""
    return teaching.issue_links(visit, [member])[0]


@instructors.delete("/students/{student}/link", status_code=204)
def revoke_link(visit: Visiting, member: Member) -> None:
    teaching.revoke_link(visit, member)


@instructors.get("/assignments/{assignment}/scores")
def scores(visit: Visiting, assignment: Assignment) -> list[dict[str, Any]]:
    """The records of `grader export --format json`, each with the student's `id`."""
    table = visit.book.standings(assignment)
    return [{"id": row.student.id, **exports.record(table, row)} for row in table.rows]


@instructors.get("/assignments/{assignment}/report", **GIVES_FILE)
def class_report(visit: Visiting, assignment: Assignment, names: bool = True) -> Response:
    """One HTML file. Without `names` it is fit to show the class."""
    return download(f"{assignment}-report.html", teaching.class_report(visit, assignment, names))


@instructors.get("/assignments/{assignment}/export", **GIVES_FILE)
def export(
    visit: Visiting,
    assignment: Assignment,
    format: exports.Format = "csv",
    decimal_comma: bool = False,
    incomplete: Incomplete = False,
) -> Response:
    content = teaching.export(visit, assignment, format, decimal_comma, incomplete)
    return download(f"{assignment}.{format}", content)


@instructors.post("/assignments/{assignment}/sheet", **TAKES_FILE)
def fill_sheet(
    visit: Visiting, assignment: Assignment, file: File, asked: Annotated[views.SheetOptions, Query()]
) -> views.FilledSheet:
    """Fills the scores into the LMS's own grade sheet."""
    return teaching.fill(visit, assignment, "the upload", file.read(), asked)


@instructors.get("/assignments/{assignment}/policy")
def policy(visit: Visiting, assignment: Assignment) -> Policy:
    return visit.book.policy(assignment)


@instructors.patch("/assignments/{assignment}/policy")
def change_policy(
    visit: Visiting, assignment: Assignment, change: views.PolicyChange, response: Response, seen: Seen = None
) -> Policy:
    _tell(response, teaching.change_policy(visit, assignment, change.model_dump(exclude_unset=True), seen))
    return visit.book.policy(assignment)


@instructors.get("/assignments/{assignment}/students/{student}")
def progress(visit: Visiting, assignment: Assignment, member: Member) -> views.Progress:
    return coursework.progress(visit, assignment, member)[0]


@instructors.get("/assignments/{assignment}/students/{student}/attempts/{attempt}")
def attempt(visit: Visiting, assignment: Assignment, member: Member, attempt: Id) -> views.AttemptDetail:
    return coursework.attempt(visit, coursework.standing(visit, assignment, member), attempt).detail


@instructors.put("/assignments/{assignment}/students/{student}/extension", status_code=204)
def extend(
    visit: Visiting,
    assignment: Assignment,
    member: Member,
    given: views.Extension,
    response: Response,
    seen: Seen = None,
) -> None:
    who = visit.holder.name
    _tell(
        response,
        decisions.extend(visit.book, assignment, member, given.until, given.reason, who=who, seen=seen),
    )


@instructors.delete("/assignments/{assignment}/students/{student}/extension", status_code=204)
def remove_extension(
    visit: Visiting, assignment: Assignment, member: Member, response: Response, seen: Seen = None
) -> None:
    _tell(response, decisions.extend(visit.book, assignment, member, None, who=visit.holder.name, seen=seen))


@instructors.put("/assignments/{assignment}/students/{student}/override", status_code=204)
def override(
    visit: Visiting,
    assignment: Assignment,
    member: Member,
    given: views.ScoreOverride,
    response: Response,
    seen: Seen = None,
) -> None:
    book, who = visit.book, visit.holder.name
    outcome = decisions.override(
        book, assignment, member, given.score, given.reason, given.exercise, who=who, seen=seen
    )
    _tell(response, outcome)


@instructors.delete("/assignments/{assignment}/students/{student}/override", status_code=204)
def remove_override(
    visit: Visiting,
    assignment: Assignment,
    member: Member,
    response: Response,
    exercise: str = "",
    seen: Seen = None,
) -> None:
    who = visit.holder.name
    _tell(
        response, decisions.override(visit.book, assignment, member, None, "", exercise, who=who, seen=seen)
    )


@instructors.post("/assignments/{assignment}/downloads", status_code=202, **TAKES_FILE)
def grade_download(
    visit: Visiting, assignment: Assignment, file: File, name: str = "", force: Force = False
) -> jobs.Job:
    """Grades an LMS's zip of hand-ins. Ask for the job until its `state` is not `running`."""
    return teaching.grade_download(visit, assignment, name, file, force)


@instructors.post("/assignments/{assignment}/regrades", status_code=202)
def regrade(visit: Visiting, assignment: Assignment, preview: bool = False) -> jobs.Job:
    return teaching.regrade(visit, assignment, preview)


@instructors.get("/jobs/{job}")
def job(visit: Visiting, job: Id) -> jobs.Job:
    return teaching.job(visit, job)
