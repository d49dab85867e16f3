"""What intake makes of files: who handed in which code, and when."""

import hashlib
from datetime import datetime
from functools import cached_property

from pydantic import Field

from grader.identity import Identity
from grader.messages import Message
from grader.model import Model
from grader.written import EMPTY


class Source(Model):
    """The files of one attempt, by relative POSIX path. A notebook is here as its code cells in Python."""

    entry: str
    """The module to grade, at the top level of `files`, under the name the student gave it."""
    files: dict[str, bytes]
    answers: dict[str, bytes] = {}  # noqa: RUF012
    """For each written question that was looked for, as `grader.written.packed` makes it."""

    @property
    def code(self) -> dict[str, bytes]:
        """The files that are modules and not data."""
        is_code = (name for name in self.files if name == self.entry or name.endswith((".py", ".ipynb")))
        return {name: self.files[name] for name in is_code}

    @cached_property
    def digest(self) -> str:
        hashed = hashlib.sha256(self.entry.encode())
        for name, content in sorted(self.files.items()):
            hashed.update(b"\0%b\0%d\0%b" % (name.encode(), len(content), content))
        for name, answer in sorted(self.answers.items()):
            if answer != EMPTY:
                hashed.update(b"\1%b\0%d\0%b" % (name.encode(), len(answer), answer))
        return hashed.hexdigest()


class HandIn(Model):
    """One attempt. It has either a source or the problem that kept it from having one."""

    students: tuple[Identity, ...]
    origin: str
    """Where it was found, relative to the path that was given."""
    source: Source | None = None
    problem: Message | None = None
    notes: tuple[Message, ...] = ()
    submitted_at: datetime | None = None
    """From the LMS or our server, never from file dates. Naive where the LMS gives no time zone."""
    sequence: int = 0
    """Orders one student's attempts where the LMS numbers them; higher is later."""
    flagged_late: bool = False
    originals: dict[str, bytes] = Field(default={}, exclude=True, repr=False)
    """Its files as they came, by relative path, for the gradebook to keep. Grading never reads them."""
    fetched_at: datetime | None = None
    """When its download was made, by the zip's own dates. It orders downloads, and is no hand-in's time."""

    def without_files(self) -> "HandIn":
        """Whose it is and where it came from, small enough to hold for a whole class."""
        return self.model_copy(update={"source": None, "originals": {}})

    @property
    def names(self) -> str:
        return ", ".join(student.name for student in self.students)


class Unused(Model):
    """A file that went into no hand-in. A path that ends in `/` stands for a whole folder."""

    path: str
    cause: Message
