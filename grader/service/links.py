"""Students' personal links, for the pages and the API alike."""

from collections.abc import Iterable, Sequence

from grader.gradebook.people.student import Student
from grader.gradebook.storage import tokens
from grader.identity import folded
from grader.reports.exports import as_csv
from grader.service import views
from grader.service.context import Visit
from grader.service.settings import link_for


def in_class(visit: Visit) -> list[Student]:
    """The roster, or everyone if there is none."""
    everyone = visit.book.students()
    return [one for one in everyone if one.enrolled] or everyone


def due(visit: Visit, replace: bool) -> list[Student]:
    """Those who never had a link, and with `replace` those whose link works. A revoked one stays revoked."""
    states = tokens.link_states(visit.book)
    return [
        one for one in in_class(visit) if one.id not in states or (replace and states[one.id] == "working")
    ]


def _links(visit: Visit, issued: Iterable[tuple[Student, str]]) -> list[views.Link]:
    url = visit.service.settings.url
    return [
        views.Link(student=one.id, name=one.name, email=one.email, key=one.key, link=link_for(url, token))
        for one, token in issued
    ]


def issue(visit: Visit, students: Sequence[Student]) -> list[views.Link]:
    """Their earlier links end."""
    return _links(visit, zip(students, tokens.issue(visit.book, students, visit.holder.name), strict=True))


def of_batch(visit: Visit, batch: tokens.LinkBatch) -> list[views.Link]:
    """Those that one form issued, and that still work."""
    return _links(visit, tokens.of_batch(visit.book, visit.book.students(), batch))


def mail_merge(links: Iterable[views.Link]) -> bytes:
    """A CSV with a row for each link, by name."""
    rows = [
        (one.name, one.email, one.key, one.link) for one in sorted(links, key=lambda one: folded(one.name))
    ]
    return as_csv([("name", "email", "key", "link"), *rows])
