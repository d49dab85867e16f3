"""A kit's `python check.py` and `python submit.py`: the same commands, with the kit's own defaults."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click

from grader.cli import Commands, main
from grader.cli.options import course_option, current_course, current_translator, language_option
from grader.errors import GraderError


class Scripts(Commands):
    """Its commands are named as files, so that usage lines show what the student typed."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = super().get_command(ctx, cmd_name.removesuffix(".py"))
        for parameter in command.params if command else []:
            if isinstance(parameter, click.Argument):
                parameter.required = False  # The kit's own work is the default.
        return command


def _work_in(kit: Path) -> list[str]:
    """The module or notebook that `check.py` marks, and then the modules and data that it uses."""
    from grader.intake import tree
    from grader.intake.assigned import choose_notebooks
    from grader.intake.choice import choose
    from grader.intake.gathering import gather
    from grader.intake.limits import Refused
    from grader.intake.modules import Files
    from grader.intake.parcel import list_files
    from grader.marking.judge import wanted_for
    from grader.messages import message

    course = current_course()
    [assignment] = course.outline.exercises
    try:
        with ExitStack() as stack:
            wanted = wanted_for(course, assignment)
            files = Files(list_files([tree.from_path(kit)], stack, [], wanted.given), wanted)
            entry, _ = choose(files)
            imported = list(files.imported_by(entry).values())
            written = gather(files, [entry, *imported])
            if entry.problem or not (written.has_work or any(not m.is_blank for m in (entry, *imported))):
                raise Refused(
                    entry.problem or message("No function is written yet. Have you saved your work?")
                )
            if others := [one for one in choose_notebooks(files)[0].values() if one is not entry]:
                imported = [
                    *imported,
                    *others,
                    *(m for one in others for m in files.imported_by(one).values()),
                ]
            paths = [entry.path, *(m.path for m in imported), *files.data_named_by(entry, imported).values()]
    except Refused as refusal:
        raise GraderError(current_translator()(refusal.cause)) from None
    return [str(kit / path) for path in dict.fromkeys(paths + written.paths) if path in files.entries]


@click.group(cls=Scripts, context_settings={"help_option_names": ["-h", "--help"]})
@course_option
@language_option
def _scripts() -> None:
    pass


def run(command: str, kit: Path, language: str | None) -> None:
    """Runs `check` or `submit` on the kit's own work and course."""
    script = f"{command}.py"
    options = [f"--course={kit / '.engine' / 'course'}", *([f"--lang={language}"] if language else [])]
    defaults = {script: {"file": str(kit), "files": lambda: _work_in(kit)}}
    main(_scripts, "python", args=[*options, script, *sys.argv[1:]], default_map=defaults)
