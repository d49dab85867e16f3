"""The policy as one TOML file: rules for all assignments at the top, and a table for each that differs."""

import tomllib
from collections.abc import Collection, Mapping
from datetime import date
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from grader.errors import GraderError
from grader.gradebook.policy import LatePenalty, Policy, Shares
from grader.gradebook.times import deadline_at, zone_named

MAX_BYTES = 1_000_000
_SETTINGS = Policy.model_fields.keys()
_TABLES = {"late": LatePenalty.model_fields.keys(), "credit": Shares.model_fields.keys()}
_NEVER_SHARED = ("deadline", "points", "drop")


def read_policies(content: bytes, exercises: Mapping[str, Collection[str]]) -> dict[str, Policy]:
    """By assignment, and under "" for all others. `exercises` has the names that each assignment may use."""
    if len(content) > MAX_BYTES:
        raise GraderError("The policy is larger than 1 MB.")
    try:
        written = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise GraderError("The policy is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise GraderError(
            f"The policy is not valid TOML: {error}. Text goes in straight quotes, as does a time: "
            'deadline = "2026-09-14 23:59". Numbers have a decimal point.'
        ) from error
    _require_known(written, [*_SETTINGS, *exercises], "", "setting or assignment")
    shared = {name: value for name, value in written.items() if name not in exercises}
    if misplaced := next((name for name in _NEVER_SHARED if name in shared), None):
        raise GraderError(f"In the policy, {misplaced} belongs under an assignment, like [{min(exercises)}].")
    policies = {"": make_policy(shared, ())}
    for assignment, own in written.items():
        if assignment not in exercises:
            continue
        if not isinstance(own, dict):
            raise GraderError(f"In the policy, {assignment} must be a table: [{assignment}].")
        both = [name for name in _TABLES if name in shared and isinstance(own.get(name), dict)]
        rules = shared | own | {name: shared[name] | own[name] for name in both}
        policies[assignment] = make_policy(rules, exercises[assignment], f"{assignment}.")
    return policies


def make_policy(written: Mapping[str, Any], exercises: Collection[str], place: str = "") -> Policy:
    """One assignment's rules, from a file's table or a form."""
    rules = dict(written)
    _require_known(rules, _SETTINGS, place, "setting")
    for name, settings in _TABLES.items():
        if isinstance(rules.get(name), dict):
            _require_known(rules[name], settings, f"{place}{name}.", "setting")
    if rules.get("timezone") is not None:
        rules["timezone"] = zone_named(str(rules["timezone"])).key
    if (deadline := rules.get("deadline")) is not None:
        try:
            when = deadline if isinstance(deadline, date) else str(deadline)
            rules["deadline"] = deadline_at(when, rules.get("timezone"))
        except GraderError as error:
            raise GraderError(f"In the policy, {place}deadline: {error}") from error
    if isinstance(rules.get("drop"), str):
        rules["drop"] = [rules["drop"]]
    try:
        policy = Policy.model_validate(rules)
    except ValidationError as error:
        faults = (
            f"{place}{'.'.join(map(str, e['loc']))} = {e['input']!r}: {e['msg']}" for e in error.errors()
        )
        raise GraderError(f"In the policy, {'; '.join(faults)}.") from error
    _require_known(policy.points, exercises, f"{place}points.", "exercise")
    _require_known(policy.drop, exercises, f"{place}drop: ", "exercise")
    if exercises and not any(policy.points_for(dict.fromkeys(exercises, 1)).values()):
        raise GraderError(f"The policy leaves {place.rstrip('.') or 'the assignment'} with no points.")
    return policy


def _require_known(names: Collection[str], known: Collection[str], place: str, what: str) -> None:
    for name in names:
        if name not in known:
            near = get_close_matches(name.lower(), list(known), n=1)
            hint = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(known)}."
            raise GraderError(f"In the policy, {place}{name} is no {what}. {hint}")


def describe(policy: Policy) -> list[str]:
    """What differs from the defaults, as `name = value`."""
    rules = policy.model_dump(mode="json", exclude_defaults=True)
    if policy.deadline:
        rules["deadline"] = policy.show_time(policy.deadline)
    lines = []
    for name, value in rules.items():
        if isinstance(value, dict):
            lines += [f"{name}.{part} = {number:g}" for part, number in value.items()]
        else:
            lines.append(f"{name} = {', '.join(value) if isinstance(value, list) else value}")
    return lines
