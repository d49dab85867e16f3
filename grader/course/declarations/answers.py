"""The questions that have no inputs: those that the judge marks, and those that a person does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from grader.course.declarations.exercises import Function, Mistake
from grader.course.declarations.refusals import is_number, is_python_name, marking_problems, refuse
from grader.suite.comparators import Close, Comparator
from grader.values import Probe
from grader.written import Slot

NOT_GIVEN: Any = object()


@dataclass(frozen=True)
class Option:
    """One option of a multiple choice. Students answer with its `value`, such as "b" or 2.

    For example:

        options=[Option("a", "It is faster.", advice="The speed is the same."), Option("b", "Units differ.")]
    """

    value: str | int
    text: str
    advice: str = ""
    """For a student who is wrong about this option."""
    credit: float = 0


@dataclass(frozen=True)
class Test:
    """One of several tests of an `Answer`, which earns its share of the points on its own.

    For example:

        tests=[Test("len(rows)", 22), Test("rows[0]", 9.5, weight=3, hidden=True)]
    """

    __test__ = False  # It is none of pytest's.

    probe: Function | Probe | str
    """A function of the work, or statements that run among the student's names and end in an expression."""
    expected: Any = NOT_GIVEN
    compare: Comparator = field(default_factory=Close)
    check: Function | None = None
    weight: float = 1
    hidden: bool = False


@dataclass(frozen=True)
class CellTest(Test):
    """A test of an instructor's notebook, split into statements for the child and comparisons for the judge."""

    size: int = 0
    """How many numbers it may send back."""
    repeats_open: bool = False
    """Whether it is hidden, and holds the open tests' statements too."""


@dataclass(frozen=True)
class Answer:
    """A question with no inputs. By default the student answers in the top-level variable `name`.

    For example:

        Answer("rows", 1, "How many rows has the table?", 756)
    """

    name: str
    points: float
    task: str
    expected: Any = NOT_GIVEN
    """The right value, or a function with no parameters that gives it. The handout never shows it."""
    compare: Comparator = field(default_factory=Close)
    check: Function | None = None
    options: Sequence[Option] = ()
    """Makes it a multiple choice. If several are right, `expected` is a set of their values."""
    mistakes: Sequence[Mistake] = ()
    """Each one's function has no parameters, and gives the wrong value."""
    probe: Function | Probe | str | None = None
    """What to look at in place of the variable, as in a `Test`."""
    tests: Sequence[Test] = ()
    """In place of one expected value."""
    check_in_kit: bool = False
    """Whether the kit says if the answer is right. It then holds the answer, where a student can dig it out."""
    time_limit: float = 10.0
    all_or_nothing: bool = False
    """Whether one failed test costs all the points."""

    builds_on = ()

    def __post_init__(self) -> None:
        values = [
            str(option.value).strip().casefold() for option in self.options if isinstance(option, Option)
        ]
        problems = {
            "its name must be a Python name": not is_python_name(self.name),
            # A notebook may have tests that only tell students how they are doing.
            "points must be a positive number": not (
                is_number(self.points) and (self.points > 0 or (self.points == 0 and self.tests))
            ),
            **marking_problems(self),
            "options takes an Option(value, text) for each, with values that differ": (
                len(set(values)) < len(self.options)
            ),
            "an option's credit must be from 0 to 1": any(
                not 0 <= getattr(option, "credit", 0) <= 1 for option in self.options
            ),
            "options are compared as they are, with no compare or check": (
                self.options and (self.check or self.compare != Close())
            ),
            "with tests, each has its own probe, expected value and comparator": self.tests
            and (self.expected is not NOT_GIVEN or self.options or self.probe or self.check or self.mistakes),
            "its tests need weights of 0 or more, and not all 0": self.tests
            and (any(test.weight < 0 for test in self.tests) or not any(test.weight for test in self.tests)),
        }
        refuse(self.name, problems)

    @property
    def is_fixed(self) -> bool:
        return True


@dataclass(frozen=True)
class Written:
    """A question that a person marks: a text with mathematics, some code, or a figure.

    For example:

        Written("why_scale", 4, "Why scale first?", rubric={"names the units": 2, "gives an example": 2})
    """

    name: str
    points: float
    task: str
    rubric: Mapping[str, float] = field(default_factory=dict)
    """What earns points, or with a negative number loses them. Students see it only with their marks."""
    kind: Literal["text", "code", "figure"] = "text"
    """What the starter has a place for. Any answer may hold all three."""
    slot: Slot | None = None
    """Set where the question is read from the instructor's notebook."""

    builds_on = ()

    def __post_init__(self) -> None:
        is_rubric = isinstance(self.rubric, Mapping) and all(
            isinstance(text, str) and text.strip() and is_number(points)
            for text, points in self.rubric.items()
        )
        reach = sum(points for points in self.rubric.values() if points > 0) if is_rubric else 0
        problems = {
            "its name must be a Python name": not is_python_name(self.name),
            "points must be a positive number": not (is_number(self.points) and self.points > 0),
            'rubric takes the points of each item, such as {"names the units": 2}': not is_rubric,
            f"its rubric gives at most {reach:g} of its {self.points} points": (
                is_number(self.points) and 0 < reach < self.points - 1e-9
            ),
            'kind must be "text", "code" or "figure"': self.kind not in ("text", "code", "figure"),
        }
        refuse(self.name, problems)
