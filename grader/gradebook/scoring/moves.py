"""Whose score differs between two states of the gradebook."""

from typing import NamedTuple

from grader.gradebook.people.directory import Directory
from grader.gradebook.scoring.standing import Standing, Standings


class Move(NamedTuple):
    assignment: str
    student: str
    before: float | None
    after: float | None
    remark: str = ""

    @property
    def is_real(self) -> bool:
        """False where only a mark under an override has changed."""
        return self.before != self.after


def moves(
    before: Standings | None, after: Standings | None, directory: Directory, first_scores: bool = False
) -> list[Move]:
    """`directory` is that of `after`, in which two students may have become one.

    A student's first score is a move only with `first_scores`.
    """
    now = {row.student.id: row for row in after.rows} if after else {}
    by_groups = {row.attempt.hand_in_id for row in now.values() if row.attempt and row.attempt.group}
    assignment, rows, names = (before.assignment, before.rows, before.names) if before else ("", [], {})
    found, compared = [], set()
    for was in rows:
        owner = directory.first_owner(was.student.all_references)
        new = now.get(owner.id) if owner else None
        is_first = was.score is None and all(attempt.status == "waiting" for attempt in was.attempts)
        went_to_members = not new and was.attempt and was.attempt.hand_in_id in by_groups
        if is_first or went_to_members:
            continue
        compared.add(owner and owner.id)
        score, remark = (new.score, _remark(was, new)) if new else (None, "")
        if score != was.score or remark:
            found.append(Move(assignment, names[was.student.id], was.score, score, remark))
    if first_scores and after:
        names = after.names
        found += [
            Move(after.assignment, names[student_id], None, row.score)
            for student_id, row in now.items()
            if student_id not in compared and row.score is not None
        ]
    return found


def _remark(was: Standing, new: Standing) -> str:
    """What has changed that the two scores do not show."""
    if was.overrides and new.overrides == was.overrides and new.raw_score != was.raw_score:
        return f"the override stands; the raw mark goes {_change(was.raw_score, new.raw_score)}"
    if new.score is not None or not (was.unmarked or new.unmarked):
        return ""
    if was.score is not None:
        return "a written answer is not marked yet"
    if was.score_so_far != new.score_so_far:
        return f"without what is unmarked, it goes {_change(was.score_so_far, new.score_so_far)}"
    return ""


def _change(before: float | None, after: float | None) -> str:
    was, now = ("none" if score is None else f"{score:g}" for score in (before, after))
    return f"from {was} to {now}"
