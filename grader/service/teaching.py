"""What only an instructor can do, for the pages and the API alike. The gate keeps students out."""

import base64
from collections.abc import Mapping, Sequence
from typing import IO, Any

from grader.errors import GraderError
from grader.gradebook import decisions, jobs, tokens, uploads
from grader.gradebook.policy import Policy
from grader.gradebook.policy_file import make_policy
from grader.gradebook.roster import enroll
from grader.gradebook.sheets import Sheet
from grader.gradebook.spreadsheet import Workbook
from grader.gradebook.students import Student, folded
from grader.gradebook.tables import storable
from grader.messages import Message
from grader.reports import exports
from grader.reports.filling import ColumnUnclear, fill_sheet
from grader.reports.listings import filled_lines
from grader.reports.pages import Pages
from grader.reports.summary import summarize
from grader.service import views
from grader.service.context import NOT_FOUND, Refusal, Visit
from grader.service.settings import link_for


def student_by_id(visit: Visit, student_id: int) -> Student:
    if not (found := next((one for one in visit.book.students() if one.id == student_id), None)):
        raise Refusal(404, NOT_FOUND)
    return found


def people(visit: Visit) -> list[views.Person]:
    linked = tokens.students_with_links(visit.book)
    return [
        views.Person(
            id=s.id, name=s.name, email=s.email, key=s.key, enrolled=s.enrolled, has_link=s.id in linked
        )
        for s in sorted(visit.book.students(), key=lambda student: (folded(student.name), student.key))
    ]


def _sheet(content: bytes, assignment: str, encoding: str | None) -> Sheet:
    # Unlike a command line, a request can hold NUL, on which the look-up of an encoding raises.
    return Sheet(content, assignment, encoding and storable(encoding))


def import_roster(visit: Visit, content: bytes, encoding: str | None = None) -> views.Remarks:
    done = enroll(visit.book, _sheet(content, "", encoding), who=visit.holder.name)
    return views.Remarks(
        remarks=[f"Students: {len(done.students)}. New on the roster: {done.new}.", *done.notes]
    )


def issue_links(visit: Visit, students: Sequence[Student]) -> list[views.Link]:
    url = visit.service.settings.url
    return [
        views.Link(student=one.id, name=one.name, email=one.email, key=one.key, link=link_for(url, token))
        for one, token in zip(students, tokens.issue(visit.book, students, visit.holder.name), strict=True)
    ]


def mail_merge(visit: Visit, replace: bool) -> bytes:
    """For the roster, or for everyone if there is none. Without `replace`, working links are left alone."""
    everyone = sorted(visit.book.students(), key=lambda student: folded(student.name))
    linked = set() if replace else tokens.students_with_links(visit.book)
    wanted = [one for one in [one for one in everyone if one.enrolled] or everyone if one.id not in linked]
    if not wanted:
        raise GraderError("Everyone has a link already." if everyone else "Import a roster first.")
    rows = [(one.name, one.email, one.key, one.link) for one in issue_links(visit, wanted)]
    return exports.as_csv([("name", "email", "key", "link"), *rows])


def revoke_link(visit: Visit, student: Student) -> None:
    tokens.revoke(visit.book, student, visit.holder.name)


def change_policy(visit: Visit, assignment: str, change: Mapping[str, Any]) -> Policy:
    book = visit.book
    rules = book.policy(assignment).model_dump(exclude_defaults=True)
    merged = {name: rules.get(name, {}) | change[name] for name in ("late", "credit") if name in change}
    policy = make_policy({**rules, **change, **merged}, book.exercises()[assignment])
    decisions.set_policies(book, {assignment: policy}, keep_others=True, who=visit.holder.name)
    return policy


def extend(visit: Visit, assignment: str, student: Student, until: str | None, reason: str = "") -> None:
    decisions.extend(visit.book, assignment, student, until, reason, visit.holder.name)


def override(
    visit: Visit, assignment: str, student: Student, score: float | None, reason: str, exercise: str
) -> None:
    decisions.override(visit.book, assignment, student, score, reason, exercise, visit.holder.name)


def job(visit: Visit, job_id: int) -> jobs.Job:
    if not (found := jobs.latest(visit.book, id=job_id)):
        raise Refusal(404, NOT_FOUND)
    return found[0]


def grade_download(visit: Visit, assignment: str, name: str, content: IO[bytes]) -> jobs.Job:
    return job(visit, visit.service.background.grade_download(assignment, name, content, visit.holder.name))


def regrade(visit: Visit, assignment: str, preview: bool) -> jobs.Job:
    return job(visit, visit.service.background.regrade(assignment, preview, visit.holder.name))


def class_report(visit: Visit, assignment: str, names: bool) -> bytes:
    page = Pages().render("report.html", summary=summarize(visit.book, assignment), names=names)
    return page.encode(errors="replace")


def _require_all_graded(visit: Visit, assignment: str, incomplete: bool) -> None:
    if not incomplete and (problem := uploads.unfinished(visit.book, assignment)):
        problem += " Wait for them, or allow an incomplete export."
        raise Refusal(409, Message(id=problem))


def export(
    visit: Visit, assignment: str, kind: exports.Format, decimal_comma: bool, incomplete: bool
) -> bytes:
    _require_all_graded(visit, assignment, incomplete)
    return exports.export(visit.book.standings(assignment), kind, decimal_comma=decimal_comma)


def fill(
    visit: Visit,
    assignment: str,
    content: bytes,
    column: str | None,
    out_of: float | None,
    encoding: str | None,
    incomplete: bool,
) -> views.FilledSheet:
    _require_all_graded(visit, assignment, incomplete)
    sheet = _sheet(content, assignment, encoding)
    try:
        report = fill_sheet(visit.book, sheet, column=column, out_of=out_of, who=visit.holder.name)
    except ColumnUnclear as unclear:
        raise GraderError(f"{unclear.problem} Name the column: {'; '.join(unclear.choices)}") from unclear
    return views.FilledSheet(
        remarks=list(filled_lines(report)),
        file=f"{assignment}-grades.{'xlsx' if isinstance(sheet.table, Workbook) else 'csv'}",
        content_base64=base64.b64encode(report.content).decode(),
    )
