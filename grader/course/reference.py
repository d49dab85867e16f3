"""Runs an exercise's probe on the course's own solution, as a child runs it on a student's work."""

import builtins
import inspect
import linecache
import pkgutil
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.course.capturing import Capturer
from grader.course.declarations import Arguments, Assignment, Call, Exercise, Function, Mistake, namespace_of
from grader.messages import Message
from grader.suite import RAISED, Case, Origin, StoredExercise, StoredMistake
from grader.suite.comparators import Check, Close, Comparator
from grader.suite.rules import Forbid, Inputs, RuleUnusable
from grader.values import Code, Plain, Probe, Thrown, first_opaque, fresh, to_plain
from grader.values.probes import MOST_IN_A_DRAW

MISTAKE_CREDIT = 0.5
RUNS_PER_TIME_LIMIT = 1000


class Ungradable(Exception):
    """The exercise cannot be graded as it is declared. The text says why, and what to change."""


def capturer_for(assignment: Assignment, libraries: Collection[str]) -> Capturer:
    exercises = [one for one in assignment.exercises if isinstance(one, Exercise)]
    wrong = (mistake.function for exercise in exercises for mistake in exercise.mistakes)
    return Capturer(libraries, [*(exercise.reference for exercise in exercises), *wrong])


def stored_probe(declared: Function | Probe | str, capturer: Capturer) -> Probe:
    if isinstance(declared, Probe):
        return declared
    if isinstance(declared, str):
        return Probe.from_statements(declared)
    code = capturer.code(declared)
    return Probe(function=code if code.name else Code(f"test = {code.source}", "test", code.uses))


def stored_comparator(compare: Comparator, check: Function | None, capturer: Capturer) -> Comparator:
    return (Check(check) if check else compare).stored(capturer.code)


def stored_mistake(mistake: Mistake, results: list[Plain], upstream: str | None = None) -> StoredMistake:
    return StoredMistake(
        name=mistake.name,
        advice=mistake.advice,
        credit=MISTAKE_CREDIT if mistake.credit is None else mistake.credit,
        holds_on_edges=mistake.credit is not None,
        upstream=upstream,
        results=results,
    )


def checked_result(value: Any) -> Plain:
    """A right result as a suite holds it."""
    plain = to_plain(value)
    if opaque := first_opaque(plain):
        raise Ungradable(
            f"its result holds a {opaque.description}, which cannot be compared. "
            "Give a probe that returns what matters about it as plain values"
        )
    return plain


def _require_known(name: str) -> None:
    if not name.startswith(".") and not hasattr(builtins, name):
        try:
            pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError):
            raise Ungradable(
                f'Forbid("{name}") names nothing that is installed. Write a library as "sklearn", '
                'a function as "numpy.sort" and a method as ".sort"'
            ) from None


def _home_of(solution: Function) -> dict[str, Any]:
    """The names of its module, or only its own if it is not at the top level."""
    names = namespace_of(solution)
    return names if names.get(solution.__name__) is solution else {solution.__name__: solution}


class Reference:
    """An exercise's solution, ready to be run on cases and to judge results."""

    def __init__(self, assignment: Assignment, exercise: Exercise, libraries: Collection[str]) -> None:
        self.exercise, self.capturer = exercise, capturer_for(assignment, libraries)
        probe = stored_probe(exercise.probe, self.capturer) if exercise.probe else Probe(call=exercise.name)
        raises = tuple(kind.__name__ for kind in exercise.exceptions)
        runs = exercise.compare.runs()
        self.stored = StoredExercise(
            name=exercise.name,
            points=exercise.points,
            time_limit=exercise.time_limit * max(runs / RUNS_PER_TIME_LIMIT, 1),
            probe=replace(probe, raises=raises or probe.raises, repeats=runs),
            compare=stored_comparator(exercise.compare, exercise.check, self.capturer),
            builds_on=[other.name for other in assignment.called_by(exercise)],
            cases=[],
            rules=list(exercise.rules),
        )
        """The exercise with no cases yet."""
        solutions = [one.reference for one in assignment.exercises if isinstance(one, Exercise)]
        # A probe sees only what students are asked for or given. It looks in the solutions' own modules,
        # where a mistake upstream may have been swapped in.
        self._homes = {one.__name__: _home_of(one) for one in (*assignment.supplied, *solutions)}

    def compare_by(self, compare: Comparator) -> None:
        """From now on, in place of the declared comparator."""
        self.stored = self.stored.model_copy(update={"compare": compare})

    def run(
        self,
        arguments: list[Plain],
        keywords: dict[str, Plain],
        solution: Any = None,
        others: Mapping[str, Any] | None = None,
    ) -> Any:
        """What the probe sees, with `solution` in place of the exercise's own, and `others` of those names."""
        probe = self.stored.probe
        names = {} if probe.call == self.exercise.name else self._work()
        names |= {**(others or {}), self.exercise.name: solution or self.exercise.reference}
        work = SimpleNamespace(**names)
        try:
            return probe.run(work, arguments, keywords)
        except Exception as error:
            if kind := probe.counts_as(error):
                return Thrown(kind)
            if isinstance(error, AttributeError) and error.obj is work:
                raise Ungradable(
                    f"its probe uses work.{error.name}, which is no exercise or supplied function of the assignment"
                ) from error
            raise

    def _work(self) -> dict[str, Any]:
        return {name: home[name] for name, home in self._homes.items()}

    def result(self, case: Case, solution: Any = None, others: Mapping[str, Any] | None = None) -> Plain:
        """As the judge would get it from a student who wrote `solution`."""
        try:
            seen = self.run(case.arguments, case.keywords, solution, others)
        except NameError:
            raise  # A slip of the author's, never the mistake that was meant.
        except Exception:
            return RAISED
        return seen if isinstance(seen, Thrown) else to_plain(seen, case.room)

    def case(self, given: Arguments, origin: Origin, edge: str | None = None, expected: Any = None) -> Case:
        arguments, keywords = self._inputs(given)
        if expected is None:
            expected = self._expected(arguments, keywords)
        if self.stored.probe.repeats > 1 and (opaque := first_opaque(expected)):
            raise Ungradable(
                f"one of its results holds a {opaque.description}. SameDistribution() takes plain values of up to "
                f"{MOST_IN_A_DRAW} numbers, so draw smaller cases or give a probe that returns less"
            )
        expected = expected if isinstance(expected, Thrown) else checked_result(expected)
        return Case(arguments=arguments, keywords=keywords, expected=expected, origin=origin, edge=edge)

    def _inputs(self, given: Arguments) -> Inputs:
        if not isinstance(given, (tuple, Call)):
            raise Ungradable(f"a case must be a tuple of arguments or a Call, not {type(given).__name__}")
        call = given if isinstance(given, Call) else Call(*given)
        return self.capturer.value(list(call.arguments)), self.capturer.value(call.keywords)

    def _expected(self, arguments: list[Plain], keywords: dict[str, Plain]) -> Any:
        try:
            if self.exercise.target:
                return self.exercise.target(*fresh(arguments), **fresh(keywords))
            return self.run(arguments, keywords)
        except TypeError:
            self._require_fit(arguments, keywords)
            raise

    def _require_fit(self, arguments: list[Plain], keywords: dict[str, Plain]) -> None:
        function = self.stored.probe.function
        signature = inspect.signature(function.load() if function else self.exercise.reference)
        try:
            signature.bind(*[None] * bool(function), *arguments, **keywords)
        except TypeError as error:
            raise Ungradable(
                f"a case does not fit the parameters {signature}: {error}. "
                "A case with keyword arguments is written Call(x, name=value)"
            ) from None

    def with_rules_measured(self, stored: StoredExercise) -> StoredExercise:
        """With the budgets worked out. A rule that the reference breaks, or that names nothing, is refused."""
        if not stored.rules:
            return stored
        work = SimpleNamespace(**self._work())

        def draw(source: Any) -> Inputs:
            return self._inputs(source(np.random.default_rng(0)) if callable(source) else source)

        try:
            rules = [rule.measured(work, stored.subject, draw) for rule in self.exercise.rules]
        except RuleUnusable as refusal:
            raise Ungradable(str(refusal)) from None
        stored = stored.model_copy(update={"rules": rules})
        self._require_rules_kept(stored, work)
        return stored

    def _require_rules_kept(self, stored: StoredExercise, work: SimpleNamespace) -> None:
        folder = Path(inspect.getfile(self.exercise.reference)).parent

        def locate(file: str, line: int) -> tuple[Message, str]:
            code = linecache.getline(str(folder / file), line)
            return Message(id=f"{file}, line {line}"), code.strip()

        for rule in stored.rules:
            for name in rule.names if isinstance(rule, Forbid) else ():
                _require_known(name)
            for arguments in stored.arguments_for(rule):
                if objection := rule.objection(
                    rule.probe().run(work, arguments, {"folder": str(folder)}), locate
                ):
                    raise Ungradable(f"the reference breaks its own rule (“{objection}”)")

    def accepts(self, got: Plain, case: Case, factor: float = 1) -> bool:
        """Whether `got` is right on `case`, at `factor` times the tolerance."""
        compare = (
            Close() if isinstance(case.expected, Thrown) else self.stored.comparator_for(case).scaled(factor)
        )
        return got is not RAISED and compare.given(case.arguments, case.keywords).matches(got, case.expected)
