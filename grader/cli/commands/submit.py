"""This module goes into students' kits, so it needs none of the service's libraries."""

import contextlib
import io
import json
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from grader.cli.options import course_option, current_translator, json_option, language_option
from grader.errors import GraderError

LONGEST_PAUSE = 3.0


class Server:
    """The service that a personal link names. The token goes to that address alone, and never in clear."""

    def __init__(self, link: str) -> None:
        from urllib.parse import urlsplit

        from grader.marking.addresses import is_loopback
        from grader.messages import message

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
        from http.client import HTTPException
        from urllib import request

        from grader.messages import message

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


@click.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(True, dir_okay=False, path_type=Path)
)
@click.option("--assignment", help="By default it is told by the file's name or its functions.")
@click.option("--sign-in", is_flag=True, help="Ask for your personal link again.")
@click.option("--no-wait", is_flag=True, help="Stop as soon as the hand-in is received.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before a late hand-in replaces a score.")
@json_option
@language_option
@course_option
def command(
    files: tuple[Path, ...], assignment: str | None, sign_in: bool, no_wait: bool, yes: bool, as_json: bool
) -> None:
    """Hand in a module, notebook or zip to your course's server, and show the feedback.

    Several FILEs are one hand-in, and the modules beside them that they import go along. The first use
    asks for your personal link and remembers it. $GRADER_LINK gives it instead.
    """
    from urllib.parse import quote

    from grader.intake.guess import guess_assignment
    from grader.intake.names import Wanted, assignment_meant
    from grader.messages import message

    server, me = _sign_in(sign_in)
    translate = server.translate
    name, content = _packed(files)
    if len(content) > me["max_upload_bytes"]:
        said = message(
            "The file is larger than {limit} MB. Clear a notebook's outputs, and leave out data.",
            limit=me["max_upload_bytes"] / 1e6,
        )
        raise GraderError(translate(said))
    if not assignment:
        offered = [Wanted(one["name"], frozenset(one["exercises"])) for one in me["assignments"]]
        assignment = guess_assignment(files[0], offered, translate).module
    assignment = assignment_meant(assignment, (one["name"] for one in me["assignments"])) or assignment
    where = f"/assignments/{quote(assignment, safe='')}"
    _warn_if_late(server, server.ask(where), may_ask=not yes)
    receipt = server.ask(f"{where}/uploads?name={quote(name, safe='', errors='replace')}", content)
    said = message(
        "Received {file} from {student} for {assignment} at {time}. You need not wait for the feedback.",
        file=name,
        student=me["name"],
        assignment=receipt["assignment"],
        time=receipt["received"],
    )
    click.echo(translate(said), err=True)
    pause = 0.2
    while not no_wait and receipt["state"] == "waiting":
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
        receipt = server.ask(f"/uploads/{receipt['id']}")
    if as_json:
        click.echo(json.dumps(receipt))
    elif receipt["feedback"]:
        click.echo(_rendered(receipt["feedback"], receipt["recorded"], server))
    if receipt["feedback"] and receipt["feedback"]["status"] == "unreadable":
        raise SystemExit(1)


def _warn_if_late(server: Server, progress: Any, may_ask: bool) -> None:
    """With no terminal there is nobody to ask, and the hand-in goes ahead."""
    import sys

    from grader.messages import message

    if progress["warning"]:
        click.secho(progress["warning"], fg="yellow", err=True)
    if progress["asks_first"] and may_ask and sys.stdin.isatty():
        click.confirm(server.translate(message("Hand it in anyway")), abort=True, err=True)


def _sign_in(again: bool) -> tuple[Server, Any]:
    """A link is remembered once the server has accepted it, in a file that only its owner can read."""
    import os

    import platformdirs

    from grader.messages import message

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


def _packed(files: Sequence[Path]) -> tuple[str, bytes]:
    import zipfile

    from grader.intake.collect import Wanted, modules_beside

    given = [file.absolute() for file in files]
    imported = [module for file in given for module in modules_beside(file, Wanted("", frozenset()))]
    found = list(dict.fromkeys([*given, *imported]))
    if len(found) == 1:
        return found[0].name, found[0].read_bytes()
    # A package keeps its own folder, without which its modules could not import each other.
    home = found[0].parent
    while (home / "__init__.py").exists() and home != home.parent:
        home = home.parent
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in found:
            inside = file.is_relative_to(home) and ".." not in file.parts
            archive.write(file, file.relative_to(home) if inside else file.name)
    return f"{found[0].stem}.zip", packed.getvalue()


def _rendered(feedback: Any, recorded: Any, server: Server) -> str:
    """It ends with the score as the gradebook has it, and why that is not the exercises' total."""
    from grader.marking.result import Result
    from grader.messages import message
    from grader.reports.terminal import render_result, total_line

    def lines(text: Sequence[str]) -> list[dict[str, str]]:
        return [{"id": line} for line in text]

    marks = [
        {**one, "score": one["score"] or 0, "credit": "none", "feedback": lines(one["feedback"].splitlines())}
        for one in feedback["exercises"]
    ]
    kept = {name: feedback[name] for name in ("assignment", "status", "max_score", "output")}
    result = Result.model_validate({**kept, "marks": marks, "notes": lines(feedback["notes"])})
    translate, most = server.translate, feedback["max_score"]
    if recorded["score"] is None:
        return render_result(result, translate)
    label = message("Provisional score") if recorded["held_back"] else message("Score")
    if feedback["score"] is None or round(recorded["score"] - feedback["score"], 6):
        shown = [render_result(result, translate, label=message("Exercises"))]
        shown.append(total_line(label, recorded["score"], most, translate))
    else:
        shown = [render_result(result, translate, label=label)]
    if not recorded["counts"] and recorded["counting_score"] is not None:
        shown.append(
            total_line(message("Another attempt counts"), recorded["counting_score"], most, translate)
        )
    return "\n".join([*shown, *recorded["reasons"]])
