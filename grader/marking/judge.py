"""The one way to grade a hand-in, for the command line, the kit, Gradescope, the service and the cluster."""

import traceback
from collections.abc import Iterable
from functools import partial
from typing import Any

from grader.course.handle import CourseHandle
from grader.intake.handin import HandIn, Source
from grader.intake.names import Wanted
from grader.intake.untouched import HandedOut
from grader.marking import wording
from grader.marking.baseline import Baseline
from grader.marking.by_hand import with_written
from grader.marking.calling import Caller, was_stopped
from grader.marking.conditions import present_conditions
from grader.marking.evidence import Answers
from grader.marking.explaining import Setting
from grader.marking.hints import Hints, Mended, told
from grader.marking.imports import MissingImports
from grader.marking.marks import make_mark, mark_exercise
from grader.marking.notebook_runs import NotebookRuns
from grader.marking.notes import script_notes
from grader.marking.replaying import Replays
from grader.marking.result import Mark, Result, ResultStatus, total
from grader.marking.rules import Rules, under_rules
from grader.messages import Message, message
from grader.sandbox import limits
from grader.sandbox.judge.faults import MissingLibrary, SandboxFault
from grader.sandbox.judge.oversight import UNWATCHED, Oversight
from grader.sandbox.judge.pool import Sandbox
from grader.sandbox.judge.replies import Loaded
from grader.sandbox.judge.requests import Setup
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
        handed_out=course.outline.handed_out.get(assignment, HandedOut()),
    )


class Judge:
    def __init__(self, suite: Suite, sandbox: Sandbox, time_limit: float | None = None) -> None:
        """`time_limit` replaces every exercise's own."""
        self.suite, self.sandbox, self.time_limit = suite, sandbox, time_limit
        self._seconds = {exercise.name: time_limit or exercise.time_limit for exercise in suite.exercises}
        self._conditions = present_conditions(suite.libraries, time_limit)
        self._caller, self._rules = Caller(suite, self._seconds), Rules(suite)
        self._replays, self._hints = Replays(suite, self._seconds, self._caller), Hints(suite, self._seconds)
        self._setup = Setup(suite.assignment, list(self._seconds), suite.libraries, suite.workspace)
        self._baseline = Baseline(suite, lambda starter: self._mark(starter, (), sandbox.level, UNWATCHED))
        self._notebooks = None
        if suite.workspace.notebooks:
            self._notebooks = NotebookRuns(suite, self._setup, sandbox, self._seconds, self._hints)
            self._setup = self._notebooks.open_setup

    def grade(self, hand_in: HandIn, oversight: Oversight = UNWATCHED) -> Result:
        """Safe from any thread. Whatever the hand-in does, there is a result; a fault of ours has no score."""
        if hand_in.source is None:
            return _result(self.suite, "unreadable", *filter(None, [hand_in.problem]), *hand_in.notes)
        level = self.sandbox.level
        try:
            result = self._mark(hand_in.source, hand_in.notes, level, oversight)
            # A run with a deadline, as on Gradescope, has no time for the starter, and no other attempt.
            if not oversight.budget and self._baseline.covers(result):
                result = result.model_copy(update={"is_like_starter": True})
            return with_written(result, self.suite, hand_in.source)
        except Exception as error:
            return not_graded(self.suite, error)

    def _mark(self, source: Source, notes: Iterable[Message], level: str, oversight: Oversight) -> Result:
        with self.sandbox.session(source, self._setup, oversight) as session:
            setting = Setting(wording.Places(source), self.time_limit, session.memory)
            placed = self._notebooks.open.answers(session) if self._notebooks else {}
            answers: dict[str, Answers] = {name: {} for name in self._callable(session.loaded)}
            self._caller.run(session, answers, hidden=False)
            running = [name for name, own in answers.items() if not was_stopped(own)]
            inspected = self._rules.inspect(session, running, self._seconds)
            session.seal()
            missing = MissingImports(session.loaded, answers | placed)
            self._caller.run(session, answers, hidden=True)

            marks = self._replays.revised(self._first_marks(answers, session, setting), session, setting)
            # Only now, since an exercise that builds on another is not harmed by a rule that is broken there.
            marks |= {
                name: under_rules(marks[name], found, setting.places) for name, found in inspected.items()
            }
            is_quick = session.seconds <= limits.QUICK_NOTEBOOK_SECONDS and not session.skipped
            findings = self._hints.examine(self._hints.wanted(marks, answers), answers, session)
            marks |= dict(told(marks, findings, source, partial(self._mended_answers, session)))

        if self._notebooks and placed:
            placed = self._notebooks.with_hidden(placed, session, oversight)
            reached = (one for one in self.suite.exercises if one.name in placed)
            marks |= {one.name: mark_exercise(one, placed[one.name], {}, setting) for one in reached}
            if is_quick:
                marks |= self._notebooks.hinted(marks, placed, session, oversight)
        lines = session.printed.decode(errors="replace").splitlines()
        return _result(
            self.suite,
            "graded",
            *script_notes(session, setting, marks),
            *notes,
            marks=tuple(marks.values()),
            output="\n".join(printable(line, limits.KEPT_OUTPUT) for line in lines),
            confinement=level,
            conditions=self._conditions,
            missing_imports=missing.all(),
            costly_imports=missing.costly(marks),
        )

    def _callable(self, loaded: Loaded | None) -> list[str]:
        """The exercises whose cases can be run on the imported work."""
        if loaded is None:
            return []
        written = set(loaded.present) - set(loaded.stubs)
        unplaced = (one for one in self.suite.exercises if not one.is_placed)
        return [one.name for one in unplaced if one.name in written or not one.needs_definition]

    def _first_marks(
        self, answers: dict[str, Answers], session: Session, setting: Setting
    ) -> dict[str, Mark]:
        """In the course's order, since a mark may depend on those before it."""
        marks: dict[str, Mark] = {}
        for exercise in self.suite.exercises:
            if exercise.name in answers:
                marks[exercise.name] = mark_exercise(exercise, answers[exercise.name], marks, setting)
            else:
                marks[exercise.name] = self._unanswered(exercise, session)
        return marks

    def _mended_answers(self, session: Session, exercise: StoredExercise, mended: Mended) -> Answers:
        session.restart(*mended)
        answers: Answers = {}
        for hidden in (False, True):
            self._caller.run(session, {exercise.name: answers}, hidden=hidden)
        return answers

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
