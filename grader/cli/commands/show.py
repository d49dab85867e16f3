from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import course_option, current_translator, db_option, json_option, language_option

if TYPE_CHECKING:
    from grader.marking.result import Result
    from grader.messages import Translator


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
    from grader.actions.saving import save_originals
    from grader.cli.records import echo_json, echo_lines, open_gradebook
    from grader.errors import GraderError
    from grader.reports.exports import record
    from grader.reports.listings import source_lines, standing_lines

    translate = current_translator()
    with open_gradebook(db) as book:
        person = book.student(student)
        names = [book.require(assignment)] if assignment else book.assignments()
        tables = [book.standings(name, student=person) for name in names]
        if position:
            tables = [table for table in tables if len(table.rows[0].attempts) >= position]
            if not tables:
                raise GraderError(f"{person.name} has no attempt {position}.")
        if not tables:
            click.echo("Nothing has been graded yet.", err=True)
        for table in tables:
            (standing,) = table.rows
            attempt = standing.attempts[position - 1] if position else standing.attempt
            result = book.result(attempt)
            if result and not position:
                result = table.adjusted(standing, result)
            if folder and attempt:
                place = folder / table.assignment if len(tables) > 1 else folder
                click.echo(f"Files saved in {place}: {save_originals(book, attempt, place)}.", err=True)
            if as_json:
                shown: dict[str, Any] = {"notes": [], "exercises": []}
                if result:
                    shown = result.as_json(person.name, translate, for_instructor=True)
                facts = {} if position else record(table, standing)
                echo_json([shown | facts | {"exercises": shown["exercises"]}])
                continue
            echo_lines([*([] if table is tables[0] else [""]), *standing_lines(table, standing)])
            echo_lines(
                f"The answer to {name} was marked as {' and '.join(former)}, which the course no longer has. "
                "Give the question its old name and regrade, or mark the answer again."
                for name, former in book.former_questions(table, standing).items()
            )
            if result:
                _echo_result(result, translate)
            if attempt and with_source:
                echo_lines(source_lines(next(book.hand_ins([attempt.hand_in_id]))))


def _echo_result(result: "Result", translate: "Translator") -> None:
    """What the student is told, and then what only an instructor sees: a fault of ours, and repairs."""
    from grader.cli.records import echo_lines
    from grader.reports.terminal import render_result

    click.echo("\n" + render_result(result, translate))
    echo_lines((result.fault or "").splitlines())
    for mark in result.marks:
        if mark.repair:
            diff = mark.repair.expandtabs().split("\n")[:-1]
            echo_lines(["", f"With this, {mark.name} passes:", *diff])
