"""Blackboard, as other people report it: `PCA Lab_knordmann_attempt_2026-09-14-21-03-55_pca.py`."""

import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.identity import Identity
from grader.lms.system import (
    DownloadContents,
    File,
    GradeColumn,
    Layout,
    Named,
    SheetRow,
    Submission,
    grouped,
    lead_in_work,
    named_like,
    own_names,
)

_FILE_NAME = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_GRADE_HEADING = re.compile(
    r"(?P<title>.+?) ?(?:\[[^:\]]+: ?(?P<points>[\d.,]+)[^\]]*\] ?)\| ?(?P<id>\d+)", re.IGNORECASE
)
_RECEIPT_BYTES = 1_000_000


def read_download(files: list[File]) -> DownloadContents | None:
    """The attempts, if these are the files of a Blackboard download."""
    named, strays = named_like(_FILE_NAME, files)
    if not named or lead_in_work(named, strays) < 0:
        return None
    # Both the title and a username may hold underscores. The title is what all names start with.
    title = os.path.commonprefix([match["who"] for match, _ in named]).rpartition("_")[0]  # noqa: RUF071
    return DownloadContents([_submission(own, title) for own in grouped(named, "who", "time")], strays)


def _submission(named: list[Named], title: str) -> Submission:
    match, receipt = named[0][0], _receipt(named)
    name = username = match["who"].removeprefix(f"{title}_")
    signed = re.match(r"[^:\n]{1,30}: (.{1,200}) \(([^()\n]{1,100})\)", receipt)
    if signed and match["who"].endswith(f"_{signed[2]}"):
        name, username = signed[1], signed[2]
    time = None
    with suppress(ValueError):
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    pairs = re.findall(r"Original filename: (.{1,255})\n\s{0,9}Filename: (.{1,500})", receipt)
    given = {stored.strip(): re.split(r"[/\\]", real.strip())[-1] for real, stored in pairs}
    work = own_names([(match, file) for match, file in named if match["file"]] or named)
    files = {file: given.get(file.name) or own for file, own in work.items()}
    return Submission((Identity(system="blackboard", key=username, name=name),), files, time)


def _receipt(named: list[Named]) -> str:
    for match, file in named:
        if not match["file"]:
            with suppress(OSError):
                return unicodedata.normalize("NFC", file.read(_RECEIPT_BYTES).decode("utf-8-sig", "replace"))
    return ""


class BlackboardSheet(Layout):
    """The Grade Center's download."""

    system = "blackboard"

    def recognize(self) -> bool:
        return bool(self.grade_columns())

    def grade_columns(self) -> list[GradeColumn]:
        return self.columns_headed(_GRADE_HEADING)

    def own_columns(self) -> set[int]:
        return {column.position for column in self.grade_columns()}

    def read_row(self, number: int) -> SheetRow:
        row = super().read_row(number)
        return replace(row, keys=sorted(row.keys, key=lambda key: not key.startswith("login:")))
