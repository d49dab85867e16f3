"""How a course is written down."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from grader.errors import CourseError
from grader.suite import Plot
from grader.suite.comparators import AnyComparator, Close
from grader.suite.ladder import Comparator

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from grader.course.lessons import Lessons

Function: TypeAlias = Callable[..., Any]
Arguments: TypeAlias = tuple[Any, ...]
CaseSource: TypeAlias = "Callable[[np.random.Generator], Arguments] | SearchStrategy[Arguments]"

LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "matplotlib")


@dataclass(frozen=True)
class Mistake:
    """A wrong implementation that students really write, and what to tell them. Several may share a name."""

    name: str
    function: Function
    advice: str
    credit: float = 0.5


@dataclass(frozen=True)
class Edge:
    """Marks an example's arguments, or a source of cases, as an edge case. `about` completes "It fails on: …"."""

    about: str
    source: "Arguments | CaseSource"


@dataclass(frozen=True)
class LessonCase:
    """One of the lesson's own computations. `expected` defaults to what the reference gives."""

    arguments: Arguments
    expected: Any = None
    edge: str | None = None
    """Where the computation is an edge case: what `Edge.about` would say."""


def _is_source(source: object) -> bool:
    inner = source.source if isinstance(source, Edge) else source
    return callable(inner) or type(inner).__module__.startswith("hypothesis.")


def _declaring_file() -> str:
    files = (frame.filename for frame in inspect.stack(0))
    return next(name for name in files if name != __file__ and not name.startswith("<"))


@dataclass(frozen=True)
class Exercise:
    reference: Function
    """Gives the exercise its name, its parameters and its right answers."""
    points: float
    task: str
    """What the student is asked, for the starter and the handout."""
    cases: "CaseSource | Edge | Sequence[CaseSource | Edge]"
    """Sources of practice and hidden cases. Every source is drawn from."""
    compare: AnyComparator = field(default_factory=Close)
    examples: Sequence[Arguments | Edge] = ()
    """Inputs small enough to check by hand. By default the smallest of some drawn cases."""
    lesson: Callable[[], Sequence[LessonCase]] | None = None
    mistakes: Sequence[Mistake] = ()
    builds_on: Sequence[str] = ()
    """Earlier exercises whose functions the reference calls, by their names in its module."""
    draws: int = 6
    """Ordinary cases drawn for practice, and again for hidden. Each edge source adds two."""
    time_limit: float = 10.0
    """Seconds for all the open cases, and again for all the hidden ones."""
    target: Function | None = None
    """Gives the expected value where the comparator needs more than the reference's result."""
    plot: Callable[[], Plot] | None = None

    def __post_init__(self) -> None:
        problems = {
            "the reference must be a function written with def": not inspect.isfunction(self.reference)
            or not self.name.isidentifier(),
            "points must be a positive number": not (
                isinstance(self.points, (int, float)) and self.points > 0
            ),
            "compare must be a comparator, such as Close()": not isinstance(self.compare, Comparator),
            "cases needs a source that is not an Edge": all(isinstance(s, Edge) for s in self.sources),
            "cases takes functions of a random generator, or Hypothesis strategies; arguments go in examples": (
                not all(map(_is_source, self.sources))
            ),
            "draws and time_limit must be positive": not (self.draws > 0 and self.time_limit > 0),
            "a mistake's credit must be from 0 to 1": any(not 0 <= m.credit <= 1 for m in self.mistakes),
        }
        for problem, found in problems.items():
            if found:
                raise CourseError(f"{_declaring_file()}: exercise {self.name}: {problem}.")

    @property
    def name(self) -> str:
        return getattr(self.reference, "__name__", repr(self.reference))

    @property
    def sources(self) -> "Sequence[CaseSource | Edge]":
        return self.cases if isinstance(self.cases, Sequence) else [self.cases]


@dataclass(frozen=True)
class Table:
    """Data that students get in their kit."""

    columns: Sequence[str]
    rows: Any


@dataclass(frozen=True)
class Assignment:
    name: str
    """Also the name of the module that students hand in."""
    title: str
    exercises: Sequence[Exercise]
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
        earlier: set[str] = set()
        for exercise in self.exercises:
            if exercise.name in earlier:
                raise self.error(exercise, "it is declared twice")
            if unknown := set(exercise.builds_on) - earlier:
                raise self.error(exercise, f"builds_on names {min(unknown)}, which is no earlier exercise")
            earlier.add(exercise.name)

    def error(self, exercise: Exercise, problem: str) -> CourseError:
        return CourseError(f"{self.file}: exercise {exercise.name}: {problem}.")

    def upstream(self, exercise: Exercise) -> list[Exercise]:
        """All that `exercise` builds on, directly or not, in order."""
        names = set(exercise.builds_on)
        for earlier in reversed(self.exercises):
            if earlier.name in names:
                names.update(earlier.builds_on)
        return [earlier for earlier in self.exercises if earlier.name in names]


@dataclass(frozen=True)
class Course:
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
