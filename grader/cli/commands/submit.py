"""This module goes into students' kits, so it needs none of the service's libraries."""

import io
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import course_option, json_option, language_option
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.cli.client import Server

LONGEST_PAUSE = 3.0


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

    from grader.cli import client
    from grader.intake.guess import guess_assignment
    from grader.intake.names import Wanted, assignment_meant
    from grader.messages import message

    server, me = client.sign_in(again=sign_in)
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


def _warn_if_late(server: "Server", progress: Any, may_ask: bool) -> None:
    """With no terminal there is nobody to ask, and the hand-in goes ahead."""
    import sys

    from grader.messages import message

    if progress["warning"]:
        click.secho(progress["warning"], fg="yellow", err=True)
    if progress["asks_first"] and may_ask and sys.stdin.isatty():
        click.confirm(server.translate(message("Hand it in anyway")), abort=True, err=True)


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


def _rendered(feedback: Any, recorded: Any, server: "Server") -> str:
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
