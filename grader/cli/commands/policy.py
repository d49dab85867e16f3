from pathlib import Path

import click

from grader.cli.options import course_option, current_course, db_option


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@db_option
@course_option
def command(file: Path | None, db: str) -> None:
    """Set points, deadlines and penalties from a TOML FILE, or show them.

    FILE replaces the whole policy. Scores follow at once, with no regrade. For example:

    \b
      timezone = "Europe/Oslo"
      attempt = "best"                # or "latest"
      late.percent_per_day = 10       # also percent, percent_per_hour, max_percent, grace_minutes
      credit.mistake = 0.25           # also edge
    \b
      [ASSIGNMENT]                    # may repeat any of the above
      deadline = "2026-09-14 23:59"
      points.EXERCISE = 12
      drop = ["EXERCISE"]
      out_of = 100
      hold_hidden = true              # in the web service, until the deadline
    """
    from grader.cli.records import echo_lines
    from grader.gradebook import decisions, policy_file
    from grader.gradebook.book import Gradebook

    with Gradebook.open(db, create=bool(file)) as book:
        if file:
            exercises = {**current_course().outline.exercises, **book.exercises()}
            with file.open("rb") as source:
                policies = policy_file.read_policies(source.read(policy_file.MAX_BYTES + 1), exercises)
            decisions.set_policies(book, policies)
        said = []
        for assignment, policy in decisions.stored_policies(book).items():
            if rules := policy_file.describe(policy):
                said += [assignment or "Unless said otherwise", *(f"  {rule}" for rule in rules)]
            if policy.deadline and not policy.timezone:
                said.append("  Set timezone too: Moodle, Blackboard and Brightspace give times with no zone.")
    echo_lines(said or ["The course's own points, the latest attempt, and no deadline."])
