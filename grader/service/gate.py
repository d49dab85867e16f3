"""What every request passes before any of its body is read: its size, its origin, and who sends it.

A route is closed unless it is named here as public, and `roles.py` says whom it is open to.
"""

import re
import time
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.errors import GraderError
from grader.gradebook.storage import tokens
from grader.lms import spreadsheet
from grader.messages import LANGUAGES, Translator, message
from grader.service.context import Refusal, Service
from grader.service.coursework import too_large
from grader.service.roles import FOR_STAFF, permits
from grader.service.settings import DOWNLOAD_BYTES, FORM_BYTES, MB

PUBLIC = re.compile(r"/(sign-in|health|openapi\.json|static/[\w.-]+)")
HEADERS = {
    # Inline styles are for the reports' bars and figures. No inline script runs.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
SIGN_IN_AGAIN = message("This link is not valid, or has been replaced. Ask your instructor for a new one.")
NOT_SIGNED_IN = message("Nothing was done, because you are not signed in.")
CROSS_SITE = message("This form is out of date, or came from another site. Reload the page and try again.")


def is_api(request: Request) -> bool:
    """Whether it is signed with a token and answered in JSON."""
    return f"{request.scope['path']}/".startswith("/api/")


def preferred_language(accepted: str) -> str:
    """The best of our languages by an Accept-Language header, or else English."""

    def weight(entry: str) -> float:
        given = re.search(r";\s*q=(\d(\.\d*)?)", entry)
        return float(given[1]) if given else 1

    for entry in sorted(filter(weight, accepted[:500].lower().split(",")), key=weight, reverse=True):
        code = re.split(r"[-;]", entry)[0].strip()
        if (code := {"no": "nb", "nn": "nb"}.get(code, code)) in LANGUAGES:
            return code
    return "en"


class Gate:
    def __init__(
        self, app: ASGIApp, service: Service, refuse: Callable[[Request, Exception], Awaitable[Response]]
    ) -> None:
        self._app, self._service, self._settings, self._refuse = app, service, service.settings, refuse
        self._translators = {code: Translator(code, service.course.catalogs) for code in LANGUAGES}
        strict = {"Strict-Transport-Security": "max-age=31536000"} if service.settings.is_secure else {}
        self._headers = HEADERS | strict

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, size = Request(scope), 0
        language = self._settings.language or preferred_language(request.headers.get("accept-language", ""))
        request.state.translate, request.state.holder = self._translators[language], None
        limit, oversize = self._limit(request)

        async def counted() -> Message:
            nonlocal size
            part = await receive()
            size += len(part.get("body", b""))
            if size > limit:
                raise oversize
            if part["type"] == "http.request":
                request.state.arrived = time.time()
            return part

        async def with_headers(part: Message) -> None:
            if part["type"] == "http.response.start":
                headers = MutableHeaders(scope=part)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(part)

        try:
            is_oversize = int(request.headers.get("content-length", 0)) > limit
            # A page's refusal is shown on the page that it came from, which takes knowing who asks.
            if not (is_oversize and is_api(request)):
                await self._admit(request)
            if is_oversize:
                raise oversize
        except (Refusal, GraderError) as refusal:
            await (await self._refuse(request, refusal))(scope, receive, with_headers)
        else:
            await self._app(scope, counted, with_headers)

    def _limit(self, request: Request) -> tuple[int, Refusal]:
        """The most bytes that its body may have, and the refusal of more. A form wraps its file in fields."""
        path = request.scope["path"]
        last, wrapping = path.rpartition("/")[2], 0 if is_api(request) else FORM_BYTES
        if last == "uploads":
            limit = self._settings.upload_bytes
            return limit + wrapping, Refusal(413, too_large(limit), field="file")
        files = {"downloads": DOWNLOAD_BYTES, "roster": spreadsheet.MAX_BYTES, "sheet": spreadsheet.MAX_BYTES}
        limit = files.get(last, FORM_BYTES) if FOR_STAFF.match(path) else FORM_BYTES
        return limit + wrapping, Refusal(413, message("This is larger than {limit} MB.", limit=limit / MB))

    async def _admit(self, request: Request) -> None:
        path, by_cookie = request.scope["path"], not is_api(request)
        if by_cookie and request.method not in ("GET", "HEAD") and self._is_cross_site(request):
            raise Refusal(403, CROSS_SITE)
        if PUBLIC.fullmatch(path):
            return
        # The API takes no cookie, so no other site can make a browser call it.
        if by_cookie:
            token = request.cookies.get(self._settings.cookie, "")
        else:
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            token = token.strip() if scheme.lower() == "bearer" else ""
        if token:
            book = self._service.book
            request.state.holder = await run_in_threadpool(tokens.holder, book, token, session=by_cookie)
        if not request.state.holder:
            said = SIGN_IN_AGAIN if token and not by_cookie else NOT_SIGNED_IN
            raise Refusal(401, said, None if by_cookie else {"WWW-Authenticate": "Bearer"})
        if FOR_STAFF.match(path) and not request.state.holder.student:
            request.state.translate = self._translators["en"]
        if not permits(request.state.holder, request.method, path):
            raise Refusal(403, message("Only an instructor can do this."))

    def _is_cross_site(self, request: Request) -> bool:
        if site := request.headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        own = (None, self._settings.url, f"http://{request.headers.get('host')}")
        return request.headers.get("origin") not in own
