"""HTML in one language: the templates, the stylesheet and the filters that files and the web service share."""

import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.messages import Message, Translator
from grader.reports import plots
from grader.reports.listings import remarks
from grader.reports.terminal import has_all_points

TEMPLATES = Path(__file__).parent / "templates"
CODE_VALUES = ("call", "got", "expected", "error")
"""Placeholders whose values are Python, and are set as code."""
_MATRIX = re.compile(r"(\[\[[^][]*\](?:, \[[^][]*\])+\])")


@cache
def stylesheet() -> str:
    """The one that every page has inline, or gets from the web service."""
    return (TEMPLATES / "style.css").read_text(encoding="utf-8")


class Pages:
    """Keep one for each language: it compiles a template once. Those in `folders` may import ours.

    In a template, `_("text with {placeholders}", name=value)` translates, and Babel extracts it.
    """

    def __init__(self, translate: Translator | None = None, *folders: Path) -> None:
        self.translate = translate or Translator()
        self.environment = Environment(
            loader=FileSystemLoader([*folders, TEMPLATES]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.environment.globals.update(
            _=self._text, language=self.translate.language, stylesheet=Markup(stylesheet())
        )
        self.environment.filters.update(
            points=self.points,
            prose=self._prose,
            plot=partial(plots.figure, translate=self.translate),
            histogram=plots.histogram,
            remarks=remarks,
            has_all_points=has_all_points,
        )

    def render(self, template: str, /, **context: Any) -> str:
        return self.environment.get_template(template).render(context)

    def points(self, score: float | None) -> str:
        return "–" if score is None else self.translate.number(round(score, 2))

    def _text(self, text: str, /, **values: str | int | float) -> str:
        return self.translate(Message(id=text, values={**values}))

    def _prose(self, said: Message) -> Markup:
        """What stands between backticks becomes code, and all of it stays text."""
        code = {
            name: f"`{value}`"
            for name, value in said.values.items()
            if name in CODE_VALUES and isinstance(value, str) and f"`{{{name}}}`" not in said.id
        }
        text = self.translate(said.model_copy(update={"values": said.values | code}) if code else said)
        return Markup(re.sub(r"`([^`]+)`", _as_code, str(escape(text))))


def _as_code(found: re.Match[str]) -> str:
    """With a matrix in it, it is laid out in lines, and is still Python that can be pasted."""
    first, *rest = _MATRIX.split(found[1])
    if not rest:
        return f"<code>{first}</code>"
    indent = "\n" + " " * (first.find("(") + 1)
    text = re.sub(r", $", f",{indent}", first)
    for matrix, after in zip(rest[::2], rest[1::2], strict=True):
        text += "[" + f",{indent} ".join(_lined_up(matrix)) + "]" + re.sub(r"^, |, $", f",{indent}", after)
    return f'<code class="matrix" tabindex="0">{text}</code>'


def _lined_up(matrix: str) -> list[str]:
    rows = [row.split(", ") for row in matrix[2:-2].split("], [")]
    if len({len(row) for row in rows}) == 1:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows = [[cell.rjust(width) for cell, width in zip(row, widths, strict=True)] for row in rows]
    return [f"[{', '.join(row)}]" for row in rows]
