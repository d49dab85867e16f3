"""Writing a kit into a folder, or updating one there, without losing what someone has edited."""

import hashlib
from pathlib import Path

from grader.course.source_courses import COURSE_FILE
from grader.errors import GraderError
from grader.kit.carried import ENGINE_FOLDER
from grader.kit.parts import Files
from grader.model import Model

RECORD_FILE = f"{ENGINE_FOLDER}/written.json"


class Record(Model):
    """What was written, so that a later run can tell an outdated file from an edited one."""

    assignment: str
    digests: dict[str, str]


def record_of(assignment: str, files: Files) -> bytes:
    """The content of `RECORD_FILE` for a kit's other files."""
    digests = {path: _digest(content) for path, content in files.items()}
    return Record(assignment=assignment, digests=digests).model_dump_json(indent=1).encode()


def write_kit(files: Files, folder: Path, force: bool = False) -> list[str]:
    """Writes or updates a kit. Returns the files that someone has edited, which stay unless `force`."""
    if (folder / COURSE_FILE).exists():
        raise GraderError(f"{folder} holds a course and its answers. Give the kit a folder of its own.")
    before = _written_before(folder, Record.model_validate_json(files[RECORD_FILE]).assignment)
    for path, digest in before.items():
        file = folder / path
        is_ours = file.resolve().is_relative_to(folder.resolve()) and file.is_file()
        if path not in files and is_ours and _digest(file.read_bytes()) == digest:
            file.unlink()
    edited = []
    for path, content in files.items():
        file = folder / path
        known = (_digest(content), before.get(path))
        if path != RECORD_FILE and file.exists() and _digest(file.read_bytes()) not in known:
            edited.append(path)
            if not force:
                continue
        file.parent.mkdir(parents=True, exist_ok=True)
        # A link may lead to the instructor's solution.
        file.unlink(missing_ok=True)
        file.write_bytes(content)
    return edited


def _written_before(folder: Path, assignment: str) -> dict[str, str]:
    try:
        record = Record.model_validate_json((folder / RECORD_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    if record.assignment != assignment:
        raise GraderError(
            f"{folder} holds the kit for {record.assignment}. Give each kit a folder of its own."
        )
    return record.digests


def _digest(content: bytes) -> str:
    """Git on Windows changes line ends, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
