"""Chooses the drawn cases: as many as are cheap, and then more until every wrong answer that we know of fails."""

import itertools
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from grader.course.declarations import Assignment, Edge
from grader.course.drawing import fair_cases
from grader.course.idle import idle_answers
from grader.course.mutants import Catch, hunt, mutants_of
from grader.course.reference import Reference, Ungradable
from grader.course.trials import Trials
from grader.suite import Case, StoredExercise, Survey
from grader.values import Plain, count, encode

LEAST_DRAWS = 6
DRAWS_PER_EDGE = 2
MOST_DRAWS = {"practice": 200, "hidden": 100}
"""With more open cases than hidden ones, few programs pass in practice and then fail."""
STEPS_PER_DRAW = 150
"""Drawing stops once the cases have cost this much for each of `MOST_DRAWS`."""
DRAWS_PER_EDGE_DRAW = 20
EXTRA_DRAWS = 300
MARGIN = 10
TINY_SIZE, TINY_WHOLE_NUMBER, TINY_STEPS = 200, 100_000, 20_000
"""The most in a tiny case. A formula is quick for any whole number, but a student may rightly count up to it."""


class CaseChooser:
    """Chooses the practice cases or the hidden ones of one exercise."""

    def __init__(
        self,
        assignment: Assignment,
        reference: Reference,
        stored: StoredExercise,
        origin: Literal["practice", "hidden"],
        rng: np.random.Generator,
    ) -> None:
        """`stored` has the cases so far."""
        self._assignment, self._reference, self._stored, self._origin = assignment, reference, stored, origin
        self._exercise = exercise = reference.exercise
        self._verdicts: Counter[str] = Counter()
        streams = [(one, fair_cases(reference, one, origin, rng, self._verdicts)) for one in exercise.sources]
        self._ordinary = [stream for source, stream in streams if not isinstance(source, Edge)]
        self._edges = [stream for source, stream in streams if isinstance(source, Edge)]
        self.cases: list[Case] = []
        self.results: list[list[Plain]] = [[] for _ in exercise.mistakes]
        """What each of the exercise's own mistakes gives on `cases`."""

    @cached_property
    def trials(self) -> Trials:
        return Trials(
            self._reference, min(self.cases or self._stored.cases, key=lambda case: case.input_size)
        )

    def choose(self) -> Survey | None:
        """Fills `cases`. For practice cases, tells how strong they are."""
        draws = max(self._exercise.draws or LEAST_DRAWS, len(self._ordinary))
        turns = itertools.islice(itertools.cycle(self._ordinary), draws)
        for stream in (*turns, *self._edges * DRAWS_PER_EDGE):
            self._add(next(stream))
        if self._exercise.draws is None and self.cases:
            self._draw_while_cheap()
        self._catch_mistakes()
        for idle in idle_answers(self._reference, (self.cases or self._stored.cases)[0]):
            if case := idle.catching_case(self.cases, self._candidates(), self._stored.cases):
                self._add(case)
        if self._stored.survey is None:
            return self._survey()
        # The mutants that practice found hard to catch must not pass by a patch for the cases that are shown.
        self._catch_mutants(self._stored.survey.elusive, self.cases)
        return None

    def starts_tiny(self) -> bool:
        """Whether the first case is so light that no right loop goes round for long on it."""
        first = [*self._stored.cases, *self.cases][0]
        whole_numbers = [one for one in (*first.arguments, *first.keywords.values()) if type(one) is int]
        return (
            first.input_size <= TINY_SIZE
            and max(map(abs, whole_numbers), default=0) <= TINY_WHOLE_NUMBER
            and self.trials.steps(first) <= TINY_STEPS
        )

    def _add(self, case: Case) -> None:
        self.cases.append(case)
        for mistake, results in zip(self._exercise.mistakes, self.results, strict=True):
            results.append(self._reference.result(case, mistake.function))

    def _candidates(self) -> Iterator[Case]:
        return map(next, itertools.islice(itertools.cycle(self._ordinary + self._edges), EXTRA_DRAWS))

    def _draw_while_cheap(self) -> None:
        """Cost is counted and never timed, so that one seed gives one suite on every machine."""
        earlier = self._assignment.upstream(self._exercise)
        runs = 1 + sum(len(one.mistakes) for one in (self._exercise, *earlier)) / 4

        def cost(case: Case) -> float:
            return case.input_size + runs * (self.trials.steps(case) + count(case.expected))

        def inputs(case: Case) -> bytes:
            return encode([case.arguments, case.keywords])

        most = MOST_DRAWS[self._origin]
        spent, seen = sum(map(cost, self.cases)), set(map(inputs, self.cases))
        rounds = self._ordinary * max(DRAWS_PER_EDGE_DRAW // len(self._ordinary), 1) + self._edges
        for stream in itertools.islice(itertools.cycle(rounds), max(most - len(self.cases), 0)):
            if spent >= most * STEPS_PER_DRAW:
                break
            tried = self._verdicts.total()
            case = next(stream)
            spent += cost(case) * (self._verdicts.total() - tried)
            if inputs(case) not in seen:
                seen.add(inputs(case))
                self._add(case)

    def _catch_mistakes(self) -> None:
        reference = self._reference
        for mistake, results in zip(self._exercise.mistakes, self.results, strict=True):
            pairs = zip(results, self.cases, strict=True)
            if self.cases and all(reference.accepts(got, case, MARGIN) for got, case in pairs):
                for case in self._candidates():
                    if not reference.accepts(reference.result(case, mistake.function), case, MARGIN):
                        self._add(case)
                        break
                else:
                    raise Ungradable(f"none of {EXTRA_DRAWS} drawn cases catches the mistake {mistake.name}")

    def _survey(self) -> Survey:
        mutants = mutants_of(self._assignment, self._exercise) if self.trials.can_mutate else []
        catch = self._catch_mutants(list(range(len(mutants))), [*self.cases, *self._stored.cases])
        return Survey(
            drawn=self._verdicts.total(),
            rejected=self._verdicts["rejected"],
            mutants=catch.tried,
            elusive=list(catch.elusive),
            surviving=list(catch.surviving),
        )

    def _catch_mutants(self, places: list[int], cases: list[Case]) -> Catch:
        if not places:
            return Catch()
        mutants = mutants_of(self._assignment, self._exercise)
        chosen = {place: mutant for place, mutant in enumerate(mutants) if place in places}
        catch = hunt(self.trials, chosen, cases, self._candidates(), MARGIN)
        for case in catch.cases:
            self._add(case)
        return catch
