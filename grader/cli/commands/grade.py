import json
from pathlib import Path

import click

from grader.cli.options import (
    course_option,
    current_course,
    current_translator,
    db_option,
    jobs_option,
    json_option,
    junit_option,
    language_option,
    scheduler_option,
    time_limit_option,
)
from grader.errors import GraderError


@click.command()
@click.argument("assignment")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--student", help="Whose work this is, for a single hand-in.")
@db_option
@jobs_option
@scheduler_option
@time_limit_option
@json_option
@junit_option
@language_option
@course_option
def command(
    assignment: str,
    paths: tuple[Path, ...],
    student: str | None,
    db: str,
    jobs: int | None,
    scheduler: str | None,
    time_limit: float | None,
    as_json: bool,
    junit: Path | None,
) -> None:
    """Grade hand-ins and store the marks.

    A PATH is a module, a notebook, an LMS download, or a folder with a folder or file for each student.
    Hand-ins that the gradebook already has are not graded again.
    """
    from grader.cli.running import open_workers, with_progress
    from grader.course.examples import are_examples

    course, translate = current_course(), current_translator()
    assignment = course.require(assignment)
    own_code = are_examples(course, assignment, paths)
    with open_workers(course, db, scheduler, jobs, time_limit, paths, own_code) as await_workers:
        # These load while the sandbox starts.
        from grader.cli.records import echo_lines
        from grader.gradebook.book import Gradebook
        from grader.gradebook.grading import Tally, grade_into, pinned_suite
        from grader.intake.collect import collect
        from grader.marking.judge import wanted_for
        from grader.reports.junit import JunitCase, junit_cases, write_junit
        from grader.reports.listings import escaped, score_lines

        workers = await_workers()
        batch = collect(paths, wanted_for(course, assignment), student)
        if not len(batch):
            raise GraderError(
                "\n".join([f"No hand-in was found in {', '.join(map(str, paths))}.", *batch.unused_lines()])
            )
        batch.require_own_assignment()
        with Gradebook.open(db, create=True) as book:
            pinned = pinned_suite(book, course, assignment)
            remarks: list[str] = []
            tests: dict[int, list[JunitCase]] = {}
            waiting, next_position, tally = {}, 0, Tally()
            for one in with_progress(
                grade_into(book, assignment, pinned, batch, workers), len(batch), assignment
            ):
                tally.add(one)
                names = one.hand_in.names
                if one.problem:
                    remarks.append(f"Not graded: {names} ({one.hand_in.origin}): {one.problem}")
                if junit:
                    tests[one.position] = junit_cases(names, one.result, translate)
                if as_json:
                    waiting[one.position] = json.dumps(one.result.as_json(names, translate))
                    while next_position in waiting:
                        click.echo(waiting.pop(next_position))
                        next_position += 1
            if junit:
                write_junit(junit, (entry for position in sorted(tests) for entry in tests[position]))
            remarks += [*batch.unused_lines(), tally.summary(book.label)]
            if pinned.version != course.outline.version:
                remarks.append(
                    f"The course has changed. This gradebook marks by version {pinned.version} "
                    f"until you run: grader regrade {assignment}"
                )
            echo_lines(map(escaped, remarks), err=True)
            if not as_json:
                table = book.standings(assignment)
                echo_lines(score_lines(table, table.rows))
    if tally.faults:
        raise GraderError(tally.fault_line("The same command tries them again."))
