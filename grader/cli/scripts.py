"""A kit's `python check.py` and `python submit.py`: the same commands, with the kit's own defaults."""

import sys
from pathlib import Path

import click

from grader.cli import Commands, main


class Scripts(Commands):
    """Its commands are named as files, so that usage lines show what the student typed."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name.removesuffix(".py"))


def run(command: str, kit: Path, language: str | None) -> None:
    script = f"{command}.py"
    defaults = {"file": str(kit), "course": str(kit / ".engine" / "course")}
    defaults |= {"lang": language} if language else {}
    group = Scripts(context_settings={"help_option_names": ["-h", "--help"]})
    main(group, "python", args=[script, *sys.argv[1:]], default_map={script: defaults})
