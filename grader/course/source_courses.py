"""Courses that come with their code. Each gives its suites without being imported, once they are built."""

import contextlib
import hashlib
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, BinaryIO

import platformdirs
from pydantic import ValidationError

from grader.course.handle import OUTLINE_FILE, CourseHandle, Outline
from grader.course.opened import OpenedFiles
from grader.course.sources import (
    ENGINE,
    digest,
    installed_versions,
    is_own,
    module_sources,
    place_of,
    without_bytecode,
)
from grader.course.surroundings import surroundings
from grader.errors import CourseError, GraderError
from grader.files import built_in_root, write_whole
from grader.intake.names import assignment_meant
from grader.suite import Suite
from grader.values import decode, encode

if TYPE_CHECKING:
    from grader.course.declarations import Course

COURSE_FILE = "course.py"
BUILDER = ("course", "edits", "suite", "values", "charts.py", "messages.py", "model.py", "written.py")
"""The parts of the engine that decide what a course is built to."""


class SourceCourse(CourseHandle):
    """A course with its code: a module that defines `course`. Its open cases are cached for the user."""

    is_kit = False

    def __init__(self, module: str, file: Path) -> None:
        super().__init__(file.parent)
        self._module, self._file = module, file
        self._course: Course | None = None
        self._data: dict[str, dict[str, bytes | Path]] = {}
        self._imported: set[str] = set()
        self._unconfirmed: set[str] = set()
        """The assignments with open cases from the cache, which this process has not run."""

    @cached_property
    def _cache(self) -> Path:
        builder = digest(ENGINE / part for part in BUILDER)
        key = hashlib.sha256(f"{self._file}{builder}{sys.prefix}".encode(errors="replace")).hexdigest()
        return platformdirs.user_cache_path("lesson-grader") / key[:16]

    @cached_property
    def outline(self) -> Outline:
        with contextlib.suppress(OSError, ValueError):
            stored = Outline.model_validate_json(self._kept(OUTLINE_FILE, self._surroundings))
            if stored.version == digest(stored.sources):
                return stored
        from grader.course.data import file_paths, files_read
        from grader.course.declarations import Answer
        from grader.course.starters import handed_out

        course, code = self.load(), self._code()
        found = code.union(*map(files_read, course.assignments))
        sources = sorted(path for path in found if not found.intersection(path.parents))
        outline = Outline(
            version=digest(sources),
            exercises={a.name: [exercise.name for exercise in a.exercises] for a in course.assignments},
            supplied={a.name: [function.__name__ for function in a.supplied] for a in course.assignments},
            written={a.name: a.slots for a in course.assignments},
            answers={
                a.name: {
                    one.name: not (one.probe or one.tests) for one in a.exercises if isinstance(one, Answer)
                }
                for a in course.assignments
            },
            modules={
                a.name: {module: list(names) for module, names in a.modules.items()}
                for a in course.assignments
            },
            files={a.name: file_paths(a) for a in course.assignments},
            handed_out={a.name: handed_out(a) for a in course.assignments if a.starter},
            sources=sources,
            public=[path for path in sources if path not in code],
            submissions=course.submissions,
        )
        if self._is_covered(outline):
            self._keep(OUTLINE_FILE, self._surroundings, outline.model_dump_json().encode())
        return outline

    @property
    def closed_paths(self) -> list[Path]:
        examples = [self.outline.submissions] if self.outline.submissions else []
        sources = [source for source in self.outline.sources if source not in self.outline.public]
        modules = [source for source in sources if source.suffix == ".py"]
        bytecode = [file for m in modules for file in (m.parent / "__pycache__").glob(f"{m.stem}.*")]
        return [*sources, *bytecode, *examples]

    def load(self) -> "Course":
        from grader.course.declarations import Course

        if self._course is None:
            before = set(sys.modules)
            try:
                with contextlib.redirect_stdout(sys.stderr):  # A command's own output may be JSON.
                    course = getattr(self._import(), "course", None)
            except CourseError:
                raise
            except Exception as error:
                place = place_of(error, self.folder) or self._file
                raise CourseError(f"{place}: {_described(error)}") from error
            if not isinstance(course, Course):
                raise CourseError(f"{self._file} must define `course = Course(...)`.")
            self._course, self._imported = course, sys.modules.keys() - before
        return self._course

    def practice(self, assignment: str) -> Suite:
        name = self.require(assignment)
        with contextlib.suppress(OSError, GraderError):
            stored = Suite.from_bytes(self._kept(f"{name}.suite", self._libraries + self._surroundings))
            if stored.version == self.outline.version:
                self._unconfirmed.add(name)
                return stored
        earlier, surroundings_then = {}, self._surroundings
        with contextlib.suppress(OSError, ValueError):
            earlier, surroundings_then = decode(self._kept(f"{name}.exercises", self._libraries))
        return self._build(name, earlier, must_confirm=surroundings_then != self._surroundings)

    def confirmed_practice(self, assignment: str) -> Suite:
        name, suite = self.require(assignment), self.practice(assignment)
        return suite if name not in self._unconfirmed or self._still_holds(suite) else self._build(name, {})

    def open_data(self, assignment: str, path: str) -> BinaryIO:
        from grader.course.data import data_sources, open_source

        if assignment not in self._data:
            self._data[assignment] = data_sources(self.assignment(assignment))
        if path not in self._data[assignment]:
            raise FileNotFoundError(path)
        return open_source(self._data[assignment][path])

    def _import(self) -> ModuleType:
        return importlib.import_module(self._module)

    def _build(self, name: str, earlier: dict[bytes, bytes], must_confirm: bool = False) -> Suite:
        """The open cases, with as much as can be reused of the `earlier` exercises."""
        from grader.course.building import build_practice
        from grader.course.reuse import Reuse

        assignment, libraries = self.assignment(name), self.load().libraries
        reuse = Reuse(assignment, libraries, self.outline.sources, earlier)
        with self._running():
            suite = build_practice(assignment, self.outline.version, libraries, reuse)
        self._unconfirmed.discard(name)
        if earlier.keys() & reuse.kept.keys():
            if not must_confirm:
                self._unconfirmed.add(name)
            elif not self._still_holds(suite):
                return self._build(name, {})
        if self._is_covered(self.outline):
            self._keep(f"{name}.suite", self._libraries + self._surroundings, suite.to_bytes())
            self._keep(f"{name}.exercises", self._libraries, encode([reuse.kept, self._surroundings]))
        else:
            for ending in ("suite", "exercises"):
                with contextlib.suppress(OSError):
                    (self._cache / f"{name}.{ending}").unlink()
        return suite

    def _still_holds(self, suite: Suite) -> bool:
        from grader.course.confirming import still_holds

        assignment = self.assignment(suite.assignment)
        with self._running():
            return still_holds(suite, assignment)

    def _running(self) -> contextlib.AbstractContextManager[None]:
        """Around the course's own code."""
        return contextlib.nullcontext()

    def _code(self) -> set[Path]:
        """The course's own modules and packages, once it is loaded."""
        from grader.course.declarations import LIBRARIES, Exercise

        exercises = [exercise for assignment in self.load().assignments for exercise in assignment.exercises]
        modules = (
            self._module,
            *(one.reference.__module__ for one in exercises if isinstance(one, Exercise)),
        )
        names = {name.partition(".")[0] for name in modules} - {
            *LIBRARIES,
            *sys.stdlib_module_names,
            "grader",
        }
        return module_sources(names) | set(filter(is_own, module_sources(self._imported)))

    def _is_covered(self, outline: Outline) -> bool:
        """Whether the version stands for all that the course has used: so not after an edit."""
        return digest(outline.sources) == outline.version

    @cached_property
    def _libraries(self) -> bytes:
        """A digest of their versions, since another version may give other results."""
        return hashlib.sha256(str(installed_versions()).encode(errors="replace")).digest()

    @cached_property
    def _surroundings(self) -> bytes:
        """A digest of what lies beside the course's own files. A package has nothing there."""
        return b""

    def _keep(self, name: str, stamp: bytes, content: bytes) -> None:
        store(self._cache / name, stamp + content)

    def _kept(self, name: str, stamp: bytes) -> bytes:
        """What `_keep` stored with this stamp. Raises OSError if there is none."""
        with (self._cache / name).open("rb") as file:
            if file.read(len(stamp)) != stamp:
                raise FileNotFoundError(name)
            return file.read()


def _described(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return f"{type(error).__name__}: {error}"
    first = error.errors()[0]
    if first["type"] == "value_error":
        return f"{first['ctx']['error']}."
    return f"{error.title}: {' '.join(map(str, first['loc'][:1]))}: {first['msg']}."


class FolderCourse(SourceCourse):
    """A folder with a `course.py`, which its author may edit between any two commands."""

    def __init__(self, folder: Path) -> None:
        super().__init__("course", folder / COURSE_FILE)
        self._opened = OpenedFiles()

    @property
    def closed_paths(self) -> list[Path]:
        return [self.folder, *super().closed_paths]

    def _import(self) -> ModuleType:
        if (earlier := getattr(sys.modules.get("course"), "__file__", None)) and Path(earlier) != self._file:
            _forget_modules_in(Path(earlier).parent)
        sys.path.insert(0, str(self.folder))
        with self._running():
            return super()._import()

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        with self._opened.recording(), without_bytecode():
            yield

    def _code(self) -> set[Path]:
        packages = (file.parent for file in self.folder.glob("*/__init__.py"))
        own = (*self.folder.glob("*.py"), *packages, self.folder / "data")
        return super()._code() | {path.resolve() for path in own}

    def _is_covered(self, outline: Outline) -> bool:
        """Nor if it has used something elsewhere, whose next change would go unnoticed."""
        return self._opened.are_within(outline.sources, self.folder) and super()._is_covered(outline)

    @cached_property
    def _surroundings(self) -> bytes:
        return surroundings(self.folder, self._cache.parent)


def _forget_modules_in(folder: Path) -> None:
    """Every folder's module is called `course`, and two courses may give their helpers the same names too."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and Path(file).is_relative_to(folder) and is_own(Path(file)):
            del sys.modules[name]


class InstalledCourse(SourceCourse):
    """A package that names its course in an entry point."""

    def __init__(self, point: importlib.metadata.EntryPoint) -> None:
        spec = importlib.util.find_spec(point.module)
        if spec is None or spec.origin is None:
            raise CourseError(f"The installed course's module {point.module} cannot be found.")
        super().__init__(point.module, Path(spec.origin).resolve())
        self._distribution = point.dist

    def _code(self) -> set[Path]:
        shipped = (self._distribution.files if self._distribution else None) or ()
        names = {file.parts[0].removesuffix(".py") for file in shipped if file.suffix == ".py"}
        return super()._code() | module_sources(names)


class BuiltInCourse(SourceCourse):
    """Three folders that the wheel keeps inside the engine, and a checkout beside it.

    Their names are taken only once this course is loaded, so any other may have its own `reference`.
    """

    def __init__(self) -> None:
        self._root = built_in_root()
        super().__init__("exercises", self._root / "exercises" / "__init__.py")

    @property
    def closed_paths(self) -> list[Path]:
        return [self._root / name for name in ("exercises", "reference", "submissions")]

    def require(self, assignment: str) -> str:
        if not assignment_meant(assignment, self.outline.exercises):
            known = ", ".join(self.outline.exercises)
            raise GraderError(
                f"There is no assignment {assignment!r}. The course has: {known}. "
                "That is the built-in course: give your own as --course."
            )
        return super().require(assignment)

    def _import(self) -> ModuleType:
        sys.path.insert(0, str(self._root))
        return super()._import()

    def _code(self) -> set[Path]:
        return {self._root / "exercises", self._root / "reference"}


def store(file: Path, content: bytes) -> None:
    """Whole or not at all. A cache that cannot be written only costs time."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_whole(file, content, private=True)
