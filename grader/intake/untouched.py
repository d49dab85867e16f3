"""Whether code is still as it was handed out, however it was run, saved or exported since."""

import hashlib
import re
from collections.abc import Collection

from grader.intake import scan
from grader.model import Model

STUB = re.compile(r"^[ \t]*+(?:raise NotImplementedError|\.\.\.$)|= ?\.\.\.$", re.MULTILINE)
"""A place for an answer, as otter and nbgrader leave it."""
# Each tool has its own stubs, and adds its own lines to check and export the notebook.
_NO_WORK = re.compile(
    r"\s*+(?:|pass|raise NotImplementedError\b.*+|(?:[^=]++= *+|return )?\.\.\.)"
    r"|import (?:otter|sys)|from selfcheck import grader|sys\.path\.append\(.*-kit.\)"
    r"|grader *+= *+otter\.Notebook\(.*+|grader\.(?:check|check_all|export|to_pdf)\(.*+"
    r"|get_ipython\(\)\.system\(.unzip .*+"
)


class HandedOut(Model):
    """What tells an assignment's untouched notebooks and modules from work."""

    files: tuple[tuple[str, ...], ...] = ()
    """The `statement_keys` of each."""
    locked: tuple[str, ...] = ()
    """The labels of the cells that grading takes from the instructor's copy."""
    student_files: tuple[str, ...] = ()
    """What students write beside the notebook."""

    def has(self, text: str) -> bool:
        """Whether this module, or this notebook's code, has no statement that is new, changed or moved."""
        if not self.files:
            return False
        own = statement_keys(text, self.locked)
        # Each `in` goes on from the last match, so the order must agree too.
        return any(all(key in rest for key in own) for rest in map(iter, self.files))


def statement_keys(text: str, without: Collection[str] = ()) -> tuple[str, ...]:
    """One for each top-level statement, but for comments, stubs and the cells with these labels."""
    cells = re.split(rf"(?m)^(?={scan.CELL_MARKER})", text)
    kept = (cell for cell in cells if cell.rpartition(scan.LABEL_MARKER)[2].strip() not in without)
    lines = (line.rstrip() for cell in kept for line in scan.without_comments(cell).splitlines())
    code = "\n".join(line for line in lines if not _NO_WORK.fullmatch(line))
    statements = filter(None, re.split(r"\n(?=\S)", code))
    return tuple(hashlib.sha256(one.encode(errors="replace")).hexdigest()[:12] for one in statements)
