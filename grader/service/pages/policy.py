"""An assignment's policy as a form."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode
from zoneinfo import available_timezones

from fastapi import APIRouter, Request, Response

from grader.actions.policies import UNSET
from grader.gradebook.scoring.policy import TIMES, LatePenalty, Policy
from grader.service import teaching
from grader.service.context import Assignment, Visiting
from grader.service.forms import BadField, Form, Posted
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


def _edits(form: Form, policy: Policy, points: Mapping[str, float]) -> dict[str, Any]:
    """Only the fields that were edited, so a form that was left open undoes nothing."""
    now = _fields(policy, points)
    shown = now | dict(parse_qsl(form["shown"], keep_blank_values=True))
    edited = [name for name in now if form[name] != shown[name]]
    if "timezone" in edited:
        edited += [name for name in TIMES if form[name]]
    if not form["timezone"] and any(form[name] for name in TIMES if name in edited):
        raise BadField("timezone", "Choose the time zone that these times are in.")
    change = {name: _value(form, name, points) for name in edited if not name.startswith("drop.")}
    if toggled := [name for name in points if f"drop.{name}" in edited]:
        change["drop"] = [n for n in points if (f"drop.{n}" in form if n in toggled else n in policy.drop)]
    return change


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
        return UNSET
    if table == "credit" and number is not None:
        if not 0 <= number <= 100:
            raise BadField(name, "A share is from 0 to 100%.")
        return number / 100
    return number


@router.get("")
def policy(request: Request, visit: Visiting, assignment: Assignment) -> Response:
    seen, policy = visit.book.last_step(), visit.book.policy(assignment)
    points = visit.book.pinned_outline(assignment)[1]
    fields = _fields(policy, points)
    shown = {"fields": fields, "shown": urlencode(fields), "course_points": points, "zones": _zones()}
    return tab(request, visit, assignment, "policy.html", seen=seen, **shown)


@router.post("")
def change_policy(request: Request, visit: Visiting, assignment: Assignment, form: Posted) -> Response:
    change = _edits(form, visit.book.policy(assignment), visit.book.pinned_outline(assignment)[1])
    outcome = teaching.change_policy(visit, assignment, change, form.seen, preview="preview" in form)
    here = f"/class/assignments/{assignment}/policy"
    if "preview" not in form:
        return form.done(outcome, here)
    notice = Notice.of(outcome, visit.book.directory())
    return tell(
        request, notice.model_copy(update={"is_preview": True, "form": here, "typed": form.fields}), here
    )
