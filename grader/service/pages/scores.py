"""The class at a glance, and its tables."""

from statistics import median
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import tokens, uploads
from grader.service import class_table
from grader.service.context import Assignment, Visiting
from grader.service.listing import Chosen
from grader.service.pages.shared import tab
from grader.service.rendering import render

OVERVIEW_SECONDS = 0.2
"""The longest that the overview waits for its figures."""

router = APIRouter(prefix="/class")


class Figures(NamedTuple):
    handed_in: int
    students: int
    median: float | None
    max_score: float


def _figures(table: Standings) -> Figures:
    scores = [one.score for one in table.rows if one.score is not None]
    handed_in = sum(bool(one.attempts) for one in table.rows)
    return Figures(handed_in, len(table.rows), median(scores) if scores else None, table.max_score)


@router.get("")
def overview(request: Request, visit: Visiting) -> Response:
    """A large course's figures take a while after a restart or a new roster. The page then fills them in."""
    names = visit.service.settings.assignments
    latest = visit.service.standings.latest(names, OVERVIEW_SECONDS)
    shown = {
        "assignments": [(name, visit.title(name), visit.book.policy(name)) for name in names],
        "figures": {name: _figures(one.table) for name, one in latest.items() if one.table},
        "outdated": {name for name, one in latest.items() if not one.is_current},
        "has_students": bool(visit.book.students()),
        "has_links": "working" in tokens.link_states(visit.book).values(),
    }
    return render(request, "overview.html", **shown)


@router.get("/scores")
def all_scores(request: Request, visit: Visiting, choice: Chosen) -> Response:
    tables = [visit.standings(name) for name in visit.service.settings.assignments]
    listing = class_table.across(tables, choice)
    return render(request, "all_scores.html", tables=tables, listing=listing, states=class_table.STATES)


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
