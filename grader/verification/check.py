"""The one result type of every section of `grader verify`."""

from typing import Literal

from grader.model import Model

Outcome = Literal["ok", "note", "erratum", "failure"]


class Check(Model):
    section: str
    name: str
    outcome: Outcome
    detail: str = ""
