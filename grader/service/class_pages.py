"""The instructors' pages. A form that is refused comes back with the cause, and with what was typed."""

from collections.abc import Callable
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Request, Response, UploadFile

from grader.errors import GraderError
from grader.gradebook import jobs, uploads
from grader.gradebook.policy import LatePenalty, Policy
from grader.gradebook.spreadsheet import parse_number
from grader.gradebook.students import Student
from grader.reports.exports import as_csv
from grader.reports.summary import summarize
from grader.service import api, teaching
from grader.service.api import Member
from grader.service.context import Assignment, Refusal, Visit, Visiting
from grader.service.pages import work_of
from grader.service.rendering import CHECKED, Fields, page, see

router = APIRouter(prefix="/class", dependencies=[CHECKED])

router.get("/assignments/{assignment}/export")(api.export)
router.get("/assignments/{assignment}/report.html")(api.class_report)


def _trying(show: Callable[..., Response], typed: dict[str, str], act: Callable[[], Response]) -> Response:
    try:
        return act()
    except (GraderError, Refusal) as error:
        return show(400, typed=typed, problem=error.detail if isinstance(error, Refusal) else str(error))


def _number(fields: dict[str, str], name: str) -> float | None:
    if not (text := fields.get(name)):
        return None
    if (number := parse_number(text, small=True)) is None:
        raise GraderError(f"{text!r} is not a number like 87.5.")
    return number


@router.get("")
def overview(request: Request, visit: Visiting) -> Response:
    rows = [(visit.title(name), visit.book.standings(name)) for name in visit.service.settings.assignments]
    return page(request, "class.html", rows=rows, people=teaching.people(visit))


def _people(request: Request, visit: Visit, status: int = 200, **more: Any) -> Response:
    shown: dict[str, Any] = {"people": teaching.people(visit), "typed": {}, "issued": None}
    return page(request, "people.html", status, **shown | more)


@router.get("/students")
def people(request: Request, visit: Visiting) -> Response:
    return _people(request, visit)


@router.post("/roster")
def import_roster(
    request: Request, visit: Visiting, fields: Fields, file: UploadFile | None = None
) -> Response:
    show = partial(_people, request, visit)
    one = [("name", "email"), (fields.get("name"), fields.get("email"))]
    content, encoding = file.file.read() if file else as_csv(one), fields.get("encoding") or None
    return _trying(show, fields, lambda: show(said=teaching.import_roster(visit, content, encoding).remarks))


@router.post("/links")
def issue_links(request: Request, visit: Visiting, fields: Fields) -> Response:
    return _trying(partial(_people, request, visit), {}, lambda: api.issue_links(visit, "replace" in fields))


@router.post("/students/{student}/link")
def change_link(request: Request, visit: Visiting, member: Member, fields: Fields) -> Response:
    if "revoke" in fields:
        teaching.revoke_link(visit, member)
        return _people(request, visit, said=[f"The link of {member.name} has ended."])
    return _people(request, visit, issued=teaching.issue_links(visit, [member])[0])


def _tab(
    template: str, request: Request, visit: Visit, assignment: str, status: int = 200, **more: Any
) -> Response:
    pinned = visit.book.pinned(assignment)
    shown = {
        "assignment": assignment,
        "title": visit.title(assignment),
        "policy": visit.book.policy(assignment),
        "pending": uploads.pending(visit.book, assignment),
        "outdated": pinned and pinned.version != visit.service.course.outline.version,
        "typed": {},
    }
    return page(request, template, status, **shown | more)


@router.get("/assignments/{assignment}")
def scores(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _tab("scores.html", request, visit, assignment, table=visit.book.standings(assignment))


@router.get("/assignments/{assignment}/report")
def report(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _tab("report.html", request, visit, assignment, summary=summarize(visit.book, assignment))


def _policy_fields(policy: Policy) -> dict[str, str]:
    deadline = policy.deadline
    if deadline and policy.timezone:
        local = deadline.astimezone(ZoneInfo(policy.timezone))
        is_clear = local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset()
        deadline = local.replace(tzinfo=None) if is_clear else local
    return {
        "deadline": deadline.isoformat(" ", "seconds" if deadline.second else "minutes") if deadline else "",
        "timezone": policy.timezone or "",
        "attempt": policy.attempt,
        "hold_hidden": "on" * policy.hold_hidden,
        **{name: f"{value:.10g}" for name, value in policy.late},
    }


@router.get("/assignments/{assignment}/policy")
def policy(request: Request, visit: Visiting, assignment: Assignment, saved: bool = False) -> Response:
    typed, said = _policy_fields(visit.book.policy(assignment)), ["Saved. Scores follow at once."] * saved
    return _tab("policy.html", request, visit, assignment, typed=typed, said=said)


@router.post("/assignments/{assignment}/policy")
def change_policy(request: Request, visit: Visiting, assignment: Assignment, fields: Fields) -> Response:
    def act() -> Response:
        late = {name: _number(fields, name) for name in LatePenalty.model_fields}
        change = {
            "deadline": fields.get("deadline") or None,
            "timezone": fields.get("timezone") or None,
            "attempt": fields.get("attempt"),
            "hold_hidden": "hold_hidden" in fields,
            "late": {name: plain if late[name] is None else late[name] for name, plain in LatePenalty()},
        }
        teaching.change_policy(visit, assignment, change)
        return see(f"/class/assignments/{assignment}/policy?saved=true")

    return _trying(partial(_tab, "policy.html", request, visit, assignment), fields, act)


def _grading(request: Request, visit: Visit, assignment: str, status: int = 200, **more: Any) -> Response:
    latest = jobs.latest(visit.book, assignment=assignment)
    return _tab("grading.html", request, visit, assignment, status, jobs=latest, **more)


@router.get("/assignments/{assignment}/grading")
def grading(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _grading(request, visit, assignment)


@router.post("/assignments/{assignment}/downloads")
def grade_download(request: Request, visit: Visiting, assignment: Assignment, file: UploadFile) -> Response:
    def act() -> Response:
        teaching.grade_download(visit, assignment, file.filename or "", file.file)
        return see(f"/class/assignments/{assignment}/grading")

    return _trying(partial(_grading, request, visit, assignment), {}, act)


@router.post("/assignments/{assignment}/regrades")
def regrade(request: Request, visit: Visiting, assignment: Assignment, fields: Fields) -> Response:
    def act() -> Response:
        teaching.regrade(visit, assignment, "preview" in fields)
        return see(f"/class/assignments/{assignment}/grading")

    return _trying(partial(_grading, request, visit, assignment), {}, act)


@router.get("/assignments/{assignment}/exports")
def exports(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _tab("exports.html", request, visit, assignment, filled=None)


@router.post("/assignments/{assignment}/sheet")
def fill_sheet(
    request: Request, visit: Visiting, assignment: Assignment, fields: Fields, file: UploadFile
) -> Response:
    show = partial(_tab, "exports.html", request, visit, assignment, filled=None)

    def act() -> Response:
        column, encoding = fields.get("column") or None, fields.get("encoding") or None
        if (out_of := _number(fields, "out_of")) is not None and out_of <= 0:
            raise GraderError("The column's points must be above 0.")
        content, incomplete = file.file.read(), "incomplete" in fields
        return show(filled=teaching.fill(visit, assignment, content, column, out_of, encoding, incomplete))

    return _trying(show, fields, act)


def _work(
    request: Request,
    visit: Visit,
    assignment: str,
    student: Student,
    attempt: int | None,
    status: int = 200,
    **more: Any,
) -> Response:
    changes = [one for one in visit.book.history(assignment, student) if one.who != "grader"]
    shown = {**work_of(visit, assignment, student, attempt), "changes": changes, "typed": {}}
    return page(request, "work.html", status, **shown | more)


@router.get("/assignments/{assignment}/students/{student}")
def work(
    request: Request, visit: Visiting, assignment: Assignment, member: Member, attempt: int | None = None
) -> Response:
    return _work(request, visit, assignment, member, attempt)


@router.post("/assignments/{assignment}/students/{student}/extension")
def extend(
    request: Request, visit: Visiting, assignment: Assignment, member: Member, fields: Fields
) -> Response:
    def act() -> Response:
        until = None if "remove" in fields else fields.get("until", "")
        teaching.extend(visit, assignment, member, until, fields.get("why", ""))
        return see(f"/class/assignments/{assignment}/students/{member.id}")

    return _trying(partial(_work, request, visit, assignment, member, None), fields, act)


@router.post("/assignments/{assignment}/students/{student}/override")
def override(
    request: Request, visit: Visiting, assignment: Assignment, member: Member, fields: Fields
) -> Response:
    def act() -> Response:
        if (score := _number(fields, "score")) is None and "remove" not in fields:
            raise GraderError("An override needs a score.")
        teaching.override(
            visit, assignment, member, score, fields.get("reason", ""), fields.get("exercise", "")
        )
        return see(f"/class/assignments/{assignment}/students/{member.id}")

    return _trying(partial(_work, request, visit, assignment, member, None), fields, act)
