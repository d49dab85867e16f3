"""A student's side of the web service. It goes into kits, so it needs none of the service's libraries."""

import contextlib
import json
import os
import re
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.parse import urlsplit

import click
import platformdirs

from grader.cli.options import current_translator
from grader.errors import GraderError
from grader.marking.addresses import is_loopback
from grader.messages import message


class Server:
    """The service that a personal link names. The token goes to that address alone, and never in clear."""

    def __init__(self, link: str) -> None:
        self.translate = current_translator()
        found = re.fullmatch(r"(https?://[\w.:\[\]-]+)/sign-in#([\w-]+)", link.strip(" \t\r\n<>\"'"), re.A)
        try:
            address = urlsplit(found[1] if found else "")
            is_link = found and address.hostname and address.port != 0
        except ValueError:
            is_link = False
        if not found or not is_link:
            said = message("That is not a personal link. It looks like https://example.edu/sign-in#...")
            raise GraderError(self.translate(said))
        self.link, self.address, self._token = found[0], found[1], found[2]
        self._is_local = is_loopback(address.hostname or "")
        if address.scheme != "https" and not self._is_local:
            said = message(
                "{address} does not use HTTPS, so your link was not sent. Ask your instructor.",
                address=self.address,
            )
            raise GraderError(self.translate(said))

    def ask(self, path: str, content: bytes | None = None) -> Any:
        """The JSON answer to a GET, or with `content` a POST. A refusal is raised in the server's words."""
        # With no handler for redirects or errors, every answer comes back as it is.
        opener = request.OpenerDirector()
        proxies = request.ProxyHandler({} if self._is_local else None)
        for handler in (proxies, request.HTTPHandler(), request.HTTPSHandler()):
            opener.add_handler(handler)
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept-Language": self.translate.language,
            "Content-Type": "application/octet-stream",
        }
        try:
            asked = request.Request(f"{self.address}/api{path}", content, headers)
            with opener.open(asked, timeout=120) as answer:
                status, body = answer.status, answer.read()
        except (OSError, HTTPException) as error:
            cause = str(getattr(error, "reason", error))
            said = message("{address} cannot be reached: {cause}", address=self.address, cause=cause)
            raise GraderError(self.translate(said)) from error
        with contextlib.suppress(ValueError, KeyError, TypeError):
            if status < 300:
                return json.loads(body)
            if status >= 400:
                raise GraderError(json.loads(body)["detail"])
        said = message(
            "{address} gave an answer that is not the grader's (HTTP {status}). Check your link.",
            address=self.address,
            status=status,
        )
        raise GraderError(self.translate(said))


def sign_in(again: bool) -> tuple[Server, Any]:
    """Returns the server, and what it says of the student and their assignments.

    A link is remembered once the server has accepted it, in a file that only its owner can read.
    """
    saved = platformdirs.user_config_path("lesson-grader") / "link"
    link = None if again else os.environ.get("GRADER_LINK") or (saved.exists() and saved.read_text("utf-8"))
    question = current_translator()(message("Paste your personal link (it is not shown)"))
    server = Server(link or click.prompt(question, hide_input=True, err=True))
    me = server.ask("/me")
    if not link:
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.touch(0o600)
        saved.write_text(server.link, "utf-8")
    return server, me
