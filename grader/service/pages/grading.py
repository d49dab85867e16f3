"""The long jobs: grading a download, regrading, and finding similar code."""

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from grader.gradebook.storage import jobs, tables
from grader.service import class_table, long_jobs
from grader.service.context import Assignment, Visiting
from grader.service.forms import Posted, about
from grader.service.long_jobs import SIMILAR
from grader.service.notices import go_to
from grader.service.pages.shared import tab

JOBS_SHOWN = 5

router = APIRouter(prefix="/class/assignments/{assignment}")


@router.get("/grading")
def grading(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    latest = [job for job in jobs.latest(visit.book, 50, assignment=assignment) if job.title != SIMILAR]
    shown = {
        "jobs": [(job, jobs.detail(visit.book, job.id)) for job in latest[:JOBS_SHOWN]],
        "undone": {step.id for step in visit.book.steps(~tables.steps.c.stands)},
        "lack_a_worksheet": 0,
    }
    if latest and latest[0].state == "done":
        shown["lack_a_worksheet"] = class_table.lack_a_worksheet(visit.standings(assignment))
    return tab(request, visit, assignment, "grading.html", **shown)


@router.post("/downloads")
def grade_download(request: Request, visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    with about("file"):
        job = long_jobs.grade_download(
            visit, assignment, form.file.filename or "", form.file.file, "force" in form
        )
    return go_to(request, f"/class/assignments/{assignment}/grading?job={job.id}#jobs")


@router.post("/regrades")
def regrade(request: Request, visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    job = long_jobs.regrade(visit, assignment, "preview" in form)
    return go_to(request, f"/class/assignments/{assignment}/grading?job={job.id}#jobs")


@router.get("/similar")
def similar(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    job = next(iter(jobs.latest(visit.book, 1, assignment=assignment, title=SIMILAR)), None)
    # Our own template made it, with all that students wrote escaped.
    pairs = Markup(jobs.detail(visit.book, job.id).get("html", "")) if job else ""
    return tab(request, visit, assignment, "similar.html", job=job, pairs=pairs)


@router.post("/similar")
def find_similar(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    long_jobs.find_similar(visit, assignment)
    return go_to(request, f"/class/assignments/{assignment}/similar")
