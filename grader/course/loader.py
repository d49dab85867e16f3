"""Finds a course, and gives its suites without importing it when they are already built."""

import contextlib
import hashlib
import importlib.metadata
import importlib.util
import sys
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import platformdirs

from grader.course.sources import ENGINE, digest, is_own, module_sources, place_of, read_only_from, watching
from grader.errors import CourseError, GraderError
from grader.files import write_whole
from grader.model import Model
from grader.suite import Suite

if TYPE_CHECKING:
    from grader.course.declarations import Assignment, Course

ENTRY_POINTS = "lesson_grader.courses"
COURSE_FILE = "course.py"
OUTLINE_FILE = "outline.json"


class Outline(Model):
    version: str
    exercises: dict[str, list[str]]
    """The exercises' names, by assignment."""
    sources: list[Path] = []  # noqa: RUF012
    """The files and folders that `version` is a digest of."""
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

    def load(self) -> "Course":
        raise GraderError("A kit holds practice cases only. This needs the instructor's course.")

    def require(self, assignment: str) -> str:
        """The assignment's name as the course spells it."""
        for name in self.outline.exercises:
            if name.casefold() == assignment.casefold():
                return name
        known = ", ".join(self.outline.exercises)
        raise GraderError(f"There is no assignment {assignment!r}. The course has: {known}.")

    def assignment(self, name: str) -> "Assignment":
        return next(found for found in self.load().assignments if found.name == self.require(name))

    def practice(self, assignment: str) -> Suite:
        return Suite.from_bytes((self.folder / f"{self.require(assignment)}.suite").read_bytes())

    def open_data(self, assignment: str, path: str) -> BinaryIO:
        """One of the assignment's data files, by its path in the kit, of which `folder` is `.engine/course`."""
        return (self.folder.parent.parent / path).open("rb")

    def draw(self, assignment: str, seed: int) -> Suite:
        """The practice suite with hidden cases from `seed`."""
        from grader.course.building import add_hidden

        return add_hidden(self.practice(assignment), self.assignment(assignment), seed)


class SourceCourse(CourseHandle):
    """A course with its code: a module that defines `course`. Its open cases are cached for the user."""

    is_kit = False

    def __init__(self, module: str, file: Path, installed: bool) -> None:
        super().__init__(file.parent)
        self._module, self._file, self._installed = module, file, installed
        self._course: Course | None = None
        self._data: dict[str, dict[str, bytes | Path]] = {}
        self._imported: set[str] = set()
        self._opened: set[str] = set()

    @cached_property
    def _cache(self) -> Path:
        builder = digest([ENGINE / "course", ENGINE / "suite", ENGINE / "values"])
        key = hashlib.sha256(f"{self._file}{builder}{sys.prefix}".encode(errors="replace")).hexdigest()
        return platformdirs.user_cache_path("lesson-grader") / key[:16]

    @cached_property
    def outline(self) -> Outline:
        with contextlib.suppress(OSError, ValueError):
            stored = Outline.model_validate_json((self._cache / OUTLINE_FILE).read_bytes())
            if stored.version == digest(stored.sources):
                return stored
        course, sources = self.load(), self._sources()
        outline = Outline(
            version=digest(sources),
            exercises={a.name: [exercise.name for exercise in a.exercises] for a in course.assignments},
            sources=sources,
            submissions=course.submissions,
        )
        self._keep(OUTLINE_FILE, outline.model_dump_json().encode(), outline)
        return outline

    @property
    def closed_paths(self) -> list[Path]:
        examples = [self.outline.submissions] if self.outline.submissions else []
        own = [self._file.parent] if not self._installed else []
        modules = [source for source in self.outline.sources if source.suffix == ".py"]
        bytecode = [file for m in modules for file in (m.parent / "__pycache__").glob(f"{m.stem}.*")]
        return [*own, *self.outline.sources, *bytecode, *examples]

    def load(self) -> "Course":
        from grader.course.declarations import Course

        if self._course is None:
            if not self._installed:
                sys.path.insert(0, str(self.folder))
            before = set(sys.modules)
            try:
                with self._watching():
                    course = getattr(importlib.import_module(self._module), "course", None)
            except CourseError:
                raise
            except Exception as error:
                place = place_of(error, self.folder) or self._file
                raise CourseError(f"{place}: {type(error).__name__}: {error}") from error
            if not isinstance(course, Course):
                raise CourseError(f"{self._file} must define `course = Course(...)`.")
            self._course, self._imported = course, sys.modules.keys() - before
        return self._course

    def practice(self, assignment: str) -> Suite:
        file = self._cache / f"{self.require(assignment)}.suite"
        with contextlib.suppress(OSError, GraderError):
            stored = Suite.from_bytes(file.read_bytes())
            if stored.version == self.outline.version:
                return stored
        from grader.course.building import build_practice

        declared, outline = self.assignment(assignment), self.outline
        with self._watching():
            built = build_practice(declared, outline.version, self.load().libraries)
        self._keep(file.name, built.to_bytes(), outline)
        return built

    def open_data(self, assignment: str, path: str) -> BinaryIO:
        from grader.course.data import data_sources, open_source

        if assignment not in self._data:
            self._data[assignment] = data_sources(self.assignment(assignment))
        if path not in self._data[assignment]:
            raise FileNotFoundError(path)
        return open_source(self._data[assignment][path])

    def _sources(self) -> list[Path]:
        """The course's own modules, packages and declared files, and for a folder also its `data`."""
        from grader.course.data import files_read
        from grader.course.declarations import LIBRARIES

        exercises = [exercise for assignment in self.load().assignments for exercise in assignment.exercises]
        names = {
            name.partition(".")[0] for name in (self._module, *(e.reference.__module__ for e in exercises))
        }
        names |= {file.parts[0].removesuffix(".py") for file in self._shipped()}
        found = module_sources(names - {*LIBRARIES, *sys.stdlib_module_names, "grader"})
        found |= set(filter(is_own, module_sources(self._imported)))
        found |= {file for assignment in self.load().assignments for file in files_read(assignment)}
        if not self._installed:
            packages = (file.parent for file in self.folder.glob("*/__init__.py"))
            found |= {path.resolve() for path in (*self.folder.glob("*.py"), *packages, self.folder / "data")}
        return sorted(path for path in found if not found.intersection(path.parents))

    def _shipped(self) -> list[importlib.metadata.PackagePath]:
        """The Python files of the distribution that installed this course."""
        points = [point for point in installed_courses() if self._installed and point.module == self._module]
        files = (file for point in points if point.dist for file in point.dist.files or ())
        return [file for file in files if file.suffix == ".py"]

    def _keep(self, name: str, content: bytes, outline: Outline) -> None:
        """Caches only what the version stands for: not after an edit, nor if other files were read."""
        if read_only_from(self._opened, outline.sources) and digest(outline.sources) == outline.version:
            _store(self._cache / name, content)

    def _watching(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext() if self._installed else watching(self._opened)


@cache
def find_course(name: str | None = None) -> CourseHandle:
    """A course or kit folder, or an installed course. By default the only one added, or else the built-in."""
    if name is not None and (Path(name) / COURSE_FILE).is_file():
        return SourceCourse("course", Path(name).resolve() / COURSE_FILE, installed=False)
    if name is not None and (Path(name) / OUTLINE_FILE).is_file():
        return CourseHandle(Path(name).resolve())
    points = installed_courses()
    added = [point for point in points if point.dist is None or point.dist.name != "lesson-grader"]
    fitting = [point for point in points if point.name == name] if name else added or points
    if len(fitting) != 1:
        known = ", ".join(point.name for point in points) or "none"
        problem = (
            f"{name} is no folder with a {COURSE_FILE}, and no installed course" if name else "Give --course"
        )
        raise GraderError(f"{problem}. Installed courses: {known}.")
    return _installed(fitting[0].module)


@cache
def installed_courses() -> list[importlib.metadata.EntryPoint]:
    return list(importlib.metadata.entry_points(group=ENTRY_POINTS))


def all_closed_paths(course: CourseHandle) -> list[Path]:
    """The answers of this course and of every installed one, which may lie among the libraries."""
    if course.folder.parent == ENGINE.parent and course.is_kit:
        # A kit's own copy of the engine, which an installed course may not fit.
        return course.closed_paths
    others = [_installed(point.module) for point in installed_courses()]
    return sorted({path for handle in (course, *others) for path in handle.closed_paths})


@cache
def _installed(module: str) -> SourceCourse:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise CourseError(f"The installed course's module {module} cannot be found.")
    return SourceCourse(module, Path(spec.origin).resolve(), installed=True)


def _store(file: Path, content: bytes) -> None:
    """Whole or not at all. A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_whole(file, content, private=True)
