"""What the page after a form says: what was done and how to undo it, or why nothing was."""

import re
from collections.abc import Sequence
from typing import Self
from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from grader.actions.steps import Outcome
from grader.gradebook.people.directory import Directory
from grader.gradebook.storage import notices
from grader.model import Model
from grader.service.remedies import on_a_page
from grader.service.views import File, MovedScore, moved_scores

MOVES_KEPT = 300


class Notice(Model):
    lines: list[str] = []  # noqa: RUF012
    step: int | None = None
    moves: list[MovedScore] | None = None
    """Those who lose most come first. None where no score was at stake."""
    moved: int = 0
    """How many scores moved. `moves` may have only some of them."""
    is_preview: bool = False
    file: File | None = None
    """To offer for download."""

    form: str = ""
    """The address of the form that the rest is about."""
    typed: dict[str, str] | None = None
    """What was in its fields, to show again."""
    problems: dict[str, str] = {}  # noqa: RUF012
    """Why the form was refused, by field. What is about no one field is under the empty name."""

    @classmethod
    def of(cls, outcome: Outcome, directory: Directory, lines: Sequence[str] = ()) -> Self:
        """Says `lines`, and then what the step did."""
        said = [*lines, *filter(None, [outcome.what]), *outcome.notes]
        by_change = sorted(outcome.moves, key=lambda move: (move.after or 0) - (move.before or 0))
        return cls(
            lines=list(map(on_a_page, said)) or ["Nothing was changed: that is how it was already."],
            step=outcome.step,
            moves=moved_scores(by_change[:MOVES_KEPT], directory) if outcome.what else None,
            moved=sum(move.is_real for move in by_change),
        )


def wants_json(request: Request) -> bool:
    """Whether our script sent the form. It then stays on its page, with the chosen file, if the form is refused."""
    return request.headers.get("accept") == "application/json"


def go_to(request: Request, address: str) -> Response:
    """No answer to a form is a page, so the browser is never left where reloading would send it again."""
    return JSONResponse({"go": address}) if wants_json(request) else RedirectResponse(address, 303)


def came_from(request: Request) -> str:
    """The page that the form was on. Only the path and query are taken, so it is always one of ours."""
    below_host = re.sub(r"^\w+://[^/]*", "", request.headers.get("referer", ""))
    path, _, query = below_host.partition("?")
    path = "/" + path.lstrip("/\\")  # A browser would read //example.org as another site.
    kept = urlencode([(name, value) for name, value in parse_qsl(query) if name != "notice"])
    return f"{path}?{kept}" if kept else path


def tell(request: Request, notice: Notice, address: str | None = None) -> Response:
    """Sends the browser on, by default back to where it came from, to a page that shows the notice."""
    key = notices.leave(request.app.state.service.book, request.state.holder.link_digest, notice.model_dump())
    address = address or came_from(request)
    return go_to(request, f"{address}{'&' if '?' in address else '?'}notice={key}")


def notice_for(request: Request) -> Notice:
    """An empty one if there is nothing to tell."""
    key, holder = request.query_params.get("notice"), request.state.holder
    content = (
        notices.read(request.app.state.service.book, holder.link_digest, key) if key and holder else None
    )
    return Notice.model_validate(content or {})
