import click

from grader.cli.options import course_option, db_option, reason_option


@click.command()
@click.argument("student")
@click.option("--name", help="Their name, from now on.")
@click.option("--email", help="Their address, from now on. The old one still finds them.")
@click.option("--add", is_flag=True, help="STUDENT is the name of a new one, whose --email is needed.")
@click.option("--remove", is_flag=True, help="Leave them out of everything. Their work is kept, for an undo.")
@click.option("--extra-time", metavar="TIME", help="Such as 2d or 36h after every deadline, or none.")
@reason_option
@db_option
@course_option
def command(
    student: str,
    name: str | None,
    email: str | None,
    add: bool,
    remove: bool,
    extra_time: str | None,
    reason: str,
    db: str,
) -> None:
    """Correct a student's name or address, add or remove a student, or give them extra time."""
    from grader.actions import decisions, students
    from grader.cli.records import echo_outcome, open_gradebook

    is_edit = name is not None or email is not None
    requests = sum((is_edit, remove, extra_time is not None))
    if requests != 1 or (add and (name or not email)):
        raise click.UsageError(
            "Give --name or --email, or --add with --email, or --remove or --extra-time alone."
        )
    with open_gradebook(db, create=add) as book:
        if add and email:
            outcome = students.add(book, student, email)
        elif extra_time is not None:
            time = None if extra_time.lower() == "none" else extra_time
            outcome = decisions.give_extra_time(book, book.student(student), time, reason)
        elif remove:
            outcome = students.remove(book, book.student(student))
        else:
            outcome = students.edit(book, book.student(student), name=name, email=email)
    echo_outcome(outcome, db, unchanged="That is what the gradebook has already.")
