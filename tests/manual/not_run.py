"""The few commands of the manual that a test cannot run, each with the reason and what is checked instead."""

import importlib.util
import re
import subprocess
from contextlib import chdir

import click

from grader.cli import grader
from tests.conftest import ROOT


def parse_grader(words):
    """Refuses a command or an option that does not exist. Files need not exist."""
    context = click.Context(grader, help_option_names=["--help"])
    command = grader if words[0].startswith("-") else grader.get_command(context, words[0])
    assert command, f"there is no command {words[0]}"
    command.make_parser(click.Context(command, context)).parse_args(list(words))


def _environment(terminal, words):
    assert words in (["python", "-m", "venv", ".venv"], ["source", ".venv/bin/activate"])


def _make(terminal, words):
    dry_run = subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True, text=True)
    for arguments in re.findall(r"^\.venv/bin/grader (.*)", dry_run.stdout, re.M):
        parse_grader(arguments.split())


def _script(terminal, words):
    assert (ROOT / words[0]).exists()


def _docker(terminal, words):
    assert (ROOT / "Dockerfile").exists()
    if words[1] == "run":
        parse_grader(words[words.index("lesson-grader") + 1 :])


def _benchmark(terminal, words):
    _, _, module, *arguments = words
    assert importlib.util.find_spec(module), f"there is no {module}"
    if arguments:
        for placeholder in filter(str.isupper, arguments):
            (terminal.folder / placeholder).mkdir(exist_ok=True)
        with chdir(terminal.folder):
            importlib.import_module(module).main.make_context(module, arguments)


QUICK = r"python -m benchmarks\.paid_once "
"""This benchmark is run, on one slip."""


def made_quick(line):
    return f"{line} --slips 1 --assignment pca" if re.match(QUICK, line) else line


NOT_RUN = {
    r"python -m venv |source ": ("the tests have an environment already", _environment),
    r"make ": ("it installs from the network, and may run these very tests", _make),
    r"\.ci/run": ("it does the same", _script),
    r"docker ": ("it builds an image from the network", _docker),
    rf"(?!{QUICK})python -m benchmarks\.": ("it takes minutes, or needs outside data", _benchmark),
}
TIMED = "performance.md"
"""The `grader` commands on this page are those that the benchmarks run. Here they are only parsed."""


def checked_instead(terminal, line):
    """Whether this is such a command. If so, it has been checked as far as it can be."""
    for start, (_reason, check) in NOT_RUN.items():
        if re.match(start, line):
            check(terminal, terminal.words(line))
            return True
    return False
