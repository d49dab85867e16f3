from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import course_option, db_option, json_option

if TYPE_CHECKING:
    from grader.reports.groups import Group

NAMES_SHOWN = 8


@click.command()
@click.argument("assignment")
@click.option(
    "--top", type=click.IntRange(1), default=20, show_default=True, help="The most patterns to list."
)
@json_option
@db_option
@course_option
def command(assignment: str, top: int, as_json: bool, db: str) -> None:
    """List the patterns of wrong answers that no recognized mistake explains, and the near misses.

    `grader name` and `grader accept` take a pattern's id.
    """
    from grader.cli.records import command_for, echo_json, echo_lines, open_gradebook
    from grader.reports.groups import with_examples, worth_listing

    with open_gradebook(db) as book:
        table = book.standings(book.require(assignment))
        groups = worth_listing(table)
        shown = [one for at, one in enumerate(groups) if at < top or one.ruling or one.kind == "near-miss"]
        names = table.names
        records = [_record(group, names) for group in with_examples(book, shown)]
    if as_json:
        echo_json(records)
        return
    if not groups:
        click.echo(f"No wrong answer in {table.assignment} is left to name.")
        return
    echo_lines(line for record in records for line in _lines(record))
    if more := len(groups) - len(shown):
        click.echo(f"Rarer patterns: {more}. --top lists more.")
    naming = command_for(db, "name", table.assignment, "PATTERN", "NAME", "--advice", "TEXT", "--share", "50")
    echo_lines(
        [f"To name one: {naming}", f"To accept one: {command_for(db, 'accept', table.assignment, 'PATTERN')}"]
    )


def _record(group: "Group", names: dict[int, str]) -> dict[str, Any]:
    ruling, example = group.ruling, group.example
    return {
        "group": group.id,
        "exercise": group.exercise,
        "kind": group.kind,
        "label": group.label,
        "students": [names[one.student.id] for one in group.students],
        "ruling": ruling and {"name": ruling.name, "advice": ruling.advice, "share": ruling.share},
        "feedback": "\n".join(map(str, example.feedback)) if example else "",
        "repair": example and example.repair,
    }


def _lines(record: dict[str, Any]) -> Iterator[str]:
    students, ruling = record["students"], record["ruling"]
    more = f", and {len(students) - NAMES_SHOWN} more" * (len(students) > NAMES_SHOWN)
    yield f"{record['group']}  {record['exercise']}: {record['label']} ({len(students)})"
    yield f"    {', '.join(students[:NAMES_SHOWN]) or 'Nobody now'}{more}"
    if ruling:
        share = (
            "Their points stay" if ruling["share"] is None else f"{100 * ruling['share']:g}% of the points"
        )
        yield f"    {share}. {ruling['advice']}".rstrip()
    else:
        yield from (f"    {line}" for line in record["feedback"].split("\n"))
    yield from (
        f"    {line.expandtabs()}"
        for line in (record["repair"] or "").split("\n")[2:]
        if line[:1] in ("+", "-")
    )
    yield ""
