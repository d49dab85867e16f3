"""Answers whatever goes wrong: as JSON, beside the form that was sent, or as a page."""

import logging
from typing import NamedTuple
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from grader.actions.exporting import Unfinished
from grader.actions.policies import BadSetting
from grader.actions.steps import OutOfDate
from grader.errors import GraderError, Slip
from grader.identity import storable
from grader.lms.spreadsheet import WrongEncoding
from grader.messages import message
from grader.service.context import NOT_FOUND, Refusal
from grader.service.forms import BadField
from grader.service.gate import SIGN_IN_AGAIN, is_api
from grader.service.notices import Notice, tell, wants_json
from grader.service.page_words import in_page_words
from grader.service.rendering import page

UNAVAILABLE = message("The server cannot reach its gradebook, so nothing was stored. Try again shortly.")
NOT_UNDERSTOOD = message("The server could not use what was sent. Reload the page and try again.")

log = logging.getLogger(__name__)


class _Cause(NamedTuple):
    status: int
    text: str
    field: str = ""


async def refuse(request: Request, error: Exception) -> Response:
    if isinstance(error.__cause__, SQLAlchemyError):
        log.error("%s", error)
        error = Refusal(503, UNAVAILABLE)
    headers = error.headers if isinstance(error, HTTPException) else None
    if is_api(request):
        status, detail, _ = _for_the_api(request, error)
        return JSONResponse({"detail": storable(detail)}, status, headers)
    response = await run_in_threadpool(_in_the_browser, request, error)
    response.headers.update(headers or {})
    return response


def _cause(request: Request, error: Exception) -> _Cause:
    if isinstance(error, Refusal):
        return _Cause(error.status_code, request.state.translate(error.said), error.field)
    if isinstance(error, HTTPException):
        text = request.state.translate(NOT_FOUND) if error.status_code == 404 else error.detail
        return _Cause(error.status_code, text)
    return _Cause(409 if isinstance(error, Unfinished | OutOfDate) else 400, str(error))


def _for_the_api(request: Request, error: Exception) -> _Cause:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:10])
        return _Cause(422, "; ".join(faults))
    if isinstance(error, Slip):
        return _Cause(400, f"{error} If you mean it, add force=true.")
    if isinstance(error, WrongEncoding):
        return _Cause(400, f"{error.problem} Send it as UTF-8 or xlsx, or add encoding=cp1254 or the like.")
    return _cause(request, error)


def _for_a_person(request: Request, error: Exception) -> _Cause:
    """In the page's own terms: no option, setting's name or library's message."""
    match error:
        case BadField():
            return _Cause(400, str(error), error.field)
        case BadSetting():
            return _Cause(400, error.cause, error.name)
        case WrongEncoding():
            return _Cause(400, f"{error.problem} Choose the language that it was saved in.", "encoding")
        case Slip():
            return _Cause(400, str(error), "force")
        case Unfinished():
            return _Cause(409, str(error), "incomplete")
        case OutOfDate():
            return _Cause(409, f"{error}. Send it again to go ahead with your change.")
        case Refusal() | GraderError():
            return _cause(request, error)
    is_an_address = request.method == "GET" or getattr(error, "status_code", None) in (404, 405)
    return _cause(request, Refusal(404, NOT_FOUND) if is_an_address else Refusal(400, NOT_UNDERSTOOD))


def _in_the_browser(request: Request, error: Exception) -> Response:
    status, text, field = _for_a_person(request, error)
    text = in_page_words(text)
    is_sent = request.method not in ("GET", "HEAD")
    if is_sent and wants_json(request):
        seen = request.app.state.service.book.last_step() if isinstance(error, OutOfDate) else None
        return JSONResponse({"problem": storable(text), "field": field, "seen": seen}, status)
    if status == 401:
        why = "link" if getattr(error, "said", None) == SIGN_IN_AGAIN else "session"
        return RedirectResponse(f"/sign-in?refused={why}" if is_sent else "/sign-in", 303)
    if not is_sent and getattr(error, "status_code", None) == 405:
        return RedirectResponse("/", 303)
    if not is_sent or not request.state.holder or status == 503:
        return page(request, "problem.html", status, problem=text)
    typed = getattr(request.state, "typed", None)
    if typed and isinstance(error, OutOfDate):
        typed = typed | {"seen": ""}  # They have now been told, so the same form may be sent again.
    form = unquote(f"{request.url.path}?{request.url.query}".removesuffix("?"))
    return tell(request, Notice(form=form, typed=typed, problem=text, field=field))
