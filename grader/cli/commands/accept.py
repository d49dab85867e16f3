import click

from grader.cli.options import course_option, db_option, force_option


@click.command()
@click.argument("assignment")
@click.argument("pattern")
@click.option("--advice", help="What these students are told.")
@force_option
@db_option
@course_option
def command(assignment: str, pattern: str, advice: str | None, force: bool, db: str) -> None:
    """Give a pattern of answers, such as the near misses in an exercise, all the points.

    `grader mistakes` lists the patterns. It holds for later hand-ins too, until `grader name --remove`.
    """
    from grader.actions.rulings import accept_group
    from grader.cli.records import echo_outcome, open_gradebook

    with open_gradebook(db) as book:
        outcome = accept_group(book, book.require(assignment), pattern, advice, insist=force)
    echo_outcome(outcome, db, unchanged="The pattern is accepted already.")
