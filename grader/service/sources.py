"""A hand-in's code, highlighted, and the line in it that each mark is about."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.intake.scan import CELL_MARKER, is_cells
from grader.marking.result import Mark
from grader.messages import Message

MOST_HIGHLIGHTED = 60_000
"""Characters in one hand-in. The rest is shown plain, since highlighting takes time."""
LONGEST_HIGHLIGHTED_LINE = 2000
MOST_LINES = 10_000


class Line(NamedTuple):
    anchor: str
    cell: str | None
    number: int
    """In its cell, if it is a notebook's. A cell's heading has 0."""
    text: str
    html: Markup


class Sources:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files: dict[str, list[Line]] = {}
        self.is_cut = False
        characters, lines = MOST_HIGHLIGHTED, MOST_LINES
        for position, (name, text) in enumerate(files.items(), 1):
            plain = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff").rstrip())
            self.is_cut |= len(plain) > lines
            plain, characters = plain[:lines], characters - len(text)
            self.files[name] = list(_numbered(position, plain, as_html(plain, characters >= 0)))
            lines -= len(plain)

    def place_of(self, mark: Mark) -> Line | None:
        """The line of its repair, or that its feedback names, or else where its function is defined last."""
        for named in [*([dict(mark.place)] if mark.place else []), *_places(mark.feedback)]:
            for line in self.files.get(str(named["file"]), ()):
                if (line.cell or "", line.number) == (str(named.get("cell") or ""), named["line"]):
                    return line
        definition = re.compile(rf"(?:(?:def|class)\s+{re.escape(mark.name)}\b|{re.escape(mark.name)}\s*=)")
        every = (line for lines in self.files.values() for line in reversed(lines))
        return next((line for line in every if definition.match(line.text)), None)


def as_html(lines: list[str], may_highlight: bool) -> list[Markup]:
    """Lines of Python."""
    if may_highlight and lines and max(map(len, lines)) <= LONGEST_HIGHLIGHTED_LINE:
        colored = highlight("\n".join(lines), PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
        return list(map(Markup, colored.split("\n")))
    return list(map(escape, lines))


def _numbered(position: int, lines: list[str], html: list[Markup]) -> Iterator[Line]:
    has_cells, cell, start = bool(lines) and is_cells(f"{lines[0]}\n"), None, 0
    for number, (text, shown) in enumerate(zip(lines, html, strict=False), 1):
        if has_cells and text.startswith(CELL_MARKER):
            cell, start = text.removeprefix(CELL_MARKER), number
        yield Line(f"L{position}-{number}", cell, number - start, text, shown)


def _places(said: Iterable[Message]) -> Iterator[Mapping[str, object]]:
    for one in said:
        if {"file", "line"} <= one.values.keys():
            yield one.values
        yield from _places(value for value in one.values.values() if isinstance(value, Message))
