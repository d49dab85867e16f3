"""Puts the service together, and answers what goes wrong."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from grader import __version__
from grader.actions.exporting import Unfinished
from grader.actions.steps import OutOfDate
from grader.course.loader import CourseHandle
from grader.errors import GraderError, Slip
from grader.gradebook.book import Gradebook
from grader.identity import storable
from grader.messages import message
from grader.service import api, class_pages, pages
from grader.service.background import Background
from grader.service.context import NOT_FOUND, Refusal, Service
from grader.service.dispatcher import Dispatcher
from grader.service.gate import Gate, is_api
from grader.service.rendering import page, static_files
from grader.service.settings import Settings
from grader.workers.base import Workers

UNAVAILABLE = message("The server cannot reach its gradebook, so nothing was stored. Try again shortly.")

log = logging.getLogger(__name__)


@contextmanager
def running(book: Gradebook, course: CourseHandle, settings: Settings, workers: Workers) -> Iterator[FastAPI]:
    """Grades from entry on. On exit the workers are closed, and unfinished uploads go back to the queue."""
    with ExitStack() as stack:
        background = Background(book, course, workers)
        stack.callback(background.close)
        dispatcher = stack.enter_context(Dispatcher(book, course, workers))
        stack.callback(background.stop)
        yield _application(Service(book, course, settings, dispatcher, background))


def _application(service: Service) -> FastAPI:
    # The interactive documentation would load scripts from a CDN.
    app = FastAPI(title="lesson-grader", version=__version__, docs_url=None, redoc_url=None)
    app.router.redirect_slashes = False
    app.state.service = service
    app.add_middleware(Gate, service=service, refuse=_refuse)
    for kind in (HTTPException, RequestValidationError, GraderError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    for router in (api.students, api.instructors):
        app.include_router(router)
    for router in (pages.public, pages.router, class_pages.router):
        app.include_router(router, include_in_schema=False)

    @app.get("/health", include_in_schema=False)
    def health() -> Response:
        service.book.assignments()
        return PlainTextResponse("ok")

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in static_files():
            raise Refusal(404, NOT_FOUND)
        content, kind = static_files()[name]
        return Response(content, media_type=kind)

    app.openapi()  # Builds every route now, not during the first hand-in.
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error.__cause__, SQLAlchemyError):
        log.error("%s", error)
        error = Refusal(503, UNAVAILABLE)
    status, detail, headers = 400, str(error), None
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:10])
        status, detail = 422, "; ".join(faults)
    elif isinstance(error, Unfinished | OutOfDate):
        status = 409
    elif isinstance(error, Slip):
        detail += " If you mean it, add force=true."
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
        if isinstance(error, Refusal) or status == 404:
            detail = request.state.translate(getattr(error, "said", NOT_FOUND))
    if is_api(request):
        return JSONResponse({"detail": storable(detail)}, status, headers)
    if status == 401 and request.method == "GET":
        return RedirectResponse("/sign-in", 303)
    response = page(request, "sign_in.html" if status == 401 else "problem.html", status, problem=detail)
    response.headers.update(headers or {})
    return response
