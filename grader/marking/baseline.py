"""Whether a hand-in does no more than the untouched starter, by its results and whatever its text looks like."""

import re
import threading
from collections.abc import Callable

from grader.intake.handin import Source
from grader.marking.result import Mark, Result, total
from grader.suite import Suite

_RAISE = re.compile(rb"^([ \t]*+)raise NotImplementedError\b.*+", re.MULTILINE)
_DOTS = re.compile(rb"(=[ \t]*+|return )\.\.\.(?=[ \t]*+(?:#|$))", re.MULTILINE)


class Baseline:
    """One for a suite."""

    def __init__(self, suite: Suite, grade: Callable[[Source], Result]) -> None:
        files = suite.unsolved
        self._starters = [_Starter(files, grade)] if files else []
        # Students silence a notebook's stubs so that it runs to its end.
        if suite.workspace.notebooks and (silenced := _silenced(files)) != files:
            self._starters.append(_Starter(silenced, grade))

    def covers(self, result: Result) -> bool:
        """Whether each exercise is unanswered, or has the starter's own results. Safe from any thread."""
        answered = [mark for mark in result.marks if mark.status != "missing" or mark.score]
        # A class that does well should not wait for one more run.
        if answered and 2 * (result.score or 0) > total(mark.max_score for mark in result.marks):
            return False
        return all(any(starter.gives(mark) for starter in self._starters) for mark in answered)


class _Starter:
    """It is graded when a hand-in first needs it, and at most twice."""

    def __init__(self, files: dict[str, bytes], grade: Callable[[Source], Result]) -> None:
        self._files, self._grade = files, grade
        self._runs: list[dict[str, Mark]] = []
        self._lock = threading.Lock()

    def gives(self, mark: Mark) -> bool:
        own = self._run(0)[mark.name]
        if (mark.status, mark.score) != (own.status, own.score):
            return False
        # Values that differ between two runs of the starter, as unseeded ones do, tell nothing.
        return _values(mark) == _values(own) or _values(own) != _values(self._run(1)[mark.name])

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


def _silenced(files: dict[str, bytes]) -> dict[str, bytes]:
    """With None for `...`, and with no `raise NotImplementedError`."""
    return {name: _DOTS.sub(rb"\1None", _RAISE.sub(rb"\1pass", code)) for name, code in files.items()}
