"""The class at a glance, and its tables."""

from statistics import median

from fastapi import APIRouter, Request, Response

from grader.gradebook.storage import tokens, uploads
from grader.service import class_table
from grader.service.context import Assignment, Visiting
from grader.service.listing import Chosen
from grader.service.pages.shared import tab
from grader.service.rendering import page

router = APIRouter(prefix="/class")


@router.get("")
def overview(request: Request, visit: Visiting) -> Response:
    rows = []
    for name in visit.service.settings.assignments:
        table = visit.standings(name)
        scores = [one.score for one in table.rows if one.score is not None]
        handed_in = sum(bool(one.attempts) for one in table.rows)
        rows.append((visit.title(name), table, handed_in, median(scores) if scores else None))
    has_links = "working" in tokens.link_states(visit.book).values()
    return page(
        request, "overview.html", rows=rows, has_students=bool(visit.book.students()), has_links=has_links
    )


@router.get("/scores")
def all_scores(request: Request, visit: Visiting, choice: Chosen) -> Response:
    tables = [visit.standings(name) for name in visit.service.settings.assignments]
    listing = class_table.across(tables, choice)
    return page(request, "all_scores.html", tables=tables, listing=listing, states=class_table.STATES)


@router.get("/assignments/{assignment}")
def scores(request: Request, visit: Visiting, assignment: Assignment, choice: Chosen) -> Response:
    pending, table = uploads.pending(visit.book, assignment), visit.standings(assignment)
    shown = {
        "table": table,
        "pending": pending,
        "listing": class_table.of_assignment(table, choice),
        "states": class_table.STATES,
        "lack_a_worksheet": class_table.lack_a_worksheet(table),
        "untimed": sum("time_unknown" in one.flags for one in table.rows),
        "strangers": sum("not_on_roster" in one.flags for one in table.rows),
    }
    return tab(request, visit, assignment, "scores.html", **shown)
