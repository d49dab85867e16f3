"""Brightspace, as other people report it: `10001-500001 - Kari Nordmann - Sep 14, 2026 903 PM - pca.py`."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.errors import GraderError
from grader.identity import Identity, kind_of, make_key, same_person, value_of
from grader.lms.system import (
    DownloadContents,
    File,
    GradeColumn,
    Layout,
    SheetRow,
    Submission,
    grouped,
    lead_in_work,
    named_like,
    own_names,
)
from grader.lms.times import parse_time

_FILE_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\b\d{4}\b[^-]*?|\d{4}-\d\d-\d\d[^-]*?)"
    r"(?: - (?P<file>.+))?"
)
_GRADE_HEADING = re.compile(
    r"(?P<title>.+) Points Grade(?: ?<.*?Max ?Points: ?(?P<points>[\d.,]+).*| ?<.*)?", re.IGNORECASE
)


def read_download(files: list[File]) -> DownloadContents | None:
    """The attempts, if these are the files of a Brightspace download."""
    named, strays = named_like(_FILE_NAME, files)
    if not named or lead_in_work(named, strays) < 0:
        return None
    submissions = []
    for own in grouped(named, "id", "time"):
        match = own[0][0]
        student = Identity(system="brightspace", key=match["id"], name=match["name"])
        submissions.append(Submission((student,), own_names(own), _time(match["time"])))
    counts = Counter(submission.students[0].key for submission in submissions)
    undated = (submission.students[0] for submission in submissions if submission.submitted_at is None)
    if twice := next((student for student in undated if counts[student.key] > 1), None):
        raise GraderError(
            f"The dates in this Brightspace download cannot be read, so the attempts of {twice.name} cannot "
            "be put in order. Download it again with Brightspace set to English."
        )
    return DownloadContents(submissions, strays)


def _time(text: str) -> datetime | None:
    """`Sep 14, 2026 903 PM`, `14 September, 2026 9_03 PM` or `2026-09-14 2103`: a file's name holds no colon."""
    with_colon = re.sub(r"(\b\d{4}\b.*) (\d\d?)_?(\d\d)(?=\D*$)", r"\1 \2:\3", text)
    with suppress(GraderError):
        return parse_time(with_colon, day_alone=False)
    return None


class BrightspaceSheet(Layout):
    """The export of the grades."""

    system = "brightspace"

    def recognize(self) -> bool:
        return "end" in self.grid.columns or bool(self.grade_columns())

    def grade_columns(self) -> list[GradeColumn]:
        return self.columns_headed(_GRADE_HEADING)

    def own_columns(self) -> set[int]:
        return {column.position for column in self.grade_columns()}

    def matched(self, rows: list[SheetRow], handed_in: Mapping[str, str]) -> list[SheetRow]:
        """The id in a file name is the OrgDefinedId at some sites. Elsewhere two can be equal by chance."""
        names = {key: name for key, name in handed_in.items() if kind_of(key) == "brightspace"}
        equal = {
            row.number: key
            for row in rows
            if kind_of(row.keys[0]) == "number"
            and (key := make_key("brightspace", value_of(row.keys[0]))) in names
        }

        def with_key(row: SheetRow) -> SheetRow:
            key = equal.get(row.number)
            if not key or key in row.keys:
                return row
            is_theirs = same_person(row.name, names[key]) if row.name else 2 * len(equal) > len(names)
            return replace(row, keys=[*row.keys, key]) if is_theirs else row

        return list(map(with_key, rows))
