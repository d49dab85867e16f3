"""The rows of the class tables, and the states that they show and are filtered by."""

from collections.abc import Callable, Mapping, Sequence

from grader.gradebook.people.student import Student
from grader.gradebook.scoring.standing import ROUTINE_FLAGS, Standing, Standings
from grader.identity import folded
from grader.service.listing import SelectedRows, Selection, StudentRow

STATES: dict[str, Callable[[Standing], object]] = {
    "missing": lambda one: not one.attempt,
    "late": lambda one: "late" in one.flags,
    "extended": lambda one: "extension" in one.flags,
    "overridden": lambda one: one.overrides,
    "unusable": lambda one: one.status == "unreadable",
    "unmarked": lambda one: one.attempt and one.score is None and one.status != "unreadable",
    "check": lambda one: not ROUTINE_FLAGS.issuperset(one.flags),
}
"""`unmarked` has handed in and has no score yet. `check` has a remark that calls for a look."""


def states(standing: Standing) -> list[str]:
    return [name for name, holds in STATES.items() if holds(standing)]


def of_assignment(table: Standings, choice: Selection) -> SelectedRows:
    """It is sorted by `score`, `time`, or an exercise as `of.NAME`. Each row shows a `Standing`."""
    name = choice.sort.removeprefix("-")

    def value(one: Standing) -> float | None:
        if name == "time":
            time = table.policy.instant(one.attempt.submitted_at) if one.attempt else None
            return time.timestamp() if time else None
        return one.score if name == "score" else one.scores.get(name.removeprefix("of."))

    return SelectedRows(
        [StudentRow(one.student, states(one), {name: value(one)}, one) for one in table.rows], choice
    )


def across(tables: Sequence[Standings], choice: Selection) -> SelectedRows:
    """It is sorted by `total`, or an assignment as `of.NAME`. Each row shows its states by assignment."""
    students: dict[int, Student] = {}
    standings: dict[int, dict[str, Standing]] = {}
    for table in tables:
        for one in table.rows:
            students[one.student.id] = one.student
            standings.setdefault(one.student.id, {})[table.assignment] = one
    # An assignment that nobody has begun would show everyone as missing.
    begun = {table.assignment for table in tables if any(one.attempt for one in table.rows)}
    by_name = sorted(students.values(), key=lambda one: (folded(one.name), one.id))
    return SelectedRows([_across(one, standings[one.id], begun) for one in by_name], choice)


def _across(student: Student, own: Mapping[str, Standing], begun: set[str]) -> StudentRow:
    scores = {f"of.{name}": one.score for name, one in own.items() if one.score is not None}
    shown = {name: states(one) for name, one in own.items() if name in begun}
    has_total = scores and not any("unmarked" in one.flags for one in own.values())
    values = scores | ({"total": sum(scores.values())} if has_total else {})
    return StudentRow(student, {state for some in shown.values() for state in some}, values, shown)


def lack_a_worksheet(table: Standings) -> int:
    """How many are known only by an id that Moodle gave them for this assignment, beside a roster."""
    strangers = (one.student for one in table.rows if "not_on_roster" in one.flags)
    return sum(all(key.startswith("moodle/") for key in one.keys) for one in strangers)
