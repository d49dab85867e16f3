"""Who may do what. The gate holds every request to this, and the pages offer only what it allows."""

import re

from grader.gradebook.storage.steps import Step
from grader.gradebook.storage.tokens import Holder

FOR_STAFF = re.compile(r"(/api)?/class\b")
_ASSISTANTS_CHANGE = re.compile(
    r"(/api)?/class/(steps/\d+/undo|assignments/[^/]+/(similar|students/\d+/override|marking(/.*)?))"
)
_ASSISTANTS_UNDO = ("decision", "marking", "rubric")


def permits(holder: Holder, method: str, path: str) -> bool:
    """An assistant reads all, and changes only what is listed here."""
    if holder.role == "instructor" or not FOR_STAFF.match(path):
        return True
    if holder.role == "student":
        return False
    return method in ("GET", "HEAD") or bool(_ASSISTANTS_CHANGE.fullmatch(path))


def may_undo(holder: Holder, step: Step) -> bool:
    """An assistant takes back only their own marks."""
    return holder.role == "instructor" or (step.who == holder.name and step.kind in _ASSISTANTS_UNDO)
