"""An assignment's policy as a form."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode
from zoneinfo import available_timezones

from fastapi import APIRouter, Request, Response

from grader.actions import policies
from grader.errors import BadInput
from grader.gradebook.book import Gradebook
from grader.gradebook.scoring.policy import TIMES, LatePenalty, Policy
from grader.service import teaching
from grader.service.context import Assignment, Visiting
from grader.service.forms import Form, Posted
from grader.service.notices import Notice, tell
from grader.service.pages.shared import tab

router = APIRouter(prefix="/class/assignments/{assignment}/policy")


@cache
def _zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")


def _text(number: float | None, times: float = 1) -> str:
    return "" if number is None else f"{number * times:.10g}"


def _fields(policy: Policy, points: Mapping[str, float]) -> dict[str, str]:
    """Each is named as its setting is, so that a refusal of the setting finds its field."""
    return {
        **{name: policy.typed_time(time) if (time := getattr(policy, name)) else "" for name in TIMES},
        "timezone": policy.timezone or "",
        "attempt": policy.attempt,
        "hold_hidden": "on" * policy.hold_hidden,
        "out_of": _text(policy.out_of),
        **{f"late.{name}": _text(value) for name, value in policy.late},
        **{f"credit.{name}": _text(share, 100) for name, share in policy.credit},
        **{f"points.{name}": _text(policy.points.get(name, own)) for name, own in points.items()},
        **{f"drop.{name}": "on" * (name in policy.drop) for name in points},
    }


def _edited(form: Form, policy: Policy, points: Mapping[str, float]) -> list[str]:
    """The fields that differ from what the page showed, so that a form that was left open undoes nothing."""
    now = _fields(policy, points)
    shown = now | dict(parse_qsl(form["shown"], keep_blank_values=True))
    edited = [name for name in now if form[name] != shown[name]]
    if "timezone" in edited:  # The times are meant in the new zone.
        edited += [name for name in TIMES if form[name]]
    return edited


def _change(form: Form, book: Gradebook, assignment: str) -> dict[str, Any]:
    """The settings to change. If the form has a fault of its own, it raises with the policy's faults too."""
    policy, points = book.policy(assignment), book.pinned_outline(assignment)[1]
    edited = _edited(form, policy, points)
    change: dict[str, Any] = {}
    problems: dict[str, str] = {}
    for name in edited:
        if not name.startswith("drop."):
            try:
                change[name] = _value(form, name, points)
            except BadInput as error:
                problems |= error.causes
    if toggled := [name for name in points if f"drop.{name}" in edited]:
        ticked = {name for name in toggled if f"drop.{name}" in form}
        dropped = set(policy.drop).difference(toggled) | ticked
        change["drop"] = [name for name in points if name in dropped]
    if not form["timezone"] and any(form[name] for name in TIMES if name in edited):
        problems["timezone"] = "Choose the time zone that these times are in."
        change["timezone"] = "UTC"  # Only to check the times. Nothing will be saved.
    if not problems:
        return change
    try:
        policies.changed(book.settings(), {assignment: change}, book.exercises())
    except BadInput as error:
        problems |= error.causes
    raise BadInput(problems)


def _value(form: Form, name: str, points: Mapping[str, float]) -> Any:
    table, _, part = name.partition(".")
    if name == "hold_hidden":
        return name in form
    if table not in ("late", "credit", "points", "out_of"):
        return form[name] or None
    number = form.number(name)
    if table == "late" and number is None:
        return getattr(LatePenalty(), part)
    if table == "points" and number in (None, points[part]):
        return policies.UNSET
    if table == "credit" and number is not None:
        if not 0 <= number <= 100:
            raise BadInput({name: "A share is from 0 to 100%."})
        return number / 100
    return number


@router.get("")
def policy(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    policy = visit.book.policy(assignment)
    points = visit.book.pinned_outline(assignment)[1]
    fields = _fields(policy, points)
    shown = {"fields": fields, "shown": urlencode(fields), "course_points": points, "zones": _zones()}
    return tab(request, visit, assignment, "policy.html", **shown)


@router.post("")
def change_policy(request: Request, visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    change = _change(form, visit.book, assignment)
    outcome = teaching.change_policy(visit, assignment, change, form.seen, preview="preview" in form)
    here = f"/class/assignments/{assignment}/policy"
    if "preview" not in form:
        return form.done(outcome, here)
    notice = Notice.of(outcome, visit.book.directory())
    return tell(
        request, notice.model_copy(update={"is_preview": True, "form": here, "typed": form.fields}), here
    )
