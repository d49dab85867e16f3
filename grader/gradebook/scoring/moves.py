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
    found, seen = [], set()
    for was in before.rows if before else ():
        owner = directory.first_owner(was.student.all_references)
        new = now.get(owner.id) if owner else None
        is_first = was.score is None and all(attempt.status == "waiting" for attempt in was.attempts)
        went_to_members = not new and was.attempt and was.attempt.hand_in_id in by_groups
        if is_first or went_to_members:
            continue
        seen.add(owner and owner.id)
        score, remark = new.score if new else None, ""
        if new and new.overrides == was.overrides != {} and new.raw_score != was.raw_score:
            change = f"from {_shown(was.raw_score)} to {_shown(new.raw_score)}"
            remark = f"the override stands; the raw mark goes {change}"
        if new and None in (was.score, score) and (was.unmarked or new.unmarked):
            remark = remark or _while_unmarked(was, new)
        if score != was.score or remark:
            found.append((was.student.id, was.score, score, remark))
    moved = _named(before, found)
    if first_scores:
        moved += _named(
            after, [(n, None, r.score, "") for n, r in now.items() if n not in seen and r.score is not None]
        )
    return moved


def _while_unmarked(was: Standing, new: Standing) -> str:
    if was.score is None and new.score is None and was.score_so_far != new.score_so_far:
        return (
            f"without what is unmarked, it goes from {_shown(was.score_so_far)} to {_shown(new.score_so_far)}"
        )
    return "a written answer is not marked yet" if was.score is not None else ""


def _named(table: Standings | None, found: list[tuple[int, float | None, float | None, str]]) -> list[Move]:
    if not (table and found):
        return []
    names = table.names
    return [
        Move(table.assignment, names[number], before, after, remark)
        for number, before, after, remark in found
    ]


def _shown(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
