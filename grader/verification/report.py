"""Checks as text or JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import click

from grader.verification.check import CheckResult, DeclaredOutcome

MARKS = {"ok": ("✓", "green"), "note": ("!", "yellow"), "erratum": ("!", "yellow"), "failure": ("✗", "red")}
LINES_OF_NOTE = 8


def passed(checks: Sequence[CheckResult]) -> bool:
    return all(check.outcome != "failure" for check in checks)


def as_json(checks: Sequence[CheckResult]) -> str:
    report = {"passed": passed(checks), "counts": _counts(checks), "checks": [c.model_dump() for c in checks]}
    return json.dumps(report)


def as_lines(checks: Sequence[CheckResult], verbose: bool = False) -> Iterator[str]:
    """A line for each section, followed by its errata, notes and failures, or by all its checks if `verbose`."""
    sections: dict[str, list[CheckResult]] = {}
    for check in checks:
        sections.setdefault(check.section, []).append(check)
    width = max(map(len, sections), default=0)
    for name, section in sections.items():
        yield f"{_mark('ok' if passed(section) else 'failure')} {name:<{width}}  {_summary(section)}"
        for check in section:
            if verbose or check.outcome != "ok":
                yield f"    {_mark(check.outcome)} {check.name}"
                yield from (f"        {line}" for line in _detail(check, verbose))
    yield click.style(f"{'Passed' if passed(checks) else 'Failed'}: {_summary(checks)}.", bold=True)


def _detail(check: CheckResult, verbose: bool) -> list[str]:
    lines = check.detail.splitlines()
    if verbose or check.outcome != "note" or len(lines) <= LINES_OF_NOTE + 1:
        return lines
    return [*lines[:LINES_OF_NOTE], f"… --verbose shows {len(lines) - LINES_OF_NOTE} more lines."]


def _counts(checks: Sequence[CheckResult]) -> dict[str, int]:
    counts = Counter(check.outcome for check in checks)
    return {outcome: counts[outcome] for outcome in get_args(DeclaredOutcome)}


def _summary(checks: Sequence[CheckResult]) -> str:
    counts = _counts(checks)
    words = {
        "ok": "ok",
        "note": "to note",
        "erratum": "known erratum" if counts["erratum"] == 1 else "known errata",
        "failure": "failed",
    }
    return (
        ", ".join(f"{count} {words[outcome]}" for outcome, count in counts.items() if count)
        or "nothing to verify"
    )


def _mark(outcome: DeclaredOutcome) -> str:
    sign, color = MARKS[outcome]
    return click.style(sign, fg=color)
