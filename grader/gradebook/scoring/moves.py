"""Whose score differs between two states of the gradebook."""

from typing import NamedTuple

from grader.gradebook.people.directory import Directory
from grader.gradebook.scoring.standing import Standings


class Move(NamedTuple):
    assignment: str
    student: str
    before: float | None
    after: float | None
    remark: str = ""


def moves(before: Standings, after: Standings | None, directory: Directory) -> list[Move]:
    """A first score is no move. `directory` is that of `after`, in which two students may have become one."""
    now = {row.student.id: row for row in after.rows} if after else {}
    names, found = before.names, []
    for was in before.rows:
        if was.score is None and was.status in ("not_handed_in", "waiting") and not was.attempts[1:]:
            continue
        owner = directory.first_owner([was.student.reference, *was.student.references])
        new = now.get(owner.id) if owner else None
        remark = ""
        if new and new.overrides == was.overrides != {} and new.raw_score != was.raw_score:
            remark = f"the override stands; the raw mark goes from {_shown(was.raw_score)} to {_shown(new.raw_score)}"
        score = new.score if new else None
        if score != was.score or remark:
            found.append(Move(before.assignment, names[was.student.id], was.score, score, remark))
    return found


def _shown(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
