"""What the commands that read and change the gradebook share."""

import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

import click

from grader.cli.options import current_course
from grader.cli.shell import quoted
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.links import unmatched
from grader.gradebook.sheets import Sheet
from grader.gradebook.spreadsheet import MAX_BYTES
from grader.reports.listings import escaped


def echo_lines(lines: Iterable[str], err: bool = False) -> None:
    if text := "\n".join(lines):
        click.echo(text, err=err)


def assignment_named(book: Gradebook, name: str) -> str:
    """One that has been graded, or else one of the course's."""
    return name if name in book.assignments() else current_course().require(name)


def read_sheet(file: Path, assignment: str, encoding: str | None) -> Sheet:
    with file.open("rb") as source:
        return Sheet(source.read(MAX_BYTES + 1), assignment, encoding)


def write_output(file: Path, content: bytes, db: str) -> None:
    """Whole or not at all, since it may replace the instructor's own sheet. Only its owner can read it."""
    if file.resolve() == Path(db).resolve():
        raise GraderError(f"{file} is the gradebook itself. Give another --output.")
    if file.exists() and not file.is_file():
        file.write_bytes(content)
        return
    try:
        with tempfile.TemporaryDirectory(dir=file.resolve().parent) as folder:
            draft = Path(folder, file.name)
            draft.touch(0o600)
            draft.write_bytes(content)
            draft.replace(file.resolve())
    except OSError as error:
        raise GraderError(f"{file} cannot be written: {error.strerror}.") from error


def link_advice(book: Gradebook, db: str, only: Collection[int] | None = None) -> list[str]:
    """The commands that would join those who handed in to the roster. `only` holds students' ids."""
    strangers = [one for one in unmatched(book) if only is None or one.student.id in only]
    if not strangers:
        return []
    where = [] if db == "gradebook.db" or "://" in db else ["--db", db]
    lines = ["These have handed in, and no id joins them to the roster. Say once who they are:"]
    for student, namesake in strangers:
        command = quoted(["grader", "link", student.key, namesake.key if namesake else "STUDENT", *where])
        lines.append(f"  {command}  # {student.name}{', same name' if namesake else ''}")
    if any(namesake for _, namesake in strangers):
        lines.append(
            f"To accept all with the same name: {quoted(['grader', 'link', '--same-names', *where])}"
        )
    return [escaped(line) for line in lines]
