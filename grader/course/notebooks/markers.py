"""Takes solutions and hidden parts out of a text, by otter's markers or nbgrader's."""

import re
from collections.abc import Callable

from grader.course.notebooks.master import Unreadable

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
_SOLUTION_LINE = re.compile(r"#\s*SOLUTION\b")
_DROPPED_LINE = re.compile(r"#\s*(?:SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
_ASSIGNED = re.compile(r"\s*+(?:[\w.]++(?:\[[^\]]*+\])*+\s*+(?:,\s*+|(?==)))++=(?!=)")


def without_regions(text: str, name: str, stub: Callable[[str], str] = lambda _: "", prefix: str = "") -> str:
    """Replaces each run of lines from `BEGIN name` to `END name` by what `stub` gives for its first line."""
    begin, end = (re.compile(rf"{prefix}{word}\s+{name}", re.I if prefix else 0) for word in ("BEGIN", "END"))
    kept: list[str] = []
    is_inside = False
    for line in text.split("\n"):
        if begin.search(line):
            if is_inside:
                raise Unreadable(f"BEGIN {name} comes twice, with no END {name} between")
            is_inside = True
            kept += [_indent_of(line) + one for one in stub(line).splitlines()]
        elif end.search(line):
            if not is_inside:
                raise Unreadable(f"END {name} has no BEGIN {name} before it")
            is_inside = False
        elif not is_inside:
            kept.append(line)
    if is_inside:
        raise Unreadable(f"BEGIN {name} has no END {name} after it")
    return "\n".join(kept)


def without_otter_solutions(code: str) -> str:
    """With `...` for each solution, and with its prompts."""
    code = without_regions(code, "SOLUTION", lambda line: "" if "NO PROMPT" in line else "...", r"#\s*")
    return "\n".join(_blanked(line) for line in code.split("\n") if not _DROPPED_LINE.search(line))


def without_ignored(text: str) -> str:
    """Without the lines that otter keeps from students and from grading alike."""
    lines = without_regions(text, "IGNORE", prefix=r"#\s*").split("\n")
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def _blanked(line: str) -> str:
    if not _SOLUTION_LINE.search(line):
        return line
    target = _ASSIGNED.match(line)
    return f"{target[0]} ..." if target else f"{_indent_of(line)}..."


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
