"""The instructors' pages. A form that is refused comes back with the cause, and with what was typed."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Request, Response, UploadFile

from grader.actions import decisions, students
from grader.actions.steps import OutOfDate
from grader.actions.wording import outcome_lines
from grader.errors import GraderError, Slip
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.policy import LatePenalty, Policy
from grader.gradebook.storage import jobs, uploads
from grader.lms.spreadsheet import parse_number
from grader.reports.summary import summarize
from grader.service import api, teaching, views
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
    except OutOfDate as error:
        # They have now been told, so the same form may be sent again.
        return show(
            409, typed=typed | {"seen": ""}, problem=f"{error}. Save again to go ahead with your change."
        )
    except Slip as error:
        return show(400, typed=typed, problem=f"{error} If you mean it, tick the box and send it again.")
    except (GraderError, Refusal) as error:
        return show(400, typed=typed, problem=error.detail if isinstance(error, Refusal) else str(error))


def _number(fields: dict[str, str], name: str) -> float | None:
    if not (text := fields.get(name)):
        return None
    if (number := parse_number(text, small=True)) is None:
        raise GraderError(f"{text!r} is not a number like 87.5.")
    return number


def _seen(fields: dict[str, str]) -> int | None:
    """The last step that there was when the form was drawn."""
    text = fields.get("seen", "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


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

    def act() -> Response:
        if file:
            encoding = fields.get("encoding") or None
            return show(
                said=teaching.import_roster(visit, file.filename or "", file.file.read(), encoding).remarks
            )
        added = students.add(visit.book, fields.get("name", ""), fields.get("email", ""), visit.holder.name)
        return show(said=outcome_lines(added))

    return _trying(show, fields, act)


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
        "seen": visit.book.last_step(),
    }
    return page(request, template, status, **shown | more)


@router.get("/assignments/{assignment}")
def scores(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _tab("scores.html", request, visit, assignment, table=visit.book.standings(assignment))


@router.get("/assignments/{assignment}/report")
def report(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _tab("report.html", request, visit, assignment, summary=summarize(visit.book, assignment))


def _policy_fields(policy: Policy) -> dict[str, str]:
    return {
        "deadline": policy.typed_time(policy.deadline) if policy.deadline else "",
        "timezone": policy.timezone or "",
        "attempt": policy.attempt,
        "hold_hidden": "on" * policy.hold_hidden,
        **{name: f"{value:.10g}" for name, value in policy.late},
    }


@router.get("/assignments/{assignment}/policy")
def policy(request: Request, visit: Visiting, assignment: Assignment, saved: bool = False) -> Response:
    seen, shown = visit.book.last_step(), _policy_fields(visit.book.policy(assignment))
    typed, said = shown | {"shown": urlencode(shown)}, ["Saved. Scores follow at once."] * saved
    return _tab("policy.html", request, visit, assignment, typed=typed, said=said, seen=seen)


@router.post("/assignments/{assignment}/policy")
def change_policy(request: Request, visit: Visiting, assignment: Assignment, fields: Fields) -> Response:
    """Only the fields that were edited are changed, so a form that was left open undoes nothing."""

    def act() -> Response:
        shown = _policy_fields(visit.book.policy(assignment)) | dict(parse_qsl(fields.get("shown", ""), True))
        edited = {name for name, text in shown.items() if fields.get(name, "") != text}
        if "timezone" in edited and fields.get("deadline"):
            edited.add("deadline")
        values = {name: fields.get(name) or None for name in ("deadline", "timezone", "attempt")}
        change: dict[str, Any] = {name: value for name, value in values.items() if name in edited}
        if "hold_hidden" in edited:
            change["hold_hidden"] = "hold_hidden" in fields
        for name, plain in LatePenalty():
            if name in edited:
                change[f"late.{name}"] = plain if (number := _number(fields, name)) is None else number
        teaching.change_policy(visit, assignment, change, _seen(fields))
        return see(f"/class/assignments/{assignment}/policy?saved=true")

    return _trying(partial(_tab, "policy.html", request, visit, assignment), fields, act)


def _grading(request: Request, visit: Visit, assignment: str, status: int = 200, **more: Any) -> Response:
    latest = jobs.latest(visit.book, assignment=assignment)
    return _tab("grading.html", request, visit, assignment, status, jobs=latest, **more)


@router.get("/assignments/{assignment}/grading")
def grading(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return _grading(request, visit, assignment)


@router.post("/assignments/{assignment}/downloads")
def grade_download(
    request: Request, visit: Visiting, assignment: Assignment, fields: Fields, file: UploadFile
) -> Response:
    def act() -> Response:
        teaching.grade_download(visit, assignment, file.filename or "", file.file, "force" in fields)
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
        if (out_of := _number(fields, "out_of")) is not None and not 0 < out_of <= 1e6:
            raise GraderError("The column's points must be above 0, and at most a million.")
        ticked = {name: name in fields for name in ("incomplete", "force")}
        asked = views.SheetOptions(column=column, out_of=out_of, encoding=encoding, **ticked)
        return show(filled=teaching.fill(visit, assignment, file.filename or "", file.file.read(), asked))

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
    seen = visit.book.last_step()
    changes = [one for one in visit.book.history(assignment, student) if one.step]
    shown = {**work_of(visit, assignment, student, attempt), "changes": changes, "typed": {}, "seen": seen}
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
        reason, who = fields.get("why", ""), visit.holder.name
        decisions.extend(visit.book, assignment, member, until, reason, who=who, seen=_seen(fields))
        return see(f"/class/assignments/{assignment}/students/{member.id}")

    return _trying(partial(_work, request, visit, assignment, member, None), fields, act)


@router.post("/assignments/{assignment}/students/{student}/override")
def override(
    request: Request, visit: Visiting, assignment: Assignment, member: Member, fields: Fields
) -> Response:
    def act() -> Response:
        if (score := _number(fields, "score")) is None and "remove" not in fields:
            raise GraderError("An override needs a score.")
        reason, exercise, who = fields.get("reason", ""), fields.get("exercise", ""), visit.holder.name
        decisions.override(
            visit.book, assignment, member, score, reason, exercise, who=who, seen=_seen(fields)
        )
        return see(f"/class/assignments/{assignment}/students/{member.id}")

    return _trying(partial(_work, request, visit, assignment, member, None), fields, act)
