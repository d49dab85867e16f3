"""Signing in and out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from grader.gradebook.storage import tokens
from grader.service.context import Refusal, Service, Visiting
from grader.service.gate import NOT_SIGNED_IN, SIGN_IN_AGAIN
from grader.service.notices import go_to
from grader.service.rendering import render, session_secret

public = APIRouter()
router = APIRouter()


@public.get("/sign-in")
def sign_in_form(request: Request, refused: str = "") -> Response:
    """Opening a link does nothing, since mail scanners open them too."""
    return render(
        request, "sign_in.html", problem={"link": SIGN_IN_AGAIN, "session": NOT_SIGNED_IN}.get(refused)
    )


@public.post("/sign-in")
def sign_in(request: Request, link: Annotated[str, Form()] = "") -> Response:
    service: Service = request.app.state.service
    if not (secret := tokens.open_session(service.book, link.rpartition("#")[2].strip(" \t\r\n<>\"'"))):
        raise Refusal(401, SIGN_IN_AGAIN, field="link")
    response, settings = go_to(request, "/"), service.settings
    response.set_cookie(
        settings.cookie, secret, tokens.SESSION_SECONDS, secure=settings.is_secure, httponly=True
    )
    return response


@router.post("/sign-out")
def sign_out(request: Request, visit: Visiting) -> Response:
    tokens.close_session(visit.book, session_secret(request))
    response, settings = go_to(request, "/sign-in"), visit.service.settings
    response.delete_cookie(settings.cookie, secure=settings.is_secure, httponly=True)
    return response
