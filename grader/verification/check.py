"""The one result type of every section of `grader verify`."""

from collections.abc import Sequence
from typing import Literal

from grader.model import Model

Outcome = Literal["ok", "note", "erratum", "failure"]


class Check(Model):
    section: str
    name: str
    outcome: Outcome
    detail: str = ""


def check_of(section: str, name: str, problems: Sequence[str]) -> Check:
    """It fails if there are problems, each of which is a sentence."""
    return Check(
        section=section, name=name, outcome="failure" if problems else "ok", detail=" ".join(problems)
    )
