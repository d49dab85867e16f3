"""Finds a course, and gives its suites without importing it when they are already built."""

import contextlib
import hashlib
import importlib.metadata
import importlib.util
import sys
import tempfile
import traceback
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from grader.course.suite import Suite
from grader.errors import CourseError, GraderError
from grader.model import Model

if TYPE_CHECKING:
    from grader.course.declarations import Assignment, Course

ENTRY_POINTS = "lesson_grader.courses"
COURSE_FILE = "course.py"
OUTLINE_FILE = "outline.json"
ENGINE = Path(__file__).parent.parent


class Outline(Model):
    version: str
    exercises: dict[str, list[str]]
    """The exercises' names, by assignment."""
    sources: list[Path] = []  # noqa: RUF012
    """The files and folders that `version` is a digest of."""
    submissions: Path | None = None


class CourseHandle:
    """A course as a kit holds it: an outline, practice suites and catalogs in one folder, and no code."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def catalogs(self) -> Path:
        return self.folder / "locale"

    @cached_property
    def outline(self) -> Outline:
        return Outline.model_validate_json((self.folder / OUTLINE_FILE).read_bytes())

    @property
    def secrets(self) -> list[Path]:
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

    def draw(self, assignment: str, seed: int) -> Suite:
        """The practice suite with hidden cases from `seed`."""
        from grader.course.building import add_hidden

        return add_hidden(self.practice(assignment), self.assignment(assignment), seed)


class SourceCourse(CourseHandle):
    """A course with its code: a module that defines `course`. Its open cases are cached for the user."""

    def __init__(self, module: str, file: Path, installed: bool) -> None:
        super().__init__(file.parent)
        self._module, self._file, self._installed = module, file, installed
        self._course: Course | None = None

    @cached_property
    def _cache(self) -> Path:
        builder = _digest([ENGINE / "course", ENGINE / "values.py"])
        key = hashlib.sha256(f"{self._file}{builder}{sys.prefix}".encode(errors="replace")).hexdigest()
        return platformdirs.user_cache_path("lesson-grader") / key[:16]

    @cached_property
    def outline(self) -> Outline:
        with contextlib.suppress(OSError, ValueError):
            stored = Outline.model_validate_json((self._cache / OUTLINE_FILE).read_bytes())
            if stored.version == _digest(stored.sources):
                return stored
        course, sources = self.load(), self._sources()
        outline = Outline(
            version=_digest(sources),
            exercises={a.name: [exercise.name for exercise in a.exercises] for a in course.assignments},
            sources=sources,
            submissions=course.submissions,
        )
        _store(self._cache / OUTLINE_FILE, outline.model_dump_json().encode())
        return outline

    @property
    def secrets(self) -> list[Path]:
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
            try:
                course = getattr(importlib.import_module(self._module), "course", None)
            except CourseError:
                raise
            except Exception as error:
                raise CourseError(f"{self._place(error)}: {type(error).__name__}: {error}") from error
            if not isinstance(course, Course):
                raise CourseError(f"{self._file} must define `course = Course(...)`.")
            self._course = course
        return self._course

    def practice(self, assignment: str) -> Suite:
        file = self._cache / f"{self.require(assignment)}.suite"
        with contextlib.suppress(OSError, GraderError):
            stored = Suite.from_bytes(file.read_bytes())
            if stored.version == self.outline.version:
                return stored
        from grader.course.building import build_practice

        built = build_practice(self.assignment(assignment), self.outline.version, self.load().libraries)
        _store(file, built.to_bytes())
        return built

    def _place(self, error: Exception) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(self.folder)]
        return f"{own[-1].filename}, line {own[-1].lineno}" if own else str(self._file)

    def _sources(self) -> list[Path]:
        """The course's own modules and packages, and for a folder also its `data`."""
        from grader.course.declarations import LIBRARIES

        exercises = [exercise for assignment in self.load().assignments for exercise in assignment.exercises]
        names = {
            name.partition(".")[0] for name in (self._module, *(e.reference.__module__ for e in exercises))
        }
        files = [
            Path(sys.modules[name].__file__ or "") for name in names - {*LIBRARIES, *sys.stdlib_module_names}
        ]
        if not self._installed:
            files += [
                *self.folder.glob("*.py"),
                *self.folder.glob("*/__init__.py"),
                *self.folder.glob("data"),
            ]
        return sorted({(file.parent if file.name == "__init__.py" else file).resolve() for file in files})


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


def all_secrets(course: CourseHandle) -> list[Path]:
    """The answers of this course and of every installed one, which may lie among the libraries."""
    if course.folder.parent == ENGINE.parent and not isinstance(course, SourceCourse):
        # A kit's own copy of the engine, which an installed course may not fit.
        return course.secrets
    others = [_installed(point.module) for point in installed_courses()]
    return sorted({path for handle in (course, *others) for path in handle.secrets})


@cache
def _installed(module: str) -> SourceCourse:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise CourseError(f"The installed course's module {module} cannot be found.")
    return SourceCourse(module, Path(spec.origin).resolve(), installed=True)


def _digest(sources: Iterable[Path]) -> str:
    """The same on every machine. Translations are left out: they change no mark."""
    hashed = hashlib.sha256()
    for source in sorted(sources, key=lambda path: path.name):
        for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
            parts = file.relative_to(source.parent).parts
            if (
                not any(part in ("__pycache__", "locale") or part[0] == "." for part in parts)
                and file.is_file()
            ):
                hashed.update("/".join(parts).encode() + file.read_bytes().replace(b"\r\n", b"\n"))
    return hashed.hexdigest()[:12]


def _store(file: Path, content: bytes) -> None:
    """Whole or not at all. A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as partial:
            partial.write(content)
        Path(partial.name).replace(file)
