"""Runs an exercise's reference with a mistake in a function that it builds on."""

import copy
import hashlib
import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.course.declarations import Assignment, Exercise, Function, Mistake, namespace_of
from grader.values import fresh

WORTH_REMEMBERING_SECONDS = 2e-4


class Upstream:
    """Works by swapping functions in the reference's module, so only one thread may use the course meanwhile."""

    def __init__(self, assignment: Assignment, exercise: Exercise) -> None:
        # Under hundreds of mistakes, the steps that one does not touch would be repeated unchanged.
        self._steps = [
            (step, _remembering(step.reference), assignment.upstream(step))
            for step in assignment.upstream(exercise)
            if any(step is one for one in assignment.called_directly_by(exercise)) and not step.probe
        ]
        self._homes = {one.name: homes_of(assignment, one) for one in assignment.upstream(exercise)}

    def _install(self, name: str, function: Function) -> None:
        for names in self._homes[name]:
            names[name] = function

    @contextmanager
    def mistaken(self, earlier: Exercise, mistake: Mistake) -> Iterator[None]:
        name = earlier.name

        def wrong(*arguments: Any, **keywords: Any) -> Any:
            # The mistake may itself be written in terms of the right function.
            self._install(name, earlier.reference)
            try:
                return mistake.function(*(arguments if earlier.probe else fresh(arguments)), **keywords)
            finally:
                self._install(name, wrong)

        is_class = isinstance(earlier.reference, type)
        swaps = [
            (step, remembering)
            for step, remembering, beneath in self._steps
            if not any(other is earlier for other in (step, *beneath))
        ]
        try:
            for exercise, function in (*swaps, (earlier, mistake.function if is_class else wrong)):
                self._install(exercise.name, function)
            yield
        finally:
            for exercise, _ in (*swaps, (earlier, wrong)):
                self._install(exercise.name, exercise.reference)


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
