from pathlib import Path

import click

from grader.cli.options import course_option, current_course, json_option


@click.command()
@click.option(
    "--document",
    "documents",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also list the figures in this lesson text that nothing accounts for. May be repeated.",
)
@click.option("--verbose", "-v", is_flag=True, help="Show every check, not only errata and failures.")
@json_option
@course_option
def command(documents: tuple[Path, ...], verbose: bool, as_json: bool) -> None:
    """Check the course against what its lessons publish.

    Exits with 1 if any check fails. A known erratum in a lesson is shown, and is no failure.
    """
    from grader.verification import report
    from grader.verification.lessons import lesson_checks

    course = current_course().load()
    sections = [lesson_checks(course.lessons, documents)]
    checks = [check for section in sections for check in section]
    click.echo(report.as_json(checks) if as_json else "\n".join(report.as_lines(checks, verbose)))
    if not report.passed(checks):
        raise SystemExit(1)
