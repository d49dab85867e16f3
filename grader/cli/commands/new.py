import os
from pathlib import Path

import click

from grader.errors import GraderError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Start a course of your own, from a small one that works."""
    from grader.cli.shell import quoted
    from grader.kit.parts import TEMPLATES

    source = TEMPLATES / "course"
    copies = {file: folder / file.relative_to(source).with_suffix("") for file in source.rglob("*.template")}
    if taken := [copy for copy in copies.values() if os.path.lexists(copy)]:
        raise GraderError(f"{min(taken)} exists, so nothing was written. Give another folder.")
    for file, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    click.echo(f"Wrote {folder / 'course.py'} and an example class. Try:")
    for arguments in (
        ["verify"],
        ["check", str(folder / "submissions" / "averages" / "ben")],
        ["kit", "averages", "averages-kit"],
    ):
        click.echo(f"  {quoted(['grader', *arguments, '--course', str(folder)])}")
