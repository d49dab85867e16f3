"""What the pages share: templates, and static files."""

import hashlib
import inspect
from functools import cache, partial
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from grader.messages import Translator
from grader.reports.pages import Pages, stylesheet
from grader.service import answers, deadlines, roles
from grader.service.forms import form_token
from grader.service.notices import Notice, notice_for

HERE = Path(__file__).parent
_KINDS = {".css": "text/css", ".js": "text/javascript"}


@cache
def static_files() -> dict[str, tuple[bytes, str]]:
    """Each one's content and type, by name."""
    files = {
        file.name: (file.read_bytes(), _KINDS[file.suffix]) for file in (HERE / "static").glob("*.[cj]s*")
    }
    return files | {"style.css": (stylesheet().encode(), "text/css")}


@cache
def _static(name: str) -> str:
    """The address changes with the content, so that browsers can keep the file."""
    return f"/static/{name}?v={hashlib.sha256(static_files()[name][0]).hexdigest()[:10]}"


@cache
def _pages(translate: Translator) -> Pages:
    pages = Pages(translate, HERE / "templates")
    pages.environment.globals.update(
        static=_static,
        no_notice=Notice(),
        with_weekday=partial(deadlines.with_weekday, language=translate.language),
        counting_rule=deadlines.counting_rule,
        late_rule=deadlines.late_rule,
    )
    pages.environment.filters.update(
        answer_code=answers.code,
        answer_html=answers.clean,
        answer_markdown=answers.markdown,
        translated=lambda text: inspect.cleandoc(translate.gettext(text)),
        time_left=partial(deadlines.time_left, language=translate.language),
    )
    return pages


def session_secret(request: Request) -> str:
    """From the browser's cookie."""
    return request.cookies.get(request.app.state.service.settings.cookie, "")


def render(request: Request, template: str, status: int = 200, /, **context: Any) -> Response:
    """A page in the reader's language. `may(address)` tells its template whether they may send a form there."""
    holder = request.state.holder
    shared = {
        "holder": holder,
        "may": lambda address: not holder or roles.permits(holder, "POST", address.partition("?")[0]),
        "form_token": form_token(holder),
        "settings": request.app.state.service.settings,
        "can_grade": request.app.state.service.dispatcher is not None,
        "notice": Notice() if status == 503 else notice_for(request),
        "seen": getattr(request.state, "seen", None),
        "path": request.url.path,
    }
    text = _pages(request.state.translate).render(f"service/{template}", **shared | context)
    return HTMLResponse(text.encode(errors="replace"), status)
