"""What only an instructor can do, for the pages and the API alike. The gate keeps students out."""

import base64
from collections.abc import Mapping, Sequence
from typing import IO, Any

from grader.actions import exporting, policies, rosters
from grader.actions.policy_file import flattened
from grader.actions.steps import Outcome
from grader.actions.wording import outcome_lines
from grader.errors import GraderError
from grader.gradebook.people.student import Student
from grader.gradebook.storage import jobs, tokens
from grader.identity import folded, storable
from grader.lms.filling import ColumnUnclear
from grader.lms.sheets import read_sheet
from grader.reports import exports
from grader.reports.pages import Pages
from grader.reports.summary import summarize
from grader.service import views
from grader.service.context import NOT_FOUND, Refusal, Visit
from grader.service.settings import link_for

ALLOW_INCOMPLETE = "allow an incomplete export"


def student_by_id(visit: Visit, student_id: int) -> Student:
    if not (found := visit.book.directory().students.get(student_id)) or found.removed:
        raise Refusal(404, NOT_FOUND)
    return found


def people(visit: Visit) -> list[views.Person]:
    linked = {n for n, state in tokens.link_states(visit.book).items() if state == "working"}
    return [
        views.Person(
            id=s.id, name=s.name, email=s.email, key=s.key, enrolled=s.enrolled, has_link=s.id in linked
        )
        for s in sorted(visit.book.students(), key=lambda student: (folded(student.name), student.key))
    ]


def _encoding(name: str | None) -> str | None:
    # Unlike a command line, a request can hold NUL, on which the look-up of an encoding raises.
    return name and storable(name)


def import_roster(visit: Visit, name: str, content: bytes, encoding: str | None = None) -> views.Remarks:
    sheet = read_sheet(content, "", _encoding(encoding))
    return views.Remarks(
        remarks=outcome_lines(rosters.import_roster(visit.book, sheet, name, who=visit.holder.name))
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
    linked = set() if replace else set(tokens.link_states(visit.book))
    wanted = [one for one in [one for one in everyone if one.enrolled] or everyone if one.id not in linked]
    if not wanted:
        raise GraderError("Everyone has a link already." if everyone else "Import a roster first.")
    rows = [(one.name, one.email, one.key, one.link) for one in issue_links(visit, wanted)]
    return exports.as_csv([("name", "email", "key", "link"), *rows])


def revoke_link(visit: Visit, student: Student) -> None:
    tokens.revoke(visit.book, student, visit.holder.name)


def change_policy(visit: Visit, assignment: str, change: Mapping[str, Any], seen: int | None) -> Outcome:
    """`change` has the form of a `Policy`, with only the settings to change. An empty table is emptied."""
    emptied = {name: policies.UNSET for name, value in change.items() if value == {}}
    settings = {
        name: policies.UNSET if value is None and name.startswith("points.") else value
        for name, value in (flattened(change) | emptied).items()
    }
    exercises = visit.book.exercises()
    return policies.change_policy(
        visit.book, {assignment: settings}, exercises, who=visit.holder.name, seen=seen
    )


def job(visit: Visit, job_id: int) -> jobs.Job:
    if not (found := jobs.latest(visit.book, id=job_id)):
        raise Refusal(404, NOT_FOUND)
    return found[0]


def grade_download(visit: Visit, assignment: str, name: str, content: IO[bytes], insist: bool) -> jobs.Job:
    background = visit.service.background
    return job(visit, background.grade_download(assignment, name, content, visit.holder.name, insist))


def regrade(visit: Visit, assignment: str, preview: bool) -> jobs.Job:
    return job(visit, visit.service.background.regrade(assignment, preview, visit.holder.name))


def class_report(visit: Visit, assignment: str, names: bool) -> bytes:
    page = Pages().render("report.html", summary=summarize(visit.book, assignment), names=names)
    return page.encode(errors="replace")


def export(
    visit: Visit, assignment: str, kind: exports.Format, decimal_comma: bool, incomplete: bool
) -> bytes:
    table = visit.book.standings(assignment)
    if not incomplete:
        exporting.require_finished(visit.book, table, ALLOW_INCOMPLETE)
    return exports.export(table, kind, decimal_comma=decimal_comma)


def fill(
    visit: Visit, assignment: str, name: str, content: bytes, asked: views.SheetOptions
) -> views.FilledSheet:
    book, who = visit.book, visit.holder.name
    if not asked.incomplete:
        exporting.require_finished(book, book.standings(assignment), ALLOW_INCOMPLETE)
    sheet = read_sheet(content, assignment, _encoding(asked.encoding), needs_names=False)
    filling = exporting.Filling(asked.column, asked.out_of)
    try:
        filled = exporting.fill_sheet(book, assignment, sheet, name, filling, insist=asked.force, who=who)
    except ColumnUnclear as unclear:
        raise GraderError(f"{unclear.problem} Name the column: {'; '.join(unclear.choices)}") from unclear
    return views.FilledSheet(
        remarks=[*filled.lines, *outcome_lines(filled.outcome)],
        file=f"{assignment}-grades.{'xlsx' if sheet.is_workbook else 'csv'}",
        content_base64=base64.b64encode(filled.content).decode(),
    )
