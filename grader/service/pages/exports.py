"""What goes out: the report, tables, feedback, and the LMS's own sheet."""

from fastapi import APIRouter, Request, Response

from grader.actions.exporting import unfinished
from grader.errors import BadInput
from grader.reports.summary import summarize
from grader.service import class_api, teaching, views
from grader.service.context import Assignment, Visiting
from grader.service.forms import Posted, about
from grader.service.notices import Notice, tell
from grader.service.pages.shared import tab

router = APIRouter(prefix="/class/assignments/{assignment}")

router.get("/export")(class_api.export)
router.get("/report.html")(class_api.class_report)
router.get("/feedback")(class_api.feedback)


@router.get("/report")
def report(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    return tab(request, visit, assignment, "report.html", summary=summarize(visit.book, assignment))


@router.get("/exports")
def exports(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    waiting = unfinished(visit.book, visit.standings(assignment))
    return tab(request, visit, assignment, "exports.html", unfinished=waiting)


@router.post("/sheet")
def fill_sheet(request: Request, visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    if (out_of := form.number("out_of")) is not None and not 0 < out_of <= 1e6:
        raise BadInput({"out_of": "The column's points must be above 0, and at most a million."})
    asked = views.SheetOptions(
        column=form["column"] or None,
        out_of=out_of,
        encoding=form["encoding"] or None,
        incomplete="incomplete" in form,
        force="force" in form,
    )
    with about("file"):
        filled, file = teaching.fill(
            visit, assignment, form.file.filename or "", form.file.file.read(), asked
        )
    notice = Notice.of(filled.outcome, visit.book.directory(), filled.lines)
    return tell(request, notice.model_copy(update={"file": file}))
