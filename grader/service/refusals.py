"""Answers whatever goes wrong: as JSON, beside the form that was sent, or as a page."""

import logging
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from grader.actions.exporting import Unfinished
from grader.actions.steps import OutOfDate
from grader.errors import BadInput, GraderError, Slip
from grader.identity import storable
from grader.messages import Translator, message
from grader.service.context import NOT_FOUND, NotOpen, Refusal
from grader.service.gate import SIGN_IN_AGAIN, is_api
from grader.service.notices import Notice, tell, wants_json
from grader.service.remedies import FORCE_IN_THE_API, field_for, in_the_api, on_a_page
from grader.service.rendering import render

UNAVAILABLE = message("The server cannot reach its gradebook, so nothing was stored. Try again shortly.")
NOT_UNDERSTOOD = message("The server could not use what was sent. Reload the page and try again.")

log = logging.getLogger(__name__)


async def refuse(request: Request, error: Exception) -> Response:
    """The answer to a request that raised."""
    if isinstance(error.__cause__, SQLAlchemyError):
        log.error("%s", error)
        error = Refusal(503, UNAVAILABLE)
    headers = error.headers if isinstance(error, HTTPException) else None
    if is_api(request):
        return JSONResponse({"detail": storable(_for_the_api(request, error))}, _status(error), headers)
    response = await run_in_threadpool(_in_the_browser, request, error)
    response.headers.update(headers or {})
    return response


def _status(error: Exception) -> int:
    match error:
        case HTTPException():
            return error.status_code
        case RequestValidationError():
            return 422
        case Unfinished() | OutOfDate():
            return 409
    return 400


def _for_the_api(request: Request, error: Exception) -> str:
    translate: Translator = request.state.translate
    match error:
        case Refusal():
            return translate(error.said)
        case HTTPException():
            return translate(NOT_FOUND) if error.status_code == 404 else error.detail
        case RequestValidationError():
            return "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:10])
        case Slip():
            return f"{error} {FORCE_IN_THE_API}"
        case BadInput():
            return " ".join(f"{name}: {in_the_api(cause)}" for name, cause in error.causes.items())
        case GraderError():
            return in_the_api(error.text)
    return str(error)


def _by_field(request: Request, error: Refusal | GraderError) -> dict[str, str]:
    """In the pages' own words. What is about no one field is under the empty name."""
    match error:
        case Refusal():
            return {error.field: request.state.translate(error.said)}
        case BadInput():
            return {field: on_a_page(cause) for field, cause in error.causes.items()}
        case Slip():
            return {"force": str(error)}
        case OutOfDate():
            return {"": f"{error}. Send it again to go ahead with your change."}
    return {field_for(error.text): on_a_page(error.text)}


def _in_the_browser(request: Request, error: Exception) -> Response:
    is_form = request.method not in ("GET", "HEAD")
    if not is_form and _status(error) == 405:  # A form's address was opened, as from the browser's history.
        return RedirectResponse("/", 303)
    if not isinstance(error, Refusal | GraderError):  # A library's message is of no use to a person.
        is_an_address = not is_form or _status(error) in (404, 405)
        error = Refusal(404, NOT_FOUND) if is_an_address else Refusal(400, NOT_UNDERSTOOD)
    status = _status(error)
    problems = {field: storable(text) for field, text in _by_field(request, error).items()}
    if is_form and wants_json(request):
        seen = request.app.state.service.book.last_step() if isinstance(error, OutOfDate) else None
        return JSONResponse({"problems": problems, "seen": seen}, status)
    if status == 401:
        why = "link" if isinstance(error, Refusal) and error.said == SIGN_IN_AGAIN else "session"
        return RedirectResponse(f"/sign-in?refused={why}" if is_form else "/sign-in", 303)
    if not is_form or not request.state.holder or status == 503:
        title = error.title if isinstance(error, NotOpen) else None
        return render(request, "problem.html", status, problems=problems.values(), closed_title=title)
    typed = getattr(request.state, "typed", None)
    if typed and isinstance(error, OutOfDate):
        typed = typed | {"seen": ""}  # They have now been told, so the same form may be sent again.
    form = unquote(f"{request.url.path}?{request.url.query}".removesuffix("?"))
    return tell(request, Notice(form=form, typed=typed, problems=problems))
