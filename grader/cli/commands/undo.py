import click

from grader.cli.options import course_option, db_option


@click.command()
@click.argument("step", required=False, type=click.IntRange(1, 2**31 - 1))
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. With no terminal, it never asks.")
@db_option
@course_option
def command(step: int | None, yes: bool, db: str) -> None:
    """Take back the last step, or the one that `history` numbers.

    Scores, students and attempts are then as if it had never been taken. An undo is a step too, so a
    second undo brings the first step back.
    """
    import sys

    from grader.actions import undoing
    from grader.cli.records import command_for, echo_lines, echo_outcome, open_gradebook

    with open_gradebook(db) as book:
        target = undoing.to_undo(book, step)
        if not yes and sys.stdin.isatty() and sys.stdout.isatty():
            echo_lines([f"Step {target.id}, by {target.who}: {target.what}"])
            click.confirm("Take it back?", abort=True)
        echo_outcome(undoing.undo(book, target.id), db)
        if not step and target.kind != "undo" and (earlier := undoing.before(book, target.id)):
            further = command_for(db, "undo", str(earlier.id))
            echo_lines([f"To go further back: {further}  # {earlier.what}"])
