import click

from grader.cli.options import course_option, db_option, force_option


@click.command()
@click.argument("assignment")
@click.argument("pattern")
@click.argument("name", required=False)
@click.option("--advice", help="What these students are told.")
@click.option(
    "--share", metavar="PERCENT", help="Of the exercise's points. Without it, each keeps what they have."
)
@click.option("--remove", is_flag=True, help="Go back to the automatic marks.")
@force_option
@db_option
@course_option
def command(
    assignment: str,
    pattern: str,
    name: str | None,
    advice: str | None,
    share: str | None,
    remove: bool,
    force: bool,
    db: str,
) -> None:
    """Give a pattern of wrong answers a name, advice and a share of the points.

    `grader mistakes` lists the patterns. It holds for everyone who behaves so, later hand-ins too.
    """
    from grader.actions.rulings import name_group, remove_ruling
    from grader.cli.records import echo_outcome, open_gradebook
    from grader.lms.spreadsheet import parse_number

    if (name is not None) == remove:
        raise click.UsageError("Give either NAME or --remove.")
    percent = None if share is None else parse_number(share.strip("% \xa0"), small=True)
    if share is not None and percent is None:
        raise click.UsageError(f"--share must be a percentage like 50, not {share!r}.")
    with open_gradebook(db) as book:
        assignment = book.require(assignment)
        if name is None:
            outcome = remove_ruling(book, assignment, pattern)
        else:
            outcome = name_group(book, assignment, pattern, name, advice, percent, insist=force)
    echo_outcome(outcome, db, unchanged="The pattern has that name, advice and share already.")
