"""Runs an exercise's reference with a mistake in a function that it builds on."""

import copy
import hashlib
import inspect
import pickle
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from grader.course.declarations import Assignment, Exercise, Function, Mistake, namespace_of
from grader.course.reach import used_by
from grader.course.reference import Reference
from grader.suite import Case
from grader.values import Plain, fresh

WORTH_REMEMBERING_SECONDS = 2e-4


class Upstream:
    """Works by swapping functions in the reference's module, so only one thread may use the course meanwhile."""

    def __init__(self, assignment: Assignment, reference: Reference) -> None:
        self._assignment, self._reference = assignment, reference
        exercise = reference.exercise
        self._homes = {one.name: homes_of(assignment, one) for one in assignment.upstream(exercise)}
        # Under hundreds of mistakes, the steps that one does not touch would be repeated unchanged.
        self._remembered = [
            (step, _remembering(step.reference))
            for step in assignment.called_directly_by(exercise)
            if step.name in self._homes and not step.probe
        ]
        self._mistaken_calls = 0

    def results(self, earlier: Exercise, cases: Sequence[Case]) -> Iterator[tuple[Mistake, list[Plain]]]:
        """What the reference gives on `cases` under each mistake of an `earlier` exercise."""
        untouched = [
            (step, remembering)
            for step, remembering in self._remembered
            if not any(one is earlier for one in (step, *self._assignment.upstream(step)))
        ]
        caches = _caches_above(earlier, self._reference.exercise)
        # A case on which the earlier function is never called has one result under all of its mistakes.
        unaffected: dict[int, Plain] = {}

        def result(place: int) -> Plain:
            if place in unaffected:
                return unaffected[place]
            calls_before = self._mistaken_calls
            found = self._reference.result(cases[place])
            if self._mistaken_calls == calls_before and not (caches or inspect.isclass(earlier.reference)):
                unaffected[place] = found
            return found

        for mistake in earlier.mistakes:
            with self._swapped([*untouched, (earlier, self._in_place_of(earlier, mistake))], caches):
                results = list(map(result, range(len(cases))))
            yield mistake, results

    def _in_place_of(self, earlier: Exercise, mistake: Mistake) -> Function:
        def wrong(*arguments: Any, **keywords: Any) -> Any:
            self._mistaken_calls += 1
            # The mistake may itself be written in terms of the right function.
            self._install(earlier, earlier.reference)
            try:
                return mistake.function(*(arguments if earlier.probe else fresh(arguments)), **keywords)
            finally:
                self._install(earlier, wrong)

        return mistake.function if inspect.isclass(earlier.reference) else wrong

    @contextmanager
    def _swapped(self, swaps: Sequence[tuple[Exercise, Function]], caches: Sequence[Any]) -> Iterator[None]:
        try:
            for exercise, function in swaps:
                self._install(exercise, function)
            for cached in caches:
                cached.cache_clear()
            yield
        finally:
            for exercise, _ in swaps:
                self._install(exercise, exercise.reference)
            for cached in caches:
                cached.cache_clear()

    def _install(self, exercise: Exercise, function: Function) -> None:
        for names in self._homes[exercise.name]:
            names[exercise.name] = function


def _caches_above(earlier: Exercise, exercise: Exercise) -> list[Any]:
    """The cached helpers between the two. One would hide a mistake, or keep its result for a right answer."""
    cached = (helper for helper in used_by(exercise.reference) if hasattr(helper, "cache_clear"))
    return [helper for helper in cached if any(one is earlier.reference for one in used_by(helper))]


def homes_of(assignment: Assignment, exercise: Exercise) -> list[dict[str, Any]]:
    """The top-level names of each solution's module that has the exercise's reference."""
    modules = [namespace_of(one.reference) for one in assignment.exercises if isinstance(one, Exercise)]
    return [names for names in modules if names.get(exercise.name) is exercise.reference]


def _remembering(function: Function) -> Function:
    results: dict[bytes, Any] = {}

    def call(*arguments: Any, **keywords: Any) -> Any:
        # Until a call has been slow, looking one up would cost more than making it.
        key = _key(arguments, keywords) if results else None
        if key in results:
            return copy.deepcopy(results[key])
        start = time.perf_counter()
        result = function(*fresh(list(arguments)), **keywords)
        is_slow = time.perf_counter() - start > WORTH_REMEMBERING_SECONDS
        if key := key or (_key(arguments, keywords) if is_slow else None):
            results[key] = copy.deepcopy(result)
        return result

    return call


def _key(*parts: object) -> bytes | None:
    try:
        return hashlib.sha256(pickle.dumps(parts, pickle.HIGHEST_PROTOCOL)).digest()
    except (pickle.PicklingError, AttributeError, TypeError):
        return None  # A function is among the arguments.
