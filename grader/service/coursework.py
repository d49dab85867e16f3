"""What a student can do and see, for the pages and the API alike."""

import math
import threading
import time
from datetime import UTC, datetime
from typing import IO, NamedTuple

from grader.gradebook.people.student import Student
from grader.gradebook.scoring.policy import Policy
from grader.gradebook.scoring.scores import as_if_counted
from grader.gradebook.scoring.standing import Attempt, Standing, Standings
from grader.gradebook.storage import uploads
from grader.gradebook.storage.uploads import Upload
from grader.intake.tree import from_bytes
from grader.kit.build import kit_zip
from grader.messages import Message, message
from grader.reports.feedback import facts
from grader.service import deadlines, views
from grader.service.context import NOT_FOUND, Refusal, Visit
from grader.service.settings import MB

LONGEST_NAME = 200
NO_HAND_INS = message(
    "This server cannot grade, so it takes no hand-ins. Ask your instructor where to hand in."
)

_building_kit = threading.Lock()


class Shown(NamedTuple):
    """One attempt, and the standing that it would give."""

    detail: views.AttemptDetail
    standing: Standing


def too_large(limit: int) -> Message:
    return message(
        "The file is larger than {limit} MB. Clear a notebook's outputs, and leave out data.",
        limit=limit / MB,
    )


def me(visit: Visit) -> views.Me:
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


def kit(visit: Visit, assignment: str) -> bytes:
    kits, key = visit.service.kits, (assignment, visit.translate.language)
    course, policy = visit.service.course, visit.book.policy(assignment)
    points = policy.points_for(visit.book.pinned_outline(assignment)[1])
    with _building_kit:
        if key not in kits or kits[key][0] != points:
            kits[key] = points, kit_zip(course, assignment, visit.translate, policy)
        return kits[key][1]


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
    upload = own_upload(visit, upload_id)
    if not upload.hand_in_id:
        return _receipt(upload, visit.book.policy(upload.assignment))
    table = standing(
        visit, upload.assignment, visit.holder.student or visit.book.directory().owners[upload.author.key]
    )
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
    waiting = uploads.pending(visit.book, assignment, student)  # First, so that none falls between the two.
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
    files = {
        name: source.files[name].decode(errors="replace")
        for name in sorted(source.files, key=lambda name: name != source.entry)
        if name == source.entry or name.endswith(".py")
    } if source else {}  # fmt: skip
    fault = None
    if not visit.holder.student and found.status == "grader_error" and (result := visit.book.result(found)):
        fault = result.fault
    line, feedback = _line(found, as_counted, own), _feedback(visit, table, as_counted)
    return Shown(views.AttemptDetail(attempt=line, feedback=feedback, files=files, fault=fault), as_counted)
