"""What staff start and come back to: grading an LMS download, regrading, and comparing code."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from grader.actions import downloads, regrading
from grader.actions.downloads import Download, GradedDownload
from grader.actions.grading import Grader, pinned_cases
from grader.actions.steps import Outcome
from grader.actions.wording import condition_lines, move_lines, outcome_lines
from grader.course.sources import digest
from grader.errors import GraderError
from grader.gradebook.storage import jobs
from grader.gradebook.storage.hand_ins import mentions
from grader.intake.collect import collect
from grader.marking.judge import wanted_for
from grader.reports.pages import Pages
from grader.service.background import Ending
from grader.service.context import NOT_FOUND, Refusal, Visit
from grader.service.notices import Notice
from grader.similarity.course import CourseCode
from grader.similarity.ranking import Ranking
from grader.similarity.sides import side_by_side

SIMILAR = "Compare code"
"""The title of that job, by which its page finds it."""
LEAST_SHARED, PAIRS_SHOWN = 0.4, 30


def job(visit: Visit, job_id: int) -> jobs.Job:
    """How far a job has come, or how it ended."""
    if not (found := jobs.latest(visit.book, id=job_id)):
        raise Refusal(404, NOT_FOUND)
    return found[0]


def _start(visit: Visit, assignment: str, title: str, work: Callable[[int], Ending]) -> jobs.Job:
    return job(visit, visit.service.background.start(assignment, title, visit.holder.name, work))


def grade_download(visit: Visit, assignment: str, name: str, content: IO[bytes], insist: bool) -> jobs.Job:
    """Starts grading an uploaded zip. It is copied first, since `content` closes with the request."""
    background = visit.service.background
    background.require_workers()
    if not zipfile.is_zipfile(content):
        raise GraderError("An LMS download is a zip file, and this is not one.")
    folder = tempfile.TemporaryDirectory()
    stem = re.sub(r"[^\w ()-]", "_", Path(name).stem[:50]) or "download"
    file = Path(folder.name, "upload", f"{stem}.zip")
    file.parent.mkdir()
    content.seek(0)
    with file.open("wb") as saved:
        shutil.copyfileobj(content, saved)

    def work(job_id: int) -> Ending:
        with folder:
            return _grade(visit, assignment, file, background.grader(job_id), insist)

    return _start(visit, assignment, f"Grade {file.name}", work)


def _grade(visit: Visit, assignment: str, file: Path, grader: Grader, insist: bool) -> Ending:
    book, course = visit.book, visit.service.course
    batch = collect([file], wanted_for(course, assignment))
    with Download(file.name, assignment, batch) as download:
        # What holds no class would pass for the work of a student who is named after the file.
        if [one.names for one in download.outlines] in ([file.stem], [file.parent.name]):
            raise GraderError(f"{file.name} is not an LMS download, nor has it a folder for each student.")
        download.require_usable(batch.unused_lines(), insist)
        cases = partial(pinned_cases, book, course, assignment)
        done = downloads.grade_download(book, download, cases, grader, who=visit.holder.name, insist=insist)
    done.require_no_faults("\n".join(["Upload it again to retry them.", *done.summary()]))
    notes = [*condition_lines([done.table]), *batch.unused_lines()]
    detail = {
        "headline": done.summary()[0].rstrip(":.") + ".",
        "notes": notes,
        "change": _change(visit, done.outcome),
        "hand_ins": _hand_ins(visit, download, done),
    }
    return Ending([*done.summary(), *notes, *outcome_lines(done.outcome)], detail)


def _hand_ins(visit: Visit, download: Download, done: GradedDownload) -> list[dict[str, Any]]:
    """A row for each author of each hand-in. Those that could not be used come first."""
    owners, names = visit.book.directory().owners, done.table.names
    scores = {row.student.id: row.score for row in done.table.rows}
    problems = {id(hand_in): why for hand_in, why in done.problems}
    rows = []
    for hand_in in sorted(download.outlines, key=lambda one: id(one) not in problems):
        for author in mentions(download.assignment, hand_in):
            owner = owners.get(author.references[0])
            # A group, or a student who was removed, has no row in the class table.
            student_id = owner.id if owner and owner.id in names else None
            row = {
                "student": names[student_id] if student_id else author.name,
                "student_id": student_id,
                "file": hand_in.origin,
                "score": scores[student_id] if student_id else None,
                "problem": problems.get(id(hand_in)),
            }
            rows.append(row)
    return rows


def _change(visit: Visit, outcome: Outcome) -> dict[str, Any]:
    return Notice.of(outcome, visit.book.directory()).model_dump(include={"step", "moves", "moved"})


def regrade(visit: Visit, assignment: str, preview: bool) -> jobs.Job:
    """Starts a regrade, or with `preview` finds the scores that one would move."""
    book, course, background = visit.book, visit.service.course, visit.service.background
    background.require_workers()
    if digest(course.outline.sources) != course.outline.version:
        raise GraderError("The course has changed since the server started. Restart it, then regrade.")

    def work(job_id: int) -> Ending:
        cases, grader = regrading.todays_cases(book, course, assignment), background.grader(job_id)
        if preview:
            outcome = replace(regrading.preview(book, assignment, cases, grader), what="A preview")
            headline, lines = "Nothing has been changed.", move_lines(outcome.moves, "would move")
            lines += outcome.notes
        else:
            outcome = regrading.regrade(book, assignment, cases, grader, visit.holder.name)
            headline = f"{outcome.what}."
            lines = [*move_lines(outcome.moves, "moved"), *outcome_lines(replace(outcome, moves=[]))]
        return Ending(lines, {"headline": headline, "is_preview": preview, "change": _change(visit, outcome)})

    return _start(visit, assignment, "Preview a regrade" if preview else "Regrade", work)


def find_similar(visit: Visit, assignment: str) -> jobs.Job:
    """Starts comparing the hand-ins' code. That runs none of it, so it needs no workers."""

    def work(job_id: int) -> Ending:
        code = CourseCode.of(visit.service.course.assignment(assignment))
        comparison = Ranking(visit.book, assignment, code, LEAST_SHARED)
        pairs = comparison.pairs[:PAIRS_SHOWN]
        shown = [(pair, side_by_side(visit.book, comparison, pair)) for pair in pairs]
        detail = {
            "pairs": [pair.as_json() for pair in pairs],
            "html": Pages().render("pairs.html", comparison=comparison, shown=shown),
        }
        return Ending([f"Hand-ins compared: {len(comparison.entries)}."], detail)

    return _start(visit, assignment, SIMILAR, work)
