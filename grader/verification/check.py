"""The one result type of every section of `grader verify`."""

from collections.abc import Sequence
from typing import Literal

from grader.model import Model

DeclaredOutcome = Literal["ok", "note", "erratum", "failure"]


class CheckResult(Model):
    section: str
    name: str
    outcome: DeclaredOutcome
    detail: str = ""


def check_of(section: str, name: str, problems: Sequence[str]) -> CheckResult:
    """It fails if there are problems, each of which is a sentence."""
    return CheckResult(
        section=section, name=name, outcome="failure" if problems else "ok", detail=" ".join(problems)
    )
