"""What the pages share: templates, static files, and the token that every form carries."""

import hmac
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from grader.messages import Translator
from grader.reports.pages import Pages, stylesheet
from grader.service.context import Refusal
from grader.service.gate import CROSS_SITE

HERE = Path(__file__).parent


@cache
def static_files() -> dict[str, tuple[bytes, str]]:
    own = HERE / "static"
    return {
        "style.css": (stylesheet().encode() + (own / "service.css").read_bytes(), "text/css"),
        "service.js": ((own / "service.js").read_bytes(), "text/javascript"),
    }


@cache
def _pages(translate: Translator) -> Pages:
    return Pages(translate, HERE / "templates")


def session_secret(request: Request) -> str:
    return request.cookies.get(request.app.state.service.settings.cookie, "")


def _form_token(request: Request) -> str:
    return hmac.new(session_secret(request).encode(), b"form", "sha256").hexdigest()


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> Response:
    shared = {
        "holder": request.state.holder,
        "form_token": _form_token(request),
        "settings": request.app.state.service.settings,
        "problem": None,
        "said": (),
    }
    text = _pages(request.state.translate).render(f"service/{template}", **shared | context)
    return HTMLResponse(text.encode(errors="replace"), status)


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


async def _checked_fields(request: Request) -> dict[str, str]:
    """The text fields of a posted form, which must have come from one of this session's pages."""
    if request.method != "POST":
        return {}
    fields = {name: value.strip() for name, value in (await request.form()).items() if isinstance(value, str)}
    if not hmac.compare_digest(fields.pop("form_token", "").encode(), _form_token(request).encode()):
        raise Refusal(403, CROSS_SITE)
    return fields


CHECKED = Depends(_checked_fields)
Fields = Annotated[dict[str, str], CHECKED]
