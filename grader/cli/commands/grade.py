import json
from functools import partial
from pathlib import Path

import click

from grader.cli.options import (
    course_option,
    current_course,
    current_translator,
    db_option,
    force_option,
    jobs_option,
    json_option,
    junit_option,
    language_option,
    scheduler_option,
    time_limit_option,
)


@click.command()
@click.argument("assignment")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--student", help="Whose work this is, for a single hand-in: a name, an address or a key.")
@force_option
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
    force: bool,
    db: str,
    jobs: int | None,
    scheduler: str | None,
    time_limit: float | None,
    as_json: bool,
    junit: Path | None,
) -> None:
    """Grade hand-ins, and store them in the gradebook.

    A PATH is a module, a notebook, an LMS download, or a folder with a folder or file for each student.
    Hand-ins that the gradebook already has are not graded again. A download that is mostly unusable, or
    mostly by students who are not on the roster, is refused.
    """
    from grader.sandbox.judge.interpreters import start_early

    if scheduler is None:
        start_early()
    from grader.cli.running import open_workers, with_progress
    from grader.course.examples import are_examples

    course, translate = current_course(), current_translator()
    assignment = course.require(assignment)
    own_code = are_examples(course, assignment, paths)
    with open_workers(course, db, scheduler, jobs, time_limit, paths, own_code) as await_workers:
        # These load while the sandbox starts.
        from grader.actions.downloads import Download, Graded, grade_download
        from grader.actions.grading import Grader, outdated_note, pinned_cases
        from grader.actions.wording import condition_lines
        from grader.cli.records import echo_lines, echo_outcome, open_gradebook
        from grader.intake.collect import collect
        from grader.marking.judge import wanted_for
        from grader.reports.listings import score_lines

        if junit:
            from grader.reports.junit import JunitCase, junit_cases, write_junit

        tests: dict[int, list[JunitCase]] = {}
        printer = _InOrder()

        def show(one: Graded) -> None:
            if junit:
                tests[one.position] = junit_cases(one.hand_in.names, one.result, translate)
            if as_json:
                record = one.result.as_json(one.hand_in.names, translate, for_instructor=True)
                printer.add(one.position, json.dumps(record))

        batch = collect(paths, wanted_for(course, assignment), student, course.notebook_secrets)
        with Download(", ".join(map(str, paths)), assignment, batch) as download:
            grader = Grader(await_workers(), partial(with_progress, label=assignment))
            download.require_usable(batch.unused_lines(), insist=force)
            with open_gradebook(db, create=True) as book:
                if student:
                    download.attribute(book.directory(), student)
                if not book.pinned(assignment):  # Drawing the cases will keep only one core busy.
                    grader.workers.expect(next(download.portions()), course.libraries)
                cases = partial(pinned_cases, book, course, assignment)
                done = grade_download(
                    book, download, cases, grader, insist=force, show=show if junit or as_json else None
                )
    if junit:
        write_junit(junit, (case for position in sorted(tests) for case in tests[position]))
    if not as_json:
        echo_lines(score_lines(done.table, done.table.rows))
    remarks = [*batch.unused_lines(), *done.summary(), *condition_lines([done.table])]
    echo_lines(remarks + outdated_note(course, assignment, done.cases.version), err=True)
    unchanged = "These hand-ins were stored by an earlier step, which `grader history` shows."
    echo_outcome(done.outcome, db, err=True, unchanged=unchanged)
    done.require_no_faults("The same command tries them again.")


class _InOrder:
    """Prints each line as soon as all before it have come."""

    def __init__(self) -> None:
        self._waiting: dict[int, str] = {}
        self._next = 0

    def add(self, position: int, line: str) -> None:
        self._waiting[position] = line
        while self._next in self._waiting:
            click.echo(self._waiting.pop(self._next))
            self._next += 1
