import click

from grader.cli.options import course_option, current_course, jobs_option, plain_location
from grader.errors import GraderError


@click.command()
@click.option(
    "--db",
    metavar="FILE_OR_URL",
    default="demo.db",
    show_default=True,
    callback=plain_location,
    help="The gradebook.",
)
@jobs_option
@course_option
@click.pass_context
def command(context: click.Context, db: str, jobs: int | None) -> None:
    """Grade the course's example class on every assignment."""
    from grader.cli.commands.grade import command as grade
    from grader.course.examples import example_class

    course = current_course()
    classes = {name: folder for name in course.outline.exercises if (folder := example_class(course, name))}
    if not classes:
        raise GraderError("This course has no example class.")
    for name, folder in classes.items():
        context.invoke(grade, assignment=name, paths=(folder,), db=db, jobs=jobs)
        click.echo()
