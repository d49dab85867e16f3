"""Times `grader grade` and a peer on real first-year programs."""

import tempfile
from pathlib import Path

import click

from benchmarks.classes import Student, write_class
from benchmarks.contest import PEERS, export_cases, peers_python, time_ours, time_peer, without_search
from benchmarks.refactory import COURSE, CREDIT, choosing_programs, programs
from benchmarks.timing import compile_project


def compare(python, peer, question, chosen, scratch):
    """Prints the times, and returns a line for each program that only one of the two gives full marks."""
    folder = write_class(scratch / "class", question, [Student(one.name, [one.code]) for one in chosen])
    click.echo(f"{question}: {len(chosen)} programs, {len({one.code for one in chosen})} of them distinct")
    ours, passed_here, suite = time_ours(COURSE, question, folder)
    click.echo(f"  {'lesson-grader':18}{ours:8.2f} s  with the search")
    quiet_course = without_search((COURSE / "course.py").read_text(encoding="utf-8"), scratch / "course")
    quiet, _, _ = time_ours(quiet_course, question, folder)
    click.echo(f"  {'lesson-grader':18}{quiet:8.2f} s  without it")
    tests = export_cases(suite, scratch / "tests", is_numeric=False)
    theirs, passed_there = time_peer(python, peer, question, folder, tests)
    click.echo(
        f"  {peer:18}{theirs:8.2f} s  {theirs / ours:.2f}× with the search, {theirs / quiet:.2f}× without"
    )

    here, there = (
        {name for name, exercises in passed.items() if len(exercises) == len(suite.exercises)}
        for passed in (passed_here, passed_there)
    )
    cases = sum(len(one.cases) for one in suite.exercises)
    click.echo(
        f"  full marks on {cases} cases: {len(here)} here, {len(there)} there, {len(here & there)} in both"
    )
    return [
        f"{name} has full marks only {'here' if name in here else 'there'}" for name in sorted(here ^ there)
    ]


@click.command(help=f"{__doc__} Exits with 1 unless the same ones get full marks from both.\n\n{CREDIT}")
@choosing_programs(questions=[1], labels=["correct"])
@click.option("--peer", type=click.Choice(PEERS), default=PEERS[0], show_default=True)
def main(data, questions, labels, sample, peer):
    python = peers_python()
    compile_project()
    differences = []
    for question in (f"question_{number}" for number in questions):
        with tempfile.TemporaryDirectory() as scratch:
            chosen = programs(data / question, labels, sample)
            differences += compare(python, peer, question, chosen, Path(scratch))
    if differences:
        raise SystemExit("\n".join(differences))


if __name__ == "__main__":
    main()
