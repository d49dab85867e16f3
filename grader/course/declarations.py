"""How a course is written down."""

import inspect
import keyword
import math
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from grader.course.reach import names_in, used_by
from grader.errors import CourseError
from grader.suite import Plot
from grader.suite.comparators import Close, Comparator, SameDistribution
from grader.suite.rules import AnyRule, Rule, Unchanged
from grader.suite.workspace import NotebookPlan
from grader.values import Probe
from grader.written import Slot

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from grader.course.lessons import Lessons

Function: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = "tuple[Any, ...] | Call"
CaseSource: TypeAlias = "Callable[[np.random.Generator], Arguments] | SearchStrategy[Arguments]"

LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "matplotlib")
NOT_GIVEN: Any = object()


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


def _declaring_file() -> str:
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return next(name for name in files if name != __file__ and not name.startswith("<"))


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
            **_common_problems(self),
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
        _refuse(self.name, problems)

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
            "its name must be a Python name": not str(self.name).isidentifier()
            or keyword.iskeyword(self.name),
            **_common_problems(self),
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
        _refuse(self.name, problems)

    @property
    def is_fixed(self) -> bool:
        return True


def _common_problems(one: Exercise | Answer) -> dict[str, object]:
    return {
        "points must be a positive number": not (
            isinstance(one.points, (int, float))
            # A notebook may have tests that only tell students how they are doing.
            and (one.points > 0 or (one.points == 0 and isinstance(one, Answer) and bool(one.tests)))
        ),
        "compare must be a comparator, such as Close()": not isinstance(one.compare, Comparator),
        "check must be a function of the result and a case's arguments": one.check
        and not callable(one.check),
        "give either compare or check": one.check and one.compare != Close(),
        "time_limit must be positive": not one.time_limit > 0,
        "a mistake's credit must be from 0 to 1": any(not 0 <= (m.credit or 0) <= 1 for m in one.mistakes),
    }


def _refuse(name: str, problems: Mapping[str, object]) -> None:
    for problem, found in problems.items():
        if found:
            raise CourseError(f"{_declaring_file()}: exercise {name}: {problem}.")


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
            isinstance(text, str) and text.strip() and _is_number(points)
            for text, points in self.rubric.items()
        )
        reach = sum(points for points in self.rubric.values() if points > 0) if is_rubric else 0
        problems = {
            "its name must be a Python name": not str(self.name).isidentifier()
            or keyword.iskeyword(self.name),
            "points must be a positive number": not (_is_number(self.points) and self.points > 0),
            'rubric takes the points of each item, such as {"names the units": 2}': not is_rubric,
            f"its rubric gives at most {reach:g} of its {self.points} points": (
                _is_number(self.points) and 0 < reach < self.points - 1e-9
            ),
            'kind must be "text", "code" or "figure"': self.kind not in ("text", "code", "figure"),
        }
        _refuse(self.name, problems)


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and math.isfinite(value)


def namespace_of(solution: Function) -> dict[str, Any]:
    """The top-level names of the module that defines a function or a class."""
    return vars(sys.modules[solution.__module__]) if inspect.isclass(solution) else solution.__globals__


@dataclass(frozen=True)
class Table:
    """Data that students get in their kit.

    For example:

        data=lambda: {"points": Table(["x", "y"], [[0, 1], [2, 3]])}
    """

    columns: Sequence[str]
    rows: Any


@dataclass(frozen=True)
class Assignment:
    """The questions that students hand in together.

    For example:

        Assignment("averages", "Averages", [mean, median], files=["data/heights.csv"])
    """

    name: str
    """Also the name of the module that students hand in."""
    title: str
    exercises: Sequence[Exercise | Answer | Written]
    introduction: str = ""
    supplied: Sequence[Function] = ()
    """Self-contained functions whose source the starter holds. They are not marked."""
    data: Callable[[], Mapping[str, Table]] | None = None
    file: str = field(default_factory=_declaring_file)
    files: Sequence[str | Path] | Mapping[str, str | Path] = ()
    """Files and folders beside `file` that students may read, or a mapping to them from where students find them."""
    top_level_time_limit: float | None = None
    """Seconds for a statement outside the functions, such as one that trains a model. The usual limit is 3."""
    memory_limit: int | None = None
    """In MiB. The usual limit is 512."""
    modules: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For several modules or a package: the names of the exercises in each, by its import name."""
    line_hints: bool = True
    """Whether the feedback on a wrong function names the line to look at."""
    starter: str | Path | None = None
    """A module or a notebook beside `file` to hand out, without its marked solutions, in place of the usual starter."""
    notebooks: Sequence[NotebookPlan] = ()
    """Set where the assignment is read from the instructor's notebooks."""
    solution: str = ""
    """The code of those notebooks."""
    hidden_files: Sequence[str] = ()
    """Those of `files` that only a notebook's hidden tests may read."""

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or not self.exercises:
            raise CourseError(f"{self.file}: assignment {self.name!r} needs a module's name and an exercise.")
        if (
            not isinstance(self.top_level_time_limit or 0, (int, float))
            or type(self.memory_limit or 0) is not int
        ):
            raise CourseError(
                f"{self.file}: give top_level_time_limit in seconds, and memory_limit in whole MiB."
            )
        placed = sorted(name for names in self.modules.values() for name in names)
        if self.modules and placed != sorted(exercise.name for exercise in self.exercises):
            raise CourseError(
                f"{self.file}: the modules of {self.name} must list each of its exercises once."
            )
        if not all(word.isidentifier() for module in self.modules for word in module.split(".")):
            raise CourseError(
                f"{self.file}: name the modules of {self.name} as in an import, such as layers.dense."
            )
        if self.starter and (self.modules or Path(self.starter).suffix not in (".py", ".ipynb")):
            raise CourseError(f"{self.file}: the starter of {self.name} must be its one module or notebook.")
        earlier: set[str] = set()
        for exercise in self.exercises:
            if exercise.name in earlier:
                raise self.error(exercise, "it is declared twice")
            if unknown := set(exercise.builds_on) - earlier:
                raise self.error(exercise, f"builds_on names {min(unknown)}, which is no earlier exercise")
            earlier.add(exercise.name)

    @property
    def automatic(self) -> list[Exercise | Answer]:
        """The exercises that the judge marks."""
        return [one for one in self.exercises if not isinstance(one, Written)]

    @property
    def written(self) -> list[Written]:
        return [one for one in self.exercises if isinstance(one, Written)]

    @property
    def slots(self) -> list[Slot]:
        """Where a hand-in has each written answer."""
        return [(one.slot or Slot(name="")).model_copy(update={"name": one.name}) for one in self.written]

    def error(self, exercise: Exercise | Answer | Written, problem: str) -> CourseError:
        return CourseError(f"{self.file}: exercise {exercise.name}: {problem}.")

    def called_by(self, exercise: Exercise) -> list[Exercise]:
        """The other exercises that its reference or its probe uses, directly or not, in order."""
        names = [exercise.name]
        for name in names:
            names += [other for other in self._uses.get(name, ()) if other not in names]
        return [one for one in self.exercises if one.name in names[1:] and isinstance(one, Exercise)]

    def upstream(self, exercise: Exercise) -> list[Exercise]:
        """Those of `called_by` that come before it."""
        names = [one.name for one in self.exercises]
        return [one for one in self.called_by(exercise) if names.index(one.name) < names.index(exercise.name)]

    def called_directly_by(self, exercise: Exercise) -> list[Exercise]:
        """Those of `called_by` with no other exercise in between."""
        return [one for one in self.called_by(exercise) if one.name in self._uses[exercise.name]]

    @cached_property
    def _uses(self) -> dict[str, list[str]]:
        solutions = {one.name: one.reference for one in self.exercises if isinstance(one, Exercise)}
        uses = {one.name: list(one.builds_on) for one in self.automatic}
        for exercise in self.exercises:
            if isinstance(exercise, Exercise):
                used, seen = used_by(exercise.reference, solutions.values()), _names_in_probe(exercise.probe)
                uses[exercise.name] += [
                    name for name, one in solutions.items() if name in seen or any(one is u for u in used)
                ]
        return uses


def _names_in_probe(probe: Function | Probe | None) -> set[str]:
    if isinstance(probe, Probe):
        return set(probe.attributes)
    return set(names_in(probe.__code__)) if probe else set()


@dataclass(frozen=True)
class Course:
    """What `course.py` defines, under the name `course`.

    For example:

        course = Course([averages], libraries=["numpy", "pandas"])
    """

    assignments: Sequence[Assignment]
    libraries: Sequence[str] = LIBRARIES
    """What students are promised. If one is missing, that is the grader's fault."""
    lessons: "Lessons | None" = None
    submissions: Path | None = None
    """Example hand-ins: a folder for each assignment, with its outcomes in `<assignment>.toml` beside it."""

    def __post_init__(self) -> None:
        names = [assignment.name.casefold() for assignment in self.assignments]
        if len(set(names)) < len(names):
            raise CourseError(f"{_declaring_file()}: each assignment needs a name of its own.")
