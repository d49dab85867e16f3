"""The staff's JSON API."""

from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from grader.actions import decisions, students
from grader.actions.steps import Outcome
from grader.actions.wording import outcome_lines
from grader.errors import GraderError
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.storage import jobs, tokens
from grader.gradebook.storage.history import HistoryLine
from grader.reports import exports
from grader.service import coursework, links, long_jobs, teaching, views
from grader.service.api import GIVES_FILE, SHARED, TAKES_FILE, File, download
from grader.service.context import Assignment, Id, Member, Visit, Visiting
from grader.service.remedies import in_the_api

staff = APIRouter(prefix="/api/class", tags=["instructors"], **SHARED)

Encoding = Annotated[str | None, Query(description=views.ENCODING)]
Incomplete = Annotated[bool, Query(description=views.INCOMPLETE)]
Force = Annotated[bool, Query(description=views.FORCE)]
Seen = Annotated[
    int | None,
    Query(
        ge=0,
        lt=2**31,
        description="The last step that you know of. If a later one changed the same thing: 409. "
        "Without it the last write holds, and can be undone.",
    ),
]


def _tell(response: Response, outcome: Outcome) -> None:
    """Says in headers which step was taken, and what it replaced."""
    if outcome.step:
        response.headers["Grader-Step"] = str(outcome.step)
        response.headers["Grader-Change"] = quote(
            " ".join([outcome.what, *outcome.notes])[:1000], " :,()=", errors="replace"
        )


def _change(visit: Visit, outcome: Outcome) -> views.Change:
    moves = views.moved_scores(outcome.moves, visit.book.directory())
    notes = list(map(in_the_api, outcome.notes))
    return views.Change(step=outcome.step, what=outcome.what, notes=notes, moves=moves)


_SENT_FILE = "(sent through the API)"  # In the history, since a request's body has no name.


@staff.get("/students")
def list_students(visit: Visiting) -> list[views.Person]:
    return teaching.people(visit)


@staff.post("/roster", **TAKES_FILE)
def import_roster(
    visit: Visiting,
    file: File,
    encoding: Encoding = None,
    assignment: Annotated[str, Query(description="If it is this assignment's Moodle worksheet.")] = "",
    force: Force = False,
) -> views.Remarks:
    """An LMS's grade sheet, or any CSV or xlsx with names and email addresses, usernames or numbers."""
    assignment = assignment and visit.offered(assignment)
    outcome = teaching.import_roster(visit, _SENT_FILE, file.read(), encoding, assignment, force)
    return views.Remarks(remarks=list(map(in_the_api, outcome_lines(outcome))))


@staff.post("/links", **GIVES_FILE)
def issue_links(visit: Visiting, replace: bool = False) -> Response:
    """A mail-merge CSV with a link for each student who never had one. `replace` also replaces those that work."""
    if not (due := links.due(visit, replace)):
        raise GraderError(
            "Everyone has had a link already." if visit.book.students() else "Import a roster first."
        )
    return download("links.csv", links.mail_merge(links.issue(visit, due)))


@staff.post("/students/{student}/link")
def issue_link(visit: Visiting, member: Member) -> views.Link:
    """The student's earlier link and sessions end."""
    return links.issue(visit, [member])[0]


@staff.delete("/students/{student}/link", status_code=204)
def revoke_link(visit: Visiting, member: Member) -> None:
    tokens.revoke(visit.book, member, visit.holder.name)


@staff.get("/assignments/{assignment}/scores")
def scores(visit: Visiting, assignment: Assignment) -> list[dict[str, Any]]:
    """The records of `grader export --format json`, each with the student's `id`."""
    table = visit.book.standings(assignment)
    return [{"id": row.student.id, **exports.record(table, row)} for row in table.rows]


@staff.get("/assignments/{assignment}/report", **GIVES_FILE)
def class_report(visit: Visiting, assignment: Assignment, names: bool = True) -> Response:
    """One HTML file. Without `names` it is fit to show the class."""
    name = f"{assignment}-report{'' if names else '-no-names'}.html"
    return download(name, teaching.class_report(visit, assignment, names))


@staff.get("/assignments/{assignment}/export", **GIVES_FILE)
def export(
    visit: Visiting,
    assignment: Assignment,
    format: exports.Format = "csv",
    decimal_comma: bool = False,
    incomplete: Incomplete = False,
) -> Response:
    content = teaching.export(visit, assignment, format, decimal_comma, incomplete)
    return download(f"{assignment}.{format}", content)


@staff.post("/assignments/{assignment}/sheet", **TAKES_FILE)
def fill_sheet(
    visit: Visiting, assignment: Assignment, file: File, asked: Annotated[views.SheetOptions, Query()]
) -> views.FilledSheet:
    """Fills the scores into the LMS's own grade sheet."""
    filled, saved = teaching.fill(visit, assignment, _SENT_FILE, file.read(), asked)
    remarks = list(map(in_the_api, [*filled.lines, *outcome_lines(filled.outcome)]))
    return views.FilledSheet(remarks=remarks, file=saved.name, content_base64=saved.content_base64)


@staff.get("/assignments/{assignment}/policy")
def policy(visit: Visiting, assignment: Assignment) -> Policy:
    return visit.book.policy(assignment)


@staff.patch("/assignments/{assignment}/policy")
def change_policy(
    visit: Visiting, assignment: Assignment, change: views.PolicyChange, response: Response, seen: Seen = None
) -> Policy:
    _tell(response, teaching.change_policy(visit, assignment, change.model_dump(exclude_unset=True), seen))
    return visit.book.policy(assignment)


@staff.get("/assignments/{assignment}/students/{student}")
def progress(visit: Visiting, assignment: Assignment, member: Member) -> views.Progress:
    return coursework.progress(visit, assignment, member)[0]


@staff.get("/assignments/{assignment}/students/{student}/attempts/{attempt}")
def attempt(visit: Visiting, assignment: Assignment, member: Member, attempt: Id) -> views.AttemptDetail:
    return coursework.attempt(visit, coursework.standing(visit, assignment, member), attempt).detail


@staff.put("/assignments/{assignment}/students/{student}/extension", status_code=204)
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


@staff.delete("/assignments/{assignment}/students/{student}/extension", status_code=204)
def remove_extension(
    visit: Visiting, assignment: Assignment, member: Member, response: Response, seen: Seen = None
) -> None:
    _tell(response, decisions.extend(visit.book, assignment, member, None, who=visit.holder.name, seen=seen))


@staff.put("/assignments/{assignment}/students/{student}/override", status_code=204)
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


@staff.delete("/assignments/{assignment}/students/{student}/override", status_code=204)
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


@staff.post("/assignments/{assignment}/downloads", status_code=202, **TAKES_FILE)
def grade_download(
    visit: Visiting, assignment: Assignment, file: File, name: str = "", force: Force = False
) -> jobs.Job:
    """Grades an LMS's zip of hand-ins. Ask for the job until its `state` is not `running`."""
    return long_jobs.grade_download(visit, assignment, name, file, force)


@staff.post("/assignments/{assignment}/regrades", status_code=202)
def regrade(visit: Visiting, assignment: Assignment, preview: bool = False) -> jobs.Job:
    return long_jobs.regrade(visit, assignment, preview)


@staff.get("/jobs/{job}")
def job(visit: Visiting, job: Id) -> jobs.Job:
    return long_jobs.job(visit, job)


@staff.post("/assignments/{assignment}/policy/preview")
def preview_policy(visit: Visiting, assignment: Assignment, change: views.PolicyChange) -> views.Change:
    """The scores that this change would move. Nothing is stored."""
    edited = change.model_dump(exclude_unset=True)
    return _change(visit, teaching.change_policy(visit, assignment, edited, None, preview=True))


@staff.put("/assignments/{assignment}/students/{student}/counting")
def choose_attempt(
    visit: Visiting, assignment: Assignment, member: Member, given: views.ChosenAttempt, seen: Seen = None
) -> views.Change:
    """Makes this attempt count, whatever comes later."""
    book, who = visit.book, visit.holder.name
    outcome = decisions.choose_attempt(
        book, assignment, member, given.number, given.reason, who=who, seen=seen
    )
    return _change(visit, outcome)


@staff.delete("/assignments/{assignment}/students/{student}/counting")
def leave_attempt_to_policy(
    visit: Visiting, assignment: Assignment, member: Member, seen: Seen = None
) -> views.Change:
    who = visit.holder.name
    return _change(visit, decisions.choose_attempt(visit.book, assignment, member, None, who=who, seen=seen))


@staff.get("/assignments/{assignment}/feedback", **GIVES_FILE)
def feedback(
    visit: Visiting,
    assignment: Assignment,
    language: Literal["en", "tr", "nb"] = "en",
    decimal_comma: bool = False,
    incomplete: Incomplete = False,
) -> Response:
    """The files of `grader feedback`, in a zip."""
    content = teaching.feedback_zip(visit, assignment, language, decimal_comma, incomplete)
    return download(f"{assignment}-feedback.zip", content)


@staff.post("/assignments/{assignment}/similar", status_code=202)
def find_similar(visit: Visiting, assignment: Assignment) -> jobs.Job:
    """Compares the hand-ins' code. The finished job's detail has the `pairs`."""
    return long_jobs.find_similar(visit, assignment)


@staff.get("/jobs/{job}/detail")
def job_detail(visit: Visiting, job: Id) -> dict[str, Any]:
    """A download's `hand_ins`, the `change` that a download or regrade made, or similar `pairs`."""
    return jobs.detail(visit.book, long_jobs.job(visit, job).id)


@staff.patch("/students/{student}")
def edit_student(
    visit: Visiting, member: Member, given: views.StudentChange, seen: Seen = None
) -> views.Change:
    who = visit.holder.name
    return _change(
        visit, students.edit(visit.book, member, name=given.name, email=given.email, who=who, seen=seen)
    )


@staff.delete("/students/{student}")
def remove_student(visit: Visiting, member: Member) -> views.Change:
    """Their work is kept, for an undo."""
    return _change(visit, students.remove(visit.book, member, visit.holder.name))


@staff.post("/students/{student}/join")
def join_students(
    visit: Visiting,
    member: Member,
    other: Annotated[str, Query(description="A key, an email address or a whole name.")],
    force: Force = False,
) -> views.Change:
    """Makes two students one, as `grader link` does."""
    return _change(visit, students.link(visit.book, member.key, other, insist=force, who=visit.holder.name))


@staff.put("/students/{student}/extra-time")
def give_extra_time(
    visit: Visiting, member: Member, given: views.ExtraTime, seen: Seen = None
) -> views.Change:
    """A standing extension, added to each of the student's deadlines."""
    who = visit.holder.name
    return _change(
        visit, decisions.give_extra_time(visit.book, member, given.time, given.reason, who=who, seen=seen)
    )


@staff.delete("/students/{student}/extra-time")
def remove_extra_time(visit: Visiting, member: Member, seen: Seen = None) -> views.Change:
    return _change(
        visit, decisions.give_extra_time(visit.book, member, None, who=visit.holder.name, seen=seen)
    )


@staff.get("/steps")
def history(visit: Visiting) -> list[dict[str, Any]]:
    """The records of `grader history --json`."""
    return list(map(HistoryLine._asdict, visit.book.history()))


@staff.post("/steps/{step}/undo")
def undo(visit: Visiting, step: Id) -> views.Change:
    return _change(visit, teaching.undo(visit, step))
