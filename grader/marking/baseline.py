"""Whether a hand-in does no more than the untouched starter, by its results and whatever its text looks like."""

import threading
from collections.abc import Callable

from grader.intake.handin import Source
from grader.marking.result import Mark, Result, total
from grader.suite import Suite


class Baseline:
    """The starter is graded once, when a hand-in first needs it."""

    def __init__(self, suite: Suite, grade: Callable[[Source], Result]) -> None:
        self._files, self._grade = suite.unsolved, grade
        self._marks: dict[str, Mark] | None = None
        self._lock = threading.Lock()

    def covers(self, result: Result) -> bool:
        """Whether each exercise is unanswered, or has the starter's own results. Safe from any thread."""
        answered = [mark for mark in result.marks if mark.status != "missing" or mark.score]
        if not answered:
            return True
        # The usual starter has only stubs. And a class that does well should not wait for one more run.
        if not self._files or 2 * (result.score or 0) > total(mark.max_score for mark in result.marks):
            return False
        starters = self._starters_marks()
        return all(_outcome(mark) == _outcome(starters[mark.name]) for mark in answered)

    def _starters_marks(self) -> dict[str, Mark]:
        with self._lock:
            if self._marks is None:
                result = self._grade(Source(entry=next(iter(self._files)), files=self._files))
                self._marks = {mark.name: mark for mark in result.marks}
            return self._marks


def _outcome(mark: Mark) -> object:
    """The first behavior of a wrong answer is a digest of what it gave."""
    return mark.status, mark.score, mark.mistake, mark.behaviors[:1]
