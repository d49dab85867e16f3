"""Moodle, by the `downloader.php`, `gradingtable.php` and `feedback/offline` of its assignment module."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from grader.errors import Advice, GraderError, Remedy
from grader.identity import Identity, kind_of, make_key, same_person, value_of
from grader.lms.groups import group_key
from grader.lms.headings import squeezed
from grader.lms.system import (
    DownloadContents,
    File,
    GradeColumn,
    Layout,
    SheetRow,
    State,
    Submission,
    UploadRules,
    grouped,
    lead_in_work,
    named_like,
    own_names,
)
from grader.lms.times import parse_time

_FILE_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext|[a-z]+)_?(?P<file>.*)"
)
_DEFAULT_GROUP = "0"
"""Moodle's own id for the students who are in no group. Their folder has no number."""
_PARTICIPANT = re.compile(r"([^\W\d_]{3,40}) ?(?:\S{1,3} )?(\d+)")
_PARTICIPANT_WORDS = ("participant", "katilimci", "deltaker")
_NO = ("no", "nei", "hayir")
_STATES: dict[State, tuple[str, ...]] = {
    "submitted": ("submitted", "notverilmesiicin", "notlandirilmasiicin", "levert", "innlevert"),
    "draft": ("draft", "taslak", "utkast", "kladd"),
    "absent": ("nosubmission", "noattempt", "gonderimyok", "ingen", "ikkelevert"),
}
"""How the Status column starts."""
_REOPENED = ("reopened", "tekraracildi", "gjenapnet")
_ENGLISH_DAY = re.compile("(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_Problems = dict[str, list[SheetRow]]
"""The rows that each note is about."""
Value = TypeVar("Value")


def read_download(files: list[File]) -> DownloadContents | None:
    """The attempts, if these are the files of a Moodle download: `Kari Nordmann_70123_assignsubmission_file/`."""
    named, strays = named_like(_FILE_NAME, files)
    if not named or lead_in_work(named, strays) < 0:
        return None
    people = grouped(named, "id")
    names = {match["name"] for match, _ in named}
    # Under anonymous marking everybody has one name, which is "Participant" in the teacher's language.
    share_a_word = len(people) > 1 and len(names) == 1 and named[0][0]["name"].isalpha()
    submissions = []
    for own in people:
        key, name = own[0][0]["id"] or _DEFAULT_GROUP, own[0][0]["name"]
        anonymous = share_a_word or squeezed(name) in _PARTICIPANT_WORDS
        student = Identity(system="moodle", key=key, name=name, anonymous=anonymous)
        submissions.append(Submission((student,), own_names(own)))
    return DownloadContents(submissions, strays)


def is_dated_by_sheet(key: str) -> bool:
    """Whether a hand-in under this key comes with no time, and gets one from the system's sheet."""
    return kind_of(key).startswith("moodle/")


def feedback_file_name(name: str, key: str, assignment: str) -> str | None:
    """What Moodle's zip of feedback files must call the page for this key, or None if it takes none for that key.

    Moodle splits the name at underscores, goes by the number, and shows the student what follows `file_`.
    """
    number = value_of(key)
    if key != make_key("moodle", number, assignment) or not number.isdigit() or number == _DEFAULT_GROUP:
        return None
    label = "-".join(re.findall(r"[^\W_]+", name))[:48] or "student"
    return f"{label}_{number}_assignsubmission_file_{assignment}-feedback.html"


def _commonest(values: Iterable[Value]) -> Value | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)


class MoodleSheet(Layout):
    """An assignment's grading worksheet. Its ids hold for that assignment alone."""

    system = "moodle"

    def recognize(self) -> bool:
        """A worksheet in a language that we have no headings for is known by its cells and their order."""
        grid = self.grid
        rows = [row for row in grid.body if sum(map(bool, grid.table.rows[row])) > 1][:200]
        values = [[grid.cell(row, column) for row in rows] for column in range(len(grid.headings))]
        first = grid.columns.get(
            "identifier", next((n for n, heading in enumerate(grid.headings) if heading), 0)
        )
        words = [found[1] for found in map(_PARTICIPANT.fullmatch, values[first]) if found]
        if len(set(words)) != 1 or 2 * len(words) <= len(rows):
            return False
        fixed = [
            n for n, own in enumerate(values) if len(set(own)) == 1 and re.fullmatch(r"\d+[.,]\d+", own[0])
        ]
        if not fixed and "maximum" not in grid.columns and squeezed(words[0]) not in _PARTICIPANT_WORDS:
            return False
        columns = grid.columns = self._roles_by_place(first, fixed, values)
        if not grid.assignment:
            scope = "Moodle's ids, groups and times hold for one assignment."
            if not columns.keys() & {"number", "login", "email"}:
                cause = f"This worksheet has only Moodle's own ids. {scope}"
                raise GraderError(Advice(cause, Remedy.NAME_ASSIGNMENT))
            self.notes.append(Advice(scope, Remedy.NAME_ASSIGNMENT))
        return True

    def _roles_by_place(self, identifier: int, fixed: list[int], values: list[list[str]]) -> dict[str, int]:
        """The columns' roles, with those that no known heading gives taken from Moodle's order.

        `values` are each column's cells, and `fixed` the columns with one number throughout, as the maximum is.
        """
        grid = self.grid
        columns = {role: n for role, n in grid.columns.items() if n != identifier} | {
            "identifier": identifier
        }
        if "maximum" in columns or fixed:
            maximum = columns.setdefault("maximum", fixed[-1] if fixed else 0)
            columns.setdefault("grade", maximum - 1)
            times = [n for n, heading in enumerate(grid.headings) if n > maximum and heading.endswith(")")]
            if len(times) > 1:
                columns.setdefault("submitted", times[0])
                columns.setdefault("graded", times[-1])
        if mails := [n for n, own in enumerate(values) if all("@" in value for value in own)]:
            columns.setdefault("email", mails[0])
        if not {"name", "first"} & columns.keys() and columns.get("email", 0) > identifier + 1:
            columns["name"] = identifier + 1
        return columns

    def grade_columns(self) -> list[GradeColumn]:
        grid = self.grid
        if "maximum" not in grid.columns:
            raise GraderError("The worksheet has no Maximum Grade. Set the assignment's grade type to Point.")
        position = grid.columns["grade"]
        points = _commonest(filter(None, (grid.value(row, "maximum") for row in grid.body))) or ""
        return [GradeColumn(position, grid.headings[position], grid.assignment, points=points)]

    def read_row(self, number: int) -> SheetRow:
        row = super().read_row(number)
        found = _PARTICIPANT.fullmatch(self.grid.value(number, "identifier"))
        if not found:
            return row
        # Under anonymous marking, those who may see names get "Participant 301 (Kari Nordmann)".
        label = re.fullmatch(rf"{found[1]} ?{found[2]}(?: \((.*)\))?", row.name)
        own = [make_key("moodle", found[2], self.grid.assignment)] if self.grid.assignment else []
        return replace(row, name=(label[1] or "") if label else row.name, keys=own + row.keys)

    def with_facts(self, rows: list[SheetRow]) -> list[SheetRow]:
        if not self.grid.assignment:
            return rows
        problems: _Problems = defaultdict(list)
        rows = [self._with_status(row, problems) for row in rows]
        # Where there are overrides, each row has its own due date. The commonest is the class's.
        due = {
            row.number: self._time(row, self.grid.value(row.number, "due"), "the due date", problems)
            for row in rows
        }
        usual = _commonest(sorted(filter(None, due.values())))
        later = {number: time for number, time in due.items() if time and usual and time > usual}
        rows = [replace(row, extended_until=row.extended_until or later.get(row.number)) for row in rows]
        for problem, own in problems.items():
            who = ", ".join(row.name or self.grid.value(row.number, "identifier") for row in own[:5])
            self.notes.append(f"{who}{f' and {len(own) - 5} more' if len(own) > 5 else ''}: {problem}")
        if "status" not in self.grid.columns:
            self.notes.append("The worksheet has no Status column, so its drafts and extensions are unknown.")
        if "submitted" not in self.grid.columns:
            self.notes.append(
                'The worksheet has no "Last modified (submission)", so it does not say who was late.'
            )
        return rows

    def _with_status(self, row: SheetRow, problems: _Problems) -> SheetRow:
        """Status is a list: "Submitted for grading - 2 days late - Extension granted until: <time>"."""
        status, *remarks = re.split(" [-–—] ", self.grid.value(row.number, "status"))
        state = next(
            (state for state, starts in _STATES.items() if squeezed(status).startswith(starts)), None
        )
        submitted = self.grid.value(row.number, "submitted")
        if squeezed(status).startswith(_REOPENED):
            submitted = ""  # It is the time of the reopening.
            problems["Moodle has reopened the hand-in, and no longer says when it was made."].append(row)
        elif squeezed(status) and not state:
            problem = f"the status {status[:80]!r} is unknown, so a draft would count as handed in."
            problems[problem].append(row)
        # In any language, the extension is the only remark with a year in it. Its label ends at a colon.
        extension = next((remark for remark in remarks if re.search(r"\b2\d{3}\b", remark)), "")
        until = re.sub(r"^(?:\D*:|\D*)", "", extension)
        return replace(
            row,
            state=state,
            submitted_at=self._time(row, submitted, "the time of the hand-in", problems),
            extended_until=self._time(row, until, "the extension's date", problems),
        )

    def _time(self, row: SheetRow, text: str, what: str, problems: _Problems) -> datetime | None:
        try:
            return parse_time(text, day_alone=False).replace(tzinfo=None) if squeezed(text) else None
        except GraderError:
            advice = "Download the worksheet with Moodle in English."
            problems[f"{what} cannot be read, and was not used. {advice}"].append(row)
            return None

    def matched(self, rows: list[SheetRow], handed_in: Mapping[str, str]) -> list[SheetRow]:
        """Refuses another assignment's worksheet, and keeps a group's number from being taken for a member's."""
        kind = kind_of(make_key("moodle", "", self.grid.assignment))
        names = {key: name for key, name in handed_in.items() if kind_of(key) == kind}
        groups = {group_key(name) for name in names.values()} & {row.group for row in rows if row.group}
        agree = differ = 0
        matched = []
        for row in rows:
            name = names.get(row.keys[0])
            agree += row.group in groups
            if name is not None:
                is_label = self.grid.value(row.number, "identifier").startswith(name)
                is_theirs = group_key(name) not in groups and (is_label or same_person(name, row.name))
                if is_theirs:
                    agree += 1
                elif row.group is None:
                    differ += 1
                else:
                    row = replace(row, keys=[f"{row.keys[0]} (participant)", *row.keys[1:]])
            matched.append(row)
        if names and agree <= differ:
            raise GraderError(
                f"This worksheet's participants are not those who handed in {self.grid.assignment}. Moodle "
                "numbers them anew for each assignment: download the grading worksheet of this one."
            )
        return matched

    def why_closed(self, row: int, column: GradeColumn) -> str | None:
        return "locked in Moodle" if squeezed(self.grid.value(row, "changeable")) in _NO else None

    def upload(self, column: GradeColumn, written: Iterable[int], again_at: datetime | None) -> UploadRules:
        """Moodle skips a row whose grade has changed since its "Last modified (grade)", as our own upload makes it."""
        grid, graded = self.grid, self.grid.columns.get("graded")
        if graded is None:
            return UploadRules(
                notes=['Moodle refuses a worksheet without its column "Last modified (grade)".']
            )
        upload = UploadRules()
        upload.notes.append(
            'Moodle takes this file if the assignment\'s feedback type "Offline grading worksheet" is on. If it '
            'skips a row, tick "Allow updating records that have been modified more recently in Moodle than in '
            'the spreadsheet".'
        )
        if not again_at:
            for row in written:  # Moodle writes the time in the teacher's language, but reads only English.
                if not _ENGLISH_DAY.match(text := grid.cell(row, graded)):
                    with suppress(GraderError):
                        time = parse_time(text, day_alone=False)
                        upload.cells[row, graded] = f"{time:%Y-%m-%d %H:%M:%S %z}".strip()
            return upload
        upload.cells = {
            (row, graded): f"{again_at.astimezone(UTC):%Y-%m-%d %H:%M:%S} +0000" for row in written
        }
        # A row that Moodle takes also sets the feedback, which comes last, back to what the sheet has.
        feedback = {*range(graded + 1, len(grid.headings)), grid.columns.get("comments", graded)}
        upload.without = feedback - {n for role, n in grid.columns.items() if role != "comments"}
        upload.notes.append(
            'This is not the first export, so "Last modified (grade)" was set to now. Moodle will replace the '
            "earlier grades, also any that were changed there by hand."
            + (
                " The feedback comments were left out, so that Moodle keeps its own."
                if upload.without
                else ""
            )
        )
        return upload
