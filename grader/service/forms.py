"""A posted form: the proof that it is ours, its fields, and its answer.

A route only does the work. Whatever it raises, `refusals.py` shows beside the form.
"""

import hmac
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.datastructures import UploadFile

from grader.actions.steps import Outcome, OutOfDate
from grader.errors import BadInput, GraderError, Slip
from grader.gradebook.storage.tokens import Holder
from grader.lms.spreadsheet import parse_number
from grader.messages import message
from grader.service.context import Refusal
from grader.service.gate import CROSS_SITE
from grader.service.notices import Notice, tell
from grader.service.remedies import field_for


@contextmanager
def about(field: str) -> Iterator[None]:
    """What is refused in here is shown beside this field, unless it names a field or has a remedy of its own."""
    try:
        yield
    except (BadInput, OutOfDate, Slip):
        raise
    except GraderError as error:
        # The cause is kept, since it tells a gradebook that cannot be reached from bad input.
        raise BadInput({field_for(error.text) or field: error.text}) from error.__cause__


def form_token(holder: Holder | None) -> str:
    """It lasts as long as the link, so signing in again in another tab puts no form out of date."""
    return hmac.new(holder.link_digest.encode(), b"form", "sha256").hexdigest() if holder else ""


@dataclass
class Form:
    """The fields that were sent, without spaces around them. One that was not sent reads as empty."""

    request: Request
    fields: dict[str, str]
    upload: UploadFile | None = None

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def is_edited(self, name: str) -> bool:
        """Whether it differs from what the page showed. If not, what is stored now stands."""
        return name in self and self[name] != self.fields.get(f"shown.{name}")

    def number(self, name: str) -> float | None:
        """None if it is empty. It may have a decimal comma, and a percent sign on either side."""
        if not (text := self[name]):
            return None
        if (number := parse_number(text.strip("% \xa0"), small=True)) is None:
            raise BadInput({name: f"“{text}” is not a number like 87.5."})
        return number

    def count(self, name: str) -> int | None:
        """A whole number that the page put there."""
        text = self[name]
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

    @property
    def seen(self) -> int | None:
        """The last step that there was when the form was drawn."""
        return self.count("seen")

    @property
    def file(self) -> UploadFile:
        """Refuses if none was chosen."""
        if not self.upload or not self.upload.filename:
            raise Refusal(400, message("Choose a file."), field="file")
        return self.upload

    def done(self, outcome: Outcome, address: str | None = None, lines: Sequence[str] = ()) -> Response:
        """Leads to a page that says what the step did and which scores it moved, and offers its undo."""
        directory = self.request.app.state.service.book.directory()
        return tell(self.request, Notice.of(outcome, directory, lines), address)


async def _checked(request: Request) -> Form:
    if request.method != "POST":
        return Form(request, {})
    sent = await request.form()
    fields = {name: value.strip() for name, value in sent.items() if isinstance(value, str)}
    expected = form_token(request.state.holder)
    if not hmac.compare_digest(fields.pop("form_token", "").encode(), expected.encode()):
        raise Refusal(403, CROSS_SITE)
    request.state.typed, file = fields, sent.get("file")
    return Form(request, fields, file if isinstance(file, UploadFile) else None)


async def _closing(request: Request) -> AsyncIterator[Form]:
    try:
        yield await _checked(request)
    finally:
        await request.close()


def _note_last_step(request: Request) -> None:
    if request.method == "GET":
        request.state.seen = request.app.state.service.book.last_step()


NOTES_LAST_STEP = Depends(_note_last_step)
"""Gives a page's forms their `seen`. It is read before all that the page shows, so it claims no later step."""
CHECKED = Depends(_closing)
"""Refuses a form that lacks our token."""
Posted = Annotated[Form, CHECKED]
