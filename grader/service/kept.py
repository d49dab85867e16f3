"""Each assignment's standings, kept until they change, since a page may need those of a whole course."""

import threading
from collections.abc import Hashable

from grader.gradebook.book import Gradebook, standings
from grader.gradebook.scoring.standing import Standings
from grader.gradebook.storage import versions
from grader.reports.marking import Pile, piles


class KeptStandings:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._kept: dict[str, tuple[Hashable, Standings]] = {}
        self._piles: dict[str, tuple[Hashable, dict[str, Pile]]] = {}
        self._lock = threading.Lock()

    def of(self, assignment: str) -> Standings:
        """As staff see them. Requests share them, so none may change them."""
        with self._lock, self._book.reading() as connection:
            version = versions.of_standings(connection, assignment)
            if assignment not in self._kept or self._kept[assignment][0] != version:
                self._kept[assignment] = version, standings(connection, assignment)
            return self._kept[assignment][1]

    def piles(self, assignment: str) -> dict[str, Pile]:
        """Its written answers, by question. They outlast the standings, which each mark changes."""
        with self._book.reading() as connection:
            version = versions.of_answers(connection, assignment)
        if assignment not in self._piles or self._piles[assignment][0] != version:
            self._piles[assignment] = version, piles(self.of(assignment))
        return self._piles[assignment][1]
