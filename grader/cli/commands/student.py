import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("student")
@click.option("--name", help="Their name, from now on.")
@click.option("--email", help="Their address, from now on. The old one still finds them.")
@click.option("--add", is_flag=True, help="STUDENT is the name of a new one, whose --email is needed.")
@click.option("--remove", is_flag=True, help="Leave them out of everything. Their work is kept, for an undo.")
@db_option
@course_option
def command(student: str, name: str | None, email: str | None, add: bool, remove: bool, db: str) -> None:
    """Correct a student's name or address, or add or remove a student."""
    from grader.actions import students
    from grader.cli.records import echo_outcome, open_gradebook

    is_edit = name is not None or email is not None
    if is_edit == remove or (add and (name or not email)):
        raise click.UsageError("Give --name or --email, or --add with --email, or --remove alone.")
    with open_gradebook(db, create=add) as book:
        if add and email:
            outcome = students.add(book, student, email)
        elif remove:
            outcome = students.remove(book, book.student(student))
        else:
            outcome = students.edit(book, book.student(student), name=name, email=email)
    echo_outcome(outcome, db, unchanged="That is what the gradebook has already.")
