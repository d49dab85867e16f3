"""Compares the numbers in a lesson's text with the course's transcription of it.

The two are aligned in reading order, so a figure is found even when it was changed into another
figure of the same lesson.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from grader.course.lessons import Lesson
from grader.errors import GraderError
from grader.verification.check import CheckResult

MAX_BYTES = 1_000_000
# Alignment is quadratic at worst, and a lesson has a few hundred.
MAX_FIGURES = 5_000
# A text is taken for a lesson only if they share this much of their distinct numbers.
LEAST_OVERLAP = 0.2

# Digits that follow a letter belong to a name, such as BA1 or PC2. A hyphen after a word is no sign.
FIGURE = re.compile(r"(?<!\w)[+\-−]?\d++(?:[.,]\d++)*+(?:e[+-]?\d+)?")
# In code a comma separates, and digits before a letter are a format or a base, as in 8.4f and 0xFF.
CODE_NUMBER = re.compile(r"(?<![\w.])\d++(?:\.\d++)?+(?:e[+-]?\d+)?+(?!\w)")


class Found(NamedTuple):
    line: int
    text: str


def document_checks(file: Path, lessons: Sequence[Lesson]) -> Iterator[CheckResult]:
    lesson, figures, code_numbers = _recognize(file, lessons)
    section = f"{file.name} as {lesson.name}"

    def check(name: str, detail: str, accounted_for: bool = False) -> CheckResult:
        return CheckResult(
            section=section, name=name, outcome="ok" if accounted_for else "failure", detail=detail
        )

    alignment = SequenceMatcher(
        a=[found.text for found in figures], b=[figure.printed for figure in lesson.figures], autojunk=False
    )
    for _, start, end, first, last in alignment.get_opcodes():
        for found, figure in zip_longest(figures[start:end], lesson.figures[first:last]):
            if found is None:
                yield check(f"{figure.place}: {figure.printed}", "transcribed, but not there in the text")
            elif figure is None:
                yield check(f"line {found.line}: {found.text}", "nothing accounts for this figure")
            elif found.text != figure.printed:
                detail = f"the transcription has {figure.printed} here ({figure.place})"
                yield check(f"line {found.line}: {found.text}", detail)
            else:
                yield check(f"line {found.line}: {found.text}", figure.key or "a label or illustration", True)

    declared = set(lesson.code_numbers.split())
    first_uses = {found.text: found for found in reversed(code_numbers)}
    for found in sorted(first_uses.values()):
        known = found.text in declared
        detail = "a number in the code" if known else "nothing accounts for this number in the code"
        yield check(f"line {found.line}: {found.text}", detail, known)
    for number in sorted(declared - first_uses.keys()):
        yield check(f"code: {number}", "transcribed, but not there in the code")


def _recognize(file: Path, lessons: Sequence[Lesson]) -> tuple[Lesson, list[Found], list[Found]]:
    """The lesson whose numbers are most like those of `file`, with the file's figures and code numbers."""
    text = _read(file)
    scans = {pattern: _scan(text, pattern) for pattern in {lesson.code_pattern for lesson in lessons}}

    def overlap(lesson: Lesson) -> float:
        found = {number.text for numbers in scans[lesson.code_pattern] for number in numbers}
        known = {*(figure.printed for figure in lesson.figures), *lesson.code_numbers.split()}
        return len(found & known) / max(len(found | known), 1)

    lesson = max(lessons, key=overlap, default=None)
    # With one lesson there is nothing to mix up, and its author wants the list of what to transcribe.
    if lesson is None or (len(lessons) > 1 and overlap(lesson) < LEAST_OVERLAP):
        names = ", ".join(lesson.name for lesson in lessons) or "it declares none"
        raise GraderError(f"The numbers in {file} are not those of any of the course's lessons ({names}).")
    figures, code_numbers = scans[lesson.code_pattern]
    if len(figures) > MAX_FIGURES:
        raise GraderError(f"{file} has {len(figures):,} figures, and a lesson may have {MAX_FIGURES:,}.")
    return lesson, figures, code_numbers


def _read(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise GraderError(f"{file} is larger than a lesson may be ({MAX_BYTES:,} bytes).")
    # Only the numbers are read, so a letter in another encoding does no harm.
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise GraderError(f"{file} is not UTF-8 text. Save the lesson as plain text or Markdown in UTF-8.")
    return text


def _scan(text: str, code_pattern: str | None) -> tuple[list[Found], list[Found]]:
    """The figures of the prose and tables, and the numbers in the code."""
    figures: list[Found] = []
    code_numbers: list[Found] = []
    for lines, fenced_as_code in _paragraphs(text):
        paragraph = "\n".join(line for _, line in lines)
        is_code = (
            fenced_as_code or (code_pattern and re.search(code_pattern, paragraph)) or _is_python(paragraph)
        )
        pattern, numbers = (CODE_NUMBER, code_numbers) if is_code else (FIGURE, figures)
        numbers += [Found(number, match) for number, line in lines for match in pattern.findall(line)]
    return figures, code_numbers


def _paragraphs(text: str) -> Iterator[tuple[list[tuple[int, str]], bool]]:
    """Each run of numbered lines between blank lines and fences, and whether its fence says Python."""
    fenced_as_code = False
    numbered = enumerate(text.split("\n"), 1)
    for is_break, group in groupby(numbered, key=lambda item: re.match(r"\s*(```|$)", item[1]) is not None):
        lines = list(group)
        if not is_break:
            yield lines, fenced_as_code
        elif fences := [line for _, line in lines if line.strip()]:
            fenced_as_code = "py" in fences[-1].lower()


def _is_python(paragraph: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(textwrap.dedent(paragraph)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # The last two: too deeply nested.
        return False
    # Output such as `0.25` or `error: 0.25` parses too, but does nothing.
    return any(
        isinstance(node.value, ast.Call)
        if isinstance(node, ast.Expr)
        else not isinstance(node, ast.AnnAssign)
        for node in statements
    )
