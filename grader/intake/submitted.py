"""What `nbgrader collect` writes: `submitted/<student>/<assignment>/`, with the time in `timestamp.txt`."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from grader.errors import GraderError
from grader.identity import Identity
from grader.intake import names
from grader.intake.limits import Refused
from grader.intake.names import Wanted
from grader.intake.parcel import Parcel
from grader.intake.tree import Node

TIME_FILE = "timestamp.txt"
_STUDENTS_TRIED = 5


def collected(folder: Node, students: list[Node], wanted: Wanted) -> tuple[list[Parcel], list[Node]] | None:
    """The attempts at this assignment and the entries that hold none, if the folder has this layout."""
    folders = [student for student in students if student.is_folder]
    first = (one for student in folders[:_STUDENTS_TRIED] for one in _inside(student) if one.is_folder)
    if not wanted.notebooks or not (folder.name == "submitted" or any(map(_time_file, first))):
        return None
    found = {student: work for student in folders if (work := _work_of(student, wanted))}
    attempts = [
        Parcel(
            (Identity(system="folder", key=student.name, name=student.name),),
            work.origin,
            [one for one in _inside(work) if one.name != TIME_FILE] or [work],
            submitted_at=_time(work),
        )
        for student, work in found.items()
    ]
    return (attempts, [student for student in students if student not in found]) if attempts else None


def _inside(folder: Node) -> list[Node]:
    try:
        return [one for one in folder.children() if not names.is_junk(one)]
    except Refused:
        return []


def _work_of(student: Node, wanted: Wanted) -> Node | None:
    """The folder with the assignment's name, or else the only one with its notebook."""
    folders = [one for one in _inside(student) if one.is_folder]
    named = [one for one in folders if names.python_name(one.name).casefold() == wanted.module.casefold()]
    is_lone = [names.python_name(names.stem(name)) for name, _ in wanted.notebooks] == [wanted.module]
    if not named and is_lone:
        named = [one for one in folders if any(names.is_named(file.name, wanted) for file in _inside(one))]
    if len(named) > 1:
        raise GraderError(
            f"Both {named[0].origin} and {named[1].origin} could be for {wanted.module}. "
            "Give the assignment's folder in `source` as --course."
        )
    return named[0] if named else None


def _time_file(work: Node) -> Node | None:
    return next((one for one in _inside(work) if one.name == TIME_FILE), None)


def _time(work: Node) -> datetime | None:
    """As in `2026-02-02 14:58:23.948203 UTC`. nbgrader takes a time with no zone for UTC."""
    if (file := _time_file(work)) is None:
        return None
    try:
        day, clock, *zone = re.split(r"\s+|(?<=\d)T", file.read(1000).decode("utf-8-sig").strip())
        time = datetime.fromisoformat(f"{day} {clock}")
        return time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone[0] if zone else "UTC"))
    except (Refused, ValueError, LookupError, OSError):
        raise GraderError(
            f"{file.origin} holds no time like 2026-02-02 14:58:23 UTC. Correct it or remove it. Nothing was graded."
        ) from None
