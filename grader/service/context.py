"""What every request works with: the service's parts, who is asking, and the way to refuse."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Path, Request
from starlette.exceptions import HTTPException

from grader.course.loader import CourseHandle
from grader.gradebook.book import Gradebook
from grader.gradebook.people.student import Student
from grader.gradebook.storage.tokens import Holder
from grader.messages import Message, Translator, message
from grader.service.background import Background
from grader.service.dispatcher import Dispatcher
from grader.service.settings import Settings

NOT_FOUND = message("There is nothing here.")

Id = Annotated[int, Path(ge=1, lt=2**31)]


class Refusal(HTTPException):
    """An answer that a student may read, and so is translated."""

    def __init__(self, status: int, said: Message, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, str(said), headers)
        self.said = said


@dataclass
class Service:
    book: Gradebook
    course: CourseHandle
    settings: Settings
    dispatcher: Dispatcher
    background: Background
    kits: dict[tuple[str, str], bytes] = field(default_factory=dict)


@dataclass
class Visit:
    """One request by someone who has signed in."""

    service: Service
    holder: Holder
    translate: Translator

    @property
    def book(self) -> Gradebook:
        return self.service.book

    @property
    def student(self) -> Student:
        if self.holder.student is None:
            raise Refusal(403, message("Only a student can do this."))
        return self.holder.student

    def offered(self, assignment: str) -> str:
        for name in self.service.settings.assignments:
            if name.casefold() == assignment.casefold():
                return name
        names = ", ".join(self.service.settings.assignments)
        raise Refusal(404, message("There is no such assignment. These are open: {names}.", names=names))

    def title(self, assignment: str) -> str:
        return self.translate.gettext(self.service.course.assignment(assignment).title)


async def _visit(request: Request) -> Visit:
    return Visit(request.app.state.service, request.state.holder, request.state.translate)


Visiting = Annotated[Visit, Depends(_visit)]


async def _assignment(visit: Visiting, assignment: str) -> str:
    return visit.offered(assignment)


Assignment = Annotated[str, Depends(_assignment)]
