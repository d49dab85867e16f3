from pathlib import Path

import click

from grader.cli.options import course_option, current_course, current_translator, language_option
from grader.errors import GraderError


@click.command()
@click.argument("assignment")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Also replace files that have been edited.")
@language_option
@course_option
def command(assignment: str, folder: Path, force: bool) -> None:
    """Write what students get: starter, notebook, handout, data and practice tests.

    Run it again to update a kit; edited files are kept. A DIR that ends in .zip is written as a zip.
    """
    from grader.files import write_whole
    from grader.kit.build import kit_files, kit_zip, write_kit

    course, translate = current_course(), current_translator()
    assignment = course.require(assignment)
    if folder.suffix.lower() == ".zip":
        if folder.exists() and not force:
            raise GraderError(f"{folder} exists. Give --force to replace it.")
        write_whole(folder, kit_zip(course, assignment, translate))
        click.echo(f"Wrote the kit for {assignment} to {folder}.")
        return
    for path in write_kit(kit_files(course, assignment, translate), folder, force):
        done = "was replaced" if force else "is kept. --force replaces it"
        click.secho(f"{folder / path} had been edited, and {done}.", fg="yellow", err=True)
    click.echo(
        f"Wrote the kit for {assignment} to {folder}. Hand out all of it, with the hidden folder .engine."
    )
