"""Which files beside an assignment's notebooks are its data.

A lone notebook may lie among downloads, grade sheets and other solutions, so it gets only those that it lists or names.
"""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.course.notebooks.autotests import TEMPLATES_FILE
from grader.course.notebooks.master import Master
from grader.intake import scan

_STRING = re.compile(r"""(?=["'(]([^"'()\n]{1,200})["')])""")
_WRITES = re.compile(r"""\.to_\w+\(|save\w*\(|open\(.*["']wb?["']""")
_NEVER = re.compile(rf"\..*|__pycache__|.*\.ipynb|gradebook\.db.*|{TEMPLATES_FILE}|nbgrader_config\.py")


class Beside(NamedTuple):
    """Paths from the notebooks' folder."""

    data: list[str]
    hidden: list[str]
    """The part of the data that only hidden tests may read."""
    solutions: list[str]
    """The solution's own files, where students bring theirs."""


def files_beside(masters: Sequence[Master], takes_all: bool) -> Beside:
    """With `takes_all`, a file is data even if no notebook names it."""
    folder = masters[0].path.parent
    for master in masters:
        for name in (*master.files, *master.hidden_files):
            if Path(name).anchor or ".." in Path(name).parts:
                raise master.error(None, f"it lists the file {name}, which lies outside its folder")
            if not (folder / name).exists():
                raise master.error(None, f"it lists the file {name}, which is not beside it")
    tests = [test for master in masters for question in master.questions for test in question.tests]
    cells = [cell for master in masters for cell in master.cells]
    shown = "\n".join(
        [*(cell.handed_out or "" for cell in cells), *(one.code for one in tests if not one.hidden)]
    )
    code = "\n".join(cell.solved for cell in cells if cell.kind == "code")
    listed = _files(folder, [name for master in masters for name in master.files])
    given, solutions = listed | _named(folder, shown), set[str]()
    for path in _named(folder, code) - given:
        # Students need the data that the solution reads, but not a module that only it knows of.
        is_private = path.endswith(".py") and Path(path).stem not in scan.words(shown) and not takes_all
        (solutions if is_private else given).add(path)
    solutions |= _files(folder, [name for master in masters for name in master.student_files])
    hidden = _named(folder, "\n".join(test.code for test in tests if test.hidden)) - given
    hidden |= _files(folder, [name for master in masters for name in master.hidden_files]) - listed
    found = given | hidden | (_files(folder, ["."]) if takes_all else set())
    data = {path for path in found - solutions if path in listed or not _is_made_by(code, path)}
    return Beside(sorted(data), sorted(hidden & data), sorted(solutions))


def _is_made_by(code: str, path: str) -> bool:
    """Whether the notebook writes the file before it reads it. Then it is left from a run, and may be an answer."""
    first = re.search(rf"""(?m)^[^#\n]*["']\.?/?{re.escape(path)}["'].*""", code) if path in code else None
    return first is not None and _WRITES.search(first[0]) is not None


def _named(folder: Path, text: str) -> set[str]:
    """What the text has as a path or a pattern, links to, or imports."""
    paths = {re.sub(r"\{[^}]*\}|%\d*[ds]", "*", one).removeprefix("./") for one in _STRING.findall(text)}
    patterns = [one for one in paths if re.fullmatch(r"[^*]*\*.*\.\w+", one) and not one.startswith("*")]
    tops = {one.partition("/")[0] for one in paths}
    modules = {name.partition(".")[0] for name in scan.imports(text) | scan.files_run(text)}
    found = set()
    for entry in folder.iterdir():
        name = entry.name
        is_imported = entry.stem in modules and (entry.suffix == ".py" or any(entry.glob("*.py")))
        is_mentioned = (
            entry.suffix and entry.is_file() and re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text)
        )
        # A word in quotes is a folder only where the text also uses it as one, or names a file in it.
        is_entered = (
            entry.is_dir()
            and name in tops
            and (f"{name}/" in text or any(inner.name in paths for inner in entry.iterdir()))
        )
        if is_imported or is_mentioned or is_entered or any(fnmatch.fnmatch(name, one) for one in patterns):
            found |= _files(folder, [name])
    return found


def _files(folder: Path, names: Sequence[str]) -> set[str]:
    return {file.relative_to(folder).as_posix() for name in names for file in _walk(folder / name)}


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file() and not _NEVER.fullmatch(path.name):
        yield path
    for inner, folders, names in os.walk(path):
        if ".engine" in folders:  # A kit that was written here.
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _NEVER.fullmatch(name)]
        yield from (
            Path(inner, name) for name in names if not _NEVER.fullmatch(name) and Path(inner, name).is_file()
        )
