import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("names", nargs=-1, metavar="[WHO STUDENT]")
@click.option("--same-names", is_flag=True, help="Link all who have just one namesake on the roster.")
@click.option("--group", metavar="ASSIGNMENT", help="WHO is a group, and each STUDENT after it a member.")
@click.option("--undo", metavar="KEY", help="Make this key a student of its own again.")
@click.option("--force", is_flag=True, help="Link two who have different ids in one system.")
@db_option
@course_option
def command(
    names: tuple[str, ...], same_names: bool, group: str | None, undo: str | None, force: bool, db: str
) -> None:
    """Say that WHO, who handed in, is STUDENT on the roster.

    The link holds for every assignment, and is remembered. With no arguments, list who needs one.
    """
    from grader.cli.records import echo_lines, link_advice
    from grader.gradebook import links
    from grader.gradebook.book import Gradebook
    from grader.reports.listings import escaped

    if bool(names) + same_names + bool(undo) > 1 or (not names if group else len(names) not in (0, 2)):
        raise click.UsageError(
            "Give WHO and STUDENT, or --group ASSIGNMENT WHO STUDENT..., or one option alone."
        )
    with Gradebook.open(db) as book:
        if group:
            people = links.set_group(book, book.require(group), names[0], names[1:])
            said = [f"{names[0]} counts for {'; '.join(one.name for one in people) or 'nobody else'}."]
        elif names:
            student = links.link(book, *names, force=force)
            said = [f"{student.name} is now {', '.join(student.keys)}."]
        elif undo:
            said = [f"{undo} is now a student of its own, {links.unlink(book, undo).name}."]
        else:
            linked = links.link_namesakes(book) if same_names else []
            said = [f"{key} is now {student.name} ({student.key})." for key, student in linked]
            said = said + link_advice(book, db) or ["Nobody needs a link."]
    echo_lines(map(escaped, said))
