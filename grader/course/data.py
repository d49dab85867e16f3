"""An assignment's data: the tables and files that are in its kit, and beside every hand-in at grading."""

import csv
import hashlib
import inspect
import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from grader.course.declarations import Assignment
from grader.errors import CourseError
from grader.suite.workspace import DataFile, Workspace

HELD_BYTES = 2 << 20
"""A suite holds this much of its data itself, the smallest files first. Of the rest it holds digests."""


def workspace_of(assignment: Assignment) -> Workspace:
    """What a suite with hidden cases stores of the assignment's data and allowances."""
    sources, room, files = data_sources(assignment), HELD_BYTES, []
    sizes = {
        path: len(one) if isinstance(one, bytes) else one.stat().st_size for path, one in sources.items()
    }
    for path in sorted(sources, key=lambda path: (sizes[path], path)):
        room -= sizes[path]
        with open_source(sources[path]) as opened:
            sha256 = hashlib.file_digest(opened, "sha256").hexdigest()  # type: ignore[call-overload]
            opened.seek(0)
            content = opened.read() if room >= 0 else None
        files.append(DataFile(path=path, size=sizes[path], sha256=sha256, content=content))
    files.sort(key=lambda file: file.path)
    return Workspace(
        data=tuple(file for file in files if file.path not in assignment.hidden_files),
        hidden_data=tuple(file for file in files if file.path in assignment.hidden_files),
        notebooks=tuple(assignment.notebooks),
        modules={module: list(names) for module, names in assignment.modules.items()},
        top_level_seconds=assignment.top_level_time_limit or 0,
        memory_mib=assignment.memory_limit or 0,
    )


def data_sources(assignment: Assignment) -> dict[str, bytes | Path]:
    """A table's text or a file of the course, by the path at which students find it."""
    found: dict[str, bytes | Path] = {}
    answers = _files_with_answers(assignment)
    declared: list[tuple[str, bytes | Path]] = [*_tables(assignment), *_files(assignment)]
    for path, source in declared:
        if isinstance(source, Path) and source.resolve() in answers:
            raise _error(assignment, f"{path} holds the answers, so students cannot be given it")
        if found.setdefault(path, source) != source:
            raise _error(assignment, f"two different files would be at {path}")
    if clashes := found.keys() & {str(folder) for path in found for folder in PurePosixPath(path).parents}:
        raise _error(assignment, f"{min(clashes)} would be both a file and a folder")
    return found


def open_source(source: bytes | Path) -> BinaryIO:
    """Either kind of value of `data_sources`, for reading."""
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def file_paths(assignment: Assignment) -> list[str]:
    """Where students find the declared files."""
    return [path for path, _ in _files(assignment)]


def files_read(assignment: Assignment) -> set[Path]:
    """The files and folders that the data comes from, with the real places of what is only linked there."""
    return {*_declared(assignment).values(), *(file.resolve() for _, file in _files(assignment))}


def _declared(assignment: Assignment) -> dict[PurePosixPath, Path]:
    """Each file or folder that `files` names, by the path at which students find it."""
    declared = [assignment.files] if isinstance(assignment.files, (str, Path)) else assignment.files
    pairs = declared.items() if isinstance(declared, Mapping) else ((name, name) for name in declared)
    found = {}
    for place, name in pairs:
        source = Path(assignment.file).parent / name
        if Path(place).anchor or ".." in Path(place).parts:
            example = f'files={{"data/{source.name}": {str(name)!r}}}'
            raise _error(
                assignment, f"{place} is outside the kit. Say where students find it, as in {example}"
            )
        if not source.exists():
            raise _error(assignment, f"{source} does not exist")
        found[PurePosixPath(*Path(place).parts)] = source.resolve()
    return found


def _files(assignment: Assignment) -> Iterator[tuple[str, Path]]:
    for place, source in _declared(assignment).items():
        if not source.is_dir():
            yield str(place), source
        for folder, folders, names in os.walk(source, followlinks=True):
            folders[:] = filter(_is_meant, folders)
            for file in filter(Path.is_file, (Path(folder, name) for name in filter(_is_meant, names))):
                yield str(place.joinpath(*file.relative_to(source).parts)), file


def _is_meant(name: str) -> bool:
    """Not left in a folder by a tool. `.ipynb_checkpoints` and `__pycache__` may hold the answers."""
    return not name.startswith(".") and name != "__pycache__"


def _tables(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    try:
        for name, table in (assignment.data() if assignment.data else {}).items():
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows([table.columns, *table.rows])
            yield f"data/{Path(name).name.removesuffix('.csv')}.csv", text.getvalue().encode()
    except Exception as error:
        raise _error(assignment, f"{type(error).__name__}: {error}") from error


def _files_with_answers(assignment: Assignment) -> set[Path]:
    references = (getattr(exercise, "reference", None) for exercise in assignment.exercises)
    modules = (inspect.getmodule(reference) for reference in references if reference is not None)
    files = (getattr(module, "__file__", None) for module in modules)
    return {Path(file).resolve() for file in (assignment.file, *files) if file}


def _error(assignment: Assignment, problem: str) -> CourseError:
    return CourseError(f"{assignment.file}: the data of {assignment.name}: {problem}.")
