"""Changing the policy. An edit names some settings, and leaves all others as they are."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import ValidationError

from grader.actions.policy_file import as_toml_line
from grader.actions.steps import Outcome, new_step
from grader.errors import BadInput, GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.policy import SHARED, TIMES, LatePenalty, Policy, Settings
from grader.gradebook.storage import records
from grader.intake.names import assignment_meant
from grader.lms.spreadsheet import parse_number
from grader.lms.times import deadline_at, zone_named
from grader.marking.weights import Shares

UNSET = object()
"""In place of a value: the setting goes back to the shared one, or to its default."""

_TABLES = {"late": LatePenalty.model_fields.keys(), "credit": Shares.model_fields.keys()}
_NEVER_SHARED = (*TIMES, "points", "drop")
_MAY_BE_NONE = ("timezone", *TIMES, "out_of", "credit")
_RULES = {
    "late.grace_minutes": "It is a number of minutes.",
    "late": "A penalty is a number from 0 to 100.",
    "credit": "A share is a number from 0 to 1, such as 0.5 for half the points.",
    "points": "Points are a number from 0 up.",
    "out_of": "It is a number above 0.",
    "attempt": 'It is "latest" or "best".',
    "hold_hidden": "It is true or false.",
    "drop": "It is a list of exercises.",
}
_IN_WORDS = {
    "late.percent": "late penalty at once (%)",
    "late.percent_per_day": "late penalty for each day (%)",
    "late.percent_per_hour": "late penalty for each hour (%)",
    "late.max_percent": "late penalty at most (%)",
    "late.grace_minutes": "minutes of grace",
    "credit.mistake": "share for a recognized mistake",
    "credit.edge": "share if only edge cases fail",
    "hold_hidden": "hold back hidden-case marks",
    "out_of": "total",
}
"""The history is also read by those who use the policy's form, and have never seen a setting's name."""


class _Fault(NamedTuple):
    setting: str
    cause: str
    in_file: str
    """The cause, with its place in a policy file."""


def change_policy(
    book: Gradebook,
    change: Settings,
    exercises: Mapping[str, Collection[str]],
    *,
    replace: bool = False,
    who: str | None = None,
    seen: int | None = None,
    preview: bool = False,
) -> Outcome:
    """`exercises` has the names that each assignment may use. With `replace`, all other settings go.

    `seen` is the last step that the editor knew of. If another has changed one of these settings since,
    they are told. With `preview` nothing is stored, and the outcome has the scores that would move.
    """
    only = next(iter(change)) if len(change) == 1 and not replace else None
    with new_step(book, who, "policy", only or None, preview=preview) as step:
        before = records.settings(step.connection)
        after = changed({} if replace else before, change, exercises)
        differences = records.differences(before, after)
        for assignment, name in differences:
            step.settles(f"policy/{assignment}/{name}", seen)
        if differences:
            records.change_settings(step.connection, step.number, before, after)
            described = (_described(before, after, *one, assignment=only) for one in differences)
            step.outcome.what = f"Policy{f' of {only}' if only else ''}: {'; '.join(described)}"
    return step.outcome


def changed(before: Settings, change: Settings, exercises: Mapping[str, Collection[str]]) -> Settings:
    """The settings after a change. Raises `BadInput` with every value of an assignment that is not valid."""
    after = {assignment: dict(own) for assignment, own in before.items()}
    for assignment in sorted(change):  # The shared ones first, since a deadline needs their time zone.
        own, names = after.setdefault(assignment, {}), exercises.get(assignment, ())
        faults: list[_Fault] = []
        for name, value in sorted(change[assignment].items(), key=lambda item: item[0] in TIMES):
            if value is UNSET:
                for one in [one for one in own if one == name or one.startswith(f"{name}.")]:
                    del own[one]
                continue
            _require_setting(assignment, name, exercises)
            zone = {**after.get(SHARED, {}), **own}.get("timezone")
            if name in TIMES and any(fault.setting == "timezone" for fault in faults):
                zone = "UTC"  # Only to check the time, so that it is not blamed for the zone's fault.
            try:
                own[name] = _stored(value, assignment, name, zone, names)
            except BadInput as error:
                faults.append(_Fault(name, error.causes[name], str(error)))
                continue
            sets_aside = name in after.get(SHARED, {}) or name == "out_of"  # A course may have a total.
            if own[name] is None and (assignment == SHARED or not sets_aside):
                del own[name]  # With nothing to set aside, none is the default.
        if faults := faults + _faults(after, assignment):
            causes = {fault.setting: fault.cause for fault in faults}
            raise BadInput(causes, "\n".join(fault.in_file for fault in faults))
        if names and not any(Policy.of(after, assignment).points_for(dict.fromkeys(names, 1)).values()):
            raise GraderError(f"The policy leaves {assignment} with no points.")
    return {assignment: own for assignment, own in after.items() if own}


def stored_setting(settings: Settings, text: str) -> tuple[str, str]:
    """The assignment and the name that `pca.deadline` or `late` stands for. Raises if nothing is set there."""
    places = {
        _place(assignment, name): (assignment, name) for assignment, own in settings.items() for name in own
    }
    owner, dot, rest = text.partition(".")
    meant = f"{assignment_meant(owner, settings) or owner}{dot}{rest}".casefold()
    for place, (assignment, name) in places.items():
        if meant == place.casefold():
            return assignment, name
        if meant == _place(assignment, table := name.partition(".")[0]).casefold():
            return assignment, table
    raise GraderError(f"The policy does not set {text}. It sets: {', '.join(places) or 'nothing'}.")


def not_mentioned(settings: Settings, change: Settings) -> list[str]:
    """The settings that a change leaves alone, though it has others beside them."""
    return [
        _place(assignment, name)
        for assignment, own in change.items()
        for name in settings.get(assignment, {})
        if name not in own
    ]


def _place(assignment: str, name: str) -> str:
    return f"{assignment}.{name}" if assignment else name


def _require_setting(assignment: str, name: str, exercises: Mapping[str, Collection[str]]) -> None:
    table, dot, part = name.partition(".")
    if assignment:
        _require_known([table], Policy.model_fields, f"{assignment}.", "setting")
    else:
        _require_known([table], [*Policy.model_fields, *exercises], "", "setting or assignment")
        if table in exercises:
            raise GraderError(f"In the policy, {table} must be a table: [{table}].")
        if table in _NEVER_SHARED:
            raise GraderError(f"In the policy, {table} belongs under an assignment, like [{min(exercises)}].")
    parts = exercises[assignment] if table == "points" else _TABLES.get(table, ())
    if parts and dot:
        _require_known(
            [part], parts, _place(assignment, f"{table}."), "exercise" if table == "points" else "setting"
        )
    elif parts or dot:
        example = f"{table}.{next(iter(parts))}" if parts else table
        raise GraderError(f"In the policy, {_place(assignment, name)} is no setting. Did you mean {example}?")


def _stored(value: Any, assignment: str, name: str, zone: str | None, exercises: Collection[str]) -> Any:
    """A value as it was typed → as it is stored."""
    is_none = value is None or (isinstance(value, str) and value.strip().lower() in ("", "none"))
    if is_none and name.partition(".")[0] in _MAY_BE_NONE:
        return None
    try:
        if name == "timezone":
            return zone_named(str(value)).key
        if name in TIMES:
            return deadline_at(value if isinstance(value, date) else str(value), zone).isoformat()
    except GraderError as error:
        raise BadInput({name: error.text}, f"In the policy, {_place(assignment, name)}: {error}") from error
    if name == "drop" and isinstance(value, str | list | tuple):
        dropped = [value] if isinstance(value, str) else list(value)
        _require_known(map(str, dropped), exercises, _place(assignment, "drop: "), "exercise")
        return dropped
    if isinstance(value, str) and name.startswith(("late.", "credit.", "points.", "out_of")):
        number = parse_number(value.removesuffix("%") if "percent" in name else value)
        return value if number is None else number
    return value.strip().lower() if name == "attempt" and isinstance(value, str) else value


def _faults(settings: Settings, assignment: str) -> list[_Fault]:
    try:
        policy = Policy.of(settings, assignment)
    except ValidationError as error:
        faults = []
        for found in error.errors():
            name = ".".join(map(str, found["loc"]))
            rule = _RULES.get(name) or _RULES.get(name.partition(".")[0]) or f"{found['msg']}."
            in_file = f"In the policy, {_place(assignment, name)} cannot be {found['input']!r}. {rule}"
            faults.append(_Fault(name, rule, in_file))
        return faults
    if policy.opens and policy.deadline and policy.opens >= policy.deadline:
        cause = f"It must open before its deadline, {policy.show_time(policy.deadline)}."
        return [_Fault("opens", cause, f"In the policy, {assignment} opens too late. {cause}")]
    return []


def _require_known(names: Iterable[str], known: Collection[str], place: str, what: str) -> None:
    for name in names:
        if name not in known:
            near = get_close_matches(name.lower(), list(known), n=1)
            hint = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(known)}."
            raise GraderError(f"In the policy, {place}{name} is no {what}. {hint}")


def _described(before: Settings, after: Settings, owner: str, name: str, assignment: str | None) -> str:
    def value_in(settings: Settings) -> str:
        return as_toml_line(settings, owner, name).partition(" = ")[2]

    whose = "" if owner in (assignment, SHARED) else f"{owner} "
    now = f"= {value_in(after)}" if name in after.get(owner, {}) else "removed"
    was = f" (was {value_in(before)})" if name in before.get(owner, {}) else ""
    return f"{whose}{_IN_WORDS.get(name, name)} {now}{was}"
