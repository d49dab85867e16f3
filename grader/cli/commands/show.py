import click

from grader.cli.options import course_option, current_translator, db_option, json_option, language_option


@click.command()
@click.argument("student")
@click.argument("assignment", required=False)
@click.option("--attempt", "position", type=click.IntRange(1), help="Show this attempt, with its raw marks.")
@click.option("--source", "with_source", is_flag=True, help="Print the code that was graded too.")
@db_option
@json_option
@course_option
@language_option
def command(
    student: str, assignment: str | None, position: int | None, with_source: bool, db: str, as_json: bool
) -> None:
    """Show a student's score, attempts and feedback.

    STUDENT is a whole name, an email address, an id, or a key that `grader roster` lists.
    """
    import json

    from grader.cli.records import echo_lines
    from grader.errors import GraderError
    from grader.gradebook.book import Gradebook
    from grader.reports.exports import record
    from grader.reports.listings import escaped, source_lines, standing_lines
    from grader.reports.terminal import render_result

    translate = current_translator()
    with Gradebook.open(db) as book:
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
            result = (
                book.results([attempt.grade_id])[attempt.grade_id] if attempt and attempt.grade_id else None
            )
            if result and not position:
                result = table.adjusted(standing, result)
            if as_json:
                shown = result.as_json(person.name, translate) if result else {"notes": [], "exercises": []}
                facts = {} if position else record(table, standing)
                click.echo(json.dumps(shown | facts | {"exercises": shown["exercises"]}, ensure_ascii=False))
                continue
            echo_lines([*([] if table is tables[0] else [""]), *standing_lines(table, standing)])
            if result:
                echo_lines(
                    ["", render_result(result, translate), *map(escaped, (result.fault or "").splitlines())]
                )
            if attempt and with_source:
                echo_lines(source_lines(next(book.hand_ins([attempt.hand_in_id]))))
