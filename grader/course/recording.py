"""Records the calls that an exercise's reference makes to the other exercises."""

import builtins
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import CodeType
from typing import Any

import numpy as np

from grader.course.capturing import CannotStore
from grader.course.declarations import Assignment, Exercise
from grader.course.mutants import STEPS_OF_ANY_RUN, Mutant, mutants_of
from grader.course.replica import Definition, definition_of
from grader.course.trials import MOST_STEPS, Trials
from grader.suite import Case
from grader.suite.calls import Effect, StoredCall, StoredCalls
from grader.values import Imported, Made, Plain, count, first_opaque, to_plain
from grader.values.fingerprints import Parameters, fingerprint
from grader.values.stand_ins import Use, object_for

MOST_CALLS, MOST_NUMBERS = 20_000, 1_000_000
"""For the open cases, and again for the hidden ones. Beyond these, no calls are stored."""
STEPS_OF_DETOURS = 200_000
DETOURS = {"bound", "comparison", "condition", "extra-statement", "function", "indentation"}
"""The kinds of mutant that make the calls which a student's other way through the same loop would make."""


class _TooMany(BaseException):
    """No `except Exception` in the reference can hold it up."""


def recorded_calls(assignment: Assignment, trials: Trials, cases: Sequence[Case]) -> bytes | None:
    """None if the reference makes no call that can be stored, or too many."""
    # A function with no parameters has a secret answer.
    called = [one for one in assignment.called_by(trials.reference.exercise) if not one.is_fixed]
    if not called or not trials.is_faithful:
        return None
    recorder = _Recorder(trials, called)
    try:
        recorder.listen(cases)
    except _TooMany:
        return None
    with suppress(_TooMany):
        # Told always no, or always yes, the reference goes on where a student's loop may not have stopped.
        for pretended in (False, True) if recorder.has_heard_verdict else ():
            recorder.listen(cases, pretended=pretended)
        for mutant in _detours(assignment, trials, cases):
            if mutant.code and recorder.listen(cases[:20], {mutant.definition: mutant.code}):
                recorder.listen(cases[20:], {mutant.definition: mutant.code})
    calls = recorder.calls.values()
    parameters = {
        one.name: _parameters(one.reference) for one in called if any(c.name == one.name for c in calls)
    }
    return StoredCalls(parameters, calls).to_bytes() if calls else None


def _detours(assignment: Assignment, trials: Trials, cases: Sequence[Case]) -> list[Mutant]:
    """As many as are cheap. They are of the exercise's own code, so what they call is still right."""
    exercise = trials.reference.exercise
    is_called_back = any(
        other is exercise for one in assignment.called_by(exercise) for other in assignment.called_by(one)
    )
    if exercise.draws or is_called_back or not trials.can_mutate:
        return []
    own = definition_of(exercise.reference)
    mutants = [m for m in mutants_of(assignment, exercise) if m.definition is own and m.edit.slip in DETOURS]
    return mutants[: STEPS_OF_DETOURS // sum(trials.steps(case) + STEPS_OF_ANY_RUN // 5 for case in cases)]


def _parameters(function: Any) -> Parameters:
    try:
        own = inspect.signature(function).parameters.values()
    except ValueError:
        return Parameters()
    defaults = {one.name: to_plain(one.default) for one in own if one.default is not one.empty}
    return Parameters(
        [one.name for one in own if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)],
        {name: value for name, value in defaults.items() if not first_opaque(value)},
    )


class _Recorder:
    def __init__(self, trials: Trials, called: Sequence[Exercise]) -> None:
        self._trials, self._called = trials, {id(one.reference): one for one in called}
        self.calls: dict[tuple[str, bytes, bytes], StoredCall] = {}
        self._numbers = 0
        self._states: dict[tuple[bytes, bytes], int] = {}
        self._running: set[str] = set()
        self._pretended: bool | None = None
        self.has_heard_verdict = False

    def listen(
        self,
        cases: Sequence[Case],
        edited: Mapping[Definition, CodeType] | None = None,
        pretended: bool | None = None,
    ) -> bool:
        """Whether any call was new. The caller gets `pretended` in place of each true or false result."""
        self._pretended = pretended
        trials, before = self._trials, len(self.calls)
        exercise = trials.reference.exercise
        for case in cases:
            # Anew each time, since a cache in the reference would hide its calls.
            replica = trials.replica(edited, wrapped=self._overheard)
            try:
                solution = replica.copy_of(exercise.reference)
                others = {one.name: replica.copy_of(one.reference) for one in self._called.values()}
            except Exception:
                return False  # As for a subclass of a class that is listened to.
            steps = 1000 + 5 * trials.steps(case) if edited or pretended is not None else 100 * MOST_STEPS
            trials.result(solution, case, steps, others)
        return len(self.calls) > before

    def _overheard(self, original: Any, copied: Any) -> Any:
        if (exercise := self._called.get(id(original))) is None:
            return copied
        parameters = _parameters(original)

        def call(*arguments: Any, **keywords: Any) -> Any:
            use = Use("call", "", arguments, keywords)
            return self._record(exercise, use, parameters, lambda: copied(*arguments, **keywords), None)

        return call

    def _object(self, exercise: Exercise, real: Any) -> Any:
        def listener(stand_in: Any, use: Use) -> Any:
            if use.action == "get":
                found = self._record(exercise, use, Parameters(), lambda: getattr(real, use.attribute), real)
                if not inspect.ismethod(found):
                    return found
                return lambda *arguments, **keywords: listener(
                    stand_in, Use("method", use.attribute, arguments, keywords)
                )
            if use.action == "set":
                return self._record(
                    exercise, use, Parameters(), lambda: setattr(real, use.attribute, *use.arguments), real
                )
            method = real.__bool__ if hasattr(real, "__bool__") else lambda: bool(real)
            method = method if use.attribute == "__bool__" else getattr(real, use.attribute)
            parameters = Parameters() if use.attribute.startswith("__") else _parameters(method)
            result = self._record(
                exercise, use, parameters, lambda: method(*use.arguments, **use.keywords), real
            )
            return stand_in if result is real else result

        return object_for(listener)

    def _record(
        self, exercise: Exercise, use: Use, parameters: Parameters, run: Callable[[], Any], real: Any
    ) -> Any:
        """`real` is the object that is used, if any."""
        if exercise.name in self._running:  # It calls itself.
            return run()
        given = parameters.bound(use.arguments, use.keywords)
        arguments = fingerprint({**given, (): [use.action, use.attribute, str(self._state(real))]})
        # Only a probe can ask that a function change its arguments.
        before = {key: _exactly(value) for key, value in given.items()} if exercise.probe else {}

        def keep(effect: Callable[[], Effect], state: int) -> None:
            if arguments is None or state < 0:
                return
            key = (exercise.name, arguments.form, arguments.numbers.tobytes())
            if key not in self.calls:
                with suppress(CannotStore):
                    changed = {
                        k: self._stored(given[k]) for k, was in before.items() if _exactly(given[k]) != was
                    }
                    self._add(
                        key,
                        StoredCall(exercise.name, arguments, effect()._replace(changed=changed, state=state)),
                    )

        self._running.add(exercise.name)
        try:
            result = run()
        except Exception as error:
            kind = next(one.__name__ for one in type(error).__mro__ if one.__module__ == builtins.__name__)
            keep(lambda: Effect("raises", kind), self._state(real))
            raise
        finally:
            self._running.discard(exercise.name)
        if use.action == "call" and inspect.isclass(exercise.reference):
            keep(lambda: Effect("itself"), self._state(result))
            return self._object(exercise, result)
        keep(lambda: self._effect(result, real), self._state(real))
        if isinstance(result, (bool, np.bool_)) and not self._running:
            self.has_heard_verdict = True
            return result if self._pretended is None else self._pretended
        return result

    def _effect(self, result: Any, real: Any) -> Effect:
        if real is not None and result is real:
            return Effect("itself")
        if real is not None and inspect.ismethod(result):
            return Effect("method", _parameters(result))
        return Effect("returns", self._stored(result))

    def _state(self, real: Any) -> int:
        """Objects with equal attributes share a number. It is negative if those are not plain."""
        if real is None:
            return 0
        exact = _exactly(getattr(real, "__dict__", real))
        return -1 if exact is None else self._states.setdefault(exact, len(self._states) + 1)

    def _stored(self, value: Any) -> Plain:
        # Tested first, since a function would be stored by its source, which is the solution's.
        if first_opaque(to_plain(value, MOST_NUMBERS)):
            raise CannotStore
        if type(value) is tuple:
            return tuple(map(self._stored, value))
        if isinstance(value, (np.float64, np.int64, np.bool_)):
            return Made(Imported("numpy", type(value).__name__), [value.item()])
        return self._trials.reference.capturer.value(value)

    def _add(self, key: tuple[str, bytes, bytes], call: StoredCall) -> None:
        self._numbers += count([call.effect.value, dict(call.effect.changed), call.arguments.numbers])
        if self._numbers > MOST_NUMBERS or len(self.calls) >= MOST_CALLS:
            raise _TooMany
        self.calls[key] = call


def _exactly(value: Any) -> tuple[bytes, bytes] | None:
    found = fingerprint({"": value})
    return found and (found.form, found.numbers.tobytes())
