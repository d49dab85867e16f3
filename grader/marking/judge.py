"""The one way to grade a hand-in, for the command line, the kit, Gradescope, the service and the cluster."""

import traceback
from collections.abc import Iterable
from functools import partial
from typing import Any

from grader.course.loader import CourseHandle
from grader.intake.handin import HandIn, Source
from grader.intake.names import Wanted
from grader.marking import wording
from grader.marking.by_hand import with_written
from grader.marking.conditions import present_conditions
from grader.marking.evidence import Answers
from grader.marking.explaining import Setting
from grader.marking.hints import Hints, Mended, tests_own_code, told
from grader.marking.imports import MissingImports
from grader.marking.marks import make_mark, mark_exercise
from grader.marking.notes import script_notes
from grader.marking.placed import Run
from grader.marking.replaying import Replays
from grader.marking.result import Mark, Result, ResultStatus, total
from grader.marking.rules import Rules, under_rules
from grader.messages import Message, message
from grader.sandbox import limits
from grader.sandbox.judge.faults import MissingLibrary, SandboxFault
from grader.sandbox.judge.oversight import UNWATCHED, Oversight
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.judge.replies import Stopped
from grader.sandbox.judge.requests import Batch, Request, Round
from grader.sandbox.judge.session import Session
from grader.suite import StoredExercise, Suite
from grader.values import printable


def wanted_for(course: CourseHandle, assignment: str) -> Wanted:
    """What intake looks for."""
    written = course.outline.written
    exercises = {
        other: set(names) - {slot.name for slot in written.get(other, ())}
        for other, names in course.outline.exercises.items()
    }
    elsewhere = frozenset(name for other in exercises if other != assignment for name in exercises[other])
    supplied = frozenset(course.outline.supplied.get(assignment, ()))
    modules = tuple((name, tuple(own)) for name, own in course.outline.modules.get(assignment, {}).items())
    given = frozenset(course.outline.files.get(assignment, ()))
    answers = course.outline.answers.get(assignment, {})
    return Wanted(
        assignment,
        frozenset(exercises[assignment]),
        elsewhere,
        supplied,
        modules,
        given,
        written=tuple(written.get(assignment, ())),
        variables=frozenset(name for name, is_variable in answers.items() if is_variable),
        has_unnamed_work=not all(answers.values()),
        notebooks=tuple((n, tuple(own)) for n, own in course.outline.notebooks.get(assignment, {}).items()),
    )


class Phase:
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


class Judge:
    def __init__(self, suite: Suite, sandbox: Sandbox, time_limit: float | None = None) -> None:
        """`time_limit` replaces every exercise's own."""
        self.suite, self.sandbox, self.time_limit = suite, sandbox, time_limit
        self._open, self._hidden = Phase(suite, hidden=False), Phase(suite, hidden=True)
        self._rules = Rules(suite)
        self._conditions = present_conditions(suite.libraries, time_limit)
        self._seconds = {exercise.name: time_limit or exercise.time_limit for exercise in suite.exercises}
        self._replays = Replays(suite, self._seconds, self._run_one)
        self._hints = Hints(suite, self._seconds)
        self._runs = [
            Run(suite, hidden, self._seconds) for hidden in (False, True) if suite.workspace.notebooks
        ]

    def grade(self, hand_in: HandIn, oversight: Oversight = UNWATCHED) -> Result:
        """Safe from any thread. Whatever the hand-in does, there is a result; a fault of ours has no score."""
        if hand_in.source is None:
            return _result(self.suite, "unreadable", *filter(None, [hand_in.problem]), *hand_in.notes)
        level = self.sandbox.level
        try:
            result = self._mark(hand_in.source, hand_in.notes, level, oversight)
            return with_written(result, self.suite, hand_in.source)
        except Exception as error:
            return not_graded(self.suite, error)

    def _mark(self, source: Source, notes: Iterable[Message], level: str, oversight: Oversight) -> Result:
        suite = self.suite
        names, tests = [one.name for one in suite.exercises], self._runs[0].tests if self._runs else None
        with self.sandbox.session(
            source, suite.assignment, names, suite.libraries, suite.workspace, oversight, tests
        ) as session:
            loaded = session.loaded
            answers: dict[str, Answers] = {
                one.name: {}
                for one in suite.exercises
                if loaded
                and not one.is_placed
                and (
                    not one.needs_definition or (one.name in loaded.present and one.name not in loaded.stubs)
                )
            }
            placed = self._runs[0].answers(session) if self._runs else {}
            self._run(session, self._open, answers)
            running = [name for name, own in answers.items() if Stopped not in map(type, own.values())]
            inspected = self._rules.inspect(session, running, self._seconds)
            session.seal()
            missing = MissingImports(loaded, answers | placed)
            self._run(session, self._hidden, answers)

            setting = Setting(wording.Places(source), self.time_limit, session.memory)
            marks: dict[str, Mark] = {}
            for exercise in suite.exercises:
                if exercise.name in answers:
                    marks[exercise.name] = mark_exercise(exercise, answers[exercise.name], marks, setting)
                else:
                    marks[exercise.name] = self._unanswered(exercise, session)
            marks = self._replays.revised(marks, session, setting)
            # Only now, since an exercise that builds on another is not harmed by a rule that is broken there.
            marks |= {
                name: under_rules(marks[name], found, setting.places) for name, found in inspected.items()
            }
            is_quick = session.seconds <= limits.QUICK_NOTEBOOK_SECONDS and not session.skipped
            findings = self._hints.examine(self._hints.wanted(marks, answers), answers, session)
            marks |= dict(told(marks, findings, source, partial(self._mended_answers, session)))

        if placed and self._runs[1].exercises:
            hidden = self._run_hidden_tests(source, session, oversight)
            placed = {name: own | hidden.get(name, {}) for name, own in placed.items()}
        marks |= {
            one.name: mark_exercise(one, placed[one.name], {}, setting)
            for one in suite.exercises
            if one.name in placed
        }
        if placed and is_quick:
            marks |= self._notebook_hints(marks, placed, session, oversight)
        lines = session.printed.decode(errors="replace").splitlines()
        printed = "\n".join(printable(line, limits.KEPT_OUTPUT) for line in lines)
        return _result(
            suite,
            "graded",
            *script_notes(session, setting, marks),
            *notes,
            marks=tuple(marks.values()),
            output=printed,
            confinement=level,
            conditions=self._conditions,
            missing_imports=missing.all(),
            costly_imports=missing.costly(marks),
        )

    def _notebook_hints(
        self, marks: dict[str, Mark], placed: dict[str, Answers], graded: Session, oversight: Oversight
    ) -> dict[str, Mark]:
        """Edits are tried on the names that the notebook ends with, and a repair is proved by running it anew."""
        suite, source, unhurried = self.suite, graded.source, Oversight(oversight.on_charge)
        wanted = [one for one in self._hints.wanted(marks, placed) if tests_own_code(one, source)]
        if not wanted or (
            oversight.budget and oversight.budget.seconds_left() < 5 * limits.AFTERWORK_SECONDS
        ):
            return {}
        known = (suite.assignment, list(suite.points), suite.libraries)
        with self.sandbox.session(
            source, *known, suite.workspace, unhurried, self._runs[0].tests, graded
        ) as session:
            findings = self._hints.examine(wanted, placed, session)
        seconds_left = limits.AFTERWORK_SECONDS

        def grade(exercise: StoredExercise, mended: Mended) -> Answers:
            nonlocal seconds_left
            edited = Source(entry=source.entry, files=source.files | mended.files)
            answers: Answers = {}
            for run, workspace in zip(
                self._runs, (suite.workspace, suite.workspace.with_hidden_data()), strict=True
            ):
                if seconds_left > 0 and len(answers) < len(exercise.cases):
                    with self.sandbox.session(edited, *known, workspace, unhurried, run.tests) as again:
                        answers |= run.answers(again).get(exercise.name, {})
                    seconds_left -= again.seconds
            return answers

        return dict(told(marks, findings, source, grade))

    def _mended_answers(self, session: Session, exercise: StoredExercise, mended: Mended) -> Answers:
        session.restart(*mended)
        answers: Answers = {}
        for hidden in (False, True):
            self._run_one(session, exercise.name, answers, hidden)
        return answers

    def _run_one(self, session: Session, name: str, answers: Answers, hidden: bool) -> None:
        self._run(session, self._hidden if hidden else self._open, {name: answers})

    def _run_hidden_tests(self, source: Source, first: Session, oversight: Oversight) -> dict[str, Answers]:
        suite, run = self.suite, self._runs[1]
        workspace = suite.workspace.with_hidden_data()
        with self.sandbox.session(
            source, suite.assignment, run.exercises, suite.libraries, workspace, oversight, run.tests, first
        ) as session:
            return run.answers(session)

    def _run(self, session: Session, phase: Phase, answers: dict[str, Answers]) -> None:
        wanted = []
        for number, (exercise, indexes) in enumerate(phase.groups):
            if exercise.name in answers:
                stops = [
                    exercise.cases[i] for i, got in answers[exercise.name].items() if type(got) is Stopped
                ]
                # What hung on an edge case may still earn the ordinary hidden ones, but is not tried again.
                if not stops or (stops[0].edge and not exercise.cases[indexes[0]].edge):
                    wanted.append(number)
        for number, outcome in session.run(phase.round, wanted, self._seconds).items():
            exercise, indexes = phase.groups[number]
            results = [outcome] * len(indexes) if isinstance(outcome, Stopped) else outcome
            answers[exercise.name].update(zip(indexes, results, strict=True))
        if any(type(got) is Stopped for own in answers.values() for got in own.values()):
            self._run_tests_again(session, phase, answers)

    def _run_tests_again(self, session: Session, phase: Phase, answers: dict[str, Answers]) -> None:
        """Tests read what earlier ones assigned, which ended with the child. A new child runs the rest."""
        groups = self._open.groups + (phase.groups if phase is self._hidden else [])
        tests = [(one, indexes[0]) for one, indexes in groups if one.name in answers and _has_tests(one)]
        while tests := [(one, i) for one, i in tests if type(answers[one.name].get(i)) is not Stopped]:
            session.end_child()
            again = Round([_batch(one, [index]) for one, index in tests])
            outcomes = session.run(again, range(len(tests)), self._seconds)
            for number, outcome in outcomes.items():
                exercise, index = tests[number]
                # What the open tests gave is settled before a hidden one is sent.
                if (exercise.cases[index].origin == "hidden") == (phase is self._hidden):
                    answers[exercise.name][index] = outcome if isinstance(outcome, Stopped) else outcome[0]
            stopped = {number for number, outcome in outcomes.items() if isinstance(outcome, Stopped)}
            tests = [test for number, test in enumerate(tests) if number not in stopped] if stopped else []

    def _unanswered(self, exercise: StoredExercise, session: Session) -> Mark:
        if (loaded := session.loaded) is None:
            why = message("The file could not be imported: it crashes or hangs again and again.")
            return make_mark(exercise, "error", "none", 0, why)
        if exercise.is_placed:
            plans = self.suite.workspace.notebooks
            file = next(one.name for one in plans if exercise.name in (cell.exercise for cell in one.cells))
            return make_mark(exercise, "missing", "none", 0, message("{file} was not handed in.", file=file))
        if exercise.name in loaded.stubs:
            return make_mark(
                exercise, "missing", "none", 0, message("`{name}` is not written yet.", name=exercise.name)
            )
        others = [name for name in loaded.defined if name not in self.suite.points]
        return make_mark(exercise, "missing", "none", 0, wording.absent(exercise.name, others))


def _result(suite: Suite, status: ResultStatus, *notes: Message, **fields: Any) -> Result:
    most = total(suite.points.values())
    return Result(assignment=suite.assignment, status=status, max_score=most, notes=notes, **fields)


def not_graded(suite: Suite, error: Exception) -> Result:
    """For a fault of ours: a note for the student, and the cause for the instructor."""
    if isinstance(error, MissingLibrary):
        note = message(
            "Not graded: the library `{name}` is missing where the grader runs. Install it there.",
            name=str(error),
        )
        return _result(suite, "grader_error", note, fault=f"the library {error} is not installed")
    note = message("Not graded: the grader had a fault of its own. This costs no points.")
    expected = isinstance(error, (SandboxFault, OSError))
    fault = str(error) if expected else "".join(traceback.format_exception(error))
    return _result(suite, "grader_error", note, fault=fault)
