"""Tells from the names of some files whether they are a system's download."""

from grader.lms import blackboard, brightspace, canvas, gradescope, moodle
from grader.lms.system import DownloadContents, File

# Canvas comes last, since its names are the least distinct.
_READERS = (
    gradescope.read_download,
    moodle.read_download,
    blackboard.read_download,
    brightspace.read_download,
    canvas.read_download,
)


def read_download(files: list[File]) -> DownloadContents | None:
    """The attempts in these files, or None if they are no download."""
    return next(filter(None, (read(files) for read in _READERS)), None)
