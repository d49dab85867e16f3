"""The policy as a TOML file: settings for all assignments at the top, and a table for each that differs."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from grader.errors import GraderError
from grader.gradebook.scoring.policy import SHARED, TIMES, Policy, Settings
from grader.intake.names import assignment_meant

MAX_BYTES = 1_000_000


def read_settings(content: bytes, assignments: Collection[str]) -> Settings:
    """What the file says, as it was typed."""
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
    settings: Settings = {}
    for name, value in written.items():
        if (assignment := assignment_meant(name, assignments)) and isinstance(value, dict):
            settings.setdefault(assignment, {}).update(flattened(value))
        else:
            # An empty table stays as it is, so that a misspelled name is still refused.
            settings.setdefault(SHARED, {}).update(flattened({name: value}) or {name: value})
    return settings


def flattened(rules: Mapping[str, Any]) -> dict[str, Any]:
    """`{"late": {"percent": 5}}` → `{"late.percent": 5}`."""
    flat: dict[str, Any] = {}
    for name, value in rules.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{part}": one for part, one in value.items()}
        else:
            flat[name] = value
    return flat


def as_toml(settings: Settings) -> list[str]:
    """Lines that `read_settings` reads back."""
    lines: list[str] = []
    for assignment in sorted(settings):
        if assignment != SHARED:
            lines += ["", f"[{_key(assignment)}]"] if lines else [f"[{_key(assignment)}]"]
        lines += [as_toml_line(settings, assignment, name) for name in sorted(settings[assignment])]
        policy = Policy.of(settings, assignment)
        if policy.deadline and not policy.timezone:
            lines.append("# Set timezone too: Moodle, Blackboard and Brightspace give times with no zone.")
    return lines


def as_toml_line(settings: Settings, assignment: str, name: str) -> str:
    """One setting, as the instructor would type it."""
    value = settings[assignment][name]
    if name in TIMES and value:
        value = Policy.of(settings, assignment).typed_time(datetime.fromisoformat(value))
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    key = ".".join(map(_key, name.split(".", 1)))
    return f"{key} = {json.dumps('none' if value is None else value, ensure_ascii=False)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)
