"""Whether a hand-in does no more than the untouched starter, by its results and whatever its text looks like."""

import threading
from collections.abc import Callable

from grader.intake.handin import Source
from grader.marking.result import Mark, Result, total
from grader.suite import Suite


class Baseline:
    """The starter is graded when a hand-in first needs it, and at most twice."""

    def __init__(self, suite: Suite, grade: Callable[[Source], Result]) -> None:
        self._files, self._grade = suite.unsolved, grade
        self._runs: list[dict[str, Mark]] = []
        self._lock = threading.Lock()

    def covers(self, result: Result) -> bool:
        """Whether each exercise is unanswered, or has the starter's own results. Safe from any thread."""
        answered = [mark for mark in result.marks if mark.status != "missing" or mark.score]
        if not answered:
            return True
        # The usual starter has only stubs. And a class that does well should not wait for one more run.
        if not self._files or 2 * (result.score or 0) > total(mark.max_score for mark in result.marks):
            return False
        starters = self._run(0)
        if any(
            (mark.status, mark.score) != (starters[mark.name].status, starters[mark.name].score)
            for mark in answered
        ):
            return False
        differing = [mark.name for mark in answered if _values(mark) != _values(starters[mark.name])]
        # Values that differ between two runs of the starter, as unseeded ones do, tell nothing.
        return all(_values(starters[name]) != _values(self._run(1)[name]) for name in differing)

    def _run(self, index: int) -> dict[str, Mark]:
        """The starter's marks by exercise, in its first or its second run."""
        with self._lock:
            if len(self._runs) <= index:
                result = self._grade(Source(entry=next(iter(self._files)), files=self._files))
                self._runs.append({mark.name: mark for mark in result.marks})
            return self._runs[index]


def _values(mark: Mark) -> object:
    """The first behavior of a wrong answer is a digest of what it gave. A named mistake has only `answer_digest`."""
    return mark.mistake, mark.answer_digest, mark.behaviors[:1]
