"""Sending scores out: as a table, or filled into the LMS's own sheet."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from grader.actions import rosters, slips
from grader.actions.steps import Outcome, new_step
from grader.errors import Advice, GraderError, Remedy
from grader.gradebook.book import Gradebook, standings
from grader.gradebook.people.directory import Directory
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.standing import Standing, Standings
from grader.gradebook.scoring.undated import awaits_its_time, replacements
from grader.gradebook.storage import steps, suites, tables, uploads
from grader.lms import group_key
from grader.lms.filling import Filled, fill
from grader.lms.sheets import Sheet
from grader.reports.listings import number, remarks


class Unfinished(GraderError):
    """Hand-ins are waiting for their grades, so an earlier score, or none, would go out unnoticed."""


def unfinished(book: Gradebook, table: Standings) -> str | None:
    """Why some of these scores are not final yet, if so."""
    if waiting := len(uploads.pending(book, table.assignment)):
        return f"Uploads still to be graded by the web service: {waiting}."
    if waiting := sum(row.is_waiting for row in table.rows):
        return (
            f"Students whose hand-in is stored and not yet graded: {waiting}. "
            "If that grading was stopped, start it again with the same download."
        )
    if waiting := sum("unmarked" in row.flags for row in table.rows):
        if table.hides_hand_marks:
            return (
                f"The marks by hand are not released, so {waiting} of these would have no score. "
                f"Release them on the Marking tab, or with: grader marking {table.assignment} --release."
            )
        return (
            f"Students who have no score until a written answer is marked: {waiting}. "
            "Mark them on the Marking tab of `grader serve`."
        )
    return None


def require_finished(book: Gradebook, table: Standings) -> None:
    """Call it before scores go out, unless the instructor allows an incomplete export."""
    if problem := unfinished(book, table):
        raise Unfinished(Advice(problem, Remedy.ALLOW_INCOMPLETE))


class Filling(NamedTuple):
    """How the instructor wants a sheet filled."""

    column: str | None = None
    out_of: float | None = None
    to_csv: bool = False
    in_place: bool = False
    """The result will replace the sheet's own file."""
    incomplete: bool = False
    """Go ahead while hand-ins wait to be graded or marked."""


@dataclass
class FilledSheet:
    content: bytes
    outcome: Outcome
    lines: list[str]
    absent: list[Standing]
    """Students who have handed in or have a score, and have no row."""


def fill_sheet(
    book: Gradebook,
    assignment: str,
    sheet: Sheet,
    file_name: str,
    filling: Filling,
    *,
    insist: bool = False,
    who: str | None = None,
) -> FilledSheet:
    """What the sheet tells that is new, such as addresses and times, is stored as a step.

    Without `insist`, a score that waits for its hand-in's time is left out.
    """
    with new_step(book, who, "sheet", assignment) as step:
        step.before = standings(step.connection, assignment)
        if not filling.incomplete:
            require_finished(book, step.before)
        sheet, rows = rosters.read_rows(step.connection, sheet, assignment, "sheet")
        if not insist:
            _refuse_foreign(step.before, step.directory, rows)
        students, has_news = rosters.learn(step, assignment, rows)
        table = step.after = standings(step.connection, assignment) if has_news else step.before
        if not table.max_score:
            raise GraderError(f"The policy leaves {assignment} with no points.")
        by_id = {standing.student.id: standing for standing in table.rows}
        found = {row: by_id.get(student.id) for row, student in students.items()}
        scored = {row: one for row, one in found.items() if one and one.score is not None}
        now = datetime.now(UTC)
        undated = {
            row for row, one in scored.items() if not insist and awaits_its_time(one, table.policy, now)
        }
        filled_before = _columns_filled(step.connection, assignment)
        filled = fill(
            sheet,
            {row: (one.score or 0) / table.max_score for row, one in scored.items() if row not in undated},
            table.max_score,
            column=filling.column,
            out_of=filling.out_of,
            to_csv=filling.to_csv,
            other_assignments=[name for name in suites.names(step.connection) if name != assignment],
            filled_before=filled_before,
        )
        if filling.in_place and not filled.keeps_everything:
            raise GraderError(
                f"The filled sheet leaves out some of {file_name}, so it must not replace it. Give it another name."
            )
        if has_news or filled.column not in filled_before:
            step.topics.append(_column_topic(assignment, filled.column))
            step.outcome.what = f'Read the sheet {file_name}, to fill in "{filled.column}"'
    step.outcome.notes[:0] = dict.fromkeys([*sheet.notes, *filled.notes])
    if waiting := [scored[row] for row in undated - filled.kept.keys()]:
        step.outcome.notes.insert(0, _advice_on_undated(table.policy, waiting))
    listed = {student.id for student in students.values()}
    absent = [one for one in table.rows if one.student.id not in listed and one.has_work_or_score]
    lines = _lines(filled, table, students, found, undated) + [
        f"Not in the sheet: {one.student.name} ({one.student.shown_key}), score {number(one.score)}"
        for one in absent
    ]
    return FilledSheet(filled.content, step.outcome, lines, absent)


def _advice_on_undated(policy: Policy, waiting: list[Standing]) -> Advice:
    cause = "A grade is not written while its late penalty is unknown."
    if not policy.timezone:
        return Advice(f"{cause} Moodle's times have no time zone.", Remedy.SET_TIME_ZONE)
    said = [cause]
    if not all(map(_is_replaced, waiting)):
        said.append(
            "Download the hand-ins and then the grading worksheet again, grade the one, and fill in the other. "
            "If you unpack the download, use a fresh folder: files left from an older one do not fit the worksheet."
        )
    if any(map(_is_replaced, waiting)):
        said.append(
            "Only the worksheet from then has the time of an earlier hand-in. Give that one too, or override the score."
        )
    return Advice(" ".join(said), Remedy.FILL_UNDATED)


def _is_replaced(standing: Standing) -> bool:
    """Whether no new download and worksheet would date the attempt that counts."""
    return bool(replacements(standing)) and "changed_since_download" not in standing.flags


def _column_topic(assignment: str, column: str = "") -> str:
    return f"column/{assignment}/{column}"


def _columns_filled(connection: Connection, assignment: str) -> set[str]:
    """The columns that its scores have gone into before. Each step that filled one has it as a topic."""
    earlier = steps.where(connection, tables.steps.c.kind == "sheet", tables.steps.c.stands)
    prefix = _column_topic(assignment)
    return {topic.removeprefix(prefix) for one in earlier for topic in one.topics if topic.startswith(prefix)}


def _refuse_foreign(table: Standings, directory: Directory, rows: list[rosters.Row]) -> None:
    """A sheet of groups has its own members' names, and ours may be only the groups'."""
    groups = {group_key(attempt.group or row.student.name) for row in table.rows for attempt in row.attempts}
    if not any(row.listed.group in groups for row in rows):
        expected = [row.student for row in table.rows if row.attempts]
        slips.refuse_foreign_sheet(directory, [row.mention for row in rows], expected)


def _lines(
    filled: Filled,
    table: Standings,
    students: dict[int, Student],
    found: dict[int, Standing | None],
    undated: set[int],
) -> list[str]:
    """What was written, what was replaced or left as it was, and which rows call for a look."""
    known = table.names
    names = {row: known.get(student.id, student.name) for row, student in students.items()}
    count = f"{len(filled.written)} grade{'s' * (len(filled.written) != 1)}"
    lines = [f'Wrote {count} in the column "{filled.column}" (out of {number(filled.out_of)}).']
    lines += [f"Replaced: {names[row]}, {old} → {new}" for row, (old, new) in filled.replaced.items()]
    kept, checks = defaultdict(list), []
    untimed = sum(
        bool(one and "time_unknown" in one.flags) for row, one in found.items() if row not in undated
    )
    for row, standing in found.items():
        if row in filled.kept:
            kept[filled.kept[row]].append(names[row])
        elif not standing:
            kept["removed" if students[row].removed else "not handed in"].append(names[row])
        elif row in undated and "changed_since_download" in standing.flags:
            kept["may have handed in again since the download"].append(names[row])
        elif row in undated and _is_replaced(standing):
            kept["may be late, and the worksheet has only the time of a later hand-in"].append(names[row])
        elif row in undated:
            kept["may be late, and no worksheet that fits the download has its time"].append(names[row])
        elif standing.score is None:
            kept[remarks(standing, routine=False)].append(names[row])
        elif {*standing.flags} - {"extension", "override", "chosen_attempt", "time_unknown"}:
            checks.append(f"Check: {names[row]}, {remarks(standing)}")
    if untimed:
        checks.append(f"Hand-ins whose time is unknown, so that no late penalty applies: {untimed}.")
    return lines + [f"Left as it was ({why}): {'; '.join(some)}" for why, some in kept.items()] + checks
