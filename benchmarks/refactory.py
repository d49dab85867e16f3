"""Reads the real first-year programs of the Refactory data."""

import random
from pathlib import Path
from typing import NamedTuple

import click

COURSE = Path(__file__).with_name("first_year_course")
CREDIT = """DATA is the unpacked `data.zip` of github.com/githubhuyang/refactory: 4,225 programs by 361 students of the
National University of Singapore, each labelled correct or wrong by that course's tests (Hu, Ahmed, Mechtaev, Leong and
Roychoudhury, "Re-factoring based program repair applied to programming assignments", ASE 2019)."""
QUESTIONS, LABELS = [1, 2, 3, 4, 5], ["wrong", "correct"]


class Program(NamedTuple):
    name: str
    is_labelled_right: bool
    code: str


def programs(folder, labels, sample):
    """Those of one question. Each starts with the lines that the course put before it."""
    given = folder / "code" / "global.py"
    start = given.read_text(encoding="utf-8") + "\n" if given.exists() else ""
    found = []
    for label in labels:
        files = sorted((folder / "code" / label).glob("*.py"))
        if sample is not None and sample < len(files):
            files = sorted(random.Random(0).sample(files, sample))
        found += [Program(f.stem, label == "correct", start + f.read_text(encoding="utf-8")) for f in files]
    return found


def choosing_programs(questions, labels):
    """Gives a command DATA and the options that select from it, with these defaults."""
    several = {"multiple": True, "show_default": True}
    parameters = [
        click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path)),
        click.option("--question", "questions", type=click.Choice(QUESTIONS), default=questions, **several),
        click.option("--label", "labels", type=click.Choice(LABELS), default=labels, **several),
        click.option("--sample", type=int, help="So many programs for each question and label."),
    ]

    def decorate(command):
        for parameter in reversed(parameters):
            command = parameter(command)
        return command

    return decorate
