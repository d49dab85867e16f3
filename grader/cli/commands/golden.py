import click

from grader.cli.options import course_option, current_course


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if the file is out of date.")
@course_option
def command(check: bool) -> None:
    """Write the lessons' numbers to the golden file."""
    from grader.verification import report
    from grader.verification.golden import compute_numbers, golden_checks, write_golden
    from grader.verification.lessons import require_lessons

    lessons = require_lessons(current_course().lessons)
    numbers = compute_numbers(lessons)
    if check:
        checks = list(golden_checks(lessons, numbers))
        click.echo("\n".join(report.as_lines(checks)))
        if not report.passed(checks):
            raise SystemExit(1)
    else:
        changed = write_golden(lessons, numbers)
        for key in changed:
            click.echo(f"{'updated' if key in numbers else 'removed'} {key}")
        click.echo(f"Wrote {lessons.golden_file} (keys: {len(numbers)}, changed: {len(changed)}).")
