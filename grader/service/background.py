"""An instructor's long jobs, one after another: grading an LMS download, regrading, and comparing code."""

import logging
import re
import shutil
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from grader.actions import regrading
from grader.actions.downloads import Download, GradedDownload, grade_download
from grader.actions.grading import Finished, Grader, pinned_cases
from grader.actions.steps import Outcome
from grader.actions.wording import condition_lines, move_lines, outcome_lines
from grader.course.loader import CourseHandle
from grader.course.sources import digest
from grader.errors import GraderError, Slip
from grader.gradebook.book import Gradebook
from grader.gradebook.storage import jobs
from grader.gradebook.storage.hand_ins import mentions
from grader.intake.collect import collect
from grader.marking.judge import wanted_for
from grader.reports.pages import Pages
from grader.service.notices import Notice
from grader.similarity.course import CourseCode
from grader.similarity.ranking import Comparison
from grader.similarity.sides import side_by_side
from grader.workers.base import Workers

PROGRESS_SECONDS = 1.0
SIMILAR = "Compare code"
LEAST_SHARED, PAIRS_SHOWN = 0.4, 30
CANNOT_GRADE = "This machine cannot confine students' code, so this server does not grade."

Ending = tuple[list[str], dict[str, Any]]
"""A job's outcome in lines, and its detail."""

log = logging.getLogger(__name__)


class Background:
    """Call `stop` before the workers close, and `close` after."""

    def __init__(self, book: Gradebook, course: CourseHandle, workers: Workers | None) -> None:
        self._book, self._course, self._workers = book, course, workers
        self._thread = ThreadPoolExecutor(1, "job")
        self._unfinished: set[int] = set()
        self._stopping = threading.Event()
        threading.Thread(target=self._keep_leases, name="job leases", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        self._thread.shutdown()

    def grade_download(self, assignment: str, name: str, content: IO[bytes], who: str, insist: bool) -> int:
        self._require_workers()
        if not zipfile.is_zipfile(content):
            raise GraderError("An LMS download is a zip file, and this is not one.")
        folder = tempfile.TemporaryDirectory()
        stem = re.sub(r"[^\w ()-]", "_", Path(name).stem[:50]) or "download"
        file = Path(folder.name, "upload", f"{stem}.zip")
        file.parent.mkdir()
        content.seek(0)
        with file.open("wb") as saved:
            shutil.copyfileobj(content, saved)

        def work(job: int) -> Ending:
            with folder:
                return self._grade(job, assignment, file, who, insist)

        return self._start(assignment, f"Grade {file.name}", who, work)

    def regrade(self, assignment: str, preview: bool, who: str) -> int:
        self._require_workers()
        outline = self._course.outline
        if digest(outline.sources) != outline.version:
            raise GraderError("The course has changed since the server started. Restart it, then regrade.")
        title = "Preview a regrade" if preview else "Regrade"
        return self._start(assignment, title, who, lambda job: self._regrade(job, assignment, preview, who))

    def find_similar(self, assignment: str, who: str) -> int:
        return self._start(assignment, SIMILAR, who, lambda job: self._compare(assignment))

    def _require_workers(self) -> Workers:
        if not self._workers:
            raise GraderError(CANNOT_GRADE)
        return self._workers

    def _start(self, assignment: str, title: str, who: str, work: Callable[[int], Ending]) -> int:
        job = jobs.add(self._book, assignment, title, who)
        self._unfinished.add(job)
        self._thread.submit(self._run, job, work)
        return job

    def _run(self, job: int, work: Callable[[int], Ending]) -> None:
        ending: dict[str, Any]
        try:
            lines, detail = work(job)
            ending = {"state": "done", "outcome": lines, "detail": detail}
        except Exception as error:
            if not isinstance(error, GraderError) and not self._stopping.is_set():
                log.exception("Job %d failed.", job)
            cause = jobs.INTERRUPTED if self._stopping.is_set() else str(error) or repr(error)
            ending = {"state": "failed", "outcome": cause.splitlines()}
            if isinstance(error, Slip):
                ending["detail"] = {"slip": cause.splitlines()}
                ending["outcome"].append("If you mean it, upload it again with force=true.")
        self._unfinished.discard(job)
        jobs.change(self._book, [job], **ending)

    def _keep_leases(self) -> None:
        while not self._stopping.wait(jobs.LEASE_SECONDS / 4):
            try:
                jobs.change(self._book, self._unfinished.copy())
            except GraderError as error:
                log.error("%s", error)

    def _grader(self, job: int) -> Grader:
        """Only a few at a time, so that a student's own hand-in never has a class ahead of it."""
        workers = self._require_workers()
        return Grader(workers, partial(self._watched, job), ahead=2 * workers.width)

    def _watched(self, job: int, finished: Finished, length: int) -> Finished:
        shown = 0.0
        for done, one in enumerate(finished, 1):
            if self._stopping.is_set():
                raise GraderError(jobs.INTERRUPTED)
            if done == length or time.monotonic() > shown + PROGRESS_SECONDS:
                jobs.change(self._book, [job], done=done, total=length)
                shown = time.monotonic()
            yield one

    def _grade(self, job: int, assignment: str, file: Path, who: str, insist: bool) -> Ending:
        batch = collect([file], wanted_for(self._course, assignment))
        with Download(file.name, assignment, batch) as download:
            # What holds no class would pass for the work of a student who is named after the file.
            if [one.names for one in download.outlines] in ([file.stem], [file.parent.name]):
                raise GraderError(
                    f"{file.name} is not an LMS download, nor has it a folder for each student."
                )
            download.require_usable(batch.unused_lines(), insist)
            cases = partial(pinned_cases, self._book, self._course, assignment)
            done = grade_download(self._book, download, cases, self._grader(job), who=who, insist=insist)
        done.require_no_faults("\n".join(["Upload it again to retry them.", *done.summary()]))
        notes = [*condition_lines([done.table]), *batch.unused_lines()]
        lines = [*done.summary(), *notes, *outcome_lines(done.outcome)]
        shown = {"headline": done.summary()[0].rstrip(":.") + ".", "notes": notes}
        return lines, shown | self._change(done.outcome) | {"hand_ins": self._listed(download, done)}

    def _listed(self, download: Download, done: GradedDownload) -> list[dict[str, Any]]:
        """Those that could not be used come first."""
        owners, names = self._book.directory().owners, done.table.names
        scores = {row.student.id: row.score for row in done.table.rows}
        problems = {id(hand_in): why for hand_in, why in done.problems}
        listed = []
        for hand_in in sorted(download.outlines, key=lambda one: id(one) not in problems):
            for author in mentions(download.assignment, hand_in):
                number = owners[author.references[0]].id if author.references[0] in owners else 0
                who = {
                    "student": names.get(number, author.name),
                    "student_id": number if number in names else None,
                }
                what = {
                    "file": hand_in.origin,
                    "score": scores.get(number),
                    "problem": problems.get(id(hand_in)),
                }
                listed.append(who | what)
        return listed

    def _change(self, outcome: Outcome) -> dict[str, Any]:
        return {
            "change": Notice.of(outcome, self._book.directory()).model_dump(
                include={"step", "moves", "moved"}
            )
        }

    def _regrade(self, job: int, assignment: str, preview: bool, who: str) -> Ending:
        book, grader = self._book, self._grader(job)
        cases = regrading.todays_cases(book, self._course, assignment)
        if preview:
            outcome = replace(regrading.preview(book, assignment, cases, grader), what="A preview")
            lines = move_lines(outcome.moves, "would move")
        else:
            outcome = regrading.regrade(book, assignment, cases, grader, who)
            lines = [*move_lines(outcome.moves, "moved"), *outcome_lines(replace(outcome, moves=[]))]
        headline = "Nothing has been changed." if preview else f"{outcome.what}."
        return lines, {"headline": headline, "is_preview": preview} | self._change(outcome)

    def _compare(self, assignment: str) -> Ending:
        code = CourseCode.of(self._course.assignment(assignment))
        comparison = Comparison(self._book, assignment, code, LEAST_SHARED)
        pairs = comparison.pairs[:PAIRS_SHOWN]
        shown = [(pair, side_by_side(self._book, comparison, pair)) for pair in pairs]
        detail = {
            "pairs": [pair.as_json() for pair in pairs],
            "html": Pages().render("pairs.html", comparison=comparison, shown=shown),
        }
        return [f"Hand-ins compared: {len(comparison.entries)}."], detail
