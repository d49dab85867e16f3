from pathlib import Path

import click

from grader.cli.options import course_option, current_course, db_option


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--unset", multiple=True, metavar="NAME", help="Remove a setting, such as pca.deadline. May be repeated."
)
@click.option("--replace", is_flag=True, help="Also remove every setting that FILE does not mention.")
@click.option("--preview", is_flag=True, help="Show whose score would move, and change nothing.")
@db_option
@course_option
def command(file: Path | None, unset: tuple[str, ...], replace: bool, preview: bool, db: str) -> None:
    """Set points, deadlines and penalties from a TOML FILE, or print them as one.

    Settings that FILE does not mention stay as they are. Scores follow at once, with no regrade. For example:

    \b
      timezone = "Europe/Oslo"
      attempt = "best"                # or "latest"
      late.percent_per_day = 10       # also percent, percent_per_hour, max_percent, grace_minutes
      credit.mistake = 0.25           # also edge
    \b
      [ASSIGNMENT]                    # may repeat any of the above
      opens = "2026-09-01 08:00"      # in the web service
      deadline = "2026-09-14 23:59"
      points.EXERCISE = 12
      drop = ["EXERCISE"]
      out_of = 100
      hold_hidden = true              # in the web service, until the deadline
    """
    from grader.actions import policies, policy_file
    from grader.actions.wording import move_lines
    from grader.cli.records import echo_lines, echo_outcome, open_gradebook, read_limited

    if replace and not file:
        raise click.UsageError("--replace goes with a FILE.")
    with open_gradebook(db, create=bool(file) and not preview) as book:
        if not (file or unset):
            nothing = "# The course's own points, the latest attempt, and no deadline."
            echo_lines(policy_file.as_toml(book.settings()) or [nothing])
            return
        exercises = {**current_course().outline.exercises, **book.exercises()}
        change = (
            policy_file.read_settings(read_limited(file, policy_file.MAX_BYTES), exercises) if file else {}
        )
        for assignment, name in (policies.stored_setting(book.settings(), text) for text in unset):
            change.setdefault(assignment, {})[name] = policies.UNSET
        outcome = policies.change_policy(book, change, exercises, replace=replace, preview=preview)
        if preview:
            said = [outcome.what or "That is the policy already.", *move_lines(outcome.moves, "would move")]
            echo_lines([*said, "Nothing was changed."])
            return
        settings = book.settings()
    echo_lines([*policy_file.as_toml(settings), ""])
    if file and (kept := policies.not_mentioned(settings, change)):
        outcome.notes.append(
            f"Kept, though {file.name} does not mention them: {', '.join(kept)}. --unset removes one."
        )
    echo_outcome(outcome, db, unchanged="That is the policy already.")
