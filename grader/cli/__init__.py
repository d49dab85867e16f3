"""The `grader` command. Each module in `commands` is the command of its name.

Command modules import the engine inside their functions, so that `--help` stays quick.
"""

import atexit
import gc
import importlib
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from grader import __version__
from grader.cli.options import course_option, language_option
from grader.errors import GraderError, Slip

SECTIONS = {
    "Getting started": ("demo", "doctor"),
    "Instructors, through the week": ("kit", "policy", "roster", "grade", "marking", "export", "feedback"),
    "Instructors, to see how it went": ("scores", "show", "report", "mistakes", "similar", "history"),
    "Instructors, to put things right": (
        *("extend", "override", "attempt", "name", "accept"),
        *("student", "link", "regrade", "undo"),
    ),
    "Instructors, to take hand-ins on the web": ("serve", "token", "gradescope"),
    "Course authors": ("new", "verify", "lesson", "golden"),
    "Students": ("check", "submit"),
}
"""How `--help` groups the commands."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(file.stem for file in (Path(__file__).parent / "commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"grader.cli.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            rows = [
                (name.ljust(width), command.get_short_help_str(limit=sys.maxsize))
                for name in names
                if (command := self.get_command(ctx, name))  # A kit carries only the students' commands.
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except Slip as slip:
            raise _refusal(f"{slip}\nIf you mean it, add --force.") from slip
        except (GraderError, OSError) as error:
            raise _refusal(str(error)) from error


def _refusal(text: str) -> click.ClickException:
    """It may quote a name from a sheet, which must not steer the terminal."""
    from grader.reports.terminal import escaped

    return click.ClickException("\n".join(map(escaped, text.expandtabs().split("\n"))))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="lesson-grader")
@course_option
@language_option
def grader() -> None:
    """Grade Python coursework, from the LMS's download to the sheet that you upload."""


def main(group: click.Group = grader, name: str = "grader", **settings: Any) -> None:
    """Sets the process up, and runs the command. `settings` are for click."""
    # The judge's matrices are small, and idle BLAS threads would spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly all that start-up makes lives to the end, so collecting it early, or at the end, is wasted.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    group(prog_name=name, **settings)
