"""Canvas, by its `content_zipper.rb`, `gradebook_exporter.rb` and `gradebook_importer.rb`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from math import log

from grader.errors import GraderError
from grader.identity import Identity, kind_of, make_key, name_words, value_of
from grader.lms.headings import ID_ROLES, NAME_ROLES, squeezed
from grader.lms.system import (
    DownloadContents,
    File,
    GradeColumn,
    Layout,
    Named,
    SheetRow,
    Submission,
    UploadRules,
    grouped,
    lead_in_work,
    named_like,
    own_names,
)

COPY_SUFFIX = r"-\d{1,2}|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
"""What Canvas adds to the name of a file that the student has uploaded before."""


def _file_name(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{{5}})|(?P<name>{name})(?P<late>_LATE)?_(?P<id>[1-9]\d*))"
        r"_(?:(?P<attachment>[1-9]\d{0,18})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
    )


_FILE_NAME = _file_name(".*?")
_NUMBERED_GROUP = _file_name(r".*?_\d+")
_GRADE_HEADING = re.compile(r"(?P<title>.+) \((?P<id>\d+)\)")
_OTHER_STUDENT_HEADINGS = ("section", "integrationid", "rootaccount")
_END_ANONYMITY = (
    'In the assignment\'s settings in Canvas, turn off "Graders cannot view student names", or post its grades. '
    "Then undo the anonymous download's step, download the hand-ins and the "
    "sheet again, and grade the new download."
)


def read_download(files: list[File]) -> DownloadContents | None:
    """The attempts, if these are the files of a Canvas download: `nordmannkari_LATE_48213_9912345_pca-1.py`."""
    named, strays = named_like(_FILE_NAME, files)
    # `run_10_20_plot.py` looks like Canvas's too, so beside other files most of the work must be named so.
    if not named or (strays and lead_in_work(named, strays) <= 0):
        return None
    named = _with_numbered_groups(named)
    people = {(match["id"] or match["anon"], match["name"]) for match, _ in named}
    ids = {key for key, _ in people}
    if 2 * len(ids) <= len(people):  # `ada_2026_10_pca.py` beside `bob_2026_10_pca.py` has a year for an id.
        return None
    return DownloadContents(
        [one for own in grouped(named, "id", "anon") for one in _submissions(own)], strays
    )


def _with_numbered_groups(named: list[Named]) -> list[Named]:
    """Reads `team_1_48215_9912360_pca.py` as the group `team_1`, and `berg_48216_9912361_1_pca.py` as `berg`.

    The names have one form. But a download's ids resemble each other, and its attachments' ids closely so.
    """
    as_group = {
        file: other
        for match, file in named
        if match["id"] and not match["late"] and (other := _NUMBERED_GROUP.fullmatch(file.name))
        if other["name"] == f"{match['name']}_{match['id']}"
    }
    clear = [match for match, file in named if file not in as_group and match["id"] and match["attachment"]]
    if clear:
        user, attachment = (
            sorted(int(one[part]) for one in clear)[len(clear) // 2] for part in ("id", "attachment")
        )

        def strangeness(match: re.Match[str]) -> float:
            distance = abs(log(int(match["attachment"] or attachment)) - log(attachment))
            return abs(log(int(match["id"] or user)) - log(user)) + 5 * distance

        return [(min(match, as_group.get(file, match), key=strangeness), file) for match, file in named]
    # With nothing to compare with: groups share a word and count from 1, as people and their ids do not.
    unclear = [match for match, file in named if file in as_group]
    words, numbers = ({match[part] for match in unclear} for part in ("name", "id"))
    are_groups = all(len(number) < 4 for number in numbers) and (
        len(words) < len(numbers)
        or (
            len(numbers) == 1
            and all(int(one["attachment"] or 0) > int(one["id"]) for one in as_group.values())
        )
    )
    return [(as_group.get(file, match), file) for match, file in named] if are_groups else named


def _submissions(named: list[Named]) -> list[Submission]:
    named.sort(key=_attachment_id)
    last = named[-1][0]
    key = last["id"] or last["anon"]
    student = Identity(system="canvas", key=key, name=last["name"] or key, anonymous=bool(last["anon"]))
    attempts = _attempts(named)
    return [
        Submission(
            (student,),
            own_names(attempt),
            sequence=_attachment_id(attempt[-1]),
            flagged_late=any(match["late"] or match["late_anon"] for match, _ in attempt),
            may_be_partial=len(attempts) > 1,
        )
        for attempt in attempts
    ]


def _attachment_id(file: Named) -> int:
    return int(file[0]["attachment"] or 0)


def _uploaded_as(file: Named) -> str:
    return re.sub(rf"(?:{COPY_SUFFIX})(?=\.[^.]*$)", "", file[0]["file"] or file[0]["page"])


def _attempts(files: list[Named]) -> list[list[Named]]:
    """Splits one student's files, in the order of their ids, into attempts.

    The suffix counts uploads of one name, so `pca-2.py` may belong with `helpers.py`, and it cannot be the
    attempt's number. But ids rise with time, and one attempt never holds a name twice.
    """
    attempts: list[list[Named]] = [[]]
    held: set[str] = set()
    for file in files:
        if _uploaded_as(file) in held:
            attempts.append([])
            held.clear()
        attempts[-1].append(file)
        if file[1].is_program:  # `fig-1.png` and `fig-2.png` say nothing.
            held.add(_uploaded_as(file))
    for earlier, later in pairwise(attempts):
        # Files that are new in the later attempt may precede the repeated one: cut at the widest gap in ids.
        repeated = set(map(_uploaded_as, later))
        first = max((at for at, file in enumerate(earlier) if _uploaded_as(file) in repeated), default=0) + 1
        ids = [*map(_attachment_id, earlier), _attachment_id(later[0])]
        cut = max(range(first, len(ids)), key=lambda at: (ids[at] - ids[at - 1], at))
        later[:0] = earlier[cut:]
        del earlier[cut:]
    return attempts


class CanvasSheet(Layout):
    """The gradebook's export."""

    system = "canvas"

    @cached_property
    def _points_row(self) -> int | None:
        """The row "Points Possible". In another language, it is the row with numbers and no id."""
        graded = [column.position for column in self.columns_headed(_GRADE_HEADING)]
        for row in self.grid.body[:3]:
            if any(squeezed(cell) == "pointspossible" for cell in self.grid.table.rows[row]):
                return row
            if not self.grid.value(row, "id") and any(self.grid.cell(row, n)[:1].isdigit() for n in graded):
                return row
        return None

    def recognize(self) -> bool:
        from_sis = any(squeezed(heading) in ("sisuserid", "sisloginid") for heading in self.grid.headings)
        return "id" in self.grid.columns and bool(from_sis or self._points_row or self.grade_columns())

    def grade_columns(self) -> list[GradeColumn]:
        columns = self.columns_headed(_GRADE_HEADING)
        if self._points_row:
            columns = [one._replace(points=self.grid.cell(self._points_row, one.position)) for one in columns]
        return [column for column in columns if squeezed(column.points) != "readonly"]

    def own_columns(self) -> set[int]:
        return self._student_columns() | {column.position for column in self.grade_columns()}

    def _student_columns(self) -> set[int]:
        """Canvas refuses a file unless these are all there, in their order."""
        others = {
            n for n, heading in enumerate(self.grid.headings) if squeezed(heading) in _OTHER_STUDENT_HEADINGS
        }
        return others | {n for role, n in self.grid.columns.items() if role in ID_ROLES + NAME_ROLES}

    def student_rows(self) -> list[int]:
        return [row for row in self.grid.body if row != self._points_row and not self._is_test_student(row)]

    def _is_test_student(self, row: int) -> bool:
        """Student View makes one. It comes last, is named in the teacher's language, and has a hash for a login."""
        has_hash = row == self.grid.body[-1] and re.fullmatch("[0-9a-f]{40}", self.grid.value(row, "login"))
        is_named_so = name_words(self.grid.name(row)) == ("student", "test")
        return bool(has_hash or is_named_so) and not self.grid.value(row, "number")

    def read_row(self, number: int) -> SheetRow:
        row, user = super().read_row(number), self.grid.id(number, "id")
        return replace(row, keys=[make_key("canvas", user), *row.keys]) if user else row

    def matched(self, rows: list[SheetRow], handed_in: Mapping[str, str]) -> list[SheetRow]:
        ids = [value_of(key) for key in handed_in if kind_of(key) == "canvas"]
        if ids and all(one.startswith("anon_") for one in ids):
            raise GraderError(
                f"{self.grid.assignment} was downloaded under anonymous grading. No Canvas sheet has its ids, such "
                f"as {ids[0]}, and Canvas imports no grades for it while it is anonymous. {_END_ANONYMITY} "
                "To stay anonymous, type the scores into SpeedGrader, whose address shows each id."
            )
        return rows

    def why_closed(self, row: int, column: GradeColumn) -> str | None:
        if self.grid.cell(row, column.position).upper() == "N/A":
            return "N/A in Canvas: not assigned to them, or still graded anonymously"
        return None

    def upload(self, column: GradeColumn, written: Iterable[int], again_at: datetime | None) -> UploadRules:
        """Canvas also imports its notes and override columns, and offers to make assignments of unknown ones."""
        width = max(map(len, self.grid.table.rows))
        return self.leaving_out(set(range(width)) - self._student_columns() - {column.position})
