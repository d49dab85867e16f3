"""One result, as a student reads it in a terminal."""

import textwrap

import click

from grader.marking.result import Mark, Result
from grader.messages import Translator, message

WIDTH = 78


def render_result(result: Result, translate: Translator, *, practice: bool = False) -> str:
    lines = [line for mark in result.marks for line in mark_lines(mark, translate)]
    if result.notes:
        lines += [""] if lines else []
        lines += [click.style(_wrap(translate(note), "! "), fg="yellow") for note in result.notes]
    if result.output and result.score != result.max_score:
        shown = result.output.splitlines()[:10]
        lines += [
            "",
            translate(message("The start of what your code printed:")),
            *(f"  │ {s[:WIDTH]}" for s in shown),
        ]
    if result.score is not None:
        label = (
            message("Practice score (the real grading adds hidden cases)") if practice else message("Score")
        )
        total = _with_points(translate(label), result.score, result.max_score, translate)
        lines += ["", click.style(total, bold=True)]
    return "\n".join(lines)


def mark_lines(mark: Mark, translate: Translator) -> list[str]:
    sign, color = ("✓", "green") if mark.status == "passed" else ("✗", "red")
    heading = _with_points(f"{sign} {mark.name}", mark.score, mark.max_score, translate)
    return [click.style(heading, fg=color), *(_wrap(translate(line), "  ") for line in mark.feedback)]


def _with_points(label: str, score: float, most: float, translate: Translator) -> str:
    points = translate.out_of(score, most)
    return f"{label} {points:>{max(WIDTH - len(label) - 1, 0)}}"


def _wrap(text: str, first: str) -> str:
    return textwrap.fill(
        text, WIDTH + 20, initial_indent=first, subsequent_indent="    ", break_on_hyphens=False
    )
