"""Finds the course that a name or a path stands for."""

import importlib.metadata
import importlib.util
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.handle import OUTLINE_FILE, CourseHandle
from grader.course.source_courses import COURSE_FILE, BuiltInCourse, FolderCourse, InstalledCourse
from grader.course.sources import (
    ENGINE,
)
from grader.errors import GraderError

if TYPE_CHECKING:
    pass

ENTRY_POINTS = "lesson_grader.courses"
BUILT_IN = "lessons"


@cache
def find_course(name: str | None = None) -> CourseHandle:
    """A course or kit folder, notebooks, or an installed course. By default the only one added, or the built-in."""
    if name is not None and (Path(name) / COURSE_FILE).is_file():
        return FolderCourse(Path(name).resolve())
    if name is not None and (Path(name) / OUTLINE_FILE).is_file():
        return CourseHandle(Path(name).resolve())
    if name and Path(name).exists():
        from grader.course.notebooks.course import NotebookCourse, notebooks_in

        if notebooks := notebooks_in(Path(name).resolve()):
            return NotebookCourse(Path(name).resolve(), notebooks)
    points = installed_courses()
    fitting = [point for point in points if point.name == name] if name else points
    if len(fitting) == 1:
        return _installed(fitting[0])
    if not fitting and (not name or name == BUILT_IN):
        return BuiltInCourse()
    known = ", ".join([BUILT_IN, *(point.name for point in points)])
    problem = f"{name} is no notebook, no course folder, and no installed course" if name else "Give --course"
    advice = " From otter or nbgrader, give the notebook that you wrote, with its solutions and tests."
    raise GraderError(
        f"{problem}. Installed courses: {known}.{advice if name and Path(name).exists() else ''}"
    )


@cache
def installed_courses() -> list[importlib.metadata.EntryPoint]:
    """Those that other packages add."""
    points = importlib.metadata.entry_points(group=ENTRY_POINTS)
    return [point for point in points if point.dist is None or point.dist.name != "lesson-grader"]


def all_closed_paths(course: CourseHandle) -> list[Path]:
    """The answers of this course, the built-in one and every installed one, which may lie among the libraries."""
    if course.folder.parent == ENGINE.parent and course.is_kit:
        # A kit's own copy of the engine, which an installed course may not fit.
        return course.closed_paths
    handles = (course, BuiltInCourse(), *map(_installed, installed_courses()))
    return sorted({path for handle in handles for path in handle.closed_paths})


@cache
def _installed(point: importlib.metadata.EntryPoint) -> InstalledCourse:
    return InstalledCourse(point)
