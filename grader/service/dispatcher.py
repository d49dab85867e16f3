"""Takes uploads from the gradebook's queue to the workers, and their grades back."""

import logging
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from grader.course.handle import CourseHandle
from grader.gradebook.book import Gradebook, pinned_id
from grader.gradebook.storage import suites, uploads
from grader.gradebook.storage.uploads import Upload
from grader.identity import Identity
from grader.intake.collect import read_upload
from grader.intake.handin import HandIn
from grader.marking.judge import not_graded, wanted_for
from grader.marking.result import Result
from grader.messages import message
from grader.suite import Suite
from grader.workers.base import Workers

POLL_SECONDS = 0.25
YOUNG_SECONDS = 0.5
"""An upload that has been under way for longer no longer keeps the next one in the queue."""
RETRYING = message(
    "Not graded yet: the grader had a fault of its own, and will try again. It costs no points."
)

log = logging.getLogger(__name__)


class Dispatcher:
    """Several may share a gradebook. Use it in a `with`."""

    def __init__(self, book: Gradebook, course: CourseHandle, workers: Workers) -> None:
        self._book, self._course, self._workers = book, course, workers
        self._name = secrets.token_hex(8)
        self._under_way: dict[int, float] = {}
        """When each upload was taken."""
        self._suites: dict[str, tuple[int, Suite]] = {}
        self._suites_lock = threading.Lock()
        self._unpacking = threading.Semaphore(workers.width)
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._threads = ThreadPoolExecutor(workers.room, "upload")
        self._loop = threading.Thread(target=self._run, name="dispatcher")

    def __enter__(self) -> "Dispatcher":
        self._loop.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self.wake()
        self._loop.join()
        unfinished = list(self._under_way)
        self._workers.close()
        self._threads.shutdown()
        uploads.renew(self._book, self._name, unfinished, seconds=0)

    def wake(self) -> None:
        """Looks at the queue now, and not at the next poll."""
        self._woken.set()

    def _run(self) -> None:
        renewed = 0.0
        while not self._stopping.is_set():
            self._woken.clear()
            now, under_way = time.monotonic(), self._under_way.copy()
            try:
                if now - renewed > uploads.LEASE_SECONDS / 4:
                    uploads.renew(self._book, self._name, under_way)
                    renewed = now
                # Two for each worker keep it busy. The old ones are not counted, since they can be paused.
                young = sum(now - taken < YOUNG_SECONDS for taken in under_way.values())
                free = min(2 * self._workers.width - young, self._workers.room - len(under_way))
                for upload in uploads.claim(self._book, self._name, free, under_way) if free > 0 else ():
                    self._under_way[upload.id] = time.monotonic()
                    self._threads.submit(self._see_through, upload)
            except Exception:
                log.exception("The queue cannot be read. It will be tried again.")
                self._stopping.wait(5)
            self._woken.wait(POLL_SECONDS)

    def _see_through(self, upload: Upload) -> None:
        try:
            suite_id, suite = self._suite(upload.assignment)
            hand_in = self._hand_in(upload)
            result = self._grade(suite, hand_in.model_copy(update={"originals": {}}))
            if self._stopping.is_set() and result.status == "grader_error":
                return  # The workers were closed under it. It goes back to the queue.
            uploads.settle(self._book, upload, suite_id, hand_in, result)
            outcome = f"{result.status}: {result.fault}" if result.fault else result.status
            log.log(logging.ERROR if result.fault else logging.INFO, "Upload %d: %s", upload.id, outcome)
        except Exception:
            log.exception("Upload %d could not be read or recorded. It will be tried again.", upload.id)
            uploads.postpone(self._book, upload)  # If this fails too, the lease runs out.
        finally:
            del self._under_way[upload.id]
            self.wake()

    def read(self, assignment: str, name: str, content: bytes, author: Identity) -> HandIn:
        """Only a few at a time, since unpacking takes memory."""
        wanted = wanted_for(self._course, assignment)
        wanted = replace(wanted, functions=frozenset(self._suite(assignment)[1].points))
        with self._unpacking:
            return read_upload(name, content, wanted, [author])

    def _hand_in(self, upload: Upload) -> HandIn:
        content = uploads.content(self._book, upload.id)
        # The id tells apart two uploads of one file within a second.
        facts = {
            "submitted_at": upload.received_at,
            "sequence": upload.id,
            "originals": {upload.name: content},
        }
        return self.read(upload.assignment, upload.name, content, upload.author).model_copy(update=facts)

    def _grade(self, suite: Suite, hand_in: HandIn) -> Result:
        try:
            result = self._workers.submit(suite, hand_in).result()
        except Exception as error:
            result = not_graded(suite, error)
        return result.model_copy(update={"notes": (RETRYING,)}) if result.status == "grader_error" else result

    def _suite(self, assignment: str) -> tuple[int, Suite]:
        """The one that is pinned now, since a regrade may have come from anywhere."""
        with self._suites_lock, self._book.reading() as connection:
            suite_id = pinned_id(connection, assignment)
            if assignment not in self._suites or self._suites[assignment][0] != suite_id:
                pinned = suites.load(connection, suite_id)
                self._suites[assignment] = suite_id, Suite.from_bytes(pinned.blob)
            return self._suites[assignment]
