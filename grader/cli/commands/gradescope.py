from pathlib import Path

import click

from grader.cli.options import course_option, current_course, current_translator, db_option, language_option


@click.command()
@click.argument("assignment")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The default is ASSIGNMENT-autograder.zip.",
)
@click.option(
    "--memory",
    "megabytes",
    type=click.IntRange(512),
    default=768,
    show_default=True,
    help="The container's memory on Gradescope, in MB.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(1, 40),
    default=10,
    show_default=True,
    help="The autograder's timeout on Gradescope.",
)
@db_option
@language_option
@course_option
def command(assignment: str, output: Path | None, megabytes: int, minutes: float, db: str) -> None:
    """Build a Gradescope autograder, with the gradebook's hidden cases and points.

    Keep the zip from students. Build it again after a regrade or a change of policy.
    """
    from grader.actions.grading import offer
    from grader.cli.records import open_gradebook, write_output
    from grader.kit.gradescope import autograder_files
    from grader.kit.parts import zipped
    from grader.suite import Suite

    course, language = current_course(), current_translator().language
    assignment = course.require(assignment)
    output = output or Path(f"{assignment}-autograder.zip")
    if output.suffix.lower() != ".zip":
        raise click.BadParameter("its name must end in .zip.", param_hint="--output")
    with open_gradebook(db, create=True) as book:
        pinned, policy = offer(book, course, assignment), book.policy(assignment)
    write_output(output, zipped(autograder_files(course, pinned, policy, language, megabytes, minutes)), db)
    counted = policy.points_for(pinned.points)
    by_hand = [one.name for one in Suite.from_bytes(pinned.blob).written if one.name in counted]
    points = sum(worth for name, worth in counted.items() if name not in by_hand)
    click.echo(
        f"Wrote {output}, with the hidden cases of {book.label}. On Gradescope, give it {points:g} points."
    )
    if by_hand:
        listed = ", ".join(f"{name} ({counted[name]:g})" for name in by_hand)
        click.echo(f"That leaves out what is marked by hand. Enable manual grading there, and add: {listed}.")
    if pinned.version != course.outline.version:
        click.echo(
            f"The course has changed. The zip marks by version {pinned.version}, as the gradebook does "
            f"until you run: grader regrade {assignment}",
            err=True,
        )
