from pathlib import Path

import click

from grader.cli.options import course_option, current_course, json_option, junit_option

USUAL_SEED = 2


@click.command()
@click.argument("assignments", nargs=-1)
@click.option(
    "--document",
    "documents",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also list the figures in this lesson text that nothing accounts for. May be repeated.",
)
@click.option(
    "--only", type=click.Choice(["lessons", "marks"]), help="Verify only the lessons, or only the marking."
)
@click.option("--seeds", type=click.IntRange(1), help="Try this many fresh secret seeds.")
@click.option("--seed", type=click.IntRange(0), default=USUAL_SEED, help="Repeat the run of one seed.")
@click.option("--verbose", "-v", is_flag=True, help="Show every finding, and each in full.")
@json_option
@junit_option
@course_option
def command(
    assignments: tuple[str, ...],
    documents: tuple[Path, ...],
    only: str | None,
    seeds: int | None,
    seed: int,
    verbose: bool,
    as_json: bool,
    junit: Path | None,
) -> None:
    """Verify the course's marking, and the numbers in its lessons.

    The marking is verified for ASSIGNMENTS, or for all. Exits with 1 on any failure. A known erratum
    in a lesson is shown, and is no failure.
    """
    import secrets

    from grader.course.notebooks.course import NotebookCourse
    from grader.reports.junit import JunitCase, write_junit
    from grader.verification import report
    from grader.verification.lessons import lesson_checks
    from grader.verification.marks import course_checks
    from grader.verification.notebooks import is_gradable, notebook_checks

    course = current_course()
    names = [course.require(name) for name in assignments or course.outline.exercises]
    checks = [] if only == "marks" else list(lesson_checks(course.lessons, documents))
    if only != "lessons":
        if isinstance(course, NotebookCourse):
            checks += [check for name in names for check in notebook_checks(course, name, seed)]
            names = [name for name in names if is_gradable(course, name)]
        checks += course_checks(
            course, names, [secrets.randbits(64) for _ in range(seeds)] if seeds else [seed]
        )
    click.echo(report.as_json(checks) if as_json else "\n".join(report.as_lines(checks, verbose)))
    if junit:
        write_junit(
            junit,
            (
                JunitCase(c.section, c.name, "failure" if c.outcome == "failure" else None, c.detail)
                for c in checks
            ),
        )
    if not report.passed(checks):
        raise SystemExit(1)
