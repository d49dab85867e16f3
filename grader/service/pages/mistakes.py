"""Groups of wrong answers, to name or to accept."""

from fastapi import APIRouter, Request, Response

from grader.actions import rulings
from grader.reports.groups import with_examples, worth_listing
from grader.service.context import Assignment, Visiting
from grader.service.forms import Posted
from grader.service.pages.shared import tab

MOST_GROUPS = 60
"""Of those that are neither named nor near misses."""

router = APIRouter(prefix="/class/assignments/{assignment}/mistakes")


@router.get("")
def mistakes(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    table = visit.standings(assignment)
    groups = worth_listing(table)
    named = [one for one in groups if one.ruling]
    near = [one for one in groups if not one.ruling and one.kind == "near-miss"]
    others = [one for one in groups if not one.ruling and one.kind != "near-miss"]
    with_examples(visit.book, [*named, *near, *others[:MOST_GROUPS]])
    shown = {"named": named, "near": near, "others": others[:MOST_GROUPS], "more": len(others[MOST_GROUPS:])}
    return tab(request, visit, assignment, "mistakes.html", names=table.names, **shown)


@router.post("/{group}")
def name(visit: Visiting, assignment: Assignment, group: str, form: Posted) -> Response:
    name, advice, share = form["name"], form["advice"], form.number("share")
    groups = worth_listing(visit.standings(assignment))
    if now := next((one.ruling for one in groups if one.id == group), None):
        name = name if form.is_edited("name") else now.name or name
        advice = advice if form.is_edited("advice") else now.advice
        share = share if form.is_edited("share") else now.share and 100 * now.share
    return form.done(
        rulings.name_group(
            visit.book,
            assignment,
            group,
            name,
            advice,
            share,
            insist="force" in form,
            who=visit.holder.name,
            seen=form.seen,
        )
    )


@router.post("/{group}/accept")
def accept(visit: Visiting, assignment: Assignment, group: str, form: Posted) -> Response:
    return form.done(
        rulings.accept_group(visit.book, assignment, group, who=visit.holder.name, seen=form.seen)
    )


@router.post("/{group}/remove")
def remove(visit: Visiting, assignment: Assignment, group: str, form: Posted) -> Response:
    return form.done(
        rulings.remove_ruling(visit.book, assignment, group, who=visit.holder.name, seen=form.seen)
    )
