"""What a step did, and what calls for a look, in words for the instructor."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from grader.actions.steps import Outcome
from grader.gradebook.scoring.moves import Move
from grader.gradebook.scoring.standing import Standings
from grader.marking.conditions import Conditions
from grader.reports.listings import number

MOVES_SHOWN = 40
_OWN_LIMIT = "the course's"


def outcome_lines(outcome: Outcome, most_moves: int | None = MOVES_SHOWN) -> list[str]:
    """Its notes, the scores that moved, and the step."""
    moved = move_lines(outcome.moves, "moved", most_moves) if outcome.moves else []
    return [*outcome.notes, *moved, *([f"Step {outcome.step}: {outcome.what}"] if outcome.step else [])]


def move_lines(moves: Sequence[Move], verb: str, most: int | None = None) -> list[str]:
    """Where not all are shown, those who lose most are."""
    shown = moves
    if most is not None and len(moves) > most:
        shown = sorted(moves, key=lambda move: (move.after or 0) - (move.before or 0))[:most]
    is_mixed = len({move.assignment for move in moves}) > 1
    lines = [f"Scores that {verb}: {sum(move.is_real for move in moves)}."]
    heading = "These scores stay as they are, but what is behind them changes:"
    for move in sorted(shown, key=lambda move: not move.is_real):
        if not move.is_real and heading not in lines:
            lines.append(heading)
        before, after = (
            "no score" if score is None else number(score) for score in (move.before, move.after)
        )
        change = before if before == after else f"{before} → {after}"
        where, remark = f" ({move.assignment})" * is_mixed, f"; {move.remark}" * bool(move.remark)
        lines.append(f"  {move.student}{where}: {change}{remark}")
    return lines + [f"  and {len(moves) - len(shown)} more"] * (len(shown) < len(moves))


def condition_lines(tables: Iterable[Standings]) -> list[str]:
    """Libraries that were missing, and time limits and versions that differ, among the grades that count."""
    grades = [
        (table.assignment, row.attempt.grade)
        for table in tables
        for row in table.rows
        if row.attempt and row.attempt.grade and row.attempt.grade.status == "graded"
    ]
    missing = Counter((assignment, name) for assignment, grade in grades for name in grade.costly_imports)
    lines = [
        f"`{name}` is not installed here and was not handed in. "
        f"{count} student{'s' * (count > 1)} lost points through it in {assignment}. "
        "If it is a library that they may use, install it and grade again."
        for (assignment, name), count in missing.most_common(10)
    ]
    facts: dict[str, Counter[str]] = defaultdict(Counter)
    for _, grade in grades:
        for name, value in _facts(grade.conditions).items():
            facts[name][value] += 1
    mixed = [
        f"{name} {', '.join(f'{value} ({count})' for value, count in values.most_common())}"
        for name, values in facts.items()
        if len(values) > 1
    ]
    if mixed:
        lines.append(f"These grades were not all made alike: {'; '.join(mixed)}. A regrade makes them alike.")
    elif limit := next(iter(facts.get("time limit", {}).keys() - {_OWN_LIMIT}), None):
        lines.append(f"These grades were made with a time limit of {limit}, in place of the course's.")
    return lines


def _facts(conditions: Conditions | None) -> dict[str, str]:
    if conditions is None:
        return {"lesson-grader": "an earlier version"}
    limit = f"{conditions.time_limit:g} s" if conditions.time_limit else _OWN_LIMIT
    return {
        "time limit": limit,
        "lesson-grader": conditions.engine,
        "Python": conditions.python,
        **conditions.libraries,
    }
