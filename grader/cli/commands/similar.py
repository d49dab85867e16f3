from pathlib import Path

import click

from grader.cli.options import (
    course_option,
    current_course,
    db_option,
    force_option,
    json_option,
    named_course,
)
from grader.errors import GraderError


@click.command()
@click.argument("assignment")
@click.option("--top", type=click.IntRange(1), default=30, show_default=True, help="The most pairs to show.")
@click.option(
    "--min",
    "least",
    type=click.IntRange(1, 100),
    default=40,
    show_default=True,
    metavar="PERCENT",
    help="The least shared code of a pair that has no equal wrong answer.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The side-by-side page. The default is ASSIGNMENT-similar.html, or none with --json.",
)
@force_option
@db_option
@json_option
@course_option
def command(
    assignment: str, top: int, least: int, output: Path | None, force: bool, db: str, as_json: bool
) -> None:
    """Rank pairs of hand-ins by shared code and equal wrong answers. No score changes."""
    from grader.cli.records import echo_json, echo_lines, open_gradebook, refuse_replacing_work, write_output
    from grader.reports.listings import columns
    from grader.reports.pages import Pages
    from grader.similarity.course import CourseCode
    from grader.similarity.ranking import Ranking
    from grader.similarity.sides import side_by_side

    if not force:
        refuse_replacing_work(output)
    with open_gradebook(db) as book:
        assignment = book.require(assignment)
        course = current_course()
        if not named_course() and assignment not in course.outline.exercises:
            raise GraderError(
                f"Give the --course that {assignment} was graded with. Its starter is left out of the "
                "comparison and its solution is looked for, and the gradebook holds neither."
            )
        comparison = Ranking(book, assignment, CourseCode.of(course.assignment(assignment)), least / 100)
        pairs = comparison.pairs[:top]
        if output := output or (None if as_json else Path(f"{assignment}-similar.html")):
            shown = [(pair, side_by_side(book, comparison, pair)) for pair in pairs]
            page = Pages().render("similar.html", comparison=comparison, shown=shown)
            write_output(output, page.encode(errors="replace"), db)
    if as_json:
        echo_json(pair.as_json() for pair in pairs)
    elif pairs:
        rows = [(f"{pair.share:.0%}", *pair.names, ", ".join(pair.same_answers)) for pair in pairs]
        echo_lines(columns([("Shared", "Student", "With", "Same unusual wrong answer"), *rows], numeric=(0,)))
    else:
        click.echo(f"No pair shares {least}% of its code, or an unusual wrong answer.")
    said = [f"Hand-ins compared: {len(comparison.entries)}. Median closest match: {comparison.usual:.0%}."]
    said += comparison.notes
    if more := len(comparison.pairs) - len(pairs):
        said.append(f"Further pairs, which --top shows: {more}.")
    echo_lines([*said, *([f"Wrote {output}."] if output else [])], err=as_json)
