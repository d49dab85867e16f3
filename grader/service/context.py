"""What every request works with: the service's parts, who is asking, and the way to refuse."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Path, Request
from starlette.exceptions import HTTPException

from grader.course.handle import CourseHandle
from grader.gradebook.book import Gradebook
from grader.gradebook.people.student import Student
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage.tokens import Holder
from grader.messages import Message, Translator, message
from grader.reports.marking import Pile
from grader.service.background import Background
from grader.service.deadlines import with_weekday
from grader.service.dispatcher import Dispatcher
from grader.service.kept import KeptKits, KeptStandings
from grader.service.settings import Settings

NOT_FOUND = message("There is nothing here.")

Id = Annotated[int, Path(ge=1, lt=2**31)]


class Refusal(HTTPException):
    """An answer that a student may read, and so is translated. `field` is the form's field that it is about."""

    def __init__(
        self, status: int, said: Message, headers: dict[str, str] | None = None, field: str = ""
    ) -> None:
        super().__init__(status, str(said), headers)
        self.said, self.field = said, field


class NotOpen(Refusal):
    """A student has come before the assignment opens. That is nobody's fault, and its page shows none."""

    def __init__(self, title: str, opens: str) -> None:
        super().__init__(403, message("This assignment opens on {time}.", time=opens))
        self.title = title


@dataclass
class Service:
    """The parts that last as long as the server."""

    book: Gradebook
    course: CourseHandle
    settings: Settings
    dispatcher: Dispatcher | None
    """None where nothing can be confined."""
    background: Background
    standings: KeptStandings
    kits: KeptKits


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
        """Refuses a member of staff."""
        if self.holder.student is None:
            raise Refusal(403, message("Only a student can do this."))
        return self.holder.student

    def offered(self, assignment: str) -> str:
        """The assignment's own spelling. Refuses one that this server does not offer."""
        for name in self.service.settings.assignments:
            if name.casefold() == assignment.casefold():
                return name
        names = ", ".join(self.service.settings.assignments)
        raise Refusal(404, message("There is no such assignment. These are open: {names}.", names=names))

    def closed_until(self, assignment: str) -> str | None:
        """When it opens, in words, if this is a student and it is not open yet."""
        policy = self.book.policy(assignment) if self.holder.student else None
        if policy and policy.opens and datetime.now(UTC) < policy.opens:
            return with_weekday(policy, policy.opens, self.translate.language)
        return None

    def standings(self, assignment: str) -> Standings:
        """The whole class's, for staff to read and not to change."""
        return self.service.standings.of(assignment)

    def piles(self, assignment: str) -> dict[str, Pile]:
        """The written answers, by question."""
        return self.service.standings.piles(assignment)

    def title(self, assignment: str) -> str:
        """In the reader's language."""
        return self.translate.gettext(self.service.course.assignment(assignment).title)


async def _visit(request: Request) -> Visit:
    return Visit(request.app.state.service, request.state.holder, request.state.translate)


Visiting = Annotated[Visit, Depends(_visit)]


def _assignment(visit: Visiting, assignment: str) -> str:
    name = visit.offered(assignment)
    if opens := visit.closed_until(name):
        raise NotOpen(visit.title(name), opens)
    return name


def _member(visit: Visiting, student: Id) -> Student:
    if not (found := visit.book.directory().students.get(student)) or found.removed:
        raise Refusal(404, NOT_FOUND)
    return found


Assignment = Annotated[str, Depends(_assignment)]
Member = Annotated[Student, Depends(_member)]
