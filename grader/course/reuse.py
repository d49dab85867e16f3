"""After an edit to a course, reuses the open cases of each exercise that the edit cannot have changed.

An exercise is kept under a key, which is a digest of all that its build reads. Where that cannot be told, it has
no key and is built again.
"""

import decimal
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from grader.course.declarations import Answer, Assignment, Exercise
from grader.course.ingredients import CourseFiles, Ingredients
from grader.course.reach import package_of
from grader.course.sources import digest, files_in, is_within
from grader.course.upstream import homes_of
from grader.suite import StoredExercise
from grader.suite.stored import fields_of
from grader.values import decode_shared, encode_shared

BY_COMPUTED_NAME = {"getattr", "vars", "__dict__", "attrgetter", "methodcaller"}
"""With these, a probe can use an exercise that it does not name."""


class Reuse:
    """For one build of an assignment's open cases."""

    def __init__(
        self,
        assignment: Assignment,
        libraries: Sequence[str],
        sources: Sequence[Path],
        earlier: Mapping[bytes, bytes],
    ) -> None:
        """`sources` are the course's files and folders, and `earlier` is `kept` of the last build."""
        self._assignment, self._libraries, self._sources = assignment, libraries, sources
        self._files, self._earlier = CourseFiles(sources), earlier
        self._exercises = [one for one in assignment.exercises if isinstance(one, Exercise)]
        self.kept: dict[bytes, bytes] = {}
        """The encoded exercises that the next build may reuse, by their keys."""

    def stored(self, exercise: Exercise | Answer, build: Callable[[], StoredExercise]) -> StoredExercise:
        """What `build` gives, which is called only if need be."""
        key = self._key(exercise)
        if key is not None and key in self._earlier:
            encoded = self.kept[key] = self._earlier[key]
        else:
            generators = _shared_generators()
            encoded = encode_shared(fields_of(build()))
            # A build that changes a variable, or draws from a shared generator, affects the builds after it.
            # So it must run every time.
            if key is not None and key == self._key(exercise) and generators == _shared_generators():
                self.kept[key] = encoded
        return StoredExercise.model_validate(decode_shared(encoded))

    def _key(self, exercise: Exercise | Answer) -> bytes | None:
        if self._common is None:
            return None
        ingredients = Ingredients(self._files)
        try:
            ingredients.add((self._common, _library_settings()))
            # The task is in the handout, and not in the suite.
            ingredients.add({f.name: getattr(exercise, f.name) for f in fields(exercise) if f.name != "task"})
            if isinstance(exercise, Exercise):
                ingredients.add(tuple(self._called(exercise)))
                if exercise.probe or exercise.rules:
                    self._add_work(ingredients)
            ingredients.add(tuple(self._roles(ingredients)))
        except Exception:
            return None
        return ingredients.digest()

    @cached_property
    def _common(self) -> bytes | None:
        """What any exercise may depend on without naming it: data files, and what top-level statements have done."""
        ingredients = Ingredients(self._files)
        data = [file for source in self._sources for file in files_in(source) if not self._is_module(file)]
        packages = {package_of(one.reference) for one in self._exercises}
        try:
            ingredients.add((tuple(self._libraries), packages, [(str(one), digest([one])) for one in data]))
            for _, module in sorted(sys.modules.items()):
                file = getattr(module, "__dict__", {}).get("__file__")
                if file and file.endswith(".py") and self._is_source(file):
                    ingredients.add_effects(module)
        except Exception:
            return None
        return ingredients.digest()

    def _is_module(self, file: Path) -> bool:
        return file.suffix == ".py" and (file in self._sources or file.with_name("__init__.py").exists())

    def _is_source(self, file: str) -> bool:
        # Most loaded modules are libraries', and resolving the path of each would be slow.
        may_be = any(source.name in file for source in self._sources)
        return may_be and is_within(Path(file).resolve(), self._sources)

    def _called(self, exercise: Exercise) -> Iterator[Any]:
        """What its build reads of the exercises that it uses: their calls are recorded, and their mistakes tried."""
        assignment = self._assignment
        for one in (exercise, *assignment.called_by(exercise)):
            yield one.name, one.reference, one.probe is None
            for related in (assignment.called_by, assignment.called_directly_by, assignment.upstream):
                yield [other.name for other in related(one)]
        for one in assignment.upstream(exercise):
            yield tuple(one.mistakes), {home["__name__"] for home in homes_of(assignment, one)}

    def _add_work(self, ingredients: Ingredients) -> None:
        """A probe or a rule gets all of the work, and may hand it on to a helper."""
        work = [*self._assignment.supplied, *(one.reference for one in self._exercises)]
        is_any_used = not BY_COMPUTED_NAME.isdisjoint(ingredients.words)
        ingredients.add([one for one in work if is_any_used or one.__name__ in ingredients.words])

    def _roles(self, ingredients: Ingredients) -> Iterator[tuple[str, int]]:
        """Which of the functions that were met are declared as what. A probe, say, may not use a solution."""
        declared = {
            "supplied": self._assignment.supplied,
            "reference": [one.reference for one in self._exercises],
            "mistake": [mistake.function for one in self._exercises for mistake in one.mistakes],
        }
        for role, functions in declared.items():
            places = {ingredients.met[id(one)][0] for one in functions if id(one) in ingredients.met}
            yield from ((role, place) for place in sorted(places))


def _library_settings() -> tuple[Any, ...]:
    """Those that most often change a result. A course may have set them inside a function."""
    context = decimal.getcontext()
    return np.get_printoptions(), context.prec, context.rounding, sys.getrecursionlimit()


def _shared_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state(legacy=False)))
