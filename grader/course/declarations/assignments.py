"""An assignment, which of its exercises use each other, and the course."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.course.declarations.answers import Answer, Written
from grader.course.declarations.exercises import Exercise, Function
from grader.course.declarations.refusals import declaring_file
from grader.course.reach import names_in, used_by
from grader.errors import CourseError
from grader.suite.workspace import NotebookPlan
from grader.values import Probe
from grader.written import Slot

if TYPE_CHECKING:
    from grader.course.lessons import Lessons

LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "matplotlib")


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
    file: str = field(default_factory=declaring_file)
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
    unsolved: Mapping[str, bytes] = field(default_factory=dict)
    """Those notebooks as they are handed out, in the form of a hand-in's files."""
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
            raise CourseError(f"{declaring_file()}: each assignment needs a name of its own.")
