from pathlib import Path

import click

from grader.cli.options import course_option, current_course, current_translator, db_option, language_option
from grader.errors import GraderError


@click.command()
@click.argument("assignment")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Also replace files that have been edited.")
@db_option
@language_option
@course_option
def command(assignment: str, folder: Path, force: bool, db: str) -> None:
    """Write what students get: starter, notebook, handout, data and the open cases.

    Run it again to update a kit; edited files are kept. A DIR that ends in .zip is written as a zip.
    If there is a gradebook, the kit has the points of its policy.
    """
    from grader.files import write_whole
    from grader.kit.build import kit_files, kit_zip
    from grader.kit.folder import write_kit

    course, translate = current_course(), current_translator()
    assignment = course.require(assignment)
    policy = None
    if "://" in db or Path(db).exists():
        from grader.cli.records import open_gradebook

        with open_gradebook(db) as book:
            policy = book.policy(assignment)
    if folder.suffix.lower() == ".zip":
        if folder.exists() and not force:
            raise GraderError(f"{folder} exists. Give --force to replace it.")
        write_whole(folder, kit_zip(course, assignment, translate, policy))
        click.echo(f"Wrote the kit for {assignment} to {folder}.")
        return
    for secret in course.notebook_secrets:
        if secret.is_relative_to(folder.resolve()):
            raise GraderError(
                f"{folder} holds {secret.name}, with your answers. Give the kit a folder of its own."
            )
    for path in write_kit(kit_files(course, assignment, translate, policy), folder, force):
        done = "was replaced" if force else "is kept. --force replaces it"
        click.secho(f"{folder / path} had been edited, and {done}.", fg="yellow", err=True)
    click.echo(
        f"Wrote the kit for {assignment} to {folder}. Hand out all of it, with the hidden folder .engine."
    )
