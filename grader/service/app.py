"""Puts the service together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from grader import __version__
from grader.course.handle import CourseHandle
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.service import api, class_api, pages
from grader.service.background import Background
from grader.service.context import NOT_FOUND, Refusal, Service
from grader.service.dispatcher import Dispatcher
from grader.service.forms import CHECKED, NOTES_LAST_STEP
from grader.service.gate import Gate
from grader.service.kept import KeptKits, KeptStandings
from grader.service.refusals import refuse
from grader.service.rendering import static_files
from grader.service.settings import Settings
from grader.workers.base import Workers


@contextmanager
def running(
    book: Gradebook, course: CourseHandle, settings: Settings, workers: Workers | None
) -> Iterator[FastAPI]:
    """Grades from entry on. On exit the workers are closed, and unfinished uploads go back to the queue.

    With no `workers`, all but grading works.
    """
    with ExitStack() as stack:
        background = Background(book, workers)
        stack.callback(background.close)
        dispatcher = stack.enter_context(Dispatcher(book, course, workers)) if workers else None
        stack.callback(background.stop)
        standings = stack.enter_context(closing(KeptStandings(book)))
        app = _application(
            Service(book, course, settings, dispatcher, background, standings, KeptKits(book, course))
        )
        standings.latest(settings.assignments, seconds=0)  # So that they are there for the first page.
        yield app


def _application(service: Service) -> FastAPI:
    # The interactive documentation would load scripts from a CDN.
    app = FastAPI(title="lesson-grader", version=__version__, docs_url=None, redoc_url=None)
    app.router.redirect_slashes = False
    app.state.service = service
    app.add_middleware(Gate, service=service, refuse=refuse)
    for kind in (HTTPException, RequestValidationError, GraderError, ClientDisconnect):
        app.add_exception_handler(kind, refuse)
    for router in (api.students, class_api.staff):
        app.include_router(router)
    for router in pages.PUBLIC:
        app.include_router(router, include_in_schema=False)
    for router in pages.FOR_ALL:
        app.include_router(router, dependencies=[CHECKED], include_in_schema=False)
    for router in pages.FOR_STAFF:
        app.include_router(router, dependencies=[CHECKED, NOTES_LAST_STEP], include_in_schema=False)

    @app.get("/health", include_in_schema=False)
    def health() -> Response:
        service.book.assignments()
        return PlainTextResponse("ok")

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in static_files():
            raise Refusal(404, NOT_FOUND)
        content, kind = static_files()[name]
        return Response(content, media_type=kind, headers={"Cache-Control": "max-age=86400"})

    app.openapi()  # Builds every route now, not during the first hand-in.
    return app
