"""A course's example hand-ins: `<assignment>/` holds a class, and `<assignment>.toml` what each must get."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from grader.course.handle import CourseHandle
from grader.errors import CourseError
from grader.model import Model


class Loss(Model):
    status: Literal["wrong", "error", "timeout", "memory", "missing"] = "wrong"
    mistake: str | None = None
    share: float = 0
    """Of the exercise's points."""


class DeclaredOutcome(Model):
    about: str
    status: Literal["graded", "unreadable"] = "graded"
    loses: dict[str, Loss] = {}  # noqa: RUF012
    """Every other exercise must pass."""
    notes: int = 0
    time_limit: float | None = None
    """Spares `verify` the wait for an endless loop."""

    @property
    def is_right(self) -> bool:
        return self.status == "graded" and not self.loses


def example_class(course: CourseHandle, assignment: str) -> Path | None:
    folder = course.outline.submissions
    return folder / assignment if folder and (folder / assignment).is_dir() else None


def declared_outcomes(folder: Path) -> dict[str, DeclaredOutcome]:
    """By student, for an example class."""
    file = folder.with_suffix(".toml")
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return {student: DeclaredOutcome.model_validate(table) for student, table in tables.items()}
    except (OSError, ValueError) as error:
        raise CourseError(f"{file}: {error}") from error


def are_examples(course: CourseHandle, assignment: str, paths: Sequence[Path]) -> bool:
    """Whether these are only declared examples, and not students' files that were put among them."""
    if (folder := example_class(course, assignment)) is None:
        return False
    folder, declared = folder.resolve(), declared_outcomes(folder)
    entries = [e for path in map(Path.resolve, paths) for e in (path.iterdir() if path == folder else [path])]
    return all(
        entry.is_relative_to(folder) and entry.relative_to(folder).parts[0] in {*declared, ".DS_Store"}
        for entry in entries
    )
