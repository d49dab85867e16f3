import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("name", default="instructor")
@click.option("--student", is_flag=True, help="NAME is a student's, not an instructor's.")
@click.option(
    "--assistant", is_flag=True, help="They can read and mark, but not change policy, roster or links."
)
@click.option("--revoke", is_flag=True, help="End the personal link, and give no new one.")
@click.option("--list", "listing", is_flag=True, help="Name the staff who have a personal link.")
@click.option(
    "--url",
    envvar="GRADER_URL",
    default="http://127.0.0.1:8000",
    show_default=True,
    help="Where the web service is reached. Also $GRADER_URL.",
)
@db_option
@course_option
def command(
    name: str, student: bool, assistant: bool, revoke: bool, listing: bool, url: str, db: str
) -> None:
    """Print a new link that signs an instructor in to the web service.

    NAME's earlier link and sessions end. Give each instructor their own NAME, which the history shows.
    """
    from grader.actions import access
    from grader.cli.records import echo_lines, open_gradebook
    from grader.gradebook.storage import tokens
    from grader.service.settings import link_for, public_url

    url = public_url(url)
    if not name.strip():
        raise click.UsageError("NAME is empty.")
    if student and assistant:
        raise click.UsageError("Give --student or --assistant, not both.")
    with open_gradebook(db) as book:
        if listing:
            staff = tokens.staff(book).items()
            echo_lines(f"{one} (assistant)" if role == "assistant" else one for one, role in staff)
            return
        owner = book.student(name) if student else name
        if revoke:
            access.end_link(book, owner)
            click.echo(f"The personal link of {name} has ended.")
        else:
            click.echo(link_for(url, access.give_link(book, owner, assistant=assistant)))
            role = "a student" if student else "an assistant" if assistant else "an instructor"
            click.echo(f"It signs in {name} as {role}.", err=True)
