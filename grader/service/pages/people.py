"""The roster, each student's own page, and their links."""

from fastapi import APIRouter, Request, Response

from grader.actions import decisions, students
from grader.errors import GraderError, Slip
from grader.gradebook.people.student import Student, key_in
from grader.gradebook.storage import tables, tokens
from grader.identity import folded
from grader.service import class_table, links, teaching, views
from grader.service.api import download
from grader.service.context import Member, Visit, Visiting
from grader.service.forms import Form, Posted, about
from grader.service.listing import Chosen, SelectedRows, StudentRow
from grader.service.notices import Notice, go_to, tell
from grader.service.pages.history import changes
from grader.service.rendering import render, session_secret

STATES = ("no link", "revoked", "extra time", "not on the roster")
UNMATCHED_SHOWN = 200

router = APIRouter(prefix="/class")


def _issued(request: Request, visit: Visit, batch: int | None) -> list[views.Link]:
    return [] if batch is None else links.of_batch(visit, tokens.LinkBatch(session_secret(request), batch))


@router.get("/students")
def people(request: Request, visit: Visiting, choice: Chosen, issued: int | None = None) -> Response:
    everyone = visit.book.students()
    link_states, extra_times = tokens.link_states(visit.book), visit.book.extra_times()
    in_class = links.in_class(visit)
    has_roster = any(one.enrolled for one in everyone)

    def row(one: Student) -> StudentRow:
        link = link_states.get(one.id)
        holds = (not link, link == "revoked", one.id in extra_times, has_roster and not one.enrolled)
        return StudentRow(one, [state for state, is_so in zip(STATES, holds, strict=True) if is_so], {})

    shown = {
        "listing": SelectedRows(
            [row(one) for one in sorted(everyone, key=lambda s: (folded(s.name), s.id))], choice
        ),
        "states": STATES,
        "new": sum(one.id not in link_states for one in in_class),
        "working": sum(link_states.get(one.id) == "working" for one in in_class),
        "batch": issued,
        "issued": _issued(request, visit, issued),
        "staff": tokens.staff(visit.book),
    }
    return render(request, "people.html", **shown)


@router.post("/roster")
def import_roster(visit: Visiting, form: Posted, assignment: str = "") -> Response:
    name, content = form.file.filename or "", form.file.file.read()
    assignment = assignment and visit.offered(assignment)
    with about("file"):
        outcome = teaching.import_roster(
            visit, name, content, form["encoding"] or None, assignment, "force" in form
        )
    return form.done(outcome)


@router.post("/students")
def add(visit: Visiting, form: Posted) -> Response:
    with about("email"):
        outcome = students.add(visit.book, form["name"], form["email"], visit.holder.name)
    return form.done(outcome)


def _batch(form: Form, visit: Visit) -> tokens.LinkBatch:
    if form.seen is None or form.seen > visit.book.last_step():
        raise GraderError("This page is out of date. Reload it.")
    return tokens.LinkBatch(session_secret(form.request), form.seen)


@router.post("/links")
def issue_links(request: Request, visit: Visiting, form: Posted) -> Response:
    """The file is fetched from the next page, as often as it takes."""
    batch = _batch(form, visit)
    if "replace" in form and "force" not in form:
        raise Slip("Every link that you have sent will stop working, and everyone will be signed out.")
    tokens.issue_batch(visit.book, links.due(visit, "replace" in form), batch, visit.holder.name)
    return go_to(request, f"/class/students?issued={batch.seen}")


@router.get("/links.csv")
def issued_links(request: Request, visit: Visiting, issued: int = 0) -> Response:
    if not (found := _issued(request, visit, issued)):
        raise GraderError("There are no links to download. Only the session that issued them has them.")
    return download("links.csv", links.mail_merge(found))


@router.get("/unmatched")
def unmatched(request: Request, visit: Visiting) -> Response:
    found = students.unmatched(visit.book)
    roster = [one for one in visit.book.students() if one.enrolled] if found else []
    return render(request, "unmatched.html", found=found, most=UNMATCHED_SHOWN, roster=roster)


@router.post("/unmatched")
def join_namesakes(visit: Visiting, form: Posted) -> Response:
    return form.done(students.link_namesakes(visit.book, visit.holder.name))


@router.get("/students/{student}")
def person(request: Request, visit: Visiting, member: Member, issued: int | None = None) -> Response:
    span = visit.book.extra_times().get(member.id)
    own = [visit.book.standings(name, student=member) for name in visit.service.settings.assignments]
    shown = {
        "student": member,
        "keys": list(dict.fromkeys(map(key_in, member.references))),
        "work": [(visit.title(one.assignment), one, class_table.states(one.rows[0])) for one in own],
        "link_state": tokens.link_states(visit.book).get(member.id),
        "batch": issued,
        "issued": [one for one in _issued(request, visit, issued) if one.student == member.id],
        "extra_time": decisions.span_text(span) if span else "",
        "changes": changes(visit, visit.book.steps(tables.steps.c.reference.in_(member.references))),
    }
    return render(request, "person.html", **shown)


@router.post("/students/{student}")
def edit(visit: Visiting, member: Member, form: Posted) -> Response:
    name = form["name"] if form.is_edited("name") else None
    email = form["email"] if form.is_edited("email") and form["email"] else None
    who = visit.holder.name
    with about("email"):
        outcome = students.edit(visit.book, member, name=name, email=email, who=who, seen=form.seen)
    return form.done(outcome)


@router.post("/students/{student}/link")
def change_link(request: Request, visit: Visiting, member: Member, form: Posted) -> Response:
    here = f"/class/students/{member.id}"
    if "revoke" in form:
        tokens.revoke(visit.book, member, visit.holder.name)
        return tell(request, Notice(lines=[f"The link of {member.name} has ended."]), here)
    batch = _batch(form, visit)
    tokens.issue_batch(visit.book, [member], batch, visit.holder.name)
    return go_to(request, f"{here}?issued={batch.seen}")


@router.post("/students/{student}/extra-time")
def give_extra_time(visit: Visiting, member: Member, form: Posted) -> Response:
    time, who = None if "remove" in form else form["time"], visit.holder.name
    with about("time"):
        outcome = decisions.give_extra_time(visit.book, member, time, form["reason"], who=who, seen=form.seen)
    return form.done(outcome)


@router.post("/students/{student}/join")
def join(visit: Visiting, member: Member, form: Posted, stay: bool = False) -> Response:
    with about("other"):
        other = visit.book.student(form["other"])
    # The one whose page this is keeps their name and address, if they are on the roster.
    joined, kept = (other, member) if member.enrolled else (member, other)
    outcome = students.link(visit.book, joined.key, kept.key, insist="force" in form, who=visit.holder.name)
    return form.done(outcome, None if stay else f"/class/students/{visit.book.student(other.key).id}")


@router.post("/students/{student}/split")
def split(visit: Visiting, member: Member, form: Posted) -> Response:
    return form.done(students.unlink(visit.book, form["key"], visit.holder.name))


@router.post("/students/{student}/remove")
def remove(visit: Visiting, member: Member, form: Posted) -> Response:
    return form.done(students.remove(visit.book, member, visit.holder.name), "/class/students")
