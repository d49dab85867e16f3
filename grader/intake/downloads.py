"""An LMS's download as parcels. `grader.lms` knows how each system names its files."""

from dataclasses import dataclass

from grader.identity import Identity
from grader.intake import names
from grader.intake.limits import Refused
from grader.intake.parcel import Parcel
from grader.intake.tree import Node, clean
from grader.lms.downloads import read_download
from grader.lms.system import File, Submission


@dataclass
class Parcels:
    """The attempts in a download, and the files that belong to none."""

    attempts: list[Parcel]
    strays: list[Node]


def recognize(entries: list[Node]) -> Parcels | None:
    """The attempts, if these are the files of a download."""
    nodes = {_as_file(node): node for node in entries if not names.is_junk(node)}
    download = read_download(list(nodes))
    if not download:
        return None
    strays = [nodes[file] for file in download.strays] + list(filter(names.is_junk, entries))
    return Parcels([_parcel(submission, nodes) for submission in download.submissions], strays)


def _as_file(node: Node) -> File:
    def read(limit: int) -> bytes:
        try:
            return node.read(limit)
        except Refused as refusal:
            raise OSError(str(refusal.cause)) from refusal

    is_work = node.is_folder or names.is_work(node.name)
    return File(node.name, is_work, node.is_zip or names.is_code(node.name), read)


def _parcel(submission: Submission, nodes: dict[File, Node]) -> Parcel:
    entries = [nodes[file].renamed(clean(name)) for file, name in submission.files.items()]
    first = next((node for node in entries if node.is_folder or names.is_work(node.name)), entries[0])
    return Parcel(
        tuple(map(_cleaned, submission.students)),
        first.origin,
        entries,
        submitted_at=submission.submitted_at,
        sequence=submission.sequence,
        flagged_late=submission.flagged_late,
        may_be_partial=submission.may_be_partial,
    )


def _cleaned(student: Identity) -> Identity:
    """A name may come from inside a receipt or a list, which can hold any text."""
    return student.model_copy(
        update={field: clean(value) for field, value in student if isinstance(value, str)}
    )
