"""Runs copies of an exercise's reference on its cases: to weigh the cases, and to try mutants."""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping
from types import CodeType
from typing import Any

from grader.course.counting import OutOfSteps, Tally
from grader.course.reference import Reference
from grader.course.replica import Definition, Replica, definition_of
from grader.suite import RAISED, Case
from grader.values import Labelled, Plain, Tensor

MOST_STEPS = 60_000
"""A case on which the reference takes more is too costly for trials."""
STEPS_OF_LIBRARY = {"pandas": 1500, "scipy": 1500}
STEPS_OF_OTHER_LIBRARY = 5000
"""What a case is taken to cost at least, if the reference uses a library whose work cannot be counted."""
WITH_EFFECTS = {"os", "posix", "nt", "pathlib", "shutil", "subprocess", "socket", "urllib", "sqlite3", "time"}


class Trials:
    def __init__(self, reference: Reference, sample: Case) -> None:
        """`sample` is any case of the exercise."""
        self.reference, self.tally = reference, Tally()
        self._steps: dict[int, tuple[Case, int]] = {}
        replica = self.replica()
        try:
            replica.copy_of(reference.exercise.reference)
            is_copied = definition_of(reference.exercise.reference) is not None
        except (Exception, OutOfSteps):
            is_copied = False  # As when a default value is a variable of the function around it.
        kinds = {type(value) for value in (*sample.arguments, *sample.keywords.values(), sample.expected)}
        libraries = replica.libraries | {
            n for k, n in ((Labelled, "pandas"), (Tensor, "torch")) if k in kinds
        }
        self._least = max(
            (STEPS_OF_LIBRARY.get(name, STEPS_OF_OTHER_LIBRARY) for name in libraries), default=0
        )
        # Where a check judges a random result, a right answer fails some share of the cases: more are not fairer.
        # Chance would also decide on the mutants. And a repeated probe is thousands of calls.
        is_random = "random" in replica.packages or not replica.names.isdisjoint({"random", "default_rng"})
        is_by_chance = is_random and not reference.stored.compare.quotes_expected()
        is_copied &= reference.stored.probe.repeats == 1 and not is_by_chance
        self.is_faithful = is_copied
        """Whether the reference has a copy, and that does what the reference does."""
        if is_copied and self.steps(sample) <= MOST_STEPS:
            self.is_faithful = reference.accepts(self.result(self.solution(), sample, MOST_STEPS), sample)
        self.can_mutate = self.steps(sample) <= MOST_STEPS and not replica.packages & WITH_EFFECTS
        """Whether mutants are cheap enough to try, and could do nothing but compute."""

    def replica(self, edited: Mapping[Definition, CodeType] | None = None, **options: Any) -> Replica:
        self.tally.limit = self.tally.steps + MOST_STEPS
        return Replica(self.reference.exercise.reference, self.tally, edited, **options)

    def solution(self, edited: Mapping[Definition, CodeType] | None = None) -> Callable[..., Any]:
        """A new copy of the reference."""
        copied: Callable[..., Any] = self.replica(edited).copy_of(self.reference.exercise.reference)
        return copied

    def steps(self, case: Case) -> int:
        """What the reference takes on `case`. More than `MOST_STEPS` stands for any more, or for unknown."""
        if not self.is_faithful:
            return MOST_STEPS + 1
        if id(case) not in self._steps:
            solution, before = self.solution(), self.tally.steps
            self.result(solution, case, MOST_STEPS)
            self._steps[id(case)] = case, max(self.tally.steps - before, self._least)
        return self._steps[id(case)][1]

    def result(
        self, solution: Any, case: Case, steps: float, others: Mapping[str, Any] | None = None
    ) -> Plain:
        """`RAISED` if it takes more than `steps`. `others` stand for the work's other functions in a probe."""
        with self._within(steps):
            return self.reference.result(case, solution, others)
        return RAISED

    @contextlib.contextmanager
    def _within(self, steps: float) -> Iterator[None]:
        self.tally.limit = self.tally.steps + steps
        with (
            contextlib.suppress(OutOfSteps, SystemExit, NameError),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            yield
