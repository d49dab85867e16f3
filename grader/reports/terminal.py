"""Text for a terminal: one result as a student reads it, and users' text made safe to print."""

import re
import textwrap
from collections.abc import Iterator

import click

from grader.marking.result import Mark, Result, total
from grader.messages import Message, Translator, message

WIDTH = 78


def escaped(text: str) -> str:
    """Students choose their names and file names, which must not steer the terminal."""
    return re.sub(r"[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


def has_all_points(mark: Mark) -> bool:
    """By the points that it has now, which an instructor may have set."""
    return round(mark.max_score - mark.score, 6) <= 0 if mark.max_score else mark.status == "passed"


def render_result(
    result: Result, translate: Translator, *, practice: bool = False, label: Message | None = None
) -> str:
    """`label` stands before the total."""
    lines = [line for mark in result.marks for line in mark_lines(mark, translate)]
    if result.notes:
        lines += [""] if lines else []
        lines += [click.style(_wrap(translate(note), "! "), fg="yellow") for note in result.notes]
    if result.output and result.score != result.marked_points:
        shown = result.output.splitlines()[:10]
        lines += [
            "",
            translate(message("The start of what your code printed:")),
            *(f"  │ {s[:WIDTH]}" for s in shown),
        ]
    if result.score is not None:
        label = label or (
            message("Practice score (the real grading adds hidden cases)") if practice else message("Score")
        )
        is_all_open = practice and result.unmarked_points and not result.marked_points
        score, most = (None, result.max_score) if is_all_open else (result.score, result.marked_points)
        lines += ["", total_line(label, score, most, translate)]
        lines += map(translate, _not_in_the_score(result))
    return "\n".join(lines)


def _not_in_the_score(result: Result) -> Iterator[Message]:
    waiting = [mark for mark in result.marks if mark.status == "unmarked"]
    if points := total(mark.max_score for mark in waiting if not mark.written):
        yield message("Points that hidden tests decide at grading: {points}.", points=round(points, 2))
    if points := total(mark.max_score for mark in waiting if mark.written):
        yield still_to_mark(points)


def still_to_mark(points: float) -> Message:
    """Said after a score that written answers will add to."""
    return message("Points that are still to be marked: {points}.", points=round(float(points), 2))


def total_line(label: Message, score: float | None, most: float, translate: Translator) -> str:
    """The label, with the score at the right margin."""
    return click.style(_with_points(translate(label), score, most, translate), bold=True)


def mark_lines(mark: Mark, translate: Translator) -> list[str]:
    """One exercise's heading and its feedback."""
    sign, color = ("✓", "green") if has_all_points(mark) else ("✗", "red")
    heading = _with_points(f"{sign} {mark.name}", mark.score, mark.max_score, translate)
    if mark.status == "unmarked":
        heading, color = _with_points(f"… {mark.name}", None, mark.max_score, translate), "cyan"
    return [click.style(heading, fg=color), *(_wrap(translate(line), "  ") for line in mark.feedback)]


def _with_points(label: str, score: float | None, most: float, translate: Translator) -> str:
    earned = "?" if score is None else translate.number(round(score, 2))
    points = f"{earned} / {translate.number(round(most, 2))}"
    return f"{label} {points:>{max(WIDTH - len(label) - 1, 0)}}"


def _wrap(text: str, first: str) -> str:
    return textwrap.fill(
        text, WIDTH + 20, initial_indent=first, subsequent_indent="    ", break_on_hyphens=False
    )
