"""Rules about how a result is reached. Each is one more probe, and a way to read what that saw."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from grader.messages import Message, message
from grader.model import Model
from grader.values import Code, Imported, Plain, Probe, budgets, fresh, inspections, printable, show_arguments

Inputs = tuple[list[Plain], dict[str, Plain]]
Locate = Callable[[str, int], tuple[Message, str] | None]
"""From a file and a line to the place in words and the code there, if the hand-in has that file."""

LONGEST_TIME_BUDGET = 5


class RuleUnusable(Exception):
    """The text completes a sentence that names the exercise."""


class Subject(NamedTuple):
    """The exercise that a rule is about."""

    name: str
    probe: Probe
    cases: list[Inputs]
    """The open ones."""


class Rule(Model):
    credit: float = Field(default=0, ge=0, le=1)
    """The share of its points that work keeps if it breaks the rule."""

    @abstractmethod
    def probe(self) -> Probe:
        """It returns None where the rule is kept."""

    @abstractmethod
    def arguments(self, subject: Subject) -> list[list[Plain]]:
        """Those of each run of the probe."""

    def measured(self, reference: Any, subject: Subject, draw: Callable[[Any], Inputs]) -> Self:
        """The rule as a suite holds it, with what it needs to know of the `reference`. `draw` takes a source."""
        return self

    @abstractmethod
    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        """What to tell the student, if what the probe saw is a breach. The child may have sent anything."""

    @abstractmethod
    def statement(self) -> Message:
        """The rule, for the handout."""


def _in_full(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError('a rule takes each name as a string of its own, as in Forbid("scipy", "sorted")')
    return f"numpy.{name[3:]}" if name.startswith("np.") else name


def _inspection(function: Callable[..., Any]) -> Probe:
    return Probe(function=Code("inspect", uses={"inspect": Imported(function.__module__, function.__name__)}))


class SourceRule(Rule):
    """A rule on what the code holds, and not on what it does."""

    method: str = ""
    """Where the exercise is a class: the one method that the rule is for."""

    def measured(self, reference: Any, subject: Subject, draw: Callable[[Any], Inputs]) -> Self:
        if self.method and not hasattr(getattr(reference, subject.name), self.method):
            raise RuleUnusable(f'a rule has method="{self.method}", but {subject.name} has no such method')
        return self

    def _covered(self, subject: Subject) -> str:
        return f"{subject.name}.{self.method}" if self.method else subject.name

    def _stated(self, rule: Message) -> Message:
        return message("In `{part}`: {problem}", part=self.method, problem=rule) if self.method else rule


class Forbid(SourceRule):
    """Libraries ("sklearn"), functions ("numpy.linalg.norm", "sorted") or methods (".sort") that must not be used.

    For example:

        rules=[Forbid("scipy", "np.linalg.norm", credit=0.5)]
    """

    kind: Literal["forbid"] = "forbid"
    names: list[str] = Field(min_length=1)

    def __init__(self, /, *names: str, **fields: Any) -> None:
        super().__init__(**{"names": list(map(_in_full, names)), **fields})

    def probe(self) -> Probe:
        return _inspection(inspections.find_forbidden)

    def arguments(self, subject: Subject) -> list[list[Plain]]:
        return [[self._covered(subject), self.names]]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (str(file), int(line), str(name)) if name in self.names:
                if (found := locate(file, line)) is None:
                    return message("The task does not allow `{name}`.", name=name)
                return message(
                    "The task does not allow `{name}`. It is used in {place}: `{code}`",
                    name=name,
                    place=found[0],
                    code=found[1],
                )
        return None

    def statement(self) -> Message:
        return self._stated(
            message("Do not use: {names}.", names=", ".join(f"`{name}`" for name in self.names))
        )


class NoLoops(SourceRule):
    """No `for`, `while` or comprehension, in the exercise or in a helper that it uses.

    For example:

        rules=[NoLoops(credit=0.5)]
    """

    kind: Literal["no-loops"] = "no-loops"

    def probe(self) -> Probe:
        return _inspection(inspections.find_loop)

    def arguments(self, subject: Subject) -> list[list[Plain]]:
        return [[self._covered(subject)]]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (str(file), int(line)) if found := locate(file, line):
                return message(
                    "The task does not allow loops. There is one in {place}: `{code}`",
                    place=found[0],
                    code=found[1],
                )
        return None

    def statement(self) -> Message:
        return self._stated(message("Use no loops or comprehensions."))


class Unchanged(Rule):
    """A call must leave its arguments as they were.

    For example:

        rules=[Unchanged()]
    """

    kind: Literal["unchanged"] = "unchanged"

    def probe(self) -> Probe:
        return _inspection(inspections.find_change)

    def arguments(self, subject: Subject) -> list[list[Plain]]:
        return [[subject.name, arguments, keywords] for arguments, keywords in subject.cases]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (str(argument),):
                return message(
                    "The function changes its argument {argument}, which the task does not allow. Work on a copy.",
                    argument=printable(argument, 40),
                )
        return None

    def statement(self) -> Message:
        return message("Leave the arguments unchanged.")


class CallBudget(Rule):
    """How often one case may call the functions that it is given, or the function named `of`.

    For example:

        rules=[CallBudget(60)]
        rules=[CallBudget(times=2, of="np.linalg.solve")]  # Twice as often as the reference does.
    """

    kind: Literal["calls"] = "calls"
    at_most: int | None = Field(default=None, ge=0)
    times: float | None = Field(default=None, ge=1)
    of: str = ""
    """An exercise, a supplied function or a library's."""
    limits: list[int] = []  # noqa: RUF012
    """For each open case. Building the course fills it in."""

    def __init__(self, at_most: int | None = None, *, of: str = "", **fields: Any) -> None:
        super().__init__(**{"at_most": at_most, "of": _in_full(of), **fields})

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if (self.at_most is None) == (self.times is None):
            raise ValueError("CallBudget needs either a number of calls, or times=")
        return self

    def measured(self, reference: Any, subject: Subject, draw: Callable[[Any], Inputs]) -> Self:
        counts = [
            budgets.count_calls(reference, subject.probe, *fresh(list(case)), self.of, math.inf)[0]  # type: ignore[call-arg]
            for case in subject.cases
        ]
        if not any(counts):
            raise RuleUnusable(
                f"the reference never calls {self.of or 'a function among its arguments'}, so CallBudget counts "
                'nothing. Name the function to count, as in of="np.linalg.solve"'
            )
        limits = [math.ceil(self.times * max(count, 1)) if self.times else self.at_most for count in counts]
        return self.model_copy(update={"limits": limits})

    def probe(self) -> Probe:
        return _inspection(budgets.count_calls)

    def arguments(self, subject: Subject) -> list[list[Plain]]:
        return [
            [subject.probe, *case, self.of, most]
            for case, most in zip(subject.cases, self.limits, strict=False)
        ]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (int(calls), int(most)) if calls > most and most in self.limits:
                return message(
                    "On one case, {function} is called more than {most} times, which is over the task's budget.",
                    function=self._function(),
                    most=most,
                )
        return None

    def _function(self) -> Message | str:
        return f"`{self.of}`" if self.of else message("the given function")

    def statement(self) -> Message:
        if self.times:
            return message(
                "Call {function} at most {times} times as often as the course's solution does.",
                function=self._function(),
                times=self.times,
            )
        return message(
            "Call {function} at most {most} times.", function=self._function(), most=self.at_most or 0
        )


class TimeBudget(Rule):
    """On one large case, drawn from `on`, the work may take `times` the processor time of the reference.

    For example:

        rules=[TimeBudget(10, on=lambda rng: (rng.normal(size=200_000),), credit=0.5)]
    """

    kind: Literal["time"] = "time"
    times: float = Field(ge=5)
    """Right solutions differ, and so do machines. A loop in place of NumPy costs 50 or more."""
    on: Any
    """A source of cases. A suite holds the inputs that were drawn from it."""
    allowed: list[float] = []  # noqa: RUF012
    """The limit, in units of each of `budgets.yardsticks`. Building the course fills it in."""

    def __init__(self, times: float, **fields: Any) -> None:
        super().__init__(**{"times": times, **fields})

    def measured(self, reference: Any, subject: Subject, draw: Callable[[Any], Inputs]) -> Self:
        arguments, keywords = draw(self.on)
        taken = [
            budgets.seconds_taken(reference, subject.probe, fresh(arguments), fresh(keywords))
            for _ in range(3)
        ]
        limit = self.times * sorted(taken)[1]
        if limit > LONGEST_TIME_BUDGET:
            raise RuleUnusable(
                f"its TimeBudget comes to {limit:.1f} s, and may be at most {LONGEST_TIME_BUDGET} s. "
                "Draw a smaller case"
            )
        allowed = [limit / unit for unit in budgets.yardsticks()]
        return self.model_copy(update={"on": (arguments, keywords), "allowed": allowed})

    def probe(self) -> Probe:
        return _inspection(budgets.find_slowness)

    def arguments(self, subject: Subject) -> list[list[Plain]]:
        return [[subject.probe, *self.on, self.allowed]]

    def objection(self, seen: Plain, locate: Locate) -> Message | None:
        match seen:
            case (float(),):
                return message(
                    "It takes more than {times} times as long as the course's solution on this input: {inputs}",
                    times=self.times,
                    inputs=show_arguments(*self.on),
                )
        return None

    def statement(self) -> Message:
        return message(
            "On a large input it may take at most {times} times as long as the course's solution.",
            times=self.times,
        )


AnyRule = Annotated[Forbid | NoLoops | Unchanged | CallBudget | TimeBudget, Field(discriminator="kind")]
