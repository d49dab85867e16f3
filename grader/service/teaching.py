"""What only staff can do, for the pages and the API alike. The gate keeps students out."""

import base64
import io
import zipfile
from collections.abc import Mapping
from typing import Any

from grader.actions import exporting, policies, rosters, undoing
from grader.actions.policy_file import flattened
from grader.actions.steps import Outcome
from grader.gradebook.storage import tokens
from grader.identity import folded, storable
from grader.lms.sheets import read_sheet
from grader.messages import Translator, message
from grader.reports import exports
from grader.reports.mailing import Mailing
from grader.reports.pages import Pages
from grader.reports.summary import summarize
from grader.service import roles, views
from grader.service.context import Refusal, Visit


def people(visit: Visit) -> list[views.Person]:
    """Every student, by name."""
    states = tokens.link_states(visit.book)
    return [
        views.Person(
            id=s.id,
            name=s.name,
            email=s.email,
            key=s.key,
            enrolled=s.enrolled,
            has_link=states.get(s.id) == "working",
        )
        for s in sorted(visit.book.directory().present, key=lambda one: (folded(one.name), one.key))
    ]


def _encoding(name: str | None) -> str | None:
    # Unlike a command line, a request can hold NUL, on which the look-up of an encoding raises.
    return name and storable(name)


def import_roster(
    visit: Visit,
    name: str,
    content: bytes,
    encoding: str | None = None,
    assignment: str = "",
    insist: bool = False,
) -> Outcome:
    """With `assignment`, it may be that assignment's Moodle worksheet."""
    sheet = read_sheet(content, assignment, _encoding(encoding))
    return rosters.import_roster(visit.book, sheet, name, assignment, insist=insist, who=visit.holder.name)


def undo(visit: Visit, number: int) -> Outcome:
    """Takes a step back, if this member of staff may."""
    if not roles.may_undo(visit.holder, undoing.to_undo(visit.book, number)):
        raise Refusal(403, message("Only an instructor can do this."))
    return undoing.undo(visit.book, number, visit.holder.name)


def change_policy(
    visit: Visit, assignment: str, change: Mapping[str, Any], seen: int | None, preview: bool = False
) -> Outcome:
    """`change` has the form of a `Policy`, with only the settings to change. An empty table is emptied."""
    emptied = {name: policies.UNSET for name, value in change.items() if value == {}}
    settings = {
        name: policies.UNSET if value is None and name.startswith("points.") else value
        for name, value in (flattened(change) | emptied).items()
    }
    exercises = visit.book.exercises()
    return policies.change_policy(
        visit.book, {assignment: settings}, exercises, who=visit.holder.name, seen=seen, preview=preview
    )


def class_report(visit: Visit, assignment: str, names: bool) -> bytes:
    """The report as one HTML file."""
    page = Pages().render("report.html", summary=summarize(visit.book, assignment), names=names)
    return page.encode(errors="replace")


def export(
    visit: Visit, assignment: str, kind: exports.Format, decimal_comma: bool, incomplete: bool
) -> bytes:
    """The scores as a table."""
    table = visit.book.standings(assignment)
    if not incomplete:
        exporting.require_finished(visit.book, table)
    return exports.export(table, kind, decimal_comma=decimal_comma)


def fill(
    visit: Visit, assignment: str, name: str, content: bytes, asked: views.SheetOptions
) -> tuple[exporting.FilledSheet, views.File]:
    """Fills the scores into the LMS's sheet. Gives what happened, and the file to save."""
    book, who = visit.book, visit.holder.name
    sheet = read_sheet(content, assignment, _encoding(asked.encoding), needs_names=False)
    filling = exporting.Filling(asked.column, asked.out_of, incomplete=asked.incomplete)
    filled = exporting.fill_sheet(book, assignment, sheet, name, filling, insist=asked.force, who=who)
    file_name = f"{assignment}-grades.{'xlsx' if sheet.is_workbook else 'csv'}"
    return filled, views.File(name=file_name, content_base64=base64.b64encode(filled.content).decode())


def feedback_zip(
    visit: Visit, assignment: str, language: str, decimal_comma: bool, incomplete: bool
) -> bytes:
    """The files of `grader feedback`."""
    mailing = Mailing(visit.book, assignment, Pages(Translator(language, visit.service.course.catalogs)))
    if not incomplete:
        exporting.require_finished(visit.book, mailing.table)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in mailing.files(decimal_comma=decimal_comma):
            archive.writestr(name, content)
        if left_out := mailing.left_out_lines():
            archive.writestr("not-in-moodle.txt", "\n".join(left_out))
    return packed.getvalue()
