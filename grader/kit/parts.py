"""What a kit and an autograder both carry, so that they run where lesson-grader is not installed."""

import contextlib
import hashlib
import importlib.metadata
import io
import re
import stat
import zipfile
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from string import Template
from typing import TypeAlias

from grader.course.handle import CourseHandle
from grader.errors import GraderError
from grader.messages import message
from grader.suite.workspace import DataFile

Files: TypeAlias = dict[str, bytes]
"""Contents by relative POSIX path."""

TEMPLATES = Path(__file__).parent / "templates"
MARKING_NEEDS = (
    "babel", "click", "ipython", "msgpack", "nbformat", "numpy", "platformdirs", "psutil", "pydantic", "pyseccomp",
)  # fmt: skip
INSTALLING = message(
    "With Python 3.11 or newer, run this once in this folder: `{command}`",
    command="python -m pip install -r requirements.txt",
)


class _Template(Template):
    delimiter = "@@"  # Shell scripts need the dollar sign.


def template(file: str, /, **values: str) -> bytes:
    """A file of `templates`, with each value in place of its `@@name`."""
    text = (TEMPLATES / f"{file}.template").read_text(encoding="utf-8")
    return _Template(text).substitute(values).encode()


def under(folder: str, files: Mapping[str, bytes]) -> Files:
    """The same files, inside a folder."""
    return {f"{folder}/{name}": content for name, content in files.items()}


def data_content(course: CourseHandle, assignment: str, file: DataFile) -> bytes:
    """The very bytes that the suite was built with."""
    if file.content is not None:
        return file.content
    with contextlib.suppress(FileNotFoundError), course.open_data(assignment, file.path) as opened:
        if hashlib.sha256(content := opened.read()).hexdigest() == file.sha256:
            return content
    raise GraderError(
        f"The data file {file.path} has changed since the cases were made. First run: grader regrade {assignment}"
    )


def catalog_files(course: CourseHandle, suite: bytes) -> Files:
    """The course's translations of what this suite says. The rest may be of assignments not yet given."""
    from babel.messages import pofile

    files = {}
    for file in sorted(course.catalogs.glob("*.po")):
        with file.open("rb") as source:
            catalog = pofile.read_po(source, ignore_obsolete=True)
        for entry in list(catalog):
            if str(entry.id).encode() not in suite:
                catalog.delete(entry.id, entry.context)
        written = io.BytesIO()
        pofile.write_po(written, catalog, no_location=True)
        files[f"{course.catalogs.name}/{file.name}"] = written.getvalue()
    return files


def requirements(libraries: Iterable[str], *others: str) -> bytes:
    """What marking needs and what students are promised, with the engine's own version bounds."""
    bounded = _required_by("lesson-grader")
    names = {*_distributions(libraries), *others}
    return "".join(f"{bounded.get(name, name)}\n" for name in sorted(names)).encode()


def importable(libraries: Collection[str]) -> tuple[str, ...]:
    """The import names that `requirements` brings, directly or not, and so every way of grading has."""
    found, waiting = set(), list(_distributions(libraries))
    while waiting:
        if (name := _normalized(waiting.pop())) not in found:
            found.add(name)
            waiting += _required_by(name)
    owned = (name for name, owners in _owners().items() if found.intersection(map(_normalized, owners)))
    return tuple(sorted({*libraries, *filter(str.isidentifier, owned)}))


def _distributions(libraries: Iterable[str]) -> set[str]:
    names = ("scikit-learn" if library == "sklearn" else library for library in libraries)
    ours = _required_by("lesson-grader")
    return {*MARKING_NEEDS, *(name if name in ours else _owners().get(name, [name])[0] for name in names)}


def _required_by(distribution: str) -> dict[str, str]:
    """Each requirement's line by its name, without those of extras."""
    try:
        lines = importlib.metadata.requires(distribution) or []
    except importlib.metadata.PackageNotFoundError:
        return {}  # It is for another system.
    return {re.split(r"[^\w.-]", line)[0].lower(): line for line in lines if "extra ==" not in line}


def _normalized(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()


@cache
def _owners() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes. Scripts are executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or unzip would ignore the modes of a zip made on Windows.
            entry.external_attr = (stat.S_IFREG | (0o755 if content.startswith(b"#!") else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
