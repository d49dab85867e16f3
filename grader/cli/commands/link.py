import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("names", nargs=-1, metavar="[WHO STUDENT]")
@click.option("--same-names", is_flag=True, help="Join all who have just one namesake on the roster.")
@click.option("--group", metavar="ASSIGNMENT", help="WHO is a group, and each STUDENT after it a member.")
@click.option("--undo", metavar="KEY", help="Make this key a student of its own again.")
@click.option("--force", is_flag=True, help="Join two who have different ids in one system.")
@db_option
@course_option
def command(
    names: tuple[str, ...], same_names: bool, group: str | None, undo: str | None, force: bool, db: str
) -> None:
    """Join two records of one student: WHO, who handed in, is STUDENT on the roster.

    They are then one in every assignment. With no arguments, list who is left to join.
    """
    from grader.actions import students
    from grader.cli.records import echo_lines, echo_outcome, link_advice, open_gradebook

    requests = sum(map(bool, (names, same_names, undo)))
    has_right_names = bool(names) if group else len(names) in (0, 2)
    if requests > 1 or not has_right_names:
        raise click.UsageError(
            "Give WHO and STUDENT, or --group ASSIGNMENT WHO STUDENT..., or one option alone."
        )
    with open_gradebook(db) as book:
        if group:
            echo_outcome(students.set_group(book, book.require(group), names[0], names[1:]), db)
        elif names:
            echo_outcome(students.link(book, *names, insist=force), db)
        elif undo:
            echo_outcome(students.unlink(book, undo), db)
        elif same_names and (outcome := students.link_namesakes(book)).step:
            echo_outcome(outcome, db)
            echo_lines(link_advice(book, db))
        else:
            echo_lines(link_advice(book, db) or ["Nobody is left to join."])
