import os
from pathlib import Path

import click

from grader.errors import GraderError
from grader.files import built_in_root


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--every-kind", is_flag=True, help="Start from the tutorial's course, with a question of each kind."
)
def command(folder: Path, every_kind: bool) -> None:
    """Start a course of your own, from a small one that works."""
    from grader.cli.shell import quoted
    from grader.kit.parts import TEMPLATES

    if every_kind:
        assignment, source = "methods", built_in_root() / "examples" / "methods"
        files = (file for pattern in ("*.py", "*.toml", "*.csv") for file in source.rglob(pattern))
        copies = {file: folder / file.relative_to(source) for file in files}
    else:
        assignment, source = "averages", TEMPLATES / "course"
        copies = {
            file: folder / file.relative_to(source).with_suffix("") for file in source.rglob("*.template")
        }
    if taken := [copy for copy in copies.values() if os.path.lexists(copy)]:
        raise GraderError(f"{min(taken)} exists, so nothing was written. Give another folder.")
    for file, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    click.echo(f"Wrote {folder / 'course.py'} and an example class. Try:")
    for arguments in (
        ["verify"],
        ["check", str(folder / "submissions" / assignment / "ben")],
        ["kit", assignment, f"{assignment}-kit"],
    ):
        click.echo(f"  {quoted(['grader', *arguments, '--course', str(folder)])}")
