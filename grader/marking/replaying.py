"""One mistake is paid for once: work that calls a wrong exercise is run again, as if that one were right.

The judge answers such calls from those that the reference made. It answers only a call with the reference's own
arguments, and any other ends the run. So a run that earns credit has learned just what a right function would have
told it, and nothing from what is or is not stored.
"""

from collections.abc import Collection, Mapping

import numpy as np

from grader.marking.calling import Caller
from grader.marking.evidence import Answers
from grader.marking.explaining import Setting
from grader.marking.marks import mark_exercise
from grader.marking.result import Mark
from grader.messages import Message, message
from grader.sandbox.judge.replies import Called
from grader.sandbox.judge.requests import Batch, Request, Round, StandIns
from grader.sandbox.judge.session import Session
from grader.suite import StoredExercise, Suite
from grader.suite.calls import StoredCalls
from grader.values import Code, Imported, Plain, Probe

NAMED = Probe(
    function=Code(
        "def named(*arguments): return find_named(*arguments)",
        "named",
        {"find_named": Imported("grader.values.inspections", "find_named")},
    )
)
ROOM = 2000


class Replays:
    """One for a suite."""

    def __init__(self, suite: Suite, seconds: Mapping[str, float], caller: Caller) -> None:
        self._suite, self._seconds, self._caller = suite, seconds, caller
        self._stores: dict[bytes, StoredCalls] = {}

    def revised(self, marks: Mapping[str, Mark], session: Session, setting: Setting) -> dict[str, Mark]:
        """The marks, once no exercise pays for another's mistake."""
        marks = dict(marks)
        suspects = [
            one
            for one in sorted(self._suite.exercises, key=lambda one: len(one.builds_on))
            if marks[one.name].status not in ("passed", "missing")
            and any(marks[other].status != "passed" for other in one.builds_on)
        ]
        for exercise, named in zip(suspects, self._named(suspects, session), strict=True):
            first = marks[exercise.name]
            wrong = [other for other in named if marks[other].status != "passed"]
            again = self._replayed(exercise, wrong, named, session, setting)
            # Practice has no hidden cases, so it knows only of the mistakes that the open ones show.
            seen_wrong = [other for other in wrong if _in_practice(marks[other]).status != "passed"]
            graded = _settled(first, again, wrong, seen_wrong)
            practice = _settled(_in_practice(first), again and _in_practice(again), seen_wrong, seen_wrong)
            marks[exercise.name] = graded.model_copy(
                update={"before_hidden": None if practice == graded else practice}
            )
        return marks

    def _named(self, exercises: list[StoredExercise], session: Session) -> list[list[str]]:
        """For each, those of the exercises that it builds on which the student's code or the probe names."""
        if not exercises or session.loaded is None:
            return [[] for _ in exercises]
        batches = []
        for one in exercises:
            entries = [one.name, *(name for name in one.builds_on if name in one.probe.attributes)]
            batches.append(Batch(one.name, NAMED, [Request([entries, [one.name, *one.builds_on]], {}, ROOM)]))
        outcomes = session.read_code(Round(batches), self._seconds)
        named = []
        for number, exercise in enumerate(exercises):
            match outcomes.get(number):
                case [list(told)]:
                    texts = {one for one in told if type(one) is str}
                    named.append([name for name in exercise.builds_on if name in texts])
                case _:
                    named.append([])
        return named

    def _replayed(
        self, exercise: StoredExercise, wrong: list[str], named: list[str], session: Session, setting: Setting
    ) -> Mark | None:
        """Its mark with stand-ins, if that earns anything on the open cases."""
        if not exercise.open_calls:
            return None
        stored = self._store(exercise.open_calls).parameters
        fewest, all_stored = [n for n in wrong if n in stored], [n for n in named if n in stored]
        spoiled = {one.name for one in self._suite.exercises if {one.name, *one.builds_on} & {*wrong}}
        # A right function may give another of several right results, such as a vector with the other sign.
        # The call that follows is then not the reference's, unless that function has a stand-in too.
        for names in [fewest, all_stored][: 1 + (fewest != all_stored)] if fewest else ():
            oracle = _Oracle(self._store(exercise.open_calls), spoiled)
            answers: Answers = {}
            with session.apart(StandIns({name: stored[name] for name in names}, oracle.answer)):
                self._caller.run(session, {exercise.name: answers}, hidden=False)
                mark = mark_exercise(exercise, answers, {}, setting)
                if not oracle.has_helped or mark.credit in ("none", "mistake"):
                    continue
                if exercise.cases[-1].origin != "hidden":
                    return mark
                oracle.store = self._store(exercise.hidden_calls) if exercise.hidden_calls else oracle.store
                self._caller.run(session, {exercise.name: answers}, hidden=True)
                return mark_exercise(exercise, answers, {}, setting)
        return None

    def _store(self, stored: bytes) -> StoredCalls:
        """Read on first use, so that right work does not wait for it."""
        if stored not in self._stores:
            self._stores[stored] = StoredCalls.from_bytes(stored)
        return self._stores[stored]


class _Oracle:
    def __init__(self, store: StoredCalls, spoiled: Collection[str]) -> None:
        self.store, self._spoiled = store, spoiled
        self.has_helped = False
        """Whether it has answered for a function that is wrong, or that builds on one."""

    def answer(self, call: Called) -> Plain:
        effect = self.store.effect(call.name, call.form, np.array(call.numbers))
        self.has_helped |= effect is not None and call.name in self._spoiled
        return effect


def _in_practice(mark: Mark) -> Mark:
    return mark.before_hidden or mark


def _settled(first: Mark, again: Mark | None, wrong: list[str], seen_wrong: list[str]) -> Mark:
    """The better of the two runs, with a word on the function that is `wrong`."""
    first = first.model_copy(update={"before_hidden": None})
    if not wrong or first.status == "passed":
        return first
    if again is None or again.score <= first.score or again.credit == "mistake":
        if first.mistake or not seen_wrong:
            return first
        return _told(
            first, message("This builds on `{upstream}`, so fix that function first.", upstream=seen_wrong[0])
        )
    again = again.model_copy(update={"before_hidden": None})
    if again.status == "passed":
        said = message(
            "Right, but for the mistake in `{upstream}`, which costs points only there.", upstream=wrong[0]
        )
    else:
        said = message("This was marked as if `{upstream}` were right.", upstream=wrong[0])
    return _told(again, said)


def _told(mark: Mark, said: Message) -> Mark:
    return mark.model_copy(update={"feedback": (*mark.feedback, said)})
