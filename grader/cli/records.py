"""What the commands that read and change the gradebook share."""

import json
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import DEFAULT_GRADEBOOK, current_course
from grader.cli.shell import quoted
from grader.errors import GraderError, Slip
from grader.files import write_whole
from grader.gradebook.book import Gradebook
from grader.intake.names import assignment_meant
from grader.reports.terminal import escaped

if TYPE_CHECKING:
    from grader.actions.steps import Outcome

WORK_SUFFIXES = (".zip", ".py", ".ipynb", ".toml")
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def open_gradebook(db: str, create: bool = False) -> Gradebook:
    """Use it in a `with`. Says so if the gradebook is new, since the command may be in the wrong folder."""
    book = Gradebook.open(db, create)
    if book.created:
        echo_lines([f"Made a new gradebook: {book.label if '://' in db else Path(db).resolve()}"], err=True)
    echo_lines(filter(None, [book.upgraded]), err=True)
    return book


def echo_lines(lines: Iterable[str], err: bool = False) -> None:
    """Control characters are spelled out, since what students have typed must not steer the terminal."""
    if text := "\n".join(map(escaped, lines)):
        click.echo(text, err=err)


def echo_json(records: Iterable[Mapping[str, Any]]) -> None:
    """One line for each."""
    if text := "\n".join(json.dumps(record, ensure_ascii=False) for record in records):
        click.echo(text)


def echo_outcome(outcome: "Outcome", db: str, err: bool = False, unchanged: str = "") -> None:
    """Says what a step did and how to undo it, or else `unchanged`."""
    from grader.actions.wording import outcome_lines

    last = f"To take it back: {command_for(db, 'undo', str(outcome.step))}" if outcome.step else unchanged
    echo_lines(filter(None, [*outcome_lines(outcome), last]), err)


def echo_file(content: bytes) -> None:
    """As it is, unless it goes to a terminal."""
    if sys.stdout.isatty():
        echo_lines(content.decode(errors="replace").expandtabs().splitlines())
    else:
        click.echo(content, nl=False)


def command_for(db: str, *arguments: str) -> str:
    """For the user to paste. A URL may hold a password, so it is left to them."""
    return quoted(["grader", *arguments, *([] if db == DEFAULT_GRADEBOOK or "://" in db else ["--db", db])])


def assignment_named(book: Gradebook, name: str) -> str:
    """One that has been graded, or else one of the course's."""
    return assignment_meant(name, book.assignments()) or current_course().require(name)


def read_limited(file: Path, limit: int) -> bytes:
    """One byte more than `limit` at most, so that the reader can refuse it."""
    with file.open("rb") as source:
        return source.read(limit + 1)


def refuse_replacing_work(output: Path | None, is_table: bool = False) -> None:
    """A download, code, a policy or a sheet as the output is a slip of the hand, and may be the only copy."""
    others = WORK_SUFFIXES if is_table else WORK_SUFFIXES + SHEET_SUFFIXES
    if output and output.is_file() and output.suffix.lower() in others:
        raise Slip(f"{output} exists and is another kind of file, so it was not replaced.")


def course_changes(book: Gradebook, assignments: Iterable[str]) -> list[str]:
    """Says which are marked by an older version. Only with --course, since finding a course takes time."""
    if not click.get_current_context().meta.get("course"):
        return []
    from grader.actions.grading import outdated_note

    try:
        course = current_course()
        held = [name for name in assignments if name in course.outline.exercises]
    except GraderError as error:  # The scores do not depend on it.
        return [f"The course could not be read, to see if it has changed. {error}"]
    return [line for name in held for line in outdated_note(course, name, book.pinned_outline(name)[0])]


def write_output(file: Path, content: bytes, db: str) -> None:
    """Whole or not at all, since it may replace the instructor's own sheet. Only its owner can read it."""
    if file.resolve() == Path(db).resolve():
        raise GraderError(f"{file} is the gradebook itself. Give another --output.")
    try:
        write_whole(file, content, private=True)
    except OSError as error:
        raise GraderError(f"{file} cannot be written: {error.strerror}.") from error


def link_advice(book: Gradebook, db: str, only: Collection[int] | None = None) -> list[str]:
    """The commands that would join those who handed in to the roster. `only` holds students' ids."""
    from grader.actions.students import unmatched

    strangers = [one for one in unmatched(book) if only is None or one.student.id in only]
    if not strangers:
        return []
    lines = ["These have handed in, and no id joins them to the roster. Say once who they are:"]
    for student, namesake in strangers:
        command = command_for(db, "link", student.key, namesake.key if namesake else "STUDENT")
        lines.append(f"  {command}  # {student.name}{', same name' if namesake else ''}")
    if any(namesake for _, namesake in strangers):
        lines.append(f"To accept all with the same name: {command_for(db, 'link', '--same-names')}")
    return lines
