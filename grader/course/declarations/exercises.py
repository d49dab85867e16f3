"""A function or a class that students write, with its cases and its known mistakes."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from grader.course.declarations.refusals import is_number, marking_problems, refuse
from grader.suite import Plot
from grader.suite.comparators import Close, Comparator, SameDistribution
from grader.suite.rules import AnyRule, Rule, Unchanged
from grader.values import Probe

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


Function: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = "tuple[Any, ...] | Call"
CaseSource: TypeAlias = "Callable[[np.random.Generator], Arguments] | SearchStrategy[Arguments]"


class Call:
    """A case with keyword arguments, as in `Call(x, steps=10)`. Any other case is a plain tuple.

    For example:

        cases=lambda rng: Call(rng.normal(size=5), steps=10)
    """

    def __init__(self, /, *arguments: Any, **keywords: Any) -> None:
        self.arguments, self.keywords = arguments, keywords


@dataclass(frozen=True)
class Mistake:
    """A wrong implementation that students really write, and what to tell them. Several may share a name.

    For example:

        Mistake("n-minus-1", lambda x: x.var(ddof=1), "This course divides by n.")
    """

    name: str
    function: Function
    advice: str
    credit: float | None = None
    """Its share of the points. By default a half, or three quarters if it shows only on edge cases."""


@dataclass(frozen=True)
class Edge:
    """Inputs that are unusual, such as an empty list. A function that fails only on them keeps 75%.

    `source` is a source of cases, or in `examples` the arguments themselves. Feedback says "It fails on:"
    and then `about`, so write `Edge("an empty list", ...)`.

    For example:

        cases=[vectors, Edge("an empty list", lambda rng: ([],))]
    """

    about: str
    source: "Arguments | CaseSource"


@dataclass(frozen=True)
class LessonCase:
    """One of the lesson's own computations. `expected` defaults to what the reference gives.

    For example:

        lesson=lambda: [LessonCase(([1.0, 2.0, 6.0],), expected=3.0)]
    """

    arguments: Arguments
    expected: Any = None
    edge: str | None = None
    """Where the computation is an edge case: what `Edge.about` would say."""


def _is_source(source: object) -> bool:
    inner = source.source if isinstance(source, Edge) else source
    return callable(inner) or type(inner).__module__.startswith("hypothesis.")


@dataclass(frozen=True)
class Exercise:
    """A function or a class that students write. It is right if it does what `reference` does.

    For example:

        Exercise(mean, points=2, task="Return the mean of `x`.", cases=lambda rng: (rng.normal(size=5),))
    """

    reference: Function
    """Gives the exercise its name, its parameters and its right answers."""
    points: float
    task: str
    """What the student is asked, for the starter and the handout."""
    cases: "CaseSource | Edge | Sequence[CaseSource | Edge]" = ()
    """Sources of practice and hidden cases. Every source is drawn from."""
    compare: Comparator = field(default_factory=Close)
    examples: "Sequence[Arguments | Edge]" = ()
    """Inputs small enough to check by hand. By default the smallest of some drawn cases."""
    lesson: Callable[[], Sequence[LessonCase]] | None = None
    mistakes: Sequence[Mistake] = ()
    builds_on: Sequence[str] = ()
    """Earlier exercises that the reference calls without naming them in its code. The others are found."""
    draws: int | None = None
    """Ordinary cases drawn for practice, and again for hidden. By default as many as are cheap, from 6 to 200."""
    time_limit: float = 10.0
    """Seconds for any ten cases in a row. If `draws` is given: for all the open cases, and again for the hidden."""
    target: Function | None = None
    """Gives the expected value where the comparator needs more than the reference's result."""
    plot: Callable[[], Plot] | None = None

    probe: Function | Probe | None = None
    """`probe(work, *arguments)` uses the student's work and returns what it saw. By default it is one call."""
    check: Function | None = None
    """In place of `compare`, where many results are right: `check(result, *arguments)` says whether this one is."""
    raises: type[Exception] | tuple[type[Exception], ...] = ()
    """Where the reference raises one of these, the student's work must too."""
    rules: Sequence[AnyRule] = ()
    """About how the result is reached, such as `Forbid("sklearn")` or `NoLoops()`."""
    check_in_kit: bool = False
    """For a function with no parameters, whose one answer is secret: whether the kit may hold it."""

    def __post_init__(self) -> None:
        is_class = inspect.isclass(self.reference)
        is_defined = (inspect.isfunction(self.reference) or is_class) and self.name.isidentifier()
        owner = getattr(self.reference, "__qualname__", "").rpartition(".")[0]
        problems = {
            f"it is a method. Make the class {owner} the exercise, and call the method in a probe": (
                owner and not owner.endswith("<locals>")
            ),
            "the reference must be a function written with def, or a class": not is_defined,
            "a class needs a probe: a function of the work and a case's arguments that uses the class": (
                is_class and not self.probe
            ),
            "points must be a positive number": not (is_number(self.points) and self.points > 0),
            **marking_problems(self),
            "probe must be a function of the work and a case's arguments": not (
                self.probe is None or isinstance(self.probe, Probe) or inspect.isfunction(self.probe)
            ),
            "raises takes a class of exception, or a tuple of them": not all(
                inspect.isclass(kind) and issubclass(kind, Exception) for kind in self.exceptions
            ),
            "cases needs a source that is not an Edge": all(isinstance(s, Edge) for s in self.sources)
            and (self.sources or (is_defined and self._takes_arguments)),
            "cases takes functions of a random generator, or Hypothesis strategies; arguments go in examples": (
                not all(map(_is_source, self.sources))
            ),
            "rules takes a list of rules, such as [NoLoops()]": not (
                isinstance(self.rules, Sequence) and all(isinstance(rule, Rule) for rule in self.rules)
            ),
            "Unchanged() is for a plain call. In a probe, return the argument too": (
                self.probe and any(isinstance(rule, Unchanged) for rule in self.rules)
            ),
            "draws must be positive": self.draws is not None and not self.draws > 0,
            "raises and target do not go with SameDistribution()": (self.exceptions or self.target)
            and isinstance(self.compare, SameDistribution),
        }
        refuse(self.name, problems)

    @property
    def name(self) -> str:
        return getattr(self.reference, "__name__", repr(self.reference))

    @property
    def sources(self) -> "Sequence[CaseSource | Edge]":
        return self.cases if isinstance(self.cases, Sequence) else [self.cases]

    @property
    def exceptions(self) -> tuple[type[Exception], ...]:
        return tuple(self.raises) if isinstance(self.raises, (tuple, list)) else (self.raises,)

    @property
    def is_fixed(self) -> bool:
        """Whether it is a function with no parameters, whose result a student could simply copy."""
        return self.probe is None and not self._takes_arguments

    @property
    def _takes_arguments(self) -> bool:
        if self.probe is None:
            return inspect.isclass(self.reference) or bool(inspect.signature(self.reference).parameters)
        return inspect.isfunction(self.probe) and len(inspect.signature(self.probe).parameters) > 1


def namespace_of(solution: Function) -> dict[str, Any]:
    """The top-level names of the module that defines a function or a class."""
    return vars(sys.modules[solution.__module__]) if inspect.isclass(solution) else solution.__globals__
