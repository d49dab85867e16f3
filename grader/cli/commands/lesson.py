from pathlib import Path

import click

from grader.cli.options import course_option, current_course


@click.command()
@click.argument("name")
@click.option(
    "--plots",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also save the lesson's plots in this folder, as PNG files.",
)
@course_option
def command(name: str, plots: Path | None) -> None:
    """Print a lesson's tables, computed by the reference."""
    from grader.verification.exhibits import find_lesson, save_plots, table_text
    from grader.verification.golden import compute_numbers
    from grader.verification.lessons import require_lessons

    lessons = require_lessons(current_course().lessons)
    lesson = find_lesson(lessons, name)
    numbers = compute_numbers(lessons)
    tables = lesson.tables(numbers) if lesson.tables else []
    click.echo("\n\n".join(map(table_text, tables)) or f"The lesson {lesson.name} declares no tables.")
    if plots:
        saved = [f"Saved {file}" for file in save_plots(lesson, numbers, plots)]
        click.echo("\n" + ("\n".join(saved) or f"The lesson {lesson.name} declares no plots."))
