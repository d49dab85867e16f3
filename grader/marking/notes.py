"""What a student is told about the code outside their functions."""

from collections.abc import Mapping

from grader.intake.names import listed
from grader.marking import wording
from grader.marking.explaining import Setting
from grader.marking.result import Mark
from grader.messages import Message, message
from grader.sandbox import limits
from grader.sandbox.judge.replies import At, Setback
from grader.sandbox.judge.session import Session

OTHERS_SHOWN = 3


def script_notes(session: Session, setting: Setting, marks: Mapping[str, Mark]) -> list[Message]:
    """Notes on top-level code, by cause. What cost points comes first, and full marks leave only a stub's note."""
    stops = {(at.file, at.line): _stop(session, at, setting) for at in session.skipped}
    if (loaded := session.loaded) is None:
        return list(stops.values())[: limits.NOTES]
    lost = {name for name, mark in marks.items() if mark.status != "passed"}
    stubs = [_passed_over(one, setting) for one in loaded.setbacks if one.kind == "passed_over"]
    if not lost:
        return stubs

    def note(setback: Setback) -> Message:
        fault, places = setback.fault, setting.places
        if setback.kind == "left_out":
            said = message(
                "`{command}` ({place}) was not run: grading leaves out shell commands and this kind of magic.",
                command=fault.text,
                place=places.name(fault.file, fault.line),
            )
        elif setback.kind == "locked":
            said = message(
                "A locked cell differs from your instructor's copy ({place}), so that copy was run in its place. "
                "If you wrote an answer there, move it to the answer's own cell.",
                place=places.name(fault.file, fault.line),
            )
        elif setback.kind == "stopped" and (fault.file, fault.line) in stops:
            said = stops[fault.file, fault.line]
        else:
            said = message("A statement failed and was skipped: {problem}", problem=places.raised(fault))
        if needing := [name for name in setback.exercises if name in lost]:
            said = message(
                "This may be what cost points in {names}. {note}",
                names=listed(f"`{n}`" for n in needing),
                note=said,
            )
        if setback.followers:
            said = message(
                "{note} Later statements that failed for the same reason: {count}.",
                note=said,
                count=setback.followers,
            )
        return said

    causes = [one for one in loaded.setbacks if one.kind != "passed_over"]
    costly = [one for one in causes if lost.intersection(one.exercises)]
    others = [one for one in causes if one not in costly]
    notes = [*map(note, costly), *stubs, *map(note, others[:OTHERS_SHOWN])]
    if rest := loaded.unlisted + sum(1 + one.followers for one in others[OTHERS_SHOWN:]):
        notes.append(message("Other top-level statements that were skipped: {count}.", count=rest))
    return notes


def _stop(session: Session, at: At, setting: Setting) -> Message:
    seconds = session.top_level.one_import if at.is_import else session.top_level.statement
    return setting.places.skipped(
        at.file, at.line, wording.stopped(session.skipped[at], seconds, setting.memory)
    )


def _passed_over(setback: Setback, setting: Setting) -> Message:
    return message(
        "Your own `{name}` was graded, and not the empty one that comes after it ({place}). Delete the empty one.",
        name=setback.fault.function,
        place=setting.places.name(setback.fault.file, setback.fault.line),
    )
