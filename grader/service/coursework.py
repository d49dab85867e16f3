"""What a student can do and see, for the pages and the API alike."""

import math
import time
from datetime import UTC, datetime
from typing import IO, NamedTuple

from grader.gradebook.people.student import Student
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.scores import as_if_counted
from grader.gradebook.scoring.standing import Attempt, Standing, Standings
from grader.gradebook.storage import uploads
from grader.gradebook.storage.uploads import Upload
from grader.intake.handin import Source
from grader.intake.tree import from_bytes
from grader.messages import Message, message
from grader.reports.feedback import facts
from grader.service import deadlines, views
from grader.service.context import NOT_FOUND, Refusal, Visit
from grader.service.settings import MB

LONGEST_NAME = 200
NO_HAND_INS = message(
    "This server cannot grade, so it takes no hand-ins. Ask your instructor where to hand in."
)


class Shown(NamedTuple):
    """One attempt, and the standing that it would give."""

    detail: views.AttemptDetail
    standing: Standing


def too_large(limit: int) -> Message:
    """Why a hand-in over `limit` bytes is refused."""
    return message(
        "The file is larger than {limit} MB. Clear a notebook's outputs, and leave out data.",
        limit=limit / MB,
    )


def me(visit: Visit) -> views.Me:
    """Who is asking, what is open to them, and the limits."""
    settings, exercises = visit.service.settings, visit.service.course.outline.exercises
    return views.Me(
        name=visit.holder.name,
        role=visit.holder.role,
        assignments=[
            views.Offer(name=name, title=visit.title(name), exercises=exercises[name])
            for name in settings.assignments
            if not visit.closed_until(name)
        ],
        max_upload_bytes=settings.upload_bytes,
        uploads_per_hour=settings.uploads_per_hour,
    )


def hand_in(
    visit: Visit, assignment: str, name: str, file: IO[bytes], arrived: float, once: str | None = None
) -> views.Receipt:
    """`arrived` is when the last byte came, however long the gradebook then keeps us waiting."""
    settings, student, dispatcher = visit.service.settings, visit.student, visit.service.dispatcher
    if not dispatcher:
        raise Refusal(400, NO_HAND_INS)
    name, content = from_bytes(name[-LONGEST_NAME:], b"").name, file.read()
    if len(content) > settings.upload_bytes:
        raise Refusal(413, too_large(settings.upload_bytes), field="file")
    if not content:
        raise Refusal(400, message("Hand in a .py, .ipynb or .zip file that is not empty."), field="file")
    if problem := dispatcher.read(assignment, name, content, student.identity).problem:
        said = message("Not received, and nothing has changed. {problem}", problem=problem)
        raise Refusal(400, said, field="file")
    per_hour = settings.uploads_per_hour
    try:
        upload_id = uploads.receive(visit.book, assignment, student, name, content, arrived, per_hour, once)
    except uploads.TooOften as wait:
        said = message(
            "Not received: the limit for hand-ins within an hour is {limit}. Try again in {minutes} min.",
            limit=per_hour,
            minutes=math.ceil(wait.seconds / 60),
        )
        raise Refusal(429, said, {"Retry-After": str(wait.seconds)}) from None
    dispatcher.wake()
    return receipt(visit, upload_id)


def _receipt(upload: Upload, policy: Policy) -> views.Receipt:
    # A fault of ours leaves a hand-in with no score. A second try alone may follow a mere restart.
    has_failed = upload.hand_in_id or upload.tries > 2
    return views.Receipt(
        id=upload.id,
        assignment=upload.assignment,
        file=upload.name,
        received_at=upload.received_at,
        received=policy.show_time(upload.received_at),
        state="done" if not upload.is_waiting else "retrying" if has_failed else "waiting",
        attempt=upload.hand_in_id,
    )


def own_upload(visit: Visit, upload_id: int) -> Upload:
    """Another student's looks just like one that does not exist. Instructors may see any."""
    upload, student = uploads.find(visit.book, upload_id), visit.holder.student
    if not upload or (student and upload.author.key not in student.references):
        raise Refusal(404, NOT_FOUND)
    return upload


def receipt(visit: Visit, upload_id: int) -> views.Receipt:
    """How far an upload has come, with its feedback and score once it has them."""
    upload = own_upload(visit, upload_id)
    if not upload.hand_in_id:
        return _receipt(upload, visit.book.policy(upload.assignment))
    author = visit.holder.student or visit.book.directory().owners[upload.author.key]
    table = standing(visit, upload.assignment, author)
    (own,), plain = table.rows, _receipt(upload, table.policy)
    if not (found := next((one for one in own.attempts if one.hand_in_id == upload.hand_in_id), None)):
        return plain
    as_counted = as_if_counted(table, found)
    recorded = views.Recorded(
        score=as_counted.score,
        penalty_percent=as_counted.penalty_percent,
        held_back=own.held_back,
        counts=found is own.attempt,
        counting_score=own.score,
        reasons=list(map(visit.translate, facts(table, as_counted))),
    )
    return plain.model_copy(update={"feedback": _feedback(visit, table, as_counted), "recorded": recorded})


def standing(visit: Visit, assignment: str, student: Student) -> Standings:
    """All that a student sees of marks comes from here, so that what is held back is held back everywhere."""
    at = datetime.fromtimestamp(time.time(), UTC) if visit.holder.student else None
    return visit.book.standings(assignment, student=student, as_student_at=at)


def progress(visit: Visit, assignment: str, student: Student) -> tuple[views.Progress, Standings]:
    """A student's score and attempts, and their table from `standing`."""
    waiting = uploads.pending(
        visit.book, assignment, student
    )  # First, or one that is graded meanwhile is lost.
    table = standing(visit, assignment, student)
    (own,) = table.rows
    started = {(one.sequence, one.submitted_at) for one in own.attempts}
    warning = deadlines.late_warning(table, datetime.now(UTC), bool(waiting))
    shown = views.Progress(
        assignment=assignment,
        student=student.name,
        score=own.score,
        max_score=table.max_score,
        deadline=own.deadline,
        held_back=own.held_back,
        overridden=bool(own.overrides),
        attempts=[_line(one, as_if_counted(table, one), own) for one in own.attempts],
        waiting=[_receipt(one, table.policy) for one in waiting if (one.id, one.received_at) not in started],
        warning=visit.translate(warning.said) if warning else None,
        asks_first=bool(warning and warning.is_costly),
    )
    return shown, table


def _line(attempt: Attempt, as_counted: Standing, real: Standing) -> views.AttemptLine:
    return views.AttemptLine(
        id=attempt.hand_in_id,
        number=real.attempts.index(attempt) + 1,
        file=attempt.origin,
        submitted_at=attempt.submitted_at,
        status=attempt.status,
        score=as_counted.score,
        penalty_percent=as_counted.penalty_percent,
        late=bool(as_counted.late_by),
        counts=attempt is real.attempt,
    )


def _feedback(visit: Visit, table: Standings, as_counted: Standing) -> views.Feedback | None:
    result = visit.book.result(as_counted.attempt)
    if result is None:
        return None
    record = table.adjusted(as_counted, result).as_json(as_counted.student.name, visit.translate)
    return views.Feedback.model_validate(record | {"output": result.output})


def attempt(visit: Visit, table: Standings, attempt_id: int) -> Shown:
    """`table` is one student's, from `standing`."""
    (own,) = table.rows
    if not (found := next((one for one in own.attempts if one.hand_in_id == attempt_id), None)):
        raise Refusal(404, NOT_FOUND)
    as_counted = as_if_counted(table, found)
    source = next(visit.book.hand_ins([attempt_id])).source
    files = _code_in(source) if source else {}
    fault = None
    if not visit.holder.student and found.status == "grader_error" and (result := visit.book.result(found)):
        fault = result.fault
    line, feedback = _line(found, as_counted, own), _feedback(visit, table, as_counted)
    return Shown(views.AttemptDetail(attempt=line, feedback=feedback, files=files, fault=fault), as_counted)


def _code_in(source: Source) -> dict[str, str]:
    """The file that was graded, and then the other modules."""
    names = [source.entry, *(name for name in source.files if name.endswith(".py"))]
    return {name: source.files[name].decode(errors="replace") for name in names if name in source.files}
