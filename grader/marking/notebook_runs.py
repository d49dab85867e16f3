"""The runs of a student's notebooks that follow the first: for the hidden tests, and for the line to look at."""

from collections.abc import Mapping

from grader.intake.handin import Source
from grader.marking.evidence import Answers
from grader.marking.hints import Hints, Mended, tests_own_code, told
from grader.marking.placed import Run
from grader.marking.result import Mark
from grader.sandbox import limits
from grader.sandbox.judge.oversight import Oversight
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.judge.requests import Setup
from grader.sandbox.judge.session import Session
from grader.suite import StoredExercise, Suite

SPARED_SECONDS = 5 * limits.AFTERWORK_SECONDS
"""Where a whole run has a deadline, a notebook is not run again for hints this close to it."""


class NotebookRuns:
    """One for a suite that has placed exercises."""

    def __init__(
        self, suite: Suite, setup: Setup, sandbox: Sandbox, seconds: dict[str, float], hints: Hints
    ) -> None:
        """`setup` has no placed tests yet."""
        self._sandbox, self._hints = sandbox, hints
        self.open, self._hidden = Run(suite, False, seconds), Run(suite, True, seconds)
        self.open_setup = setup._replace(placed=self.open.tests)
        self._hidden_setup = self.open_setup._replace(
            exercises=self._hidden.exercises,
            workspace=suite.workspace.with_hidden_data(),
            placed=self._hidden.tests,
        )

    def with_hidden(
        self, answers: dict[str, Answers], first: Session, oversight: Oversight
    ) -> dict[str, Answers]:
        """The `answers` of the `first` run, and those of the hidden tests."""
        if not self._hidden.exercises:
            return answers
        with self._sandbox.session(first.source, self._hidden_setup, oversight, after=first) as session:
            hidden = self._hidden.answers(session)
        return {name: own | hidden.get(name, {}) for name, own in answers.items()}

    def hinted(
        self, marks: Mapping[str, Mark], answers: Mapping[str, Answers], first: Session, oversight: Oversight
    ) -> dict[str, Mark]:
        """Edits are tried on the names that the notebook ends with, and a repair is proved by running it anew."""
        source, unhurried = first.source, Oversight(oversight.on_charge)
        wanted = [one for one in self._hints.wanted(marks, answers) if tests_own_code(one, source)]
        if not wanted or (oversight.budget and oversight.budget.seconds_left() < SPARED_SECONDS):
            return {}
        with self._sandbox.session(source, self.open_setup, unhurried, after=first) as session:
            findings = self._hints.examine(wanted, answers, session)
        seconds_left = limits.AFTERWORK_SECONDS

        def grade(exercise: StoredExercise, mended: Mended) -> Answers:
            nonlocal seconds_left
            edited = Source(entry=source.entry, files=source.files | mended.files)
            found: Answers = {}
            for run, setup in ((self.open, self.open_setup), (self._hidden, self._hidden_setup)):
                if seconds_left > 0 and len(found) < len(exercise.cases):
                    with self._sandbox.session(edited, setup, unhurried) as again:
                        found |= run.answers(again).get(exercise.name, {})
                    seconds_left -= again.seconds
            return found

        return dict(told(marks, findings, source, grade))
