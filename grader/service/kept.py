"""What takes long to work out, kept until it changes: each assignment's standings, and the kits."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

from sqlalchemy import Connection

from grader.course.handle import CourseHandle
from grader.gradebook.book import Gradebook, standings
from grader.gradebook.scoring.scores import marks_may_choose_attempts
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import versions
from grader.kit.build import kit_zip
from grader.messages import Translator
from grader.reports.marking import Pile, piles


class Latest(NamedTuple):
    table: Standings | None
    """None until it has been worked out once."""
    is_current: bool


class KeptStandings:
    """Standings as staff see them. Requests share them, so none may change them."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._kept: dict[str, tuple[Hashable, Standings]] = {}
        self._piles: dict[str, tuple[Hashable, dict[str, Pile]]] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        """One for each assignment, so that a page waits only for its own."""
        self._thread = ThreadPoolExecutor(1, "standings")

    def close(self) -> None:
        """Drops what `latest` has left to work out."""
        self._thread.shutdown(cancel_futures=True)

    def of(self, assignment: str) -> Standings:
        """Works them out if they have changed."""
        with self._locks[assignment], self._book.reading() as connection:
            if kept := self._if_current(connection, assignment):
                return kept
            table = standings(connection, assignment)
            self._kept[assignment] = versions.of_standings(connection, assignment), table
            return table

    def latest(self, assignments: Iterable[str], seconds: float) -> dict[str, Latest]:
        """Waits at most `seconds` for those that have changed. The rest are worked out in the background."""
        with self._book.reading() as connection:
            is_current = {name: bool(self._if_current(connection, name)) for name in assignments}
        coming = {name: self._thread.submit(self.of, name) for name in is_current if not is_current[name]}
        wait(coming.values(), seconds)
        is_current |= {name: bool(future.result()) for name, future in coming.items() if future.done()}
        return {name: Latest(self._kept.get(name, (None, None))[1], is_current[name]) for name in is_current}

    def _if_current(self, connection: Connection, assignment: str) -> Standings | None:
        version, table = self._kept.get(assignment, (None, None))
        return table if version == versions.of_standings(connection, assignment) else None

    def piles(self, assignment: str) -> dict[str, Pile]:
        """Its written answers, by question. Where they can, they outlast the standings, which each mark changes."""
        with self._book.reading() as connection:
            version = versions.of_answers(connection, assignment)
        kept = self._piles.get(assignment)
        if kept and kept[0] == version:
            return kept[1]
        table = self.of(assignment)
        found = piles(table)
        if not marks_may_choose_attempts(table):
            self._piles[assignment] = version, found
        return found


class KeptKits:
    """A kit is built again only when the policy changes the points that it shows."""

    def __init__(self, book: Gradebook, course: CourseHandle) -> None:
        self._book, self._course = book, course
        self._kept: dict[tuple[str, str], tuple[dict[str, float], bytes]] = {}
        self._lock = threading.Lock()

    def of(self, assignment: str, translate: Translator) -> bytes:
        """As a zip, in the translator's language."""
        key, policy = (assignment, translate.language), self._book.policy(assignment)
        points = policy.points_for(self._book.pinned_outline(assignment)[1])
        with self._lock:
            if key not in self._kept or self._kept[key][0] != points:
                self._kept[key] = points, kit_zip(self._course, assignment, translate, policy)
            return self._kept[key][1]
