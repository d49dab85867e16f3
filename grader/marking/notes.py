"""What a student is told about the code outside their functions."""

from collections.abc import Mapping

from grader.marking import wording
from grader.marking.explaining import Setting
from grader.marking.result import Mark
from grader.messages import Message, message
from grader.sandbox import limits
from grader.sandbox.judge.session import Session


def script_notes(session: Session, setting: Setting, marks: Mapping[str, Mark]) -> list[Message]:
    """Notes on the top-level statements that failed or were stopped. `marks` is by exercise."""
    places = setting.places
    faults = dict.fromkeys(session.loaded.faults if session.loaded else ())
    notes = [
        message("A statement failed and was skipped: {problem}", problem=places.raised(fault))
        for fault in faults
        if fault.function not in marks
    ]
    for at, stop in list(session.skipped.items())[: limits.NOTES]:
        seconds = session.top_level.one_import if at.is_import else session.top_level.statement
        notes.append(places.skipped(at.file, at.line, wording.stopped(stop, seconds, setting.memory)))
    return notes
