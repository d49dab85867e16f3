"""What every command needs of a course: its outline and its suites. A kit holds no more than this."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from grader.errors import GraderError
from grader.intake.names import assignment_meant
from grader.intake.untouched import HandedOut
from grader.model import Model
from grader.suite import Suite
from grader.written import Slot

if TYPE_CHECKING:
    from grader.course.declarations import Assignment, Course
    from grader.course.lessons import Lessons

OUTLINE_FILE = "outline.json"


class Outline(Model):
    version: str
    exercises: dict[str, list[str]]
    """The exercises' names, by assignment."""
    supplied: dict[str, list[str]] = {}  # noqa: RUF012
    """The names of the functions that each assignment's starter comes with."""
    written: dict[str, list[Slot]] = {}  # noqa: RUF012
    """Where a hand-in has its answers to those of the exercises that a person marks."""
    answers: dict[str, dict[str, bool]] = {}  # noqa: RUF012
    """Each assignment's questions with no inputs, and whether a variable of its name holds the answer."""
    modules: dict[str, dict[str, list[str]]] = {}  # noqa: RUF012
    """For each assignment with several modules, the exercises in each."""
    files: dict[str, list[str]] = {}  # noqa: RUF012
    """The paths of the files that each assignment's students are given."""
    notebooks: dict[str, dict[str, list[str]]] = {}  # noqa: RUF012
    """For each assignment that is the instructor's notebooks, the labels of each one's cells."""
    handed_out: dict[str, HandedOut] = {}  # noqa: RUF012
    """For each assignment whose starter the instructor wrote."""
    out_of: dict[str, float] = {}  # noqa: RUF012
    """What an assignment's points are scaled to, unless the policy says otherwise."""
    sources: list[Path] = []  # noqa: RUF012
    """The files and folders that `version` is a digest of."""
    public: list[Path] = []  # noqa: RUF012
    """Those of them that are only data for students. Others may use them too, so their modes are left alone."""
    submissions: Path | None = None


class CourseHandle:
    """A course as a kit holds it: an outline, practice suites and catalogs in one folder, and no code."""

    is_kit = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def catalogs(self) -> Path:
        return self.folder / "locale"

    @cached_property
    def outline(self) -> Outline:
        return Outline.model_validate_json((self.folder / OUTLINE_FILE).read_bytes())

    @property
    def closed_paths(self) -> list[Path]:
        """What no hand-in may read."""
        return [self.folder]

    @property
    def notebook_secrets(self) -> list[Path]:
        """The instructor's notebooks and hidden files, which may lie among anything else."""
        return []

    def load(self) -> "Course":
        raise GraderError("A kit holds the open cases only. This needs the instructor's course.")

    @property
    def lessons(self) -> "Lessons | None":
        return self.load().lessons

    @property
    def libraries(self) -> Sequence[str]:
        return self.load().libraries

    def require(self, assignment: str) -> str:
        """The assignment's name as the course spells it."""
        if name := assignment_meant(assignment, self.outline.exercises):
            return name
        known = ", ".join(self.outline.exercises)
        raise GraderError(f"There is no assignment {assignment!r}. The course has: {known}.")

    def assignment(self, name: str) -> "Assignment":
        return next(found for found in self.load().assignments if found.name == self.require(name))

    def practice(self, assignment: str) -> Suite:
        return Suite.from_bytes((self.folder / f"{self.require(assignment)}.suite").read_bytes())

    def confirmed_practice(self, assignment: str) -> Suite:
        """For pinning or handing out: cached cases are used only if the reference still agrees with them."""
        return self.practice(assignment)

    def open_data(self, assignment: str, path: str) -> BinaryIO:
        """One of the assignment's data files, by its path in the kit, of which `folder` is `.engine/course`."""
        return (self.folder.parent.parent / path).open("rb")

    def draw(self, assignment: str, seed: int) -> Suite:
        """The practice suite with hidden cases from `seed`."""
        from grader.course.building import add_hidden

        return add_hidden(self.confirmed_practice(assignment), self.assignment(assignment), seed)
