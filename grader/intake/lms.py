"""The downloads of learning management systems, told by how their files are named."""

import os
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from grader.errors import GraderError
from grader.identity import Identity
from grader.intake import names
from grader.intake.limits import MB, Refused
from grader.intake.parcel import Parcel
from grader.intake.tree import Node, clean

Matches = list[tuple[re.Match[str], Node]]

_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})|(?P<name>.*?)(?P<late>_LATE)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,18})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext|[a-z]+)_?(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\b\d{4}\b[^-]*?|\d{4}-\d\d-\d\d[^-]*?)"
    r"(?: - (?P<file>.+))?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_GRADESCOPE_METADATA = "submission_metadata.yml"


@dataclass
class Download:
    attempts: list[Parcel]
    strays: list[Node] = field(default_factory=list)


def recognize(entries: list[Node]) -> Download | None:
    """The attempts, if these are the files of a download."""
    if gradescope := _gradescope(entries):
        return gradescope
    plausible = [entry for entry in entries if len(entry.name) < 500 and not names.is_junk(entry)]
    for pattern, read in _FORMATS:
        matches = [(match, entry) for entry in plausible if (match := pattern.fullmatch(entry.name))]
        if not matches:
            continue
        matched = {entry for _, entry in matches}
        strays = [entry for entry in entries if entry not in matched]
        lead = _count_work(list(matched)) - _count_work(strays)
        if _is_canvas(matches, lead > 0 or not strays) if pattern is _CANVAS else lead >= 0:
            return Download(read(matches), strays)
    return None


def _is_canvas(matches: Matches, are_most: bool) -> bool:
    """`run_10_20_plot.py` looks like Canvas too, and `ada_2026_10_pca.py` beside `bob_2026_10_pca.py`."""
    people = {(match["id"] or match["anon"], match["name"]) for match, _ in matches}
    return are_most and 2 * len({key for key, _ in people}) > len(people)


def _count_work(entries: list[Node]) -> int:
    return sum(entry.is_folder or names.is_work(entry.name) for entry in entries)


def _grouped(matches: Matches, *groups: str) -> list[Matches]:
    found: dict[tuple[str, ...], Matches] = {}
    for match, entry in matches:
        found.setdefault(tuple(match[group] for group in groups), []).append((match, entry))
    return list(found.values())


def _attempt(student: Identity, files: Matches, **facts: Any) -> Parcel:
    entries = [entry.renamed(match["file"] or entry.name) for match, entry in files]
    first = next((entry for entry in entries if entry.is_folder or names.is_work(entry.name)), entries[0])
    return Parcel((student,), first.origin, entries, **facts)


def _canvas(matches: Matches) -> list[Parcel]:
    attempts = []
    for files in _grouped(matches, "id", "anon"):
        files.sort(key=_attachment_id)
        last = files[-1][0]
        key = last["id"] or last["anon"]
        student = Identity(system="canvas", key=key, name=last["name"] or key)
        uploads = _canvas_uploads(files)
        for upload in uploads:
            late = any(match["late"] or match["late_anon"] for match, _ in upload)
            sequence, partial = _attachment_id(upload[-1]), len(uploads) > 1
            attempts.append(
                _attempt(student, upload, sequence=sequence, flagged_late=late, may_be_partial=partial)
            )
    return attempts


def _attachment_id(file: tuple[re.Match[str], Node]) -> int:
    return int(file[0]["attachment"] or 0)


def _canvas_uploads(files: Matches) -> list[Matches]:
    """Splits one student's files, in the order of their ids, into attempts.

    The suffix counts uploads of one name, so `pca-2.py` may belong with `helpers.py`, and it cannot be the
    attempt's number. But ids rise with time, and one attempt never holds a name twice.
    """

    def role(file: tuple[re.Match[str], Node]) -> str:
        return names.before_canvas(file[0]["file"] or file[0]["page"])

    uploads: list[Matches] = [[]]
    held: set[str] = set()
    for file in files:
        if role(file) in held:
            uploads.append([])
            held.clear()
        uploads[-1].append(file)
        if names.is_code(role(file)) or file[1].is_zip:  # `fig-1.png` and `fig-2.png` say nothing.
            held.add(role(file))
    for earlier, later in pairwise(uploads):
        # Files that are new in the later attempt may precede the repeated one: cut at the widest gap in ids.
        repeated = set(map(role, later))
        first = max((at for at, file in enumerate(earlier) if role(file) in repeated), default=0) + 1
        ids = [*map(_attachment_id, earlier), _attachment_id(later[0])]
        cut = max(range(first, len(ids)), key=lambda at: (ids[at] - ids[at - 1], at))
        later[:0] = earlier[cut:]
        del earlier[cut:]
    return uploads


def _moodle(matches: Matches) -> list[Parcel]:
    attempts = []
    for files in _grouped(matches, "id"):
        match = files[0][0]
        attempts.append(_attempt(Identity(system="moodle", key=match["id"], name=match["name"]), files))
    return attempts


def _blackboard(matches: Matches) -> list[Parcel]:
    # Both the title and a username may hold underscores. The title is what all names start with.
    title = os.path.commonprefix([match["who"] for match, _ in matches]).rpartition("_")[0]  # noqa: RUF071
    attempts = []
    for files in _grouped(matches, "who", "time"):
        match, receipt = files[0][0], ""
        for part, entry in files:
            if not part["file"]:
                with suppress(Refused):
                    receipt = entry.read(MB).decode("utf-8-sig", "replace")
        name = username = match["who"].removeprefix(f"{title}_")
        signed = re.match(r"[^:\n]{1,30}: (.{1,200}) \(([^()\n]{1,100})\)", receipt)
        if signed and match["who"].endswith(f"_{clean(signed[2])}"):
            name, username = clean(signed[1]), clean(signed[2])
        time = None
        with suppress(ValueError):
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        work = [file for file in files if file[0]["file"]] or files
        attempt = _attempt(Identity(system="blackboard", key=username, name=name), work, submitted_at=time)
        pairs = re.findall(r"Original filename: (.{1,255})\n\s{0,9}Filename: (.{1,500})", receipt)
        given = {clean(stored.strip()): clean(re.split(r"[/\\]", real.strip())[-1]) for real, stored in pairs}
        for (part, _), entry in zip(work, attempt.entries, strict=True):
            entry.name = given.get(part.string) or entry.name
        attempts.append(attempt)
    return attempts


def _brightspace(matches: Matches) -> list[Parcel]:
    attempts = []
    for files in _grouped(matches, "id", "time"):
        match = files[0][0]
        student = Identity(system="brightspace", key=match["id"], name=match["name"])
        attempts.append(_attempt(student, files, submitted_at=_brightspace_time(match["time"])))
    counts = Counter(attempt.students[0].key for attempt in attempts)
    undated = (attempt.students[0] for attempt in attempts if attempt.submitted_at is None)
    if twice := next((student for student in undated if counts[student.key] > 1), None):
        raise GraderError(
            f"The dates in this Brightspace download cannot be read, so the attempts of {twice.name} cannot "
            "be put in order. Download it again with Brightspace set to English."
        )
    return attempts


def _brightspace_time(text: str) -> datetime | None:
    """`Sep 14, 2026 903 PM`, `14 September, 2026 9_03 PM` or `2026-09-14 2103`, whatever our own locale."""
    match = re.fullmatch(r"(.+) (\d\d?)[:_.]?(\d\d)(?:\s?([ap])\.?m\.?)?", text.lower())
    if not match:
        return None
    hour = int(match[2]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[2])
    numbers = [int(number) for number in re.findall(r"\d+", match[1])]
    with suppress(ValueError, OverflowError):
        if word := re.search("[a-z]{3}", match[1]):
            (day, year), month = numbers, _MONTHS.index(word[0]) + 1
        else:
            year, month, day = numbers
        return datetime(year, month, day, hour, int(match[3]))
    return None


def _gradescope(entries: list[Node]) -> Download | None:
    metadata = next((entry for entry in entries if entry.name == _GRADESCOPE_METADATA), None)
    folders = [entry for entry in entries if re.fullmatch(r"submission_\d{1,18}", entry.name)]
    if not (metadata and folders):
        return None
    import yaml

    try:
        # The base loader keeps every value as text, so a student number keeps its leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        records = yaml.load(metadata.read(500 * MB), loader)
        attempts = [_gradescope_attempt(folder, records.get(folder.name) or {}) for folder in folders]
    except (Refused, yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise GraderError(
            f"{metadata.origin} cannot be read, so the students are unknown: {error}"
        ) from error
    used = {metadata, *folders}
    return Download(attempts, [entry for entry in entries if entry not in used])


def _gradescope_attempt(folder: Node, record: dict[str, Any]) -> Parcel:
    students = []
    for person in record.get(":submitters") or [{}]:
        name, email, number = (clean(person.get(key, "")).strip() for key in (":name", ":email", ":sid"))
        key = email.lower() or number or f"{folder.name} {name}".strip()
        students.append(
            Identity(
                system="gradescope",
                key=key,
                name=name or key,
                email=email or None,
                student_number=number or None,
            )
        )
    time = None
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", record.get(":created_at", "")))
        time = time if time.tzinfo else time.replace(tzinfo=UTC)  # As YAML defines it.
    return Parcel(tuple(students), folder.origin, [folder], time, int(folder.name.partition("_")[2]))


_FORMATS: list[tuple[re.Pattern[str], Callable[[Matches], list[Parcel]]]] = [
    (_MOODLE, _moodle),
    (_BLACKBOARD, _blackboard),
    (_BRIGHTSPACE, _brightspace),
    (_CANVAS, _canvas),
]
