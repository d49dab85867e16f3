from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import course_option, current_translator, db_option, json_option, language_option

if TYPE_CHECKING:
    from grader.gradebook.book import Gradebook
    from grader.gradebook.scoring.standing import Attempt


@click.command()
@click.argument("student")
@click.argument("assignment", required=False)
@click.option("--attempt", "position", type=click.IntRange(1), help="Show this attempt, with its raw marks.")
@click.option("--source", "with_source", is_flag=True, help="Print the code that was graded too.")
@click.option(
    "--save",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save the hand-in's files here, as they came.",
)
@db_option
@json_option
@course_option
@language_option
def command(
    student: str,
    assignment: str | None,
    position: int | None,
    with_source: bool,
    folder: Path | None,
    db: str,
    as_json: bool,
) -> None:
    """Show a student's score, attempts and feedback.

    STUDENT is a whole name, an email address, an id, or a key that `grader roster` lists.
    """
    import json

    from grader.cli.records import echo_lines, open_gradebook
    from grader.errors import GraderError
    from grader.reports.exports import record
    from grader.reports.listings import escaped, source_lines, standing_lines
    from grader.reports.terminal import render_result

    translate = current_translator()
    with open_gradebook(db) as book:
        person = book.student(student)
        names = [book.require(assignment)] if assignment else book.assignments()
        tables = [book.standings(name, student=person) for name in names]
        if position:
            tables = [table for table in tables if len(table.rows[0].attempts) >= position]
            if not tables:
                raise GraderError(f"{person.name} has no attempt {position}.")
        for table in tables:
            (standing,) = table.rows
            attempt = standing.attempts[position - 1] if position else standing.attempt
            result = book.result(attempt)
            if folder and attempt:
                _save(book, attempt, folder / table.assignment if tables[1:] else folder)
            if result and not position:
                result = table.adjusted(standing, result)
            if as_json:
                shown = (
                    result.as_json(person.name, translate, for_instructor=True)
                    if result
                    else {"notes": [], "exercises": []}
                )
                facts = {} if position else record(table, standing)
                click.echo(json.dumps(shown | facts | {"exercises": shown["exercises"]}, ensure_ascii=False))
                continue
            echo_lines([*([] if table is tables[0] else [""]), *standing_lines(table, standing)])
            if result:
                echo_lines(
                    ["", render_result(result, translate), *map(escaped, (result.fault or "").splitlines())]
                )
                for mark in (one for one in result.marks if one.repair):
                    diff = str(mark.repair).expandtabs().split("\n")
                    echo_lines(["", f"With this, {mark.name} passes:", *map(escaped, diff[:-1])])
            if attempt and with_source:
                echo_lines(source_lines(next(book.hand_ins([attempt.hand_in_id]))))


def _save(book: "Gradebook", attempt: "Attempt", folder: Path) -> None:
    """A student chose these names, so none may lead outside the folder or replace a file."""
    import re

    from grader.errors import GraderError
    from grader.files import write_whole

    files = {}
    for name, content in book.originals(attempt).items():
        parts = [re.sub(r'[\0-\x1f<>:"\\|?*]|^\.+$', "_", part) for part in name.split("/") if part]
        files[folder.joinpath(*parts)] = content
    for file, content in files.items():
        if file.exists() and file.read_bytes() != content:
            raise GraderError(f"{file} exists, so nothing was saved. Give another folder.")
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, content, private=True)
    click.echo(f"Files saved in {folder}: {len(files)}.", err=True)
