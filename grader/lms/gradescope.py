"""Gradescope's export, as other people report it: `submission_<id>/` folders and `submission_metadata.yml`."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from grader.errors import GraderError
from grader.identity import Identity
from grader.lms.system import DownloadContents, File, Submission

_METADATA = "submission_metadata.yml"
_METADATA_BYTES = 500_000_000


def read_download(files: list[File]) -> DownloadContents | None:
    """The attempts, if these are the files of a Gradescope export."""
    metadata = next((file for file in files if file.name == _METADATA), None)
    folders = [file for file in files if re.fullmatch(r"submission_\d{1,18}", file.name)]
    if not (metadata and folders):
        return None
    import yaml

    try:
        # The base loader keeps every value as text, so a student number keeps its leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        records = yaml.load(metadata.read(_METADATA_BYTES), loader)
        submissions = [_submission(folder, records.get(folder.name) or {}) for folder in folders]
    except (OSError, yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise GraderError(f"{_METADATA} cannot be read, so the students are unknown: {error}") from error
    used = {metadata, *folders}
    return DownloadContents(submissions, [file for file in files if file not in used])


def _submission(folder: File, record: dict[str, Any]) -> Submission:
    students = []
    for person in record.get(":submitters") or [{}]:
        name, email, number = (person.get(key, "").strip() for key in (":name", ":email", ":sid"))
        key = email.lower() or number or f"{folder.name} {name}".strip()
        students.append(
            Identity(
                system="gradescope",
                key=key,
                name=name or key,
                email=email or None,
                student_number=number or None,
            )
        )
    time = None
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", record.get(":created_at", "")))
        time = time if time.tzinfo else time.replace(tzinfo=UTC)  # As YAML defines it.
    return Submission(tuple(students), {folder: folder.name}, time, int(folder.name.partition("_")[2]))
