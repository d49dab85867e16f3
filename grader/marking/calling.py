"""Runs the cases of exercises that are tested once all of the work has been imported."""

from collections.abc import Mapping

from grader.marking.evidence import Answers
from grader.sandbox.judge.replies import Stopped
from grader.sandbox.judge.requests import Batch, Request, Round
from grader.sandbox.judge.session import Session
from grader.suite import StoredExercise, Suite


class Caller:
    """One for a suite. `seconds` has each exercise's time limit."""

    def __init__(self, suite: Suite, seconds: Mapping[str, float]) -> None:
        self._open, self._hidden = _Phase(suite, hidden=False), _Phase(suite, hidden=True)
        self._seconds = seconds

    def run(self, session: Session, answers: Mapping[str, Answers], *, hidden: bool) -> None:
        """Adds the open or the hidden results to the answers so far, for each exercise that `answers` has."""
        phase = self._hidden if hidden else self._open
        wanted = [
            number
            for number, (exercise, indexes) in enumerate(phase.groups)
            if exercise.name in answers and _is_worth_running(exercise, indexes, answers[exercise.name])
        ]
        for number, outcome in session.run(phase.round, wanted, self._seconds).items():
            exercise, indexes = phase.groups[number]
            results = [outcome] * len(indexes) if isinstance(outcome, Stopped) else outcome
            answers[exercise.name].update(zip(indexes, results, strict=True))
        if any(map(was_stopped, answers.values())):
            self._run_tests_again(session, answers, hidden)

    def _run_tests_again(self, session: Session, answers: Mapping[str, Answers], hidden: bool) -> None:
        """Tests read what earlier ones assigned, which ended with the child. A new child runs the rest."""
        groups = self._open.groups + (self._hidden.groups if hidden else [])
        tests = [(one, indexes[0]) for one, indexes in groups if one.name in answers and _has_tests(one)]
        while tests := [(one, i) for one, i in tests if type(answers[one.name].get(i)) is not Stopped]:
            session.end_child()
            again = Round([_batch(one, [index]) for one, index in tests])
            outcomes = session.run(again, range(len(tests)), self._seconds)
            for number, outcome in outcomes.items():
                exercise, index = tests[number]
                # What the open tests gave is settled before a hidden one is sent.
                if (exercise.cases[index].origin == "hidden") == hidden:
                    answers[exercise.name][index] = outcome if isinstance(outcome, Stopped) else outcome[0]
            stopped = {number for number, outcome in outcomes.items() if isinstance(outcome, Stopped)}
            tests = [test for number, test in enumerate(tests) if number not in stopped] if stopped else []


def was_stopped(answers: Answers) -> bool:
    return Stopped in map(type, answers.values())


def _is_worth_running(exercise: StoredExercise, indexes: list[int], so_far: Answers) -> bool:
    """What hung on an edge case may still earn the ordinary hidden ones. Nothing else is tried after a stop."""
    stopped = next((exercise.cases[i] for i, got in so_far.items() if type(got) is Stopped), None)
    return stopped is None or bool(stopped.edge and not exercise.cases[indexes[0]].edge)


class _Phase:
    """The open or the hidden cases. Ordinary ones go before edge cases, so that a hang there costs less."""

    def __init__(self, suite: Suite, hidden: bool) -> None:
        groups = [
            (exercise, together)
            for exercise in suite.exercises
            if not exercise.is_placed
            for edge in (False, True)
            for together in _batched(exercise, _indexes(exercise, hidden, edge))
        ]
        self.groups = [(exercise, indexes) for exercise, indexes in groups if indexes]
        self.round = Round([_batch(exercise, indexes) for exercise, indexes in self.groups])


def _indexes(exercise: StoredExercise, hidden: bool, edge: bool) -> list[int]:
    return [
        index
        for index, case in enumerate(exercise.cases)
        if (case.origin == "hidden", case.edge is not None) == (hidden, edge)
    ]


def _has_tests(exercise: StoredExercise) -> bool:
    return exercise.cases[0].probe is not None


def _batched(exercise: StoredExercise, indexes: list[int]) -> list[list[int]]:
    """A test earns its points alone, so it is sent alone: a hang is then known to be its own."""
    return [[index] for index in indexes] if _has_tests(exercise) else [indexes]


def _batch(exercise: StoredExercise, indexes: list[int]) -> Batch:
    cases = [exercise.cases[index] for index in indexes]
    calls = [Request(case.arguments, case.keywords, case.room, case.probe) for case in cases]
    return Batch(exercise.name, exercise.probe, calls, exercise.lap, exercise.starts_tiny and 0 in indexes)
