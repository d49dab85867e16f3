"""What several pages show."""

from typing import Any

from fastapi import Request, Response

from grader.gradebook.people.student import Student
from grader.gradebook.storage import uploads
from grader.reports.feedback import all_feedback
from grader.service import coursework
from grader.service.context import Visit
from grader.service.rendering import render
from grader.service.sources import Sources


def tab(request: Request, visit: Visit, assignment: str, template: str, /, **more: Any) -> Response:
    """One of an assignment's pages for staff. Its template extends `tabs.html`."""
    shown = {
        "assignment": assignment,
        "here": f"/class/assignments/{assignment}",
        "title": visit.title(assignment),
        "policy": visit.book.policy(assignment),
        "is_marked_by_hand": visit.book.has_written(assignment),
        "outdated": visit.book.pinned_outline(assignment)[0] != visit.service.course.outline.version,
    }
    return render(request, template, **shown | more)


def work_of(visit: Visit, assignment: str, student: Student, attempt: int | None) -> dict[str, Any]:
    """For a page about one student and assignment. A student is first shown their latest attempt."""
    progress, table = coursework.progress(visit, assignment, student)
    (own,) = table.rows
    first = own.attempts[-1] if own.attempts and visit.holder.student else own.attempt
    attempt = attempt or (first.hand_in_id if first else None)
    shown = coursework.attempt(visit, table, attempt) if attempt else None
    written = [mark.written for mark in shown.standing.marks.values() if mark.written] if shown else []
    return {
        "assignment": assignment,
        "title": visit.title(assignment),
        "progress": progress,
        "table": table,
        "own": own,
        "detail": shown and shown.detail,
        "feedback": shown and next(all_feedback(visit.book, table, [shown.standing])),
        "sources": Sources(shown.detail.files if shown else {}),
        "answers": visit.book.answers(written),
        "upload": uploads.behind(visit.book, attempt) if attempt else None,
    }
